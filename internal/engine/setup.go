package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/setup"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// setupTable holds, under originsKey, what the agents' settings were like before setup.
const (
	setupTable = "setup"
	originsKey = "origins"
)

// SetupResult is what setup changed, or would change.
type SetupResult struct {
	Written
	Rivals []string `json:"rivals,omitempty"` // see setup.Plan
}

// Setup is the operation of Engine.Setup.
var Setup = define("setup", (*Engine).Setup).repeatable()

// Setup connects agents to brainsyncd, or disconnects them. If any file cannot
// be changed, none is.
func (e *Engine) Setup(ctx context.Context, call Call, request setup.Request) (SetupResult, error) {
	e.setupMu.Lock()
	defer e.setupMu.Unlock()
	table := e.store.Table(setupTable)
	var origins map[string]setup.Origin
	if _, err := table.Load(originsKey, &origins); err != nil {
		return SetupResult{}, err
	}
	plan, err := request.Plan(origins)
	if err != nil {
		return SetupResult{}, fmt.Errorf("%w\nNothing was changed", err)
	}
	options := writer.Options{By: writer.User, Label: "setup", DryRun: true}
	if request.Remove {
		options.Label = "setup --remove"
	}
	report, err := e.applySetup(ctx, plan, options)
	if err == nil && !call.DryRun {
		if err = table.Save(originsKey, plan.Origins); err == nil {
			options.DryRun = false
			report, err = e.applySetup(ctx, plan, options)
		}
	}
	return SetupResult{Written{Writes: report.Results}, plan.Rivals}, err
}

// applySetup takes back what it wrote if a part fails. Only a skill may be held.
func (e *Engine) applySetup(ctx context.Context, plan setup.Plan, options writer.Options) (writer.Report, error) {
	report, err := e.writer.Apply(ctx, slices.Concat(plan.Settings, plan.Skills), options)
	settings, skills := report.Results[:len(plan.Settings)], report.Results[len(plan.Settings):]
	if err = errors.Join(err, settings.Missed(), skills.Err()); err == nil {
		return report, nil
	}
	if report.ID != 0 {
		undone, undoErr := e.writer.Undo(context.WithoutCancel(ctx), report.ID, false)
		if undoErr = errors.Join(undoErr, undone.Err()); undoErr != nil {
			return report, errors.Join(err, undoErr)
		}
	}
	return report, fmt.Errorf("%w\nNothing was changed", err)
}
