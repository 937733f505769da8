package documents

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/brain/methodology"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
	"github.com/brainsyncd/brainsyncd/internal/vault"
)

// Project is what the documents about the work are worded from.
type Project struct {
	Folder
	*digest.Digest
	methodology.Work
	Lists []tasks.Document // the repository's own task files
}

// Overview is what the README says of the code.
type Overview struct {
	Description string
	Stack       string // as Stack words it
	Repository  string // a URL
}

// Readme words README.md, with an index of the other documents and of the changelog's latest days.
func (p Project) Readme(o Overview, mapFile string, others []Document, days []string) Document {
	d := Document{Path: "README.md", Title: p.Name, Type: "overview", Properties: p.properties()}
	line, at := p.Line()
	if rest, ok := strings.CutPrefix(line, "shipped "); ok {
		line = "Last shipped: " + rest
	}
	d.section("Overview", markdown.Escape(o.Description), callout("info", "As of "+vault.Date(at), markdown.Escape(line)))
	d.section("Tech Stack", o.Stack)
	d.section("Quick Start", list(each(p.Commands, func(c digest.Command) string { return labelled(c.Role, markdown.Code(c.Line)) })))
	if slices.ContainsFunc(others, func(other Document) bool { return other.Type == "architecture" && !other.Empty() }) {
		d.section("Architecture", p.embed(ArchitectureCanvas))
	}
	d.section("Key Links", list([]string{around("Repository: <", o.Repository, ">")}))
	index := each(others, func(other Document) string {
		return when(other.About != "" && !other.Empty(), p.link(other.Path, strings.TrimSuffix(other.Path, ".md"))+": "+other.About)
	})
	d.section("Documentation Index", list(append(index, p.link(mapFile, mapFile)+": the code map, for tools and agents")))
	d.section("Changelog", list(each(days, func(day string) string { return p.link(ChangelogFile(day), day) })))
	return d
}

func (p Project) properties(more ...[2]string) [][2]string {
	return append([][2]string{{"methodology", string(p.Method)}}, more...)
}

// current is the unit in hand, of the first method that has one.
func (p Project) current() *methodology.Unit {
	for i := range p.Plans {
		if u := p.Plans[i].Current(); u != nil && p.Plans[i].Home != "" {
			return u
		}
	}
	return nil
}

func (p Project) focus() string {
	w := p.Active
	if w == nil {
		return ""
	}
	basis := map[digest.Basis]string{digest.Asked: "asked of " + w.Agent.Title(), digest.Noted: "noted", digest.Committed: "last commit"}[w.Basis]
	return markdown.Escape(w.Text) + " (" + markdown.Join(", ", basis+" "+vault.Date(w.Time), around("on ", markdown.Code(w.Branch), "")) + ")"
}

func failure(c *digest.Check) string {
	if c == nil || !c.Failed {
		return ""
	}
	return markdown.Code(c.Command) + " failed on " + vault.Date(c.Time) + around(": ", markdown.Code(c.Error), "")
}

