package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/vault/mode"
)

// located is the project that a folder belongs to.
type located struct {
	project.Location
	registered bool
}

// locate finds the project that holds dir, registered or not. On the way it
// learns of a registered project's new worktree or new place.
func (e *Engine) locate(ctx context.Context, dir string) (located, error) {
	if err := project.CheckFolder(dir); err != nil {
		return located{}, err
	}
	registry, err := project.LoadRegistry(e.paths.Registry())
	if err != nil {
		return located{}, err
	}
	resolved := project.Resolve(dir)
	if at, ok := registry.Registered.Locate(resolved); ok && !needsSurvey(at, resolved) {
		return located{at, true}, nil
	}
	site, err := e.survey(ctx, dir, registry)
	if err != nil {
		return located{}, err
	}
	p, err := registry.Recognise(ctx, site)
	if err != nil {
		return located{}, err
	}
	_, registered := registry.Registered.ByID(p.ID)
	if registered {
		err = e.updatePlaces(p)
	}
	at, _ := project.Set{p}.Locate(resolved)
	at.Project = p
	return located{at, registered}, err
}

// needsSurvey reports whether a path's text may mislead: a former root can
// hold something else by now, and a nested checkout can be a new worktree or
// a repository of its own.
func needsSurvey(at project.Location, dir string) bool {
	for ; dir != at.Place; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return true
		}
	}
	return at.Place != at.Project.Root
}

// survey finds the root that dir stands for when nobody names one.
func (e *Engine) survey(ctx context.Context, dir string, registry *project.Registry) (project.Site, error) {
	settings, err := e.Settings()
	if err != nil {
		return project.Site{}, err
	}
	place, err := mode.Detect(dir, mode.Known{Home: e.paths.Home, Vault: e.Vault(settings), Projects: registry.Registered.Roots()})
	if err != nil {
		return project.Site{}, err
	}
	scope := project.WholeRepository
	if place.Mode != mode.Project {
		scope = project.FolderAlone
	}
	site, err := project.Survey(ctx, place.Root, e.paths.Home, scope)
	if err != nil {
		return project.Site{}, err
	}
	// In a worktree of a monorepo, dir may lie in a registered folder of it.
	for _, place := range site.Aliases {
		if rel, ok := project.Below(place, project.Resolve(dir)); ok {
			if at, ok := registry.Registered.Locate(filepath.Join(site.Root, rel)); ok && at.Project.Origin.Subfolder != "" {
				return project.Survey(ctx, at.Project.Root, e.paths.Home, project.FolderAlone)
			}
		}
	}
	if slices.Contains(registry.Registered.Roots(), site.Root) {
		return site, nil
	}
	outer, err := site.Superproject(ctx)
	if _, ok := registry.Registered.Locate(outer); ok {
		return e.survey(ctx, outer, registry)
	}
	return site, err
}

// registered is locate for operations that need a registered project.
func (e *Engine) registered(ctx context.Context, dir string) (project.Location, error) {
	at, err := e.locate(ctx, dir)
	if err == nil && !at.registered || err != nil && Classify(err).Plain {
		err = fmt.Errorf("%s is in no registered project; run `brainsyncd add` in the project first", dir)
	}
	return at.Location, err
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

func (e *Engine) namedOrDormant(ctx context.Context, call Call, name string) (project.Project, error) {
	p, err := e.named(ctx, call, name)
	if err == nil {
		return p, nil
	}
	known, _ := e.knownProjects()
	if p, ok := known.ByName(name); ok {
		return p, nil
	}
	if at, ok := known.Locate(project.Resolve(call.Dir)); ok && name == "" {
		return at.Project, nil
	}
	return p, err
}

// rootedAt finds a registered project by its root, which may be missing.
func (e *Engine) rootedAt(root string) (project.Project, error) {
	projects, err := e.Projects()
	at, ok := projects.Locate(root)
	if err == nil && !ok {
		err = fmt.Errorf("no project is registered at %s", root)
	}
	return at.Project, err
}
