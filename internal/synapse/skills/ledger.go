// Package skills turns the findings of an analysis into skills that agents
// load, and follows each through its life. It is pure: it plans writer edits.
package skills

import (
	"maps"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// State is where a skill stands in its life.
type State string

// The states.
const (
	Live      State = "live"
	Edited    State = "edited"    // a person changed it, so it is theirs
	Retired   State = "retired"   // removed by us; new evidence brings it back
	Deleted   State = "deleted"   // by a person: never again
	Dismissed State = "dismissed" // likewise
)

// InUse reports whether agents see a skill in this state.
func (s State) InUse() bool { return s == Live || s == Edited }

// Refused reports whether a person has said no to the skill.
func (s State) Refused() bool { return s == Deleted || s == Dismissed }

// Skill is what is remembered of one skill.
type Skill struct {
	Name  string    `json:"name"`
	State State     `json:"state"`
	Made  time.Time `json:"made,omitzero"`
	Ended time.Time `json:"ended,omitzero"`
	Asked bool      `json:"asked,omitempty"` // a person asked for it by name
	Idle  bool      `json:"idle,omitempty"`  // it retired for want of use and evidence

	// Finding is what the skill was last written from. It is replaced only when
	// the advice changes, so that one more run of a command rewrites no file.
	Finding  finding.Finding `json:"finding"`
	Recorded []string        `json:"recorded,omitempty"` // what its recorded events had in common then
	Evidence time.Time       `json:"evidence,omitzero"`  // the latest
	Files    []File          `json:"files,omitempty"`

	// Before counts the failures of up to 30 days before the skill was made.
	// Failed counts all that were seen since, by day; Overlap of them, on the
	// first of those days, came before it too.
	Before  Recurrence     `json:"before,omitzero"`
	Failed  map[string]int `json:"failed,omitempty"`
	Overlap int            `json:"overlap,omitempty"`
}

// File is one file of a skill.
type File struct {
	Folder string `json:"folder"` // the skill's own, below the project's root
	Path   string `json:"path"`   // below Folder
}

// Ledger is all that is remembered of one project's skills.
type Ledger struct {
	Skills  []Skill  `json:"skills"`
	History []Change `json:"history,omitempty"` // the latest changes, oldest first
}

// Change is one thing that happened to a skill.
type Change struct {
	Time time.Time `json:"time"`
	Name string    `json:"name"`
	What Verb      `json:"what"`
	Why  string    `json:"why,omitempty"`
}

// Verb says what a Change was: one of the constants, or the State entered.
type Verb string

// The changes that are not named for a state.
const (
	Made    Verb = "made"
	Updated Verb = "updated"
	Failed  Verb = "failed"
)

const maxHistory = 200

func (l Ledger) clone() Ledger {
	l.Skills, l.History = slices.Clone(l.Skills), slices.Clone(l.History)
	for i := range l.Skills {
		l.Skills[i].Failed = maps.Clone(l.Skills[i].Failed)
	}
	return l
}

func (l Ledger) index(name string) int {
	return slices.IndexFunc(l.Skills, func(s Skill) bool { return s.Name == name })
}

// Refuses reports whether a person has deleted or dismissed this finding's
// skill, under whatever name.
func (l Ledger) Refuses(f finding.Finding) bool {
	return slices.ContainsFunc(l.Skills, func(s Skill) bool { return s.State.Refused() && s.resembles(f) })
}

// WithRefusals adds what a person refused in another ledger, unless this one
// has a skill of that name already.
func (l Ledger) WithRefusals(other Ledger) Ledger {
	l = l.clone()
	for _, s := range other.Skills {
		if s.State.Refused() && l.index(s.Name) < 0 {
			l.Skills = append(l.Skills, s)
		}
	}
	return l
}

// resembles reports whether a finding would make this skill over again. The
// commands of a workflow drift, so half of them in common is enough.
func (s Skill) resembles(f finding.Finding) bool {
	own := s.Finding
	switch {
	case own.Key == f.Key, slices.Contains(own.Merged, f.Key) && s.State.Refused():
		return true
	case own.Kind != f.Kind:
		return false
	case s.Name == f.Name || own.Name == f.Name:
		return true
	case f.Kind != finding.Workflow:
		return false
	}
	union, shared := stepNames(own), 0
	for name := range stepNames(f) {
		if union[name] {
			shared++
		}
		union[name] = true
	}
	return shared > 0 && 2*shared >= len(union)
}

func stepNames(f finding.Finding) map[string]bool {
	names := map[string]bool{}
	for _, step := range f.Steps {
		for _, parsed := range shell.Parse(fill(step, example)) {
			names[step.Dir+"\x00"+parsed.Name] = true
		}
	}
	return names
}

// start notes the failures that came before the skill.
func (s *Skill) start(f finding.Finding, now time.Time) {
	s.State, s.Made, s.Ended = Live, now, time.Time{}
	s.Before, s.Failed, s.Overlap = Recurrence{Days: min(idleDays, daysBetween(f.Evidence.First, now))}, nil, 0
	from, today := now.AddDate(0, 0, -idleDays).Format(time.DateOnly), now.Format(time.DateOnly)
	for _, day := range f.Failures.Daily {
		if day.Date > from {
			s.Before.Failures += day.Count
		}
		if day.Date == today {
			s.Overlap = day.Count
		}
	}
}

// observe takes in what the latest analysis says of the skill's finding. The
// counts are kept here because the analysis forgets what leaves its window.
func (s *Skill) observe(f finding.Finding) {
	if f.Evidence.Last.After(s.Evidence) {
		s.Evidence = f.Evidence.Last
	}
	for _, day := range f.Failures.Daily {
		if day.Date >= s.Made.Format(time.DateOnly) {
			if s.Failed == nil {
				s.Failed = map[string]int{}
			}
			s.Failed[day.Date] = max(s.Failed[day.Date], day.Count)
		}
	}
}
