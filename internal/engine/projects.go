package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/vault/mode"
)

// Projects returns the registered projects.
func (e *Engine) Projects() (project.Set, error) {
	registry, err := project.LoadRegistry(e.paths.Registry())
	if err != nil {
		return nil, err
	}
	return registry.Registered, nil
}

func (e *Engine) isDormant(id string) bool {
	registry, err := project.LoadRegistry(e.paths.Registry())
	if err != nil {
		return false
	}
	_, dormant := registry.Dormant.ByID(id)
	return dormant
}

// Vault returns the folder of the vault in use, or "". It may not exist.
func (e *Engine) Vault(settings config.Settings) string {
	var roots []string
	if settings.SecondBrainPath == nil {
		projects, _ := e.Projects() // a broken registry is reported wherever projects are needed
		roots = projects.Roots()
	}
	return e.paths.Vault(settings, roots...)
}

// editRegistry loads the registry, lets edit change it, and saves it.
func (e *Engine) editRegistry(edit func(*project.Registry) error) error {
	e.registryMu.Lock()
	defer e.registryMu.Unlock()
	registry, err := project.LoadRegistry(e.paths.Registry())
	if err != nil {
		return err
	}
	if err := edit(registry); err != nil {
		return err
	}
	changed, err := registry.Save(e.paths.Registry())
	if changed && e.host != nil {
		e.host.ProjectsChanged()
	}
	return err
}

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

// updatePlaces stores where a registered project is now.
func (e *Engine) updatePlaces(p project.Project) error {
	return e.editRegistry(func(registry *project.Registry) error {
		if stored, ok := registry.Registered.ByID(p.ID); ok {
			stored.Root, stored.Aliases, stored.Origin = p.Root, p.Aliases, p.Origin
			registry.Put(stored, true)
		}
		return nil
	})
}

// registered is locate for operations that need a registered project.
func (e *Engine) registered(ctx context.Context, dir string) (project.Location, error) {
	at, err := e.locate(ctx, dir)
	if err == nil && !at.registered || err != nil && Classify(err).Plain {
		err = fmt.Errorf("%s is in no registered project; run `brainsyncd add` in the project first", dir)
	}
	return at.Location, err
}
