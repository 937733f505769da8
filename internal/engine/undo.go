package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// ChangesRequest selects change sets. Without All they are those of the
// project at call.Dir, and those of commands that concern no project.
type ChangesRequest struct {
	All    bool   `json:"all,omitempty"`
	Before uint64 `json:"before,omitempty"` // the last id of the page before
	Limit  int    `json:"limit,omitempty"`  // 0 is no limit
}

// UndoRequest names a change set; 0 is the last that Changes lists and that stands.
type UndoRequest struct {
	ID  uint64 `json:"id,omitempty"`
	All bool   `json:"all,omitempty"`
}

// UndoResult is the change set, and what became of its files.
type UndoResult struct {
	ID    uint64    `json:"id"`
	Time  time.Time `json:"time"`
	Label string    `json:"label"`
	Written
}

// The operations of this file.
var (
	Changes = define("changes", (*Engine).Changes).repeatable()
	Undo    = define("undo", (*Engine).Undo)
)

// Changes lists what was written, the newest first, with diffs.
func (e *Engine) Changes(ctx context.Context, call Call, request ChangesRequest) ([]writer.ChangeSet, error) {
	filter, err := e.journalFilter(ctx, call, request.All)
	if err != nil {
		return nil, err
	}
	filter.Before, filter.Limit = request.Before, request.Limit
	return e.writer.Journal(filter)
}

func (e *Engine) journalFilter(ctx context.Context, call Call, all bool) (writer.Filter, error) {
	if all {
		return writer.Filter{}, nil
	}
	at, err := e.locate(ctx, call.Dir)
	if err != nil && Classify(err).Plain {
		err = nil // a folder that is no project, such as the home folder
	}
	return writer.Filter{Project: at.Project.ID, General: true}, err
}

// Undo restores the files of a change set, but for those changed since.
func (e *Engine) Undo(ctx context.Context, call Call, request UndoRequest) (UndoResult, error) {
	filter, err := e.journalFilter(ctx, call, request.All || request.ID != 0)
	if err != nil {
		return UndoResult{}, err
	}
	filter.Limit, filter.Standing = 1, request.ID == 0
	if request.ID != 0 {
		filter.Before = request.ID + 1
	}
	sets, err := e.writer.Journal(filter)
	switch {
	case err != nil:
		return UndoResult{}, err
	case len(sets) == 0 && request.ID == 0:
		return UndoResult{}, errors.New("there is nothing to undo here; `brainsyncd undo --list --all` shows the changes of every project")
	case len(sets) == 0 || request.ID != 0 && sets[0].ID != request.ID:
		return UndoResult{}, fmt.Errorf("there is no change %d; `brainsyncd undo --list` shows those of the last 90 days", request.ID)
	case sets[0].Undone():
		return UndoResult{}, fmt.Errorf("change %d is undone already", request.ID)
	}
	set := sets[0]
	report, err := e.writer.Undo(ctx, set.ID, call.DryRun)
	j, _ := e.newJob(ctx, call) // it can do without the settings
	j.writes = report.Results
	j.refreshBriefs()
	return UndoResult{set.ID, set.Time, set.Label, j.written()}, err
}
