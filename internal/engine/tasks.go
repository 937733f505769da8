package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
	"github.com/brainsyncd/brainsyncd/internal/vault/mode"
)

// TasksRequest selects open tasks.
type TasksRequest struct {
	Overrides settings.Overrides `json:"overrides"`
	Domain    string             `json:"domain,omitempty"`
}

// TaskList is the work that a project's task files state.
type TaskList struct {
	Written
	Documents []tasks.Document `json:"documents"`
}

// Tasks is the operation of Engine.Tasks.
var Tasks = define("tasks", (*Engine).Tasks).repeatable()

// Tasks reads the task files of the checkout that the call came from.
func (e *Engine) Tasks(ctx context.Context, call Call, request TasksRequest) (TaskList, error) {
	j, err := e.newJob(ctx, call)
	if err != nil {
		return TaskList{}, err
	}
	at, err := e.locate(ctx, call.Dir)
	// Nothing is written, so a plain folder needs no sign of being a project.
	if _, refused := errors.AsType[*mode.Refusal](err); refused && !project.OffLimits(call.Dir, e.paths.Home) {
		at.Project.Root, at.Place, err = call.Dir, call.Dir, nil
	}
	if err != nil {
		return TaskList{}, err
	}
	s, err := settings.Load(at.Project.Root, request.Overrides)
	if err != nil {
		return TaskList{}, err
	}
	files, err := project.Files(ctx, at.Place)
	if err != nil {
		return TaskList{}, err
	}
	list := j.readTasks(at.Place, files, s)
	elsewhere := func(t tasks.Task) bool { return request.Domain != "" && !slices.Contains(t.Domains, request.Domain) }
	for i, d := range list.Documents {
		list.Documents[i].Open, list.Documents[i].Started = slices.DeleteFunc(d.Open, elsewhere), slices.DeleteFunc(d.Started, elsewhere)
	}
	return TaskList{j.written(), list.Documents}, nil
}

// readTasks warns of each task file that cannot be read.
func (j *job) readTasks(root string, files []string, s settings.Settings) tasks.List {
	list := tasks.Read(root, files, s.TaskFiles())
	for _, fault := range list.Faults {
		j.warn(fault)
	}
	return list
}
