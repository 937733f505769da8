package hook

import (
	"errors"
	"path/filepath"

	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

// locate finds the project of a folder. There is no time to ask git, and an
// agent may start in a worktree that it made a moment ago, so it follows the
// .git entries itself. Place is the project's root in the folder's own checkout.
func locate(projects project.Set, dir string) (project.Location, bool) {
	dir = project.Resolve(dir)
	top, common := checkoutOf(dir)
	at, ok := projects.Locate(dir)
	if _, inCheckout := project.Below(top, at.Place); ok && at.Place == at.Project.Root && (top == "" || inCheckout) {
		return at, true
	}
	// An alias proves nothing: a former root or worktree may hold another repository by now.
	if common == "" {
		return at, false
	}
	rel, _ := project.Below(top, dir)
	for _, p := range projects {
		if _, ok := project.Below(filepath.Join(top, p.Origin.Subfolder), dir); !ok {
			continue
		}
		if main, shared := checkoutOf(p.Root); main != "" && (shared == common || filepath.Join(main, ".git") == common) {
			at, ok = projects.Locate(filepath.Join(main, rel))
			at.Place = filepath.Join(top, at.Project.Origin.Subfolder)
			return at, ok
		}
	}
	return at, false
}

// checkoutOf finds the top of the work tree that holds dir, passing over
// submodules. If that is a linked worktree, common is its repository's git folder.
func checkoutOf(dir string) (top, common string) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		gitDir, err := git.LinkedDir(dir)
		if errors.Is(err, markdown.ErrNotFile) {
			return dir, ""
		}
		if filepath.Base(filepath.Dir(gitDir)) == "worktrees" {
			return dir, project.Resolve(filepath.Dir(filepath.Dir(gitDir)))
		}
	}
	return "", ""
}
