package memory

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/snapshot"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const (
	brainFile = "brain.md"
	brainHook = "active task, in-play assets, recent decisions"
	brainCap  = 60

	maxFiles   = 8
	maxRecords = 5
	maxLine    = 400

	// oldDecision is the age past which a decision loses its reason to save room.
	oldDecision = 60 * 24 * time.Hour
)

// What goes first at the cap: the highest rank. Each kind's first lines outlast
// the later lines of the kind before it.
const (
	rankCommands = 1
	rankFacts    = 2
	rankDecision = 10
	rankAssets   = 12
)

// brainNames returns the brain's file, its title in the index and its heading.
func (p *planner) brainNames() (name, title, heading string) {
	name, title = brainFile, "Brain"
	heading = "Brain: " + markdown.Escape(p.Project.Name)
	own := ownBrain(p.Project)
	_, hasOwn := p.files[own]
	// In a shared folder, the first project to come has brain.md.
	if first := p.files[brainFile]; p.Folder.Shared && (hasOwn || snapshot.Written(first) && !strings.HasPrefix(first, "# "+heading+"\n")) {
		name, title = own, heading
	}
	return name, title, heading
}

func ownBrain(p project.Project) string {
	return "brain_" + cmp.Or(markdown.Slug(p.Name), p.ID) + ".md"
}

// BrainPaths lists where a project's brain may be.
func BrainPaths(of project.Project, folder Folder) []string {
	return []string{filepath.Join(folder.Path, brainFile), filepath.Join(folder.Path, ownBrain(of))}
}

// WithdrawBrain plans the removal of our lines from a brain that others have written in too.
func WithdrawBrain(of project.Project, folder Folder) ([]writer.Edit, error) {
	p := planner{Input: Input{Project: of, Folder: folder}}
	if err := p.readFolder(); err != nil {
		return nil, err
	}
	name, _, _ := p.brainNames()
	return snapshot.Withdraw(p.target(name)), nil
}

func (p *planner) planBrain() {
	name, title, heading := p.brainNames()
	active := p.active()
	page := snapshot.Page{Title: heading, Date: date(p.Now), Cap: brainCap, Sections: []snapshot.Section{
		{Title: "Active task", Lines: lines("", 0, 0, active)},
		{Title: "Assets in play", Lines: lines("- ", rankAssets, 1, p.assets())},
		{Title: "Durable facts", Lines: append(lines("- ", rankCommands, 0, commands(p.Digest.Commands)), lines("- ", rankFacts, 1, p.facts(name))...)},
		{Title: "Decisions", Lines: lines("- ", rankDecision, 1, p.decisions()), Log: true},
	}}
	edit, err := page.Edit(p.target(name), p.files[name], p.Ledger.State)
	if err != nil {
		p.fail(err)
		return
	}
	p.Edits = append(p.Edits, edit)
	merged, err := page.Merge(p.files[name])
	if merged != "" || err != nil {
		p.listed = append(p.listed, link{title: title, file: name, hook: brainHook, first: true})
	}
	if remark := additions(p.files[name], merged); remark != "" && p.files[name] != "" {
		p.Remarks[p.abs(name)] = remark
	}
}

// additions says what a page has gained: "+1 asset, +1 decision".
func additions(before, after string) string {
	var gains []string
	for _, s := range markdown.Sections(after) {
		added := 0
		for line := range strings.Lines(after[s.Body:s.End]) {
			if !strings.Contains(before, line) && !strings.HasPrefix(line, "<!--") {
				added++
			}
		}
		noun := map[string]string{"Assets in play": "asset", "Durable facts": "fact", "Decisions": "decision"}[s.Title]
		if added > 0 && noun != "" {
			gains = append(gains, "+"+markdown.Count(added, noun))
		} else if added > 0 && s.Title == "Active task" {
			gains = append(gains, "active task updated")
		}
	}
	return strings.Join(gains, ", ")
}

func lines(marker string, rank, step int, texts []string) []snapshot.Line {
	var all []snapshot.Line
	for _, text := range texts[:min(len(texts), brainCap)] {
		if text != "" {
			all = append(all, snapshot.Line{Text: marker + markdown.Escape(text), Rank: rank + step*len(all)})
		}
	}
	return all
}

func (p *planner) active() []string {
	w, tree := p.Digest.Active, p.Digest.Tree
	var where []string
	if tree != nil && (tree.Operation != "" || w != nil && w.Branch == tree.Branch && w.Branch != "" && (tree.Ahead+tree.Behind > 0 || tree.Worktree != "")) {
		committed := *tree
		committed.Uncommitted = nil // they are listed as assets
		where = append(where, committed.String()+".")
	} else if w != nil && w.Branch != "" {
		where = append(where, "Branch "+markdown.Code(w.Branch)+".")
	}
	if w == nil {
		return where
	}
	if len(w.Steps) > 0 {
		where = append(where, fmt.Sprintf(`Agent's open step: "%s".`, clip(w.Steps[0])))
	}
	then := ""
	if len(w.Steps) > 1 {
		then = "Steps after it: " + markdown.Clip(strings.Join(w.Steps[1:], "; "), maxLine)
	}
	opening := ""
	if _, published := p.inTree(); w.Opening != "" && w.Opening != w.Text && !published {
		opening = fmt.Sprintf(`The session began with: "%s"`, w.Opening)
	}
	return []string{p.task(w), opening, strings.Join(where, " "), then, lastCheck(w)}
}

