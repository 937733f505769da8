package engine

import (
	"path/filepath"

	"github.com/brainsyncd/brainsyncd/internal/brief"
	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/statefile"
	"github.com/brainsyncd/brainsyncd/internal/synapse"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// knownFixes returns the fixes that a project's last analysis found, without their local wording.
func (e *Engine) knownFixes(id string) (fixes []finding.Fix) {
	for _, saved := range SavedFixes(e.paths, id) {
		fixes = append(fixes, saved.Fix)
	}
	return fixes
}

// sharedFixes returns the cross-project patterns, given the fixes of one project.
func (e *Engine) sharedFixes(id string, own []finding.Fix) []synapse.Shared {
	projects, _ := e.Projects() // a broken registry is reported wherever projects are needed
	return synapse.CrossProject(e.fixesOf(projects, id, own))
}

func (e *Engine) fixesOf(projects project.Set, id string, own []finding.Fix) (all []synapse.ProjectFixes) {
	for _, p := range projects {
		fixes := own
		if p.ID != id {
			fixes = e.knownFixes(p.ID)
		}
		all = append(all, synapse.ProjectFixes{Private: p.Private, Fixes: fixes})
	}
	return all
}

// SavedFixes reads the fixes that a project has found.
func SavedFixes(paths config.Paths, projectID string) (fixes []brief.Fix) {
	_ = statefile.Load(filepath.Join(HookFolder(paths, projectID), fixesFile), &fixes) // the next pass saves them again
	return fixes
}

// saveFixes keeps the fixes of an analysis for the hook.
func (j *job) saveFixes(a synapse.Analysis) error {
	fixes := make([]brief.Fix, len(a.Fixes))
	for i, fix := range a.Fixes {
		fixes[i] = brief.Fix{Fix: fix, Local: a.LocalAdvice[fix.Signature]}
	}
	return j.keepForHook(fixesFile, fixes)
}
