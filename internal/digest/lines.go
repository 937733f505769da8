package digest

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Line is the project's state in one line, and the time that it speaks of. It
// is "" when nothing is active and no person has shipped anything.
func (d *Digest) Line() (string, time.Time) {
	if w := d.Active; w != nil {
		return join("; ", w.Text, w.Check.Failing()), w.Touched
	}
	last := d.LastShipped()
	if last == nil {
		return "", time.Time{}
	}
	line := "shipped " + last.Title
	if len(d.Next) > 0 {
		line += "; next: " + d.Next[0].Text
	}
	return line, d.LastActivity
}

// Day returns at most three bullets, without their dashes, on the local day
// that holds t, and the time of the latest evidence for them. A day without a
// person's work has none.
func (d *Digest) Day(t time.Time) (bullets []string, latest time.Time) {
	add := func(at time.Time, bullet string) {
		bullets = append(bullets, bullet)
		if at.After(latest) {
			latest = at
		}
	}
	if w := d.Active; w != nil && sameDay(w.Touched, t) {
		add(w.Touched, "Active: "+w.Text+brackets(join(", ", code(w.Branch), w.Check.Failing())))
	}
	shipped := slices.DeleteFunc(slices.Clone(d.Shipped), func(c Change) bool { return c.Routine || !sameDay(c.Time, t) })
	if len(shipped) > 0 {
		add(shipped[0].Time, "Shipped: "+shipped[0].Summary()+more(len(shipped)-1))
	}
	decided := slices.DeleteFunc(slices.Clone(d.Decisions), func(c Decision) bool { return !sameDay(c.Time, t) })
	if len(decided) > 0 {
		add(decided[0].Time, "Decided: "+decided[0].Text+more(len(decided)-1))
	}
	return bullets, latest
}

// LastShipped is the latest change by a person, or nil.
func (d *Digest) LastShipped() *Change {
	if i := slices.IndexFunc(d.Shipped, func(c Change) bool { return !c.Routine }); i >= 0 {
		return &d.Shipped[i]
	}
	return nil
}

// Summary is the title with its reference and tally: "Title (#26: 1 feature, 7 fixes)".
func (c Change) Summary() string { return c.Title + brackets(join(": ", c.Ref, c.tally())) }

func (c Change) tally() string {
	if c.Features+c.Fixes < 2 {
		return ""
	}
	return join(", ", Count(c.Features, "feature", "features"), Count(c.Fixes, "fix", "fixes"))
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

// Count is "1 fix" or "7 fixes", and "" for none.
func Count(n int, one, many string) string {
	switch n {
	case 0:
		return ""
	case 1:
		return "1 " + one
	default:
		return fmt.Sprintf("%d %s", n, many)
	}
}

func sameDay(a, b time.Time) bool {
	return a.In(b.Location()).Format(time.DateOnly) == b.Format(time.DateOnly)
}

func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func brackets(s string) string {
	if s == "" {
		return ""
	}
	return " (" + s + ")"
}

func code(s string) string {
	if s == "" {
		return ""
	}
	return "`" + s + "`"
}

func more(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(", and %d more", n)
}
