package engine

import (
	"context"
	"errors"
	"os"

	"github.com/brainsyncd/brainsyncd/internal/synapse"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/synapse/skills"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// SkillsRequest names a skill, where the operation takes one.
type SkillsRequest struct {
	Name      string             `json:"name,omitempty"`
	Overrides settings.Overrides `json:"overrides"`
}

// SkillList is how each of a project's skills has fared.
type SkillList struct {
	Written
	Skills []skills.Standing `json:"skills"`
}

// SkillChanges is what an operation did to a project's skills.
type SkillChanges struct {
	Written
	Changes []skills.Change `json:"changes"`
	Skipped []skills.Skip   `json:"skipped,omitempty"`
	DryRun  bool            `json:"dry_run,omitempty"` // by the flag, or by the project's settings
}

// The operations on skills.
var (
	Skills         = define("skills", (*Engine).Skills).repeatable()
	GenerateSkills = define("skills generate", (*Engine).GenerateSkills).repeatable()
	DismissSkill   = define("skills dismiss", (*Engine).DismissSkill).repeatable()
	RestoreSkill   = define("skills restore", (*Engine).RestoreSkill)
)

// withSkills runs an operation on what the skills are planned from.
func withSkills[Result any](ctx context.Context, e *Engine, call Call, request SkillsRequest, run func(*job, skills.Input) (Result, error)) (none Result, err error) {
	j, err := e.begin(ctx, call, registeredOnly)
	if err != nil {
		return none, err
	}
	defer j.end()
	j.catchUp()
	in, err := j.skillsInput(request.Overrides)
	if err != nil {
		return none, err
	}
	return run(j, in)
}

// Skills reports on every skill that the project has had.
func (e *Engine) Skills(ctx context.Context, call Call, request SkillsRequest) (SkillList, error) {
	return withSkills(ctx, e, call, request, func(j *job, in skills.Input) (SkillList, error) {
		standings, err := skills.Standings(in)
		return SkillList{j.written(), standings}, err
	})
}

// GenerateSkills does now what the daemon's pass does, or makes the named skill.
func (e *Engine) GenerateSkills(ctx context.Context, call Call, request SkillsRequest) (SkillChanges, error) {
	return withSkills(ctx, e, call, request, func(j *job, in skills.Input) (SkillChanges, error) {
		j.call.DryRun = j.call.DryRun || in.Settings.AutoGeneration.DryRun
		switch {
		case request.Name != "":
			return j.applySkills(skills.GenerateOne(in, request.Name))
		case !in.Settings.AutoGeneration.Enabled:
			return SkillChanges{}, errors.New("auto_generation.enabled is false in " + settings.FileName + "; name the skill to make")
		case !j.outputs.Skills:
			return SkillChanges{}, errors.New("the setting skills is off; name the skill to make")
		}
		return j.applySkills(skills.Generate(in))
	})
}

// DismissSkill removes a skill for good.
func (e *Engine) DismissSkill(ctx context.Context, call Call, request SkillsRequest) (SkillChanges, error) {
	return withSkills(ctx, e, call, request, func(j *job, in skills.Input) (SkillChanges, error) {
		changes, err := j.applySkills(skills.Dismiss(in, request.Name))
		if err == nil && !call.DryRun {
			j.unasked = true // the report's entry and the lesson go with it, as in the daemon's next pass
			j.warn(j.recommend())
			j.warn(j.settle())
			changes.Written = j.written()
		}
		return changes, err
	})
}

// RestoreSkill lets a deleted or dismissed skill be made again.
func (e *Engine) RestoreSkill(ctx context.Context, call Call, request SkillsRequest) (None, error) {
	return withSkills(ctx, e, call, request, func(j *job, in skills.Input) (None, error) {
		ledger, folders, err := skills.Restore(in, request.Name)
		if err != nil || call.DryRun {
			return None{}, err
		}
		for _, folder := range folders {
			if _, err := j.writer.Resume(ctx, folder, false); err != nil {
				return None{}, err
			}
		}
		return None{}, j.saveSkillLedger(ledger)
	})
}

// tendSkills is the daemon's step.
func (j *job) tendSkills() error {
	s, err := settings.Load(j.project.Root, settings.Overrides{})
	if err != nil || !j.outputs.Skills || !s.AutoGeneration.Enabled || s.AutoGeneration.DryRun {
		return nil //nolint:nilerr // the report's step names a fault in the settings
	}
	in, err := j.skillsInput(settings.Overrides{})
	if err != nil {
		return err
	}
	_, err = j.applySkills(skills.Generate(in))
	return err
}

// skillsKey, after a project's id, holds its ledger in decisionsTable.
const skillsKey = "/skills"

func (j *job) skillLedger() (ledger skills.Ledger, err error) {
	_, err = j.store.Table(decisionsTable).Load(j.project.ID+skillsKey, &ledger)
	return ledger, err
}

func (j *job) saveSkillLedger(ledger skills.Ledger) error {
	return j.store.Table(decisionsTable).Save(j.project.ID+skillsKey, ledger)
}

func (j *job) skillsInput(overrides settings.Overrides) (skills.Input, error) {
	analysis, s, err := j.analysis(overrides)
	if err != nil {
		return skills.Input{}, err
	}
	return j.skillsInputFrom(analysis, s)
}

func (j *job) skillsInputFrom(analysis synapse.Analysis, s settings.Settings) (skills.Input, error) {
	ledger, err := j.skillLedger()
	return skills.Input{
		Project: j.project, Home: j.paths.Home, Now: j.now, Settings: s, Findings: analysis.Findings,
		Ledger: ledger, Trace: j.trace, Files: os.DirFS(j.project.Root), States: j.writer.State,
	}, err
}

// applySkills writes a plan, and then remembers what came of it.
func (j *job) applySkills(plan *skills.Plan, err error) (SkillChanges, error) {
	if err != nil {
		return SkillChanges{}, err
	}
	report, err := j.apply("skills", plan.Edits...)
	if err != nil {
		return SkillChanges{}, err
	}
	ledger, changes := plan.Settle(report.Results)
	if !j.call.DryRun && len(ledger.Skills)+len(ledger.History) > 0 {
		err = errors.Join(j.saveSkillLedger(ledger), j.logSkills(plan.Settings(), ledger, changes))
	}
	return SkillChanges{j.written(), changes, plan.Skipped, j.call.DryRun}, err
}

func (j *job) logSkills(s settings.Settings, ledger skills.Ledger, changes []skills.Change) error {
	if events := skills.Events(changes); len(events) > 0 && s.AutoGeneration.LogToCortex {
		if err := j.data.add(j.project.ID, events...); err != nil {
			return err
		}
	}
	if s.Logging == nil || s.Logging.Disabled {
		return nil
	}
	_, err := j.apply("skills", writer.Edit{Target: writer.InProject(j.project, s.Logging.File), Change: writer.File{Content: ledger.Log(s.Logging.Level)}})
	return err
}