func (p *planner) task(w *digest.Work) string {
	switch _, published := p.inTree(); {
	case w.Basis == digest.Noted:
		return fmt.Sprintf("Noted (%s): %s", w.Time.Format(markdown.Minute), because(markdown.Clip(w.Text, notes.MaxText), w.Why))
	case w.Basis == digest.Committed:
		return fmt.Sprintf("Unmerged (last commit %s): %s", w.Touched.Format(markdown.Minute), w.Text)
	case published:
		return fmt.Sprintf("Last session: %s, %s.", w.Agent.Title(), w.Touched.Format(markdown.Minute))
	default:
		return fmt.Sprintf(`Asked (%s, %s): "%s"`, w.Agent.Title(), w.Time.Format(markdown.Minute), w.Text)
	}
}

func lastCheck(w *digest.Work) string {
	c := w.Check
	if c == nil {
		return ""
	}
	when := "at " + c.Time.Format("15:04")
	if date(c.Time) != date(w.Time) || w.Basis == digest.Committed {
		when = "on " + c.Time.Format(markdown.Minute)
	}
	line := "Last check: " + markdown.Code(c.Command)
	switch {
	case c.Failed && c.Error != "":
		return line + " failed " + when + "; no passing run since. It said: " + markdown.Code(c.Error)
	case c.Failed:
		return line + " failed " + when + "; no passing run since."
	case c.Edited:
		return line + " passed " + when + "; files were edited after it."
	default:
		return line + " passed " + when + "."
	}
}

func (p *planner) assets() []string {
	var assets []string
	for _, n := range p.Digest.Assets {
		if n, gone := p.check.Review(n); gone == nil {
			assets = append(assets, because(clip(n.Text), n.Why))
		}
	}
	if p.Digest.Tree == nil {
		return assets
	}
	var edited []string
	if w := p.Digest.Active; w != nil {
		edited = w.Files
	}
	var first, rest []string // what the agent edited comes first
	for _, c := range p.Digest.Tree.Uncommitted {
		line := fmt.Sprintf("file: %s (%s, uncommitted)", c.Path, c.State)
		if slices.Contains(edited, c.Path) {
			first = append(first, line)
		} else if !digest.IsLockFile(c.Path) {
			rest = append(rest, line)
		}
	}
	files := slices.Concat(first, rest)
	if len(files) > maxFiles+1 {
		files = append(files[:maxFiles], fmt.Sprintf("%d more uncommitted; see `git status`", len(files)-maxFiles))
	}
	return append(assets, files...)
}

// commands makes one line for each manifest.
func commands(all []digest.Command) []string {
	var lines, files []string
	for _, c := range all {
		if !slices.Contains(files, c.File) {
			files, lines = append(files, c.File), append(lines, "")
		}
		lines[slices.Index(files, c.File)] += c.Role + ": " + markdown.Code(c.Line) + ". "
	}
	for i, file := range files {
		lines[i] += "(" + file + ")"
	}
	return lines
}

func (p *planner) facts(file string) []string {
	all := slices.Concat(p.Digest.Facts, p.Digest.Gotchas, p.Digest.OpenBugs())
	slices.SortStableFunc(all, func(a, b notes.Note) int { return b.Time.Compare(a.Time) })
	var facts []string
	for _, n := range all {
		n, gone := p.check.Review(n)
		if gone != nil && n.Kind != notes.Bug {
			p.retired(file, n, gone)
			continue
		}
		label := map[notes.Kind]string{notes.Gotcha: "Gotcha: ", notes.Bug: "Open bug: "}[n.Kind]
		fact := label + because(clip(n.Text), n.Why)
		if n.How != "" {
			fact = strings.TrimSuffix(fact, ".") + ". What to do: " + clip(n.How)
		}
		facts = append(facts, fact)
	}
	return facts
}

func (p *planner) retired(file string, n notes.Note, gone []string) {
	p.Stale = append(p.Stale, Stale{File: p.abs(file), Gone: gone, Retired: true, Note: n.ID})
}

func (p *planner) decisions() []string {
	var all []string
	records := 0
	crowded := len(p.Digest.Decisions) > brainCap/4
	for _, d := range p.Digest.Decisions {
		line := clip(d.Text)
		if d.File != "" {
			if records++; records > maxRecords {
				continue
			}
			line = because(line, d.File)
		} else if !crowded || p.Digest.LastActivity.Sub(d.Time) <= oldDecision {
			line = because(line, d.Why)
		}
		if !d.Time.IsZero() {
			line = date(d.Time) + ": " + line
		}
		all = append(all, line)
	}
	return all
}

func clip(text string) string { return markdown.Clip(text, maxLine) }

func because(text, why string) string { return text + markdown.Aside(clip(why)) }
