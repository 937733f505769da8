package skills

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const (
	// maxLive bounds the skills of one project: each takes room in every prompt.
	maxLive = 8
	// idleDays is how long a skill lasts without use or evidence.
	idleDays = 30
	// sharedDir is where Codex and Gemini CLI look for skills.
	sharedDir = ".agents/skills"
)

// Input is all that planning depends on.
type Input struct {
	Project  project.Project
	Home     string
	Now      time.Time
	Settings settings.Settings
	Findings []finding.Finding // best first
	Ledger   Ledger
	Trace    event.Trace
	Files    fs.FS // the project's tree
	States   writer.States
}

// Plan is what to write, and what to remember once it is written.
type Plan struct {
	Edits   []writer.Edit
	Skipped []Skip

	in      Input
	ledger  Ledger
	changes []Change
	owners  []string // the skill of each edit
	dirs    func() []string
}

func newPlan(in Input) *Plan {
	in.Findings = withoutStrayTasks(in.Findings)
	return &Plan{in: in, ledger: in.Ledger.clone(), dirs: sync.OnceValue(in.dirs)}
}

// Settings are those that the plan was made under.
func (p *Plan) Settings() settings.Settings { return p.in.Settings }

// Skip is a finding that is urgent enough for a skill and gets none.
type Skip struct {
	Name string `json:"name"`
	Why  string `json:"why"`
}

// Generate brings the existing skills up to date, and makes those that are due.
func Generate(in Input) (*Plan, error) {
	p := newPlan(in)
	matched := p.match()
	for i := range p.ledger.Skills {
		if err := p.tend(&p.ledger.Skills[i], matched[i]); err != nil {
			return nil, err
		}
	}
	made, limit := 0, cmp.Or(in.Settings.AutoGeneration.MaxSkillsPerRun, maxLive)
	for _, f := range p.in.Findings {
		if !p.isDue(f) {
			continue
		}
		why, err := p.obstacle(f, false)
		switch {
		case err != nil:
			return nil, err
		case why == "" && made == limit:
			why = fmt.Sprintf("waits for the next run: auto_generation.max_skills_per_run is %d", limit)
		case why == "":
			p.make(f, false)
			made++
			continue
		}
		p.Skipped = append(p.Skipped, Skip{f.Name, why})
	}
	return p, nil
}

// match finds each skill's finding, by its key where it can, and none twice.
func (p *Plan) match() map[int]*finding.Finding {
	matched, taken := map[int]*finding.Finding{}, map[int]bool{}
	for _, byKey := range []bool{true, false} {
		for i, s := range p.ledger.Skills {
			for j, f := range p.in.Findings {
				if matched[i] == nil && !taken[j] && s.State != Retired && (s.Finding.Key == f.Key || !byKey && s.resembles(f)) {
					matched[i], taken[j] = &p.in.Findings[j], true
				}
			}
		}
	}
	return matched
}

// tend follows a skill's files and evidence. f is nil if the analysis has lost its finding.
func (p *Plan) tend(s *Skill, f *finding.Finding) error {
	if !s.State.InUse() {
		return nil
	}
	state, err := p.stateOnDisk(*s)
	if err != nil {
		return err
	}
	if f != nil {
		s.observe(*f)
	}
	switch {
	case state == Deleted:
		p.end(s, Deleted, "")
		return nil
	case state == Edited && s.State != Edited:
		p.note(s.Name, Verb(Edited), "")
	}
	if s.State = state; state == Edited {
		return nil
	}
	if f != nil && isParticular(*f) && advice(*f) != advice(s.Finding) {
		s.Finding, s.Recorded = *f, sampleRecorded(p.in.Trace, *f)
		if f.Kind == finding.Tasks {
			s.Evidence = p.in.Now
		}
		p.note(s.Name, Updated, "")
	}
	why, err := p.whyRetire(*s, f)
	if why != "" {
		s.Idle = why == idle
		p.end(s, Retired, why)
	} else {
		p.write(s)
	}
	return err
}

