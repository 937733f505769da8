package hseos

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/vault/library"
	"github.com/brainsyncd/brainsyncd/internal/vault/review"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// Input is what a sync of epics is planned from.
type Input struct {
	Vault     vault.Vault
	Project   string
	ProjectID string
	Epics     []Epic // oldest first
	Approved  library.Library
	Now       time.Time
	States    writer.States
	// Force is the user's word that a conflict or a newer block is no obstacle.
	Force bool
}

// Item says what becomes of one decision or learning.
type Item struct {
	Source  string `json:"source"`
	Path    string `json:"path,omitempty"` // in the vault
	Skipped string `json:"skipped,omitempty"`
}

// Plan is the writes of a sync, and those that were stopped.
type Plan struct {
	Items       []Item             `json:"items"`
	Block       string             `json:"block,omitempty"` // the epic whose block is appended
	BlockWaits  bool               `json:"block_waits,omitempty"`
	Unsynced    []string           `json:"-"` // the epics with something that the vault lacks
	Escalations []vault.Escalation `json:"escalations,omitempty"`

	Edits []writer.Edit    `json:"-"`
	Log   []activity.Entry `json:"-"`
}

type planner struct {
	Input
	Plan
	today string
	added library.Library
}

// Sync plans the conversion of every epic's notes, and the newest epic's block.
func Sync(in Input) (Plan, error) {
	p := planner{Input: in, Plan: Plan{Items: []Item{}}, today: vault.Date(in.Now)}
	for i, epic := range in.Epics {
		var links []string
		due := len(p.Edits) + len(p.Escalations)
		for _, a := range epic.artifacts {
			note := library.Parse(a.source, a.text)
			item, err := p.planNote(epic, a, note)
			if err != nil {
				return Plan{}, err
			}
			if p.Items = append(p.Items, item); item.Path != "" {
				links = append(links, vault.Link(item.Path, redact.String(note.Title)))
			}
		}
		if i == len(in.Epics)-1 {
			if err := p.planBlock(epic, links); err != nil {
				return Plan{}, err
			}
		}
		if len(p.Edits)+len(p.Escalations) > due {
			p.Unsynced = append(p.Unsynced, epic.ID)
		}
	}
	return p.Plan, nil
}

func (p *planner) planNote(epic Epic, a artifact, note library.Note) (Item, error) {
	item, key := Item{Source: a.source}, p.Project+"/"+a.source
	all := slices.Concat(p.Approved, p.added)
	if i := slices.IndexFunc(all, func(held library.Note) bool { return a.isIn(held, note, key) }); i >= 0 {
		item.Path, item.Skipped = all[i].Path, "already in the vault"
		return item, nil
	}
	status, _, _ := strings.Cut(strings.ToLower(stated(note, "status")), " ")
	if slices.Contains([]string{"proposed", "draft", "proposta", "proposto", "rascunho"}, status) || vault.Retired(status) {
		item.Skipped = "its status is " + status
		return item, nil
	}
	if held, found := p.Approved.Holding(note.Summary, a.decision); found {
		item.Path, item.Skipped = held.Path, "the vault already says this"
		return item, nil
	}

	date := epic.Date
	if day, ok := markdown.ParseDay(cmp.Or(stated(note, "date", "data", "created"), vault.NoteName(a.source))); ok {
		date = min(vault.Date(day), p.today)
	}
	target := a.target(date, "")
	if i := slices.IndexFunc(all, func(held library.Note) bool { return held.Path == target }); i >= 0 && isAnothers(all[i], note) {
		target = a.target(date, epic.ID)
	}
	conflicts := p.Approved.DecisionsOn(library.Unnumbered(note.Title))
	conflicts = slices.DeleteFunc(conflicts, func(ref library.Ref) bool { return !a.decision || p.Force || p.fromEpic(ref, epic) })
	text := a.convert(note, p.Project+"/"+epic.ID, key, date, p.today)
	create := p.Vault.Create(target, text).For(p.ProjectID)
	state, err := p.States(create)
	switch {
	case state == writer.Deleted:
		item.Skipped = "it was deleted from the vault"
	case p.Vault.Has(target) || slices.ContainsFunc(p.added, func(n library.Note) bool { return n.Path == target }):
		item.Skipped = p.escalate(vault.Overwrite, "%s/%s would overwrite %s; rename one of them", Output, a.source, target)
	case len(conflicts) > 0:
		item.Skipped = p.escalate(vault.Conflict, "%s/%s may conflict with %s; give that note `status: superseded`, or keep both with `brainsyncd vault sync --force`",
			Output, a.source, conflicts[0].Path)
	default:
		operation := activity.Learning
		if a.decision {
			operation = activity.Decision
		}
		item.Path, p.added = target, append(p.added, library.Parse(target, text))
		title := redact.String(note.Title)
		p.Edits = append(p.Edits, create, review.Index(p.Vault, target, title, p.Now).For(p.ProjectID))
		p.Log = append(p.Log, activity.Entry{Operation: operation, Description: p.Project + "/" + epic.ID + " — " + title, File: target, Project: p.ProjectID})
	}
	return item, err
}

