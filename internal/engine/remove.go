package engine

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/brainsyncd/brainsyncd/internal/project"
)

// RemoveRequest names a project by name or path; "" is the one at call.Dir.
type RemoveRequest struct {
	Project string `json:"project,omitempty"`
}

// RemoveResult names the project that is no longer watched.
type RemoveResult struct {
	Project project.Project `json:"project"`
}

// Remove is the operation of Engine.Remove.
var Remove = define("remove", (*Engine).Remove)

// Remove unregisters a project. Its history and files stay, for a later add.
func (e *Engine) Remove(ctx context.Context, call Call, request RemoveRequest) (RemoveResult, error) {
	p, err := e.named(ctx, call, request.Project)
	if err != nil || call.DryRun {
		return RemoveResult{p}, err
	}
	defer e.lockProject(p.ID).Unlock()
	return RemoveResult{p}, e.editRegistry(func(registry *project.Registry) error {
		registry.Put(p, false)
		return nil
	})
}

// named finds a registered project by its name, its id or a path, which need
// not exist any more. With "" it is the project at call.Dir.
func (e *Engine) named(ctx context.Context, call Call, name string) (project.Project, error) {
	if name == "" {
		at, err := e.registered(ctx, call.Dir)
		return at.Project, err
	}
	projects, err := e.Projects()
	if err != nil {
		return project.Project{}, err
	}
	if p, ok := projects.ByName(name); ok {
		return p, nil
	}
	if p, ok := projects.ByID(name); ok {
		return p, nil
	}
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(call.Dir, path)
	}
	// A mistyped name must not pass for a path inside the current project.
	if at, ok := projects.Locate(project.Resolve(path)); ok && (at.Rel == "" || name == ".") {
		return at.Project, nil
	}
	return project.Project{}, fmt.Errorf("no registered project is named %s or has its root there; `brainsyncd status` lists them", name)
}