func (p Project) blockers() (lines []string) {
	if p.Active != nil {
		lines = append(lines, failure(p.Active.Check))
	}
	for _, plan := range p.Plans {
		lines = append(lines, each(plan.Blockers, markdown.Escape)...)
		for _, u := range plan.Units {
			lines = append(lines, when(u.Status == methodology.Blocked, markdown.Escape(u.Label())))
			lines = append(lines, each(u.Items, func(i methodology.Item) string { return when(i.Status == methodology.Blocked, markdown.Escape(i.Text)) })...)
		}
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func noted(n notes.Note) string {
	return markdown.Escape(n.Text) + around(" – ", markdown.Escape(markdown.Join(" ", n.Why, n.How)), "")
}

// State words STATE.md, the memory between sessions.
func (p Project) State() Document {
	d := Document{Path: "STATE.md", Title: "Project State", Type: "state", About: "focus, recent sessions and blockers"}
	last, phase, where := "", "", ""
	if u := p.current(); u != nil {
		phase, where = u.Label(), when(u.Status == methodology.Planned, "Not begun: ")+markdown.Escape(u.Label())+around(" (", progress(*u), " done)")
	}
	var sessions []string
	for _, s := range p.Sessions {
		lines := slices.Concat([]string{around("Asked: ", markdown.Escape(s.Request), ""), around("Edited: ", codes(5, s.Files), "")},
			first(4, each(s.Commits, func(subject string) string { return "Committed: " + markdown.Escape(subject) })), []string{failure(s.Check)})
		if body := list(lines); body != "" && len(sessions) < 5 {
			last = cmp.Or(last, vault.Date(s.End))
			sessions = append(sessions, "### Session "+s.Start.Format(markdown.Minute)+" ("+s.Agent.Title()+")\n\n"+body)
		}
	}
	d.Properties = p.properties([2]string{"lastSession", last}, [2]string{"currentPhase", phase})
	d.section("Current Focus", p.focus(), where)
	if len(sessions) == 0 {
		sessions = []string{list(p.shipped(5, func(c digest.Change) bool { return !c.Minor }))}
	}
	d.section("Recent Changes", sessions...)
	d.section("Active Blockers", callout("warning", "In the way", list(first(10, p.blockers()))))
	var questions []string
	for _, plan := range p.Plans {
		questions = append(questions, each(plan.Questions, markdown.Escape)...)
	}
	d.section("Key Decisions Pending", list(first(10, questions)))
	d.section("Development Patterns in Use", list(each(p.Memories, func(n notes.Note) string { return when(n.Kind == notes.Feedback, noted(n)) })))
	d.section("Known Technical Debt", list(first(10, p.debts())))
	d.section("Environment Notes", list(each(slices.Concat(p.Facts, p.Gotchas), noted)))
	return d
}

func (p Project) debts() (lines []string) {
	for _, l := range p.Lists {
		lines = append(lines, each(l.Open, func(t tasks.Task) string {
			return when(strings.Contains(strings.ToLower(t.Section), "debt"), markdown.Escape(t.Text)+" ("+markdown.Code(t.File)+")")
		})...)
	}
	return lines
}

// Context words CONTEXT.md: what one needs to pick the work up.
func (p Project) Context() Document {
	d := Document{Path: "CONTEXT.md", Title: "Current Context", Type: "context", About: "what is needed to pick the work up"}
	if w := p.Active; w != nil {
		d.section("Task", p.focus(), labelled("Why", markdown.Escape(w.Why)), labelled("It began with", markdown.Escape(w.Opening)), callout("failure", "Last check", failure(w.Check)))
		d.section("Open Steps", list(each(w.Steps, markdown.Escape)))
	}
	var files []string
	if p.Active != nil {
		files = slices.Clone(p.Active.Files)
	}
	if t := p.Tree; t != nil && (p.Active != nil || len(t.Uncommitted) > 0 || t.Branch != t.Default) {
		d.section("Work Tree", t.String()+".")
		for _, c := range t.Uncommitted {
			if !slices.Contains(files, c.Path) && len(files) < 100 {
				files = append(files, c.Path)
			}
		}
	}
	d.section("In Play", list(append(first(12, each(files, markdown.Code)), each(p.Assets, noted)...)))
	if u := p.current(); u != nil {
		d.section("Plan in Hand", "**"+markdown.Escape(u.Label())+"** ("+markdown.Code(u.File)+")", markdown.Escape(u.Goal), list(first(5, boxes(open(u.Items)))))
	}
	d.section("Background", list(each(p.Memories, func(n notes.Note) string {
		return when(n.Kind == notes.Project || n.Kind == notes.Reference, noted(n))
	})))
	return d
}

func (p Project) shipped(limit int, keep func(digest.Change) bool) []string {
	lines := each(p.Shipped, func(c digest.Change) string {
		return when(!c.Routine && keep(c), vault.Date(c.Time)+": "+markdown.Escape(c.Detailed()))
	})
	return lines[:min(len(lines), limit)]
}

// Progress words PROGRESS.md.
func (p Project) Progress() Document {
	d := Document{Path: "PROGRESS.md", Title: "Progress Tracker", Type: "progress", About: "what is under way, done and next"}
	sprints, sprint := p.sprints(), ""
	if u := (&methodology.Plan{Units: sprints}).Current(); u != nil {
		sprint = "sprint-" + u.Number
		d.section("Current Sprint", p.link(sprintFile(*u), u.Label())+around(": ", progress(*u), " done"), labelled("Goal", markdown.Escape(u.Goal)), list(first(8, boxes(open(u.Items)))))
	}
	d.Properties = p.properties([2]string{"currentSprint", sprint})
	started := []string{around("[ ] ", p.focus(), "")}
	for _, l := range p.Lists {
		started = append(started, each(slices.Concat(l.Started, l.Open), func(t tasks.Task) string {
			return when(t.InProgress && !p.planned(t.File), "[ ] "+markdown.Escape(t.Text)+" ("+markdown.Code(t.File)+")")
		})...)
	}
	d.section("In Progress", list(first(10, started)))
	d.section("Blocked", list(first(10, p.blockers())))
	d.section("Next", list(each(p.Next, func(t digest.Task) string {
		return when(!p.planned(t.File), "[ ] "+markdown.Escape(t.Text)+markdown.Aside(markdown.Code(t.File)))
	})))
	release := ""
	if p.Release != nil {
		release = "Latest release: " + markdown.Code(p.Release.Name) + ", " + vault.Date(p.Release.Time) + "."
	}
	d.section("Completed", release, list(each(p.shipped(15, func(c digest.Change) bool { return !c.Minor }), func(line string) string { return "[x] " + line })))
	milestones := each(p.Backlog, func(b digest.Backlog) string {
		return when(b.Done > 0 && !p.planned(b.File), fmt.Sprintf("%s: %d of %d done (%d%%)", markdown.Code(b.File), b.Done, b.Done+b.Open, 100*b.Done/max(1, b.Done+b.Open)))
	})
	d.section("Milestone Progress", list(first(10, append(each(p.Plans, standing), milestones...))))
	var velocity [][]string
	for _, u := range slices.Backward(sprints) {
		if u.Done > 0 && len(velocity) < 12 {
			velocity = append(velocity, []string{p.link(sprintFile(u), u.Label()), fmt.Sprint(u.Total), fmt.Sprint(u.Done), u.Date})
		}
	}
	d.section("Velocity Log", table([]string{"Sprint", "Planned", "Completed", "Finished"}, velocity))
	return d
}

// planned reports whether a task file is a method's, and so is shown through its units.
func (p Project) planned(file string) bool {
	return slices.ContainsFunc(p.Plans, func(plan methodology.Plan) bool {
		return plan.Home != "" && plan.Home != "docs" && strings.HasPrefix(file, plan.Home+"/") || plan.Method == methodology.SpecKit && plan.Home != "" && strings.HasPrefix(file, "specs/")
	})
}

// Features words FEATURES.md.
func (p Project) Features() Document {
	d := Document{Path: "FEATURES.md", Title: "Feature Backlog", Type: "features", About: "shipped, in development and planned"}
	lines := map[methodology.Status][]string{}
	for _, plan := range p.Plans {
		for _, u := range plan.Units {
			if plan.Home == "" {
				break
			}
			line := "**" + markdown.Escape(cmp.Or(u.Title, u.Label())) + "**" + around(" – ", markdown.Escape(markdown.Clip(u.Goal, 160)), "")
			lines[u.Status] = append(lines[u.Status], line+around(" (", cmp.Or(around("shipped ", u.Date, ""), when(u.Status != methodology.Completed, around("", progress(u), " done"))), ")"))
		}
	}
	slices.Reverse(lines[methodology.Completed])
	if len(lines[methodology.Completed]) == 0 {
		lines[methodology.Completed] = each(p.Shipped, func(c digest.Change) string {
			return when(!c.Routine && groupOf(c) == features, markdown.Escape(c.Brief())+" (shipped "+vault.Date(c.Time)+")")
		})
	}
	if w := p.Active; w != nil && (w.Basis == digest.Noted || w.Branch != "") && groupOf(digest.Change{Title: w.Text}) == features {
		lines[methodology.InProgress] = append(lines[methodology.InProgress], p.focus())
	}
	lines[methodology.Planned] = append(lines[methodology.Planned], each(p.Next, func(t digest.Task) string { return when(t.Note != "", markdown.Escape(t.Text)) })...)
	for _, l := range p.Lists {
		for _, t := range slices.Concat(l.Started, l.Open) {
			if status := horizon(t); t.Depth == 0 && !p.planned(t.File) && status != "" {
				lines[status] = append(lines[status], markdown.Escape(t.Text)+" ("+markdown.Code(t.File)+")")
			}
		}
	}
	checklist := func(box string, lines []string) string {
		return list(first(25, each(lines, func(line string) string { return box + line })))
	}
	d.section("Shipped", checklist("[x] ", lines[methodology.Completed]))
	d.section("In Development", checklist("[ ] ", slices.Concat(lines[methodology.InProgress], lines[methodology.Blocked])))
	d.section("Planned", checklist("[ ] ", lines[methodology.Planned]))
	d.section("Icebox", checklist("", lines[methodology.Deferred]))
	return d
}

// horizon says when a task is meant to happen, and is "" for one that is no feature.
func horizon(t tasks.Task) methodology.Status {
	switch {
	case lex.HasWord(t.Section, "debt bug bugs fixes chores") || groupOf(digest.Change{Title: t.Text}) == fixes:
		return ""
	case t.InProgress:
		return methodology.InProgress
	case lex.HasWord(t.Section, "icebox someday ideas maybe wishlist future"):
		return methodology.Deferred
	}
	return methodology.Planned
}

func dated(t time.Time) string { return when(!t.IsZero(), vault.Date(t)) }
