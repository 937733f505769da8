package skills

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// Standing is how one skill has fared.
type Standing struct {
	Name    string    `json:"name"`
	State   State     `json:"state"`
	Title   string    `json:"title"`
	Folders []string  `json:"folders,omitempty"`
	Made    time.Time `json:"made,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
	Uses    int       `json:"uses"`
	LastUse time.Time `json:"last_use,omitzero"`
	// Before and After count the failures that the skill should make rarer.
	Before Recurrence `json:"before"`
	After  Recurrence `json:"after"`
}

// Recurrence is a number of failures in a number of days.
type Recurrence struct {
	Failures int `json:"failures"`
	Days     int `json:"days"`
}

// Standings reports on every skill, as its files and the analysis have it now.
func Standings(in Input) ([]Standing, error) {
	p := newPlan(in)
	since := in.Now
	for _, s := range p.ledger.Skills {
		if !s.Made.IsZero() && s.Made.Before(since) {
			since = s.Made
		}
	}
	uses, err := usesOf(in.Trace, p.ledger.Skills, since, in.Now)
	if err != nil {
		return nil, err
	}
	standings, matched := []Standing{}, p.match()
	for i, s := range p.ledger.Skills {
		if s.State.InUse() {
			if s.State, err = p.stateOnDisk(s); err != nil {
				return nil, err
			}
			if matched[i] != nil {
				s.observe(*matched[i])
			}
		}
		standings = append(standings, s.standing(uses[s.Name], in.Now))
	}
	return standings, nil
}

func (s Skill) standing(u uses, now time.Time) Standing {
	standing := Standing{Name: s.Name, State: s.State, Title: title(s), Made: s.Made, Ended: s.Ended, Uses: u.count(), LastUse: u.last}
	for _, file := range s.Files {
		if file.Path == skillFile && s.State.InUse() {
			standing.Folders = append(standing.Folders, file.Folder)
		}
	}
	if s.Made.IsZero() {
		return standing
	}
	if !s.Ended.IsZero() {
		now = s.Ended
	}
	standing.Before = s.Before
	standing.After = Recurrence{-s.Overlap, daysBetween(s.Made, now)}
	for _, n := range s.Failed {
		standing.After.Failures += n
	}
	// A check that fails inside the script is never mined, yet it has failed.
	if s.Finding.Kind == finding.Workflow {
		standing.After.Failures += u.failedRuns
	}
	return standing
}

// daysBetween counts a day that has begun as a whole one.
func daysBetween(from, to time.Time) int { return 1 + int(max(0, to.Sub(from).Hours()/24)) }

// uses gathers the signs of one skill's use. One use may leave three: the agent
// loads the skill, calls its script, and the script records its run.
type uses struct {
	loads, calls, runs []time.Time
	failedRuns         int
	last               time.Time
}

// loadToRun is how long after loading a skill a run of its script is the same use.
const loadToRun = 30 * time.Minute

func (u uses) count() int {
	runs := u.runs
	if len(u.calls) > len(runs) { // the script could not reach brainsyncd
		runs = u.calls
	}
	n := len(runs)
	for _, load := range u.loads {
		if next, _ := slices.BinarySearchFunc(runs, load, time.Time.Compare); next == len(runs) || runs[next].Sub(load) > loadToRun {
			n++
		}
	}
	return n
}

func usesOf(trace event.Trace, skills []Skill, since, until time.Time) (map[string]uses, error) {
	all := map[string]uses{}
	query := event.Query{Kinds: []event.Kind{event.Tool, event.Command, event.Custom}, Since: since, Until: until}
	err := trace.Scan(query, func(e *event.Event) bool {
		for i := range skills {
			name := skills[i].Name
			if !strings.Contains(e.Summary, name) || e.Time.Before(skills[i].Made) {
				continue
			}
			u := all[name]
			switch {
			case e.Kind == event.Custom && e.Type == event.SkillRun && e.Summary == name:
				u.runs = append(u.runs, e.Time)
				var run struct{ Outcome event.Outcome }
				if json.Unmarshal(e.Metadata, &run) == nil && run.Outcome == event.Failed {
					u.failedRuns++
				}
			case e.Kind == event.Command && strings.Contains(e.Summary, "/"+name+"/"+scriptFile):
				u.calls = append(u.calls, e.Time)
			case e.Kind == event.Tool && e.Type == event.ToolSkill && e.Summary == name,
				e.Kind == event.Command && strings.Contains(e.Summary, "/"+name+"/"+skillFile): // Codex loads a skill by reading it
				u.loads = append(u.loads, e.Time)
			default:
				continue
			}
			u.last = e.Time
			all[name] = u
		}
		return true
	})
	return all, err
}
