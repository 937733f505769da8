package checkpoint

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
	"github.com/brainsyncd/brainsyncd/internal/vault/wikilink"
)

const (
	referenceName = "REFERENCE.md"
	sessionsDir   = "sessions"
	maxLinks      = 20 // followed from a context file
	maxInProgress = 5
)

// Entry is one entry of the session log.
type Entry struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Date  string `json:"date"`
	Title string `json:"title,omitempty"`
}

// Reference is the outline of REFERENCE.md.
type Reference struct {
	File     string   `json:"file"`
	Sections []string `json:"sections,omitempty"`
}

// Plan is a plan, design or checklist that the context file refers to.
type Plan struct {
	File    string `json:"file"`
	Open    int    `json:"open"`
	Done    int    `json:"done"`
	Missing bool   `json:"missing,omitempty"`
}

// Task is a piece of work, and where that is stated.
type Task struct {
	Text string `json:"text"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	From string `json:"from,omitempty"` // in place of a file: who said so, and when
}

func line(text string) string { return markdown.Clip(redact.String(text), maxText) }

// sessionLog returns the entries of the latest month that has any, newest first.
func (f folder) sessionLog(in Input) (entries []Entry) {
	for _, name := range slices.Backward(f.names(path.Join(f.dir, sessionsDir))) {
		if !digitAt(name, 0) || !isMarkdown(name) {
			continue
		}
		file := path.Join(sessionsDir, name)
		text, _ := f.optional(path.Join(f.dir, file))
		for _, s := range slices.Backward(markdown.Sections(text)) {
			d, err := findDate(s.Title[:min(len(s.Title), maxLine)], in.Now.Location())
			if on := day(d.at.In(in.Now.Location())); err == nil && (!in.AsOf || on <= day(in.Now)) {
				title := strings.TrimLeft(s.Title[d.end:], markup+":—–-)")
				entries = append(entries, Entry{file, s.Line, on, line(cmp.Or(title, strings.TrimRight(s.Title[:d.start], markup+":—–-(")))})
			}
		}
		if len(entries) > 0 {
			break
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(b.Date, a.Date) })
	return entries
}

func isMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// readDocuments adds the reference, the linked plans and the tasks of all
// three: the context file, those plans and the task files beside it.
func (f folder) readDocuments(r *Report) {
	names := f.names(f.dir)
	if name := spelling(names, referenceName); name != "" {
		if text, found := f.optional(path.Join(f.dir, name)); found {
			r.Reference = &Reference{File: name}
			for _, s := range markdown.Sections(text) {
				if s.Level == 2 {
					r.Reference.Sections = append(r.Reference.Sections, line(s.Title))
				}
			}
		}
	}
	var documents []tasks.Document
	if f.file != "" {
		documents = append(documents, tasks.Parse(f.file, f.text))
	}
	documents = append(documents, f.readPlans(r)...)
	for _, name := range tasks.Select(names, tasks.Names()) {
		if !slices.ContainsFunc(documents, func(d tasks.Document) bool { return d.File == name }) {
			text, _ := f.optional(path.Join(f.dir, name))
			documents = append(documents, tasks.Parse(name, text))
		}
	}
	for _, d := range documents {
		for _, t := range slices.Concat(d.Started, d.Open) {
			switch task := (Task{Text: line(t.Text), File: t.File, Line: t.Line}); {
			case strings.HasPrefix(t.Text, "{") && strings.HasSuffix(t.Text, "}"): // a template's placeholder
			case t.InProgress && len(r.InProgress) < maxInProgress:
				r.InProgress = append(r.InProgress, task)
			case !t.InProgress && r.Next == nil:
				r.Next = &task
			}
		}
	}
}

// readPlans follows the context file's links, and the paths that it spells out.
// A file is a plan if its name says so or it has checkboxes.
func (f folder) readPlans(r *Report) (documents []tasks.Document) {
	seen := []string{path.Join(f.dir, f.file)}
	for _, link := range references(f.text) {
		name := strings.ToLower(link.Target)
		if len(seen) > maxLinks || path.Base(name) == strings.ToLower(referenceName) || strings.Contains("/"+name, "/"+sessionsDir+"/") {
			continue
		}
		file, text, err := f.follow(link.Target)
		if slices.Contains(seen, file) || !fs.ValidPath(file) {
			continue
		}
		seen = append(seen, file)
		shown, below := strings.CutPrefix(file, f.dir+"/")
		if !below && f.dir != "." {
			shown = strings.Repeat("../", strings.Count(f.dir, "/")+1) + file
		}
		named := slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' }), func(word string) bool {
			return slices.Contains([]string{"plan", "plans", "design", "spec", "specs", "checklist", "roadmap", "prd", "rfc", "todo", "tasks"}, word)
		})
		switch d := tasks.Parse(shown, text); {
		case errors.Is(err, fs.ErrNotExist) && named && link.Markdown:
			r.Plans = append(r.Plans, Plan{File: line(shown), Missing: true})
		case err == nil && (named || d.Boxes && !strings.EqualFold(path.Base(file), contextName)):
			r.Plans = append(r.Plans, Plan{File: shown, Open: len(d.Open) + len(d.Started), Done: d.Ticked})
			documents = append(documents, d)
		case err != nil && named && !errors.Is(err, fs.ErrNotExist):
			f.faults = append(f.faults, err)
		}
	}
	return documents
}

// follow reads a path from beside the context file, the project or the checkout.
func (f folder) follow(target string) (file, text string, err error) {
	beside := path.Dir(path.Join(f.dir, f.file))
	for _, base := range []string{beside, f.dir, "."} {
		if text, err = f.read(path.Join(base, target)); !errors.Is(err, fs.ErrNotExist) {
			return path.Join(base, target), text, err
		}
	}
	return path.Join(beside, target), "", err
}

// references lists the Markdown files that a text links to or names.
func references(text string) (links []wikilink.Link) {
	for _, link := range wikilink.Scan(text).Links {
		if !link.Markdown && link.Target != "" && path.Ext(link.Target) == "" {
			link.Target += ".md"
		}
		if isMarkdown(link.Target) {
			links = append(links, link)
		}
	}
	for l := range markdown.Lines(text) {
		for word := range strings.FieldsFuncSeq(l.Text, func(r rune) bool { return strings.ContainsRune(" \t`*\"',;|", r) }) {
			word = strings.TrimLeft(strings.TrimRight(word, ".:)"), "(@")
			if l.Kind == markdown.Prose && isMarkdown(word) && !strings.ContainsAny(word, "[]:~") {
				links = append(links, wikilink.Link{Target: word})
			}
		}
	}
	return links
}
