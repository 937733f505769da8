package projectdocs

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/snapshot"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// Legacy lists the root's PROGRESS.md and ROADMAP.md, in any case.
func Legacy(root string) []string {
	return slices.DeleteFunc([]string{find(root, "PROGRESS.md"), find(root, "ROADMAP.md")}, func(name string) bool { return name == "" })
}

// Migration folds the legacy files into STATUS.md, where their text becomes the
// user's own, and deletes them.
type Migration struct {
	Files   []string
	Fold    writer.Edit
	Deletes []writer.Edit // to be applied only if Fold can be
}

// Migrate plans a migration. It refuses one that would lose open work to the cap.
func Migrate(in Input) (Migration, error) {
	m := Migration{Files: Legacy(in.Project.Root)}
	status, _, err := in.read(StatusFile)
	if err != nil || len(m.Files) == 0 {
		return m, err
	}
	f := fold{said: map[string]bool{}, page: in.statusPage()}
	for line := range markdown.Lines(status) {
		f.said[line.Text] = true
	}
	for i := range f.page.Sections {
		f.page.Sections[i].Lines = nil
	}
	for _, name := range m.Files {
		text, _, err := in.read(name)
		if err != nil {
			return m, err
		}
		if err := snapshot.Check(text); err != nil {
			return m, fmt.Errorf("%s: %w", name, err)
		}
		f.add(text, strings.EqualFold(name, "ROADMAP.md"))
		m.Deletes = append(m.Deletes, writer.Edit{Target: in.target(name), Change: writer.Rewrite{
			Func: func(current string, _ bool) (string, error) {
				if markdown.Decode([]byte(current)) != text {
					return "", errors.New("changed during the migration, so it was kept")
				}
				return "", writer.ErrDelete
			},
		}})
	}
	rewrite := func(current string, _ bool) (string, error) {
		given, err := f.page.Give(current)
		if err != nil {
			return "", err
		}
		merged, err := in.statusPage().Merge(given)
		if lines := strings.Count(merged, "\n"); lines > statusCap {
			return "", fmt.Errorf("folding in %s would make %d lines, and the cap is %d; shorten them first, or keep them, as sync reads them in place",
				strings.Join(m.Files, " and "), lines, statusCap)
		}
		return merged, err
	}
	m.Fold = writer.Edit{Target: in.target(StatusFile), Change: writer.Rewrite{Func: rewrite}}
	return m, nil
}

type legacyPatterns struct{ item, finished, filler, done, blocked, next, where *regexp.Regexp }

var legacyForms = sync.OnceValue(func() legacyPatterns {
	re := regexp.MustCompile
	return legacyPatterns{
		item:     re(`^(\s*)([-*+]|\d+[.)]) `),
		finished: re(`^\s*([-*+]|\d+[.)]) +(\[[xX]\]|~~.*~~\s*$|✅)`),
		filler:   re(`(?i)^([-*+] )?[\s(_*]*(none|nothing|n/a|tbd|-{3,})[\s.)_*]*$|^[>_* ]*(last )?updated\b[*_]*:`),
		done:     re(`(?i)^\W*(recent(ly)?|shipped|released|what works|(completed?|done)\b)|(\((done|completed?|shipped)\)|✅)\s*$`),
		blocked:  re(`(?i)^\W*block`),
		next:     re(`(?i)\b(next|left|todo|to do|later|upcoming|planned|backlog|remaining)\b`),
		where:    re(`(?i)\b(current|status|in.progress|now|overview|summary)\b`),
	}
})

// fold gathers the legacy files' text by the section of STATUS.md that it goes to.
type fold struct {
	said map[string]bool // what STATUS.md holds already, which wins
	page snapshot.Page
}

func (f *fold) add(text string, roadmap bool) {
	forms := legacyForms()
	_, body := markdown.SplitFrontMatter(text)
	sections := slices.Insert(markdown.Sections(body), 0, markdown.Section{Level: 1})
	home, doneUntil := whereSection, 0
	for i, s := range sections {
		end := len(body)
		if i+1 < len(sections) {
			end = sections[i+1].Start
		}
		if s.Level > 1 && forms.done.MatchString(s.Title) {
			doneUntil = max(doneUntil, s.End)
		}
		done, label := s.Start < doneUntil, ""
		switch {
		case roadmap && s.Level == 1:
			home = nextSection
		case roadmap:
			home, label = nextSection, s.Title
		case s.Level == 1:
			home = whereSection
		case s.Level > 2 && !done && sections[i-1].Level > 1:
			label = s.Title
		case done:
			home = recentSection
		case forms.blocked.MatchString(s.Title):
			home, label = whereSection, s.Title
		case forms.next.MatchString(s.Title):
			home = nextSection
		case forms.where.MatchString(s.Title):
			home = whereSection
		default:
			home = s.Title
		}
		lines := f.worthKeeping(body[s.Body:end], home == nextSection)
		if roadmap && done {
			lines = slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, "[ ] ") })
		}
		f.put(home, label, lines)
	}
}

// worthKeeping leaves out placeholders, what STATUS.md says already and, from
// a list of what is to come, the finished items.
func (f *fold) worthKeeping(body string, forward bool) []string {
	forms := legacyForms()
	var kept []string
	dropping := false // the wrapped lines of an item that was left out
	for line := range markdown.Lines("\n" + body) {
		item := line.Kind == markdown.Prose && forms.item.MatchString(line.Text)
		switch {
		case line.Kind != markdown.Prose:
			dropping = false
		case line.Blank():
			if dropping = false; len(kept) == 0 || kept[len(kept)-1] == "" {
				continue
			}
		case item || strings.IndexByte(" \t", line.Text[0]) < 0:
			dropping = forward && forms.finished.MatchString(line.Text) || forms.filler.MatchString(line.Text) ||
				item && f.said[line.Text]
		}
		if !dropping {
			kept = append(kept, strings.TrimRight(line.Text, " \t"))
		}
	}
	for len(kept) > 0 && kept[len(kept)-1] == "" {
		kept = kept[:len(kept)-1]
	}
	return kept
}

func (f *fold) put(title, label string, lines []string) {
	if len(lines) == 0 {
		return
	}
	i := slices.IndexFunc(f.page.Sections, func(s snapshot.Section) bool { return s.Title == title })
	if i < 0 {
		i, f.page.Sections = len(f.page.Sections), append(f.page.Sections, snapshot.Section{Title: title})
	}
	section := &f.page.Sections[i]
	if label != "" && !strings.EqualFold(label, title) {
		lines = slices.Insert(lines, 0, label+":")
	}
	if n := len(section.Lines); n > 0 && (!strings.HasPrefix(lines[0], "- ") || !strings.HasPrefix(section.Lines[n-1].Text, "- ")) {
		lines = slices.Insert(lines, 0, "")
	}
	for _, line := range lines {
		section.Lines = append(section.Lines, snapshot.Line{Text: line})
	}
}
