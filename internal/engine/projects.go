package engine

import (
	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/project"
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

// knownProjects returns the registered projects and the dormant ones.
func (e *Engine) knownProjects() (project.Set, error) {
	registry, err := project.LoadRegistry(e.paths.Registry())
	if err != nil {
		return nil, err
	}
	return append(registry.Registered, registry.Dormant...), nil
}
