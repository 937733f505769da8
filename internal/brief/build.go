package brief

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/checkpoint"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/vault/library"
)

// Input is what a brief is made of.
type Input struct {
	Checkout string
	Digest   *digest.Digest
	Trace    event.Trace
	Now      time.Time
	Context  checkpoint.Report // zero where the project keeps no CONTEXT.md
	Findings []finding.Finding
	// Review corrects a note, and lists what it cites that is gone.
	Review func(notes.Note) (notes.Note, []string)

	Vault      string // its folder
	VaultNotes []library.Match
}

// The ranks. Each further item of a list ranks one step lower, so every list
// gets its first item before any gets its third.
const (
	essential = 0
	useful    = 2
	optional  = 4
	step      = 3
)

// The most tokens of one quoted text, and the most items of a list.
const (
	taskTokens = 60
	itemTokens = 40
	nameTokens = 20
	maxItems   = 3
)

// Build prepares a project's brief.
func Build(in Input) (Brief, error) {
	b := &builder{Input: in}
	b.active()
	if in.Digest.Tree != nil {
		b.add(Line{Text: b.tree(), State: true, Checkout: true})
	}
	err := b.sinceLastSession()
	b.list(Line{Heading: "Drift", Rank: essential, Checkout: true}, b.drift())
	b.list(Line{Heading: "In progress", Rank: useful}, each(in.Context.InProgress, stated))
	b.list(Line{Heading: "Next", Rank: essential + 1}, b.nextSteps())
	b.list(Line{Heading: "Open bugs", Rank: useful + 1}, each(in.Digest.OpenBugs(), b.note))
	b.list(Line{Heading: "Lessons", Rank: useful}, b.lessons())
	b.list(Line{Heading: "Notes in the vault " + markdown.OneLine(in.Vault), Rank: optional - 1}, each(in.VaultNotes, vaultNote))
	b.list(Line{Heading: "Decided", Rank: optional}, each(in.Digest.Decisions, decision))
	return Brief{Project: clip(in.Digest.Name, nameTokens), Checkout: in.Checkout, Lines: b.lines}, err
}

type builder struct {
	Input
	lines []Line
}

func (b *builder) add(l Line) {
	if l.Text != "" {
		b.lines = append(b.lines, l)
	}
}

func (b *builder) list(like Line, items []string) {
	for _, like.Text = range items[:min(len(items), maxItems)] {
		b.add(like)
		like.Rank += step
	}
}

// each words the first few items for which there is something to say.
func each[T any](items []T, word func(T) string) []string {
	var worded []string
	for i := 0; i < len(items) && len(worded) < maxItems; i++ {
		if text := word(items[i]); text != "" {
			worded = append(worded, text)
		}
	}
	return worded
}

func (b *builder) active() {
	w := b.Digest.Active
	if w == nil {
		return
	}
	add := func(rank int, text string) { b.add(Line{Text: text, Rank: rank, State: true, Session: w.Session}) }
	where := ""
	if w.Branch != "" && (b.Digest.Tree == nil || b.Digest.Tree.Branch != w.Branch) {
		where = ", on " + code(w.Branch, nameTokens)
	}
	switch text := clip(w.Text, taskTokens); w.Basis {
	case digest.Asked:
		add(essential, fmt.Sprintf(`Active task (asked of %s, %s%s): "%s"`, w.Agent.Title(), w.Time.Format(markdown.Minute), where, text))
	case digest.Noted:
		add(essential, fmt.Sprintf("Active task (noted %s%s): %s", w.Time.Format(markdown.Minute), where, text))
	case digest.Committed:
		add(essential, fmt.Sprintf("Unmerged work (last commit %s%s): %s", w.Touched.Format(markdown.Minute), where, text))
	}
	if w.Opening != "" && w.Opening != w.Text {
		add(useful, fmt.Sprintf(`Its session began with: "%s"`, clip(w.Opening, itemTokens)))
	}
	if len(w.Steps) > 0 {
		add(essential+1, "Its open steps: "+clip(strings.Join(w.Steps, "; "), itemTokens))
	}
	if c := w.Check; c != nil && c.Failed {
		add(essential+1, strings.TrimSpace(fmt.Sprintf("%s failed on %s and has not passed since. %s",
			code(c.Command, nameTokens), c.Time.Format(markdown.Minute), code(c.Error, itemTokens))))
	} else if c != nil && c.Edited {
		add(optional, fmt.Sprintf("Files were edited after %s last passed.", code(c.Command, nameTokens)))
	}
}

func (b *builder) tree() string {
	tree := b.Digest.Tree
	text := clip(tree.String(), taskTokens)
	if n := len(tree.Uncommitted); n > 0 && n <= maxItems {
		return text + ": " + strings.Join(each(tree.Uncommitted, func(c git.Change) string { return code(c.Path, nameTokens) }), ", ") + "."
	}
	return text + "."
}

// lessons puts what people noted before what was mined, but leaves room for both.
func (b *builder) lessons() []string {
	feedback := slices.DeleteFunc(slices.Clone(b.Digest.Memories), func(n notes.Note) bool { return n.Kind != notes.Feedback })
	noted := each(slices.Concat(b.Digest.Gotchas, feedback), b.note)
	mined := each(b.Findings, func(f finding.Finding) string {
		if f.Form != finding.Lesson || f.CoveredBy != "" {
			return ""
		}
		return clip(f.Action, taskTokens)
	})
	if len(mined) > 0 {
		noted = noted[:min(len(noted), maxItems-1)]
	}
	return append(noted, mined...)
}

func (b *builder) note(n notes.Note) string {
	n, gone := b.Review(n)
	if len(gone) > 0 {
		return ""
	}
	return clip(n.Text, itemTokens)
}

// drift lists where CONTEXT.md and the repository disagree.
func (b *builder) drift() (found []string) {
	r := b.Context
	switch {
	case r.Verdict == checkpoint.Stale:
		found = append(found, fmt.Sprintf(`%s says "Last session: %s", but git has work from %s.`,
			r.Context.File, r.Context.LastSession, r.LastCommit.Time.Format(time.DateOnly)))
	case r.Verdict == checkpoint.Ahead, r.Context != nil && r.Context.Unreadable:
		found = append(found, clip(r.Reason, taskTokens)+".")
	}
	for _, plan := range r.Plans {
		if plan.Missing {
			found = append(found, "The linked plan "+code(plan.File, nameTokens)+" is missing.")
		}
	}
	return found
}

func (b *builder) nextSteps() []string {
	if t := b.Context.Next; t != nil && len(b.Digest.Next) == 0 {
		return []string{stated(*t)}
	}
	return each(b.Digest.Next, next)
}

func stated(t checkpoint.Task) string {
	return next(digest.Task{Text: t.Text, File: t.File, Line: t.Line})
}

func next(t digest.Task) string {
	if t.File == "" {
		return clip(t.Text, itemTokens)
	}
	return fmt.Sprintf("%s (%s:%d)", clip(t.Text, itemTokens), clip(t.File, nameTokens), t.Line)
}

// decision leaves out the records, which the agent finds in the repository.
func decision(d digest.Decision) string {
	if d.File != "" {
		return ""
	}
	return d.Time.Format(time.DateOnly) + ": " + clip(d.Text, itemTokens)
}

func vaultNote(m library.Match) string {
	return clip(redact.String(m.Title), nameTokens) + " (" + markdown.OneLine(m.Path) + ")"
}

func code(text string, tokens int) string { return markdown.Code(clip(text, tokens)) }
