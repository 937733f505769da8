package engine

import (
	"context"
	"os"

	"github.com/brainsyncd/brainsyncd/internal/cortexview"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
)

// ExportCortex is the operation of Engine.ExportCortex.
var ExportCortex = define("export cortex", (*Engine).ExportCortex).repeatable()

// ExportCortex writes the trace as the three files of the original Cortex.
func (e *Engine) ExportCortex(ctx context.Context, call Call, _ None) (Written, error) {
	j, err := e.begin(ctx, call, registeredOnly)
	if err != nil {
		return Written{}, err
	}
	defer j.end()
	j.catchUp()
	views := cortexview.Views{Project: j.project, Home: j.paths.Home}
	if views.Digest, err = j.digest(); err != nil {
		return Written{}, err
	}
	if views.Recorded, err = event.Collect(j.trace, event.Query{Kinds: []event.Kind{event.Custom}, Until: call.AsOf}, 0); err != nil {
		return Written{}, err
	}
	_, err = j.apply("export", views.Edits()...)
	return j.written(), err
}

// supplyCortexModule gives skills that import cortex_api one that feeds the trace.
func (j *job) supplyCortexModule() error {
	s, err := settings.Load(j.project.Root, settings.Overrides{})
	if err != nil || !j.outputs.Skills {
		return nil //nolint:nilerr // the report's step names a fault in the settings
	}
	edits, err := cortexview.Module(j.project, os.DirFS(j.project.Root), s.Paths.SkillsDir, j.writer.State)
	if err != nil {
		return err
	}
	_, err = j.apply("skills", edits...)
	return err
}
