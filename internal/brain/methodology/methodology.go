// Package methodology reads the plans that BMAD, OpenSpec, GSD and SpecKit keep
// in a repository into one shape. Its text is one line, redacted, and not yet
// escaped for any format.
package methodology

import (
	"fmt"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
)

// Method is a way of planning work.
type Method string

// The methods. Hybrid stands for all that a repository shows.
const (
	BMAD     Method = "BMAD"
	OpenSpec Method = "OpenSpec"
	GSD      Method = "GSD"
	SpecKit  Method = "SpecKit"
	Hybrid   Method = "hybrid"
)

// Parse reads a method's name in any case. "auto" and "" leave it to detection.
func Parse(name string) (Method, error) {
	plain := strings.NewReplacer("-", "", " ", "").Replace(name)
	for _, m := range []Method{BMAD, OpenSpec, GSD, SpecKit, Hybrid} {
		if strings.EqualFold(plain, string(m)) {
			return m, nil
		}
	}
	if plain == "" || strings.EqualFold(plain, "auto") {
		return "", nil
	}
	return "", fmt.Errorf("unknown methodology %q: use bmad, openspec, gsd, speckit, hybrid or auto", name)
}

// Status is how far a piece of work has come.
type Status string

// The statuses.
const (
	Planned    Status = "planned"
	InProgress Status = "in-progress"
	Blocked    Status = "blocked"
	Completed  Status = "completed"
	Deferred   Status = "deferred"
)

// Unit is an epic, a phase, a change or a feature.
type Unit struct {
	Kind   string // the method's own word
	Number string // "" where units have only names
	Name   string // of its folder
	Title  string
	Goal   string
	File   string
	Status Status
	Date   string // when it was completed

	Items []Item // the tasks that are known by name
	Done  int
	Total int
	Specs []string // the capabilities that a change touches
}

// Label is "Epic 3: Title", or the title alone.
func (u Unit) Label() string {
	switch {
	case u.Number == "":
		return u.Title
	case u.Title == "":
		return u.Kind + " " + u.Number
	}
	return u.Kind + " " + u.Number + ": " + u.Title
}

// Item is a story, a task or a requirement.
type Item struct {
	Text   string
	Status Status // "" where it is not tracked
	Detail string
}

// Section is a heading of a plan, with its statement and its points.
type Section struct {
	Title string
	Text  string
	Items []Item
}

// Paper is what one file of a plan says, in short.
type Paper struct {
	Name     string // unique among its kind
	Title    string
	File     string
	Summary  string
	Sections []Section
}

// Decision is a choice that a plan records.
type Decision struct{ Date, Text, Why, Scope, File string }

// Verification is the result of checking a phase against its goal.
type Verification struct{ Phase, Date, Status, Score string }

// Plan is what one method's files say.
type Plan struct {
	Method Method
	Home   string // the folder that shows it; "" if it was only chosen
	Units  []Unit // in the plan's order
	Stage  string // where the method's own workflow stands

	Vision       Paper
	Requirements Paper
	Specs        []Paper // capabilities or features
	Contracts    []Paper // each section is a file, and each item a method and path
	DataModels   []Paper
	Contexts     []Paper
	Findings     []Paper // research for one phase
	Research     []Paper

	Decisions     []Decision
	Deviations    []Decision
	Verifications []Verification
	Blockers      []string
	Questions     []string
}

// Current is the unit in hand: the last one under way, else the first to come. It may be nil.
func (p *Plan) Current() (next *Unit) {
	for i, u := range slices.Backward(p.Units) {
		switch u.Status {
		case InProgress, Blocked:
			return &p.Units[i]
		case Planned:
			next = &p.Units[i]
		default:
		}
	}
	return next
}

// Work is all that a repository plans.
type Work struct {
	Method Method // "" if there is none
	Plans  []Plan
	// What lies in no method's folder:
	Sprints  []Unit
	Research []Paper
}

