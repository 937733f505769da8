package digest

import (
	"fmt"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
)

// maxPhrase bounds each part of a one-line form, since a note may be a paragraph.
const maxPhrase = 160

// Line is the project's state in one line, and the time that it speaks of. It
// is "" when nothing is active, and no person has shipped or decided anything.
func (d *Digest) Line() (string, time.Time) {
	if w := d.Active; w != nil {
		return markdown.Join("; ", w.headline(), w.Check.Failing()), w.Touched
	}
	var line string
	var at time.Time
	if last := d.LastShipped(); last != nil {
		_, newest := d.Day(last.Time)
		line, at = "shipped "+phrase(last.Title), newest
	}
	if len(d.Decisions) > 0 && d.Decisions[0].Time.After(at) && !sameDay(d.Decisions[0].Time, at.In(d.Decisions[0].Time.Location())) {
		line, at = "decided "+phrase(d.Decisions[0].Text), d.Decisions[0].Time
	}
	if len(d.Next) > 0 && (line != "" || d.Next[0].Note != "") {
		line, at = markdown.Join("; ", line, "next: "+phrase(d.Next[0].Text)), latest(at, d.Next[0].Time)
	}
	return line, at
}

// Day returns at most three bullets, without their dashes, on the local day
// that holds t, and the time of the latest evidence for them. A day without a
// person's work has none.
func (d *Digest) Day(t time.Time) (bullets []string, newest time.Time) {
	add := func(at time.Time, bullet string) {
		bullets, newest = append(bullets, bullet), latest(newest, at)
	}
	if w := d.Active; w != nil && sameDay(w.Touched, t) {
		add(w.Touched, "Active: "+w.headline()+markdown.Aside(markdown.Join(", ", markdown.Code(w.Branch), w.Check.Failing())))
	}
	if shipped := d.shippedOn(t); len(shipped) > 0 {
		last := slices.MaxFunc(shipped, func(a, b Change) int { return a.Time.Compare(b.Time) })
		add(last.Time, "Shipped: "+shipped[0].Summary()+more(len(shipped)-1))
	}
	decided := slices.DeleteFunc(slices.Clone(d.Decisions), func(c Decision) bool { return !sameDay(c.Time, t) })
	if len(decided) > 0 {
		add(decided[0].Time, "Decided: "+phrase(decided[0].Text)+more(len(decided)-1))
	}
	return bullets, newest
}

// shippedOn lists what people shipped on a day, with upkeep last.
func (d *Digest) shippedOn(t time.Time) []Change {
	var major, minor []Change
	for _, c := range d.Shipped {
		switch {
		case c.Routine || !sameDay(c.Time, t):
		case c.Minor:
			minor = append(minor, c)
		default:
			major = append(major, c)
		}
	}
	return append(major, minor...)
}

// LastShipped is the main change of the last day on which a person shipped, or nil.
func (d *Digest) LastShipped() *Change {
	if i := slices.IndexFunc(d.Shipped, func(c Change) bool { return !c.Routine }); i >= 0 {
		return &d.shippedOn(d.Shipped[i].Time)[0]
	}
	return nil
}

// OpenBugs lists the noted bugs that nothing has fixed.
func (d *Digest) OpenBugs() []notes.Note {
	var open []notes.Note
	for _, bug := range d.Bugs {
		if bug.Fixed.IsZero() {
			open = append(open, bug.Note)
		}
	}
	return open
}

// Brief is the title with its reference: "Title (#26)".
func (c Change) Brief() string {
	c.Features, c.Fixes = 0, 0
	return c.Summary()
}

// Summary is the title with its reference and tally: "Title (#26: 1 feature, 7 fixes)".
func (c Change) Summary() string { return phrase(c.Title) + markdown.Aside(c.label()) }

// Detailed is Summary with the area: "Title (#26: 7 fixes; mostly `src/import`)".
func (c Change) Detailed() string {
	if c.Area == "" {
		return c.Summary()
	}
	return phrase(c.Title) + markdown.Aside(markdown.Join("; ", c.label(), "mostly "+markdown.Code(c.Area)))
}

func (c Change) label() string {
	switch {
	case c.Features+c.Fixes > 1:
		return markdown.Join(": ", c.Ref, markdown.Join(", ", some(c.Features, "feature"), some(c.Fixes, "fix")))
	case c.Ref == "" && c.Commits > 1 && !c.Routine:
		return "with " + some(c.Commits-1, "more commit")
	default:
		return c.Ref
	}
}

// Failing is "tests failing" or the like, or "" for a check that is nil or passed.
func (c *Check) Failing() string {
	switch {
	case c == nil || !c.Failed:
		return ""
	case c.Role == "test":
		return "tests failing"
	default:
		return c.Role + " failing"
	}
}

// String says where the tree stands: "On `csv-export`, level with `main`, 2 files uncommitted".
func (t *Tree) String() string {
	place, against, trunk := "On "+markdown.Code(t.Branch), "", markdown.Code(t.Default)
	switch {
	case t.Operation != "":
		place = markdown.Join(" ", "In the middle of a "+t.Operation, unless(t.Branch == "", "on "+markdown.Code(t.Branch)))
	case t.Head == "":
		against = "no commits yet"
	case t.Branch == "":
		place = "Detached at " + markdown.Code(t.Head[:min(7, len(t.Head))])
	}
	switch {
	case t.Operation != "" || t.Head == "" || t.Default == "":
	case t.Branch == t.Default:
		against = markdown.Join(", ", unless(t.Unpushed == 0, some(t.Unpushed, "commit")+" not pushed"),
			unless(t.Behind == 0, some(t.Behind, "commit")+" to pull"))
	case t.Merged:
		against = "already merged into " + trunk
	case t.Ahead > 0 && t.Behind > 0:
		against = fmt.Sprintf("%s ahead of %s and %d behind", some(t.Ahead, "commit"), trunk, t.Behind)
	case t.Ahead > 0:
		against = some(t.Ahead, "commit") + " ahead of " + trunk
	case t.Behind > 0:
		against = some(t.Behind, "commit") + " behind " + trunk
	default:
		against = "level with " + trunk
	}
	place += unless(t.Worktree == "", " in the worktree "+markdown.Code(t.Worktree))
	return markdown.Join(", ", place, against, unless(len(t.Uncommitted) == 0, some(len(t.Uncommitted), "file")+" uncommitted"))
}

// some is "7 fixes", and "" for none.
func some(n int, noun string) string { return unless(n == 0, markdown.Count(n, noun)) }

func unless(condition bool, text string) string {
	if condition {
		return ""
	}
	return text
}

func phrase(text string) string { return markdown.Clip(text, maxPhrase) }

func sameDay(a, b time.Time) bool {
	return a.In(b.Location()).Format(time.DateOnly) == b.Format(time.DateOnly)
}

func more(n int) string { return unless(n == 0, fmt.Sprintf(", and %d more", n)) }
