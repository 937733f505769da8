package registry

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const maxTitle = 70

// entry is a decision or a gotcha.
type entry struct {
	id, text, why string
	time          time.Time
	statement     string // the line of body that holds text
	body          string
	withdrawn     bool
	record        bool // a decision record of the project's own, not a note
}

func (e entry) title() string { return markdown.Clip(strings.TrimRight(e.text, "."), maxTitle) }

func (p *planner) planEntries() {
	var decisions, gotchas []entry
	for _, d := range slices.Backward(p.Digest.Decisions) {
		if d.File != "" && !d.Time.IsZero() && d.Status != "proposed" && d.Status != "draft" && !vault.Retired(d.Status) {
			e := p.decision(notes.Note{ID: d.ID, Time: d.Time, Text: d.Text, Why: d.Why})
			e.body, e.record = e.body+"**"+p.Say("Record", "Registro")+":** "+markdown.Code(d.File)+"\n", true
			decisions = append(decisions, e)
		}
	}
	for _, n := range p.Notes {
		switch n.Text, n.Why = notes.Untagged(n.Text), notes.Untagged(n.Why); n.Kind {
		case notes.Decision:
			decisions = append(decisions, p.decision(n))
		case notes.Gotcha:
			gotchas = append(gotchas, p.gotcha(n))
		default:
		}
	}
	slices.SortStableFunc(decisions, func(a, b entry) int { return a.time.Compare(b.time) })
	p.Decisions, p.Gotchas = p.planList(decisionsFile, decisions), p.planList(gotchasFile, gotchas)
}

func newEntry(n notes.Note, label string) entry {
	return entry{id: n.ID, time: n.Time, text: n.Text, why: n.Why, statement: vault.Labelled(label, n.Text), withdrawn: !n.Withdrawn.IsZero()}
}

func (p *planner) decision(n notes.Note) entry {
	e := newEntry(n, p.Say("Decision", "Decisão"))
	e.body = vault.Labelled(p.Say("Context", "Contexto"), n.Why) + e.statement + vault.Labelled(p.Say("Consequences", "Consequências"), n.How)
	return e
}

func (p *planner) gotcha(n notes.Note) entry {
	e := newEntry(n, p.Say("Problem", "Problema"))
	solution := cmp.Or(n.Why, n.How)
	if n.Why != "" && n.How != "" {
		solution = strings.TrimRight(n.Why, ".") + ". " + n.How
	}
	e.body = e.statement + vault.Labelled(p.Say("Solution / context", "Solução/Contexto"), solution)
	return e
}

// planList brings a list up to date with the notes, and returns what is new in it.
func (p *planner) planList(name string, entries []entry) (texts []string) {
	path := p.path(name)
	if !slices.ContainsFunc(entries, func(e entry) bool { return !e.withdrawn }) && p.read(path) == "" || !p.ensure(path) {
		return nil
	}
	plan := p.planInline
	if text := p.read(path); p.Dialect == vault.Portuguese && !strings.Contains(text, "\n### ") || strings.Contains(text, "## "+recentTitle) {
		plan = p.planLinked
	}
	for _, e := range plan(path, entries) {
		if texts = append(texts, e.text); e.time.After(p.noted.time) {
			p.noted = e
		}
	}
	return texts
}

func (p *planner) planInline(path string, entries []entry) (added []entry) {
	text, stated := p.read(path), map[string]bool{}
	for line := range strings.Lines(text) {
		stated[line] = true
	}
	for _, e := range entries {
		heading := markdown.Escape(e.title())
		if path == p.path(decisionsFile) {
			heading = p.date(e.time) + " — " + heading
		}
		part := writer.Part{Key: e.id, Text: "### " + heading + "\n" + e.body, Passing: true, Once: e.record, Insert: beforeRelated}
		if e.withdrawn {
			p.add(p.edit(path, writer.Part{Key: e.id}))
			continue
		}
		if stated[e.statement] && strings.Contains(text, part.Text) {
			continue
		}
		switch state := p.state(p.edit(path, part)); {
		case state == writer.Ours: // the note was corrected
			p.add(p.edit(path, part))
		case state == writer.Absent && !stated[e.statement]:
			p.add(p.edit(path, part))
			added, stated[e.statement] = append(added, e), true
		}
	}
	return added
}

// beforeRelated keeps a closing list of links last.
func beforeRelated(text string) writer.Spot {
	if section, found := markdown.FindSection(text, "Related"); found && section.Level == 2 && section.End == len(text) {
		spot := writer.AtEnd(text[:section.Start])
		spot.After = "\n"
		return spot
	}
	return writer.AtEnd(text)
}