type reader struct {
	method Method
	signs  []string
	read   func(*checkout.Folder, *Plan)
}

// Read finds the methods in use, or reads the chosen one. Where that has no
// files, its units are the project's own task lists.
func Read(folder *checkout.Folder, chosen Method, lists []tasks.Document) Work {
	w := Work{Method: chosen, Research: studies(folder, "docs/research/*.md", "research/*.md"), Sprints: sprints(folder)}
	for _, r := range []reader{
		{BMAD, []string{"_bmad-output", "_bmad", ".bmad-core", ".bmad", "bmad/bmm", "docs/sprint-status.yaml", "docs/*/sprint-status.yaml"}, readBMAD},
		{OpenSpec, []string{"openspec/specs", "openspec/changes", "openspec/config.yaml", "openspec/project.md"}, readOpenSpec},
		{GSD, []string{".planning/ROADMAP.md", ".planning/PROJECT.md", ".planning/STATE.md"}, readGSD},
		{SpecKit, []string{".specify", "specs/[0-9][0-9][0-9]*-*/spec.md"}, readSpecKit},
	} {
		p, signs := Plan{Method: r.method}, folder.Glob(r.signs...)
		switch {
		case len(signs) > 0 && (chosen == "" || chosen == Hybrid || chosen == r.method):
			p.Home, _, _ = strings.Cut(signs[0], "/")
			r.read(folder, &p)
		case chosen == r.method:
			for _, list := range lists {
				if list.Boxes {
					p.Units = append(p.Units, counted(Unit{Kind: "List", Title: list.File, File: list.File}, list))
				}
			}
		default:
			continue
		}
		w.Plans = append(w.Plans, p)
	}
	if chosen == "" && len(w.Plans) == 1 {
		w.Method = w.Plans[0].Method
	} else if chosen == "" && len(w.Plans) > 1 {
		w.Method = Hybrid
	}
	return w
}

// counted gives a unit the tasks of a list, and the status that they show.
func counted(u Unit, list tasks.Document) Unit {
	for _, t := range slices.Concat(list.Started, list.Open) {
		if !list.Boxes {
			break
		}
		item := Item{Text: clean(t.Text), Status: Planned, Detail: clean(t.Section)}
		if t.InProgress {
			item.Status = InProgress
		}
		u.Items = append(u.Items, item)
	}
	u.Done, u.Total = list.Ticked, list.Ticked+len(u.Items)
	u.settle()
	return u
}

// tally counts a unit's items.
func (u *Unit) tally() {
	for _, item := range u.Items {
		if item.Status != Deferred {
			u.Total++
		}
		if item.Status == Completed {
			u.Done++
		}
	}
}

// settle derives the status from the tasks, unless the plan states a later one.
func (u *Unit) settle() {
	switch {
	case u.Status == Completed || u.Status == Deferred || u.Status == Blocked:
	case u.Total > 0 && u.Done == u.Total:
		u.Status = Completed
	case u.Done > 0 || u.Status == InProgress || slices.ContainsFunc(u.Items, func(i Item) bool { return i.Status == InProgress || i.Status == Blocked }):
		u.Status = InProgress
	default:
		u.Status = Planned
	}
}

// statusOf reads the word that a status starts with.
func statusOf(text string) Status {
	text = strings.TrimLeftFunc(strings.ToLower(text), func(r rune) bool { return r < 'a' || r > 'z' })
	switch {
	case lex.StartsWith(text, "done", "complete", "shipped", "implemented"):
		return Completed
	case lex.StartsWith(text, "in-progress", "in progress", "inprogress", "review", "in review", "ready for review", "executing"):
		return InProgress
	case lex.StartsWith(text, "blocked"):
		return Blocked
	case lex.StartsWith(text, "deferred", "cancel", "dropped", "skipped", "superseded", "descoped", "obsolete"):
		return Deferred
	}
	return Planned
}
