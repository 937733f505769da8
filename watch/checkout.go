package watch

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/git"
)

// followCheckout makes a subscription follow the repository that its root is
// in, also when that comes, goes or changes.
func followCheckout(s *Subscription) {
	files := s.files
	rules := &ignoreRules{ctx: files.ctx, root: files.Path, always: files.always}
	files.Prune, files.Keep, files.sift = rules.prune, rules.keep, rules.sift
	files.ruleNames = []string{".gitignore", ".git"}

	files.beforeWalk = func() {
		repo, err := git.Open(files.ctx, files.Path)
		rules.reset(err == nil)
		if files.boundary = ""; err == nil {
			files.boundary = ".git"
		}
		if old := s.refs.Load(); err == nil && (old == nil || old.Path != repo.CommonDir) {
			if old != nil {
				old.stop()
			}
			refs := newRefsTree(files, repo.CommonDir)
			refs.start()
			s.refs.Store(refs)
			if files.started {
				refs.burst.needRescan()
			}
		}
	}
}

const excludeFile = "info/exclude"

// newRefsTree watches the few places in a git dir that tell of commits.
func newRefsTree(files *tree, commonDir string) *tree {
	root := Root{
		Path:    commonDir,
		Prune:   without(func(rel string) bool { return !holdsRefs(rel) }),
		Keep:    tellsOfRefs,
		Quiet:   50 * time.Millisecond,
		MaxWait: time.Second,
	}
	t := newTree(files.ctx, files.watcher, root, func(h Hint) {
		if i := slices.Index(h.Paths, filepath.Join(commonDir, excludeFile)); i >= 0 {
			files.burst.request(rewalk)
			h.Paths, h.Count = slices.Delete(h.Paths, i, i+1), h.Count-1
		}
		if h.Git = true; h.Count > 0 || h.Rescan {
			files.deliver(h)
		}
	})
	t.renamesOnly = func(dir string) bool { return dir != path.Dir(excludeFile) }
	return t
}

// inCheckout strips the folder of a linked worktree, which has its own HEAD.
func inCheckout(rel string) string {
	if linked, ok := strings.CutPrefix(rel, "worktrees/"); ok {
		_, rel, _ = strings.Cut(linked, "/")
	}
	return rel
}

func holdsRefs(dir string) bool {
	switch inCheckout(dir) {
	case "", "reftable":
		return true
	}
	return dir == "worktrees" || dir == "info" || dir == "refs" || isRef(dir+"/")
}

func tellsOfRefs(rel string) bool {
	switch inCheckout(rel) {
	case "HEAD", "packed-refs", "shallow", "reftable/tables.list", "rebase-merge", "rebase-apply", excludeFile:
		return true
	}
	return isRef(rel) && !strings.HasSuffix(rel, ".lock")
}

func isRef(rel string) bool {
	return strings.HasPrefix(rel, "refs/heads/") || strings.HasPrefix(rel, "refs/remotes/") || strings.HasPrefix(rel, "refs/tags/")
}