const idle = "no use or evidence for 30 days"

func (p *Plan) whyRetire(s Skill, f *finding.Finding) (string, error) {
	since := p.in.Now.AddDate(0, 0, -idleDays)
	sources := p.in.Settings.Sources
	switch {
	case f != nil && f.CoveredBy != "" && !s.Asked:
		return "covered by " + f.CoveredBy, nil
	case f == nil && s.Finding.Kind == finding.Tasks && sources.PRDFiles && sources.TaskLists:
		return "its tasks are done, or in another skill", nil
	case s.Made.After(since) || s.Evidence.After(since):
		return "", nil
	}
	uses, err := usesOf(p.in.Trace, []Skill{s}, since, p.in.Now)
	if err != nil || uses[s.Name].count() > 0 {
		return "", err
	}
	return idle, nil
}

// isDue reports whether a finding that has no skill calls for one.
func (p *Plan) isDue(f finding.Finding) bool {
	stale := f.Kind != finding.Tasks && f.Evidence.Last.Before(p.in.Now.AddDate(0, 0, -idleDays))
	if f.Form != finding.Skill || f.Priority < p.in.Settings.Analysis.AutoThreshold || f.Lapsed || stale {
		return false
	}
	return !slices.ContainsFunc(p.ledger.Skills, func(s Skill) bool {
		news := f.Evidence.Last.After(s.Ended) || f.Kind == finding.Tasks && advice(f) != advice(s.Finding)
		return s.resembles(f) && (s.State.InUse() || s.State == Retired && s.Idle && !news)
	})
}

// obstacle says why a finding gets no new skill, in words that follow its name.
func (p *Plan) obstacle(f finding.Finding, asked bool) (string, error) {
	live := 0
	for _, s := range p.ledger.Skills {
		switch {
		case s.State.Refused() && s.resembles(f):
			return fmt.Sprintf("was %s; `brainsyncd skills restore %s` allows it again", s.State, s.Name), nil
		case s.State.InUse() && s.resembles(f):
			return "has the same steps as " + s.Name, nil
		case s.State != Retired && s.Name == f.Name:
			return "has the name of another skill", nil
		case s.State.InUse():
			live++
		}
	}
	switch {
	case !settings.ValidSkillName(f.Name):
		return "is not a valid name for a skill", nil
	case !asked && f.CoveredBy != "":
		return "is covered by " + f.CoveredBy, nil
	case !isParticular(f):
		return "would hold nothing particular to this project", nil
	case live >= maxLive:
		return fmt.Sprintf("must wait: %d skills are live; dismiss one to make room", live), nil
	}
	for _, folder := range p.folders(f.Name) {
		state, err := p.in.States(p.edit(File{folder, skillFile}, "?"))
		if _, missing := fs.Stat(p.in.Files, folder); err != nil || state != writer.Ours && (missing == nil || state != writer.Absent) {
			return "is left alone: " + folder + " is not ours", err
		}
	}
	return "", nil
}

func (p *Plan) make(f finding.Finding, asked bool) {
	p.ledger.Skills = slices.DeleteFunc(p.ledger.Skills, func(s Skill) bool {
		return s.State == Retired && (s.Name == f.Name || s.resembles(f))
	})
	s := Skill{Name: f.Name, Asked: asked, Finding: f, Recorded: sampleRecorded(p.in.Trace, f)}
	s.start(f, p.in.Now)
	s.observe(f)
	p.write(&s)
	p.ledger.Skills = append(p.ledger.Skills, s)
	p.note(s.Name, Made, "")
}

func (p *Plan) end(s *Skill, state State, why string) {
	p.remove(s, nil)
	s.State, s.Ended, s.Files = state, p.in.Now, nil
	p.note(s.Name, Verb(state), why)
}

func (p *Plan) note(name string, what Verb, why string) {
	p.changes = append(p.changes, Change{p.in.Now, name, what, why})
}
