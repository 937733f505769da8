package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/memory"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/projectdocs"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
)

// Stage is a set of things that the daemon does for a project.
type Stage uint8

// The stages, in the order in which a pass runs them.
const (
	Survey    Stage = 1 << iota // look for new worktrees
	ReadGit                     // commits and branch switches
	ReadFiles                   // file changes and the Cortex files
	Alert                       // recommend only if a pattern has turned critical
	Recommend                   // the report and the skills
	Settle                      // status, memory and the vault: for a project at rest

	Read = Survey | ReadGit | ReadFiles
)

// step is one part of a pass. Its error, its warnings and its failed writes
// show in status under its name, and do not stop the steps after it.
type step struct {
	name  string
	stage Stage
	run   func(*job) error
}

const alertStep = "alert"

// projectSteps lists all that the daemon does for a project, in order.
func projectSteps() []step {
	return []step{
		{"worktrees", Survey, (*job).surveyWorktrees},
		{"spool", Survey, (*job).drainSpool},
		{"git", ReadGit, (*job).readGit},
		{"cortex", ReadFiles, (*job).readCortex},
		{"files", ReadFiles, (*job).readFiles},
		{alertStep, Alert, (*job).alert},
		{"skills", Recommend, (*job).tendSkills},
		{"report", Recommend, (*job).recommend}, // after the skills, which it names
		{"cortex_api", Recommend, (*job).supplyCortexModule},
		{"search", Settle, (*job).updateIndex},
		{"private", Settle, (*job).leaveVault},
		{"sync", Settle, (*job).settle},
		{"brain", Settle, (*job).tendBrain},
		{"brief", Alert | Recommend, (*job).prepareBrief},
		{registryStep, Settle, (*job).settleRegistry},
		{"dashboard", Settle, (*job).keepSummary},
		{"backup", Settle, (*job).backUp},
	}
}

// dailySteps lists what the daemon does once a day, in a job without a
// project. They run again after a restart, and must then find nothing to do.
func dailySteps() []step {
	return []step{
		{name: "active projects", run: (*job).expireActiveProjects},
		{name: "heartbeat", run: (*job).dailyHeartbeat},
		{name: "retention", run: (*job).retain},
	}
}

// Pass runs stages for a registered project. Faults are kept for status.
// With Settle it returns the main outputs that are there afterwards.
func (e *Engine) Pass(ctx context.Context, id string, stages Stage) (outputs []string) {
	projects, err := e.Projects()
	p, ok := projects.ByID(id)
	if err != nil || !ok {
		return nil
	}
	// A missing root or a broken settings file pauses the project; status finds both by itself.
	j, err := e.beginIn(ctx, Call{Dir: p.Root}, p)
	if err != nil {
		e.log.Debug("paused", "project", p.Name, "cause", err)
		return nil
	}
	defer j.end()
	j.inBackground = true
	if j.runStages(stages); stages&Settle == 0 {
		return nil
	}
	return j.mainOutputs()
}

// mainOutputs ignores settings that cannot be read, which the steps have reported.
func (j *job) mainOutputs() []string {
	paths := []string{filepath.Join(j.project.Root, projectdocs.StatusFile)}
	if s, err := settings.Load(j.project.Root, settings.Overrides{}); err == nil {
		paths = append(paths, filepath.Join(j.project.Root, s.Output.File))
	}
	if folder, err := j.memoryFolder(); err == nil {
		paths = append(paths, memory.BrainPaths(j.project, folder)...)
	}
	return slices.DeleteFunc(paths, project.IsMissing)
}

// Daily runs the steps that concern no one project.
func (e *Engine) Daily(ctx context.Context) {
	if j, err := e.newJob(ctx, Call{Dir: e.paths.Home}); err == nil {
		j.inBackground = true
		j.runSteps(dailySteps())
	}
}

func (j *job) runStages(stages Stage) {
	// Recommending does all that an alert would, and has its own faults. The next alert may be days away.
	if stages&Recommend != 0 && !j.call.DryRun {
		j.setFaults(j.project, alertStep, nil)
	}
	j.runSteps(slices.DeleteFunc(projectSteps(), func(s step) bool { return s.stage&stages == 0 }))
}

func (j *job) runSteps(steps []step) {
	j.unasked = true
	defer j.repair()
	for _, s := range steps {
		warned, wrote := len(j.warnings), len(j.writes)
		j.warn(j.try(s))
		if j.ctx.Err() != nil {
			return
		}
		faults := slices.Clone(j.warnings[warned:])
		if err := j.writes[wrote:].Err(); err != nil {
			faults = append(faults, strings.Split(err.Error(), "\n")...)
		}
		if !j.call.DryRun {
			j.setFaults(j.project, s.name, faults)
		}
	}
}

func (j *job) try(s step) (err error) {
	defer j.survive(&err)
	return s.run(j)
}

// survive, deferred, turns a panic into an error, so that a bug in one
// project's work does not take the daemon from the others.
func (e *Engine) survive(err *error) {
	if cause := recover(); cause != nil {
		e.log.Error("panic", "cause", cause, "stack", string(debug.Stack()))
		*err = fmt.Errorf("internal error: %v (details in %s)", cause, e.paths.Log())
	}
}

func (j *job) surveyWorktrees() error {
	if !j.registered {
		return nil
	}
	p, err := j.project.Resurvey(j.ctx, j.paths.Home)
	if err != nil {
		return err
	}
	j.project = p
	return j.updatePlaces(p)
}