// isIn knows our own conversion, and a copy by `hseos brain sync`, edited since or not.
func (a artifact) isIn(held, note library.Note, key string) bool {
	name := func(file string) string { return strings.TrimPrefix(path.Base(file), "hseos-") }
	if source := held.Property("source"); strings.HasSuffix(source, ".md") {
		return source == key
	}
	return strings.TrimSpace(held.Text) == strings.TrimSpace(a.text) ||
		name(held.Path) == name(a.source) && held.Title == note.Title && vault.In(held.Path, vault.Decisions) == a.decision
}

// isAnothers reports whether a note of the same name came from another epic.
func isAnothers(held, note library.Note) bool {
	return strings.HasSuffix(held.Property("source"), ".md") && held.Summary != note.Summary
}

// fromEpic is true for a decision that was accepted together with this epic's others.
func (p *planner) fromEpic(ref library.Ref, epic Epic) bool {
	i := slices.IndexFunc(p.Approved, func(n library.Note) bool { return n.Path == ref.Path })
	return slices.ContainsFunc(epic.artifacts, func(a artifact) bool {
		return a.isIn(p.Approved[i], library.Parse(a.source, a.text), p.Project+"/"+a.source)
	})
}

func (a artifact) target(date, epic string) string {
	name := strings.TrimPrefix(strings.TrimPrefix(vault.NoteName(a.source), "hseos-"), date)
	name = cmp.Or(markdown.Slug(epic+" "+name), "note") + ".md"
	if a.decision {
		return vault.Decisions + "/hseos/" + date + "-" + name
	}
	return vault.Learnings + "/hseos-" + name
}

func (p *planner) escalate(cause vault.Cause, format string, args ...any) string {
	p.Escalations = append(p.Escalations, vault.Escalate(cause, format, args...))
	return "it needs your decision (" + string(cause) + ")"
}

// planBlock appends at most one block a day, and one for each epic.
func (p *planner) planBlock(epic Epic, links []string) error {
	text, err := p.Vault.Read(vault.CurrentState)
	newest := ""
	for _, section := range markdown.Sections(text) {
		rest, isBlock := strings.CutPrefix(vault.Plain(section.Title), blockPrefix)
		if !isBlock {
			continue
		}
		id, date, _ := strings.Cut(rest, " (")
		if id == epic.ID && !p.anothers(text[section.Body:section.End]) {
			return err
		}
		if day, ok := markdown.ParseDay(strings.TrimSuffix(date, ")")); ok {
			newest = max(newest, vault.Date(day))
		}
	}
	switch {
	case newest == p.today:
		p.BlockWaits = true
	case newest > epic.Date && !p.Force:
		p.escalate(vault.StateAhead, "%s has an HSEOS block of %s, newer than epic %s (%s); `brainsyncd vault sync --force` appends this epic's block all the same",
			vault.CurrentState, newest, epic.ID, epic.Date)
	default:
		p.Block = epic.ID
		block, key := epic.block(p.today, links)+vault.Labelled(projectLabel, p.Project), p.ProjectID+" "+epic.ID+" "+p.today
		p.Edits = append(p.Edits, p.Vault.Entry(vault.CurrentState, vault.StateSeed(p.today), key, block).For(p.ProjectID))
		p.Log = append(p.Log, activity.Entry{Operation: activity.Update, Description: p.Project + " — HSEOS " + epic.ID, File: vault.CurrentState, Project: p.ProjectID})
	}
	return err
}

// projectLabel tells apart the blocks of two projects that both have an epic E1.
const projectLabel = "Projeto"

func (p *planner) anothers(block string) bool {
	return strings.Contains(block, "**"+projectLabel+":**") && !strings.Contains(block+"\n", vault.Labelled(projectLabel, p.Project))
}
