package digest

import (
	"cmp"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/notes"
)

// abandoned is how long other work may go on before a request that left no
// trace in the work tree stops being the task in hand.
const abandoned = 14 * 24 * time.Hour

// active picks the task in hand: the later of a note and a request, else what
// an unmerged branch is about.
func (b *builder) active() *Work {
	asked, noted := b.asked(), b.noted()
	switch {
	case noted != nil && (asked == nil || !noted.Time.Before(asked.Time)):
		if asked != nil && noted.Time.Sub(asked.Touched) < time.Hour {
			noted.Steps, noted.Files, noted.Check = asked.Steps, asked.Files, asked.Check
			noted.Touched = latest(noted.Touched, asked.Touched)
		}
		return noted
	case asked != nil:
		return asked
	default:
		return b.committed()
	}
}

func (b *builder) asked() *Work {
	superseded := false // a later session's work has shipped
	var lesser *Work
	for _, s := range b.sessions {
		text, at, g := s.request()
		if g == filler || g == question && len(s.edits) == 0 {
			continue
		}
		w := &Work{
			Text: text, Opening: s.opening(at), Basis: Asked, Time: at, Touched: s.End, Agent: s.Agent, Session: s.ID,
			Branch: b.sideBranch(s.Branch), Files: s.Files, Check: s.Check,
		}
		if s.plan != nil && !s.plan.Time.Before(at) {
			for _, step := range s.plan.Items {
				w.Steps = append(w.Steps, plain(step))
			}
		}
		switch {
		case b.finished(w, s):
			superseded = true
		case !b.inTree(w) && (superseded || b.LastActivity.Sub(w.Touched) > abandoned):
		case lesser == nil && g == vague:
			lesser = w
		case lesser == nil:
			return w
		case g != vague && w.Branch == lesser.Branch && (w.Branch != "" || b.uncommitted(w.Files)):
			// "fix the failing tests" carries on the task that an earlier session named.
			w.Touched, w.Check = lesser.Touched, cmp.Or(lesser.Check, w.Check)
			if len(lesser.Steps) > 0 {
				w.Steps = lesser.Steps
			}
			return w
		}
	}
	return lesser
}

// inTree reports whether the work tree still holds a piece of work.
func (b *builder) inTree(w *Work) bool {
	t := b.Tree
	return b.uncommitted(w.Files) || t != nil && w.Branch != "" && t.Branch == w.Branch && !t.Merged && t.Ahead+len(t.Uncommitted) > 0
}

// finished reports whether what a request led to has shipped.
func (b *builder) finished(w *Work, s *session) bool {
	files, since := s.filesSince(w.Time), w.Time
	if len(files) > 0 {
		since = s.edits[len(s.edits)-1].Time
	}
	if b.shippedNote(w.Text, w.Time, w.Touched) {
		return true
	}
	if b.uncommitted(files) {
		return false
	}
	since = since.Truncate(time.Second) // as git keeps time
	for _, l := range b.landed {
		switch {
		case l.Time.Before(since) || l.Routine:
		case w.Check != nil && w.Check.Failed && w.Check.Time.After(l.Time),
			len(w.Steps) > 0 && s.plan.Time.After(l.Time), len(w.Steps) > 1 && s.End.After(l.Time):
			// Work went on after it.
		case w.Branch != "" && l.branch != "":
			if l.branch == w.Branch {
				return true
			}
		case w.Branch != "":
			// A squash or a rebase names no branch, and others may touch the same files.
			if len(files) > 0 && l.touches(files) == len(files) && (b.Tree == nil || b.Tree.Branch != w.Branch || b.Tree.Merged || b.Tree.Ahead == 0) ||
				topicOf(w.Text).coveredBy(topicOf(l.raw)) {
				return true
			}
		case len(files) == 0:
			// With no edit to go by, it takes a change on the same subject, or a later day's.
			if topicOf(w.Text).shares(topicOf(l.raw)) > 0 || l.Time.Sub(s.End) > 24*time.Hour {
				return true
			}
		case l.touches(files) > 0 || l.commit.Count > len(l.commit.Paths):
			return true
		}
	}
	return w.Branch != "" && b.Tree != nil && b.Tree.Branch == w.Branch && b.Tree.Merged && len(files) > 0
}

func (l *landing) touches(files []string) (n int) {
	for _, file := range files {
		has := func(c *event.Event) bool { return slices.Contains(c.Paths, file) }
		if has(l.commit) || slices.ContainsFunc(l.members, has) {
			n++
		}
	}
	return n
}

func (b *builder) uncommitted(files []string) bool {
	return b.Tree != nil && slices.ContainsFunc(b.Tree.Uncommitted, func(c git.Change) bool { return slices.Contains(files, c.Path) })
}

// shippedNote reports whether a shipped note closes work: it names the same
// thing, or it was taken while the work went on.
func (b *builder) shippedNote(text string, start, end time.Time) bool {
	return slices.ContainsFunc(b.notes[notes.Shipped], func(n notes.Note) bool {
		return n.Time.After(start) && (!n.Time.After(end) || topicOf(text).coveredBy(topicOf(n.Text)))
	})
}

// delivered reports whether something that shipped after a note speaks of the same thing.
func (b *builder) delivered(n notes.Note) bool {
	about := topicOf(n.Text)
	return b.shippedNote(n.Text, n.Time, n.Time) || slices.ContainsFunc(b.landed, func(l landing) bool {
		return l.Time.After(n.Time) && about.coveredBy(topicOf(l.raw))
	})
}

func (b *builder) noted() *Work {
	if len(b.notes[notes.Active]) == 0 {
		return nil
	}
	n := slices.MaxFunc(b.notes[notes.Active], func(a, b notes.Note) int { return a.Changed().Compare(b.Changed()) })
	w := &Work{Text: n.Text, Why: n.Why, Basis: Noted, Time: n.Changed(), Touched: n.Changed(), Branch: b.sideBranch(n.Branch)}
	merged := w.Branch != "" && slices.ContainsFunc(b.landed, func(l landing) bool { return l.branch == w.Branch && l.Time.After(w.Time) })
	if merged || b.delivered(n) {
		return nil
	}
	return w
}

func (b *builder) committed() *Work {
	if b.Tree == nil || b.Tree.Merged || b.sideBranch(b.Tree.Branch) == "" || len(b.unmerged) == 0 {
		return nil
	}
	c := lead(b.unmerged)
	title, _ := readTitle(c.Summary)
	return &Work{Text: title, Basis: Committed, Time: c.Time, Touched: b.unmerged[len(b.unmerged)-1].Time, Branch: b.Tree.Branch}
}

func (b *builder) sideBranch(name string) string {
	if b.in.Git == nil || name == b.in.Git.Default {
		return ""
	}
	return name
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
