package watch

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

// maxRemembered bounds the ignored files that are known by name.
const maxRemembered = 1024

// ignoreRules asks git what is ignored below root. If git cannot answer,
// nothing is: a needless hint costs less than a lost one.
type ignoreRules struct {
	ctx    context.Context
	root   string
	always func(rel string) bool // files that count even if ignored
	inGit  bool
	// forced holds the files that are tracked although a rule matches them, and
	// their folders. It is read when a rule first matches.
	forced map[string]bool

	mu         sync.Mutex
	remembered map[string]bool // so that a log file which grows all day starts git once
}

func (r *ignoreRules) reset(inGit bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.inGit, r.forced, r.remembered = inGit, nil, map[string]bool{}
}

func (r *ignoreRules) prune(dirs []string) []string {
	if !r.inGit {
		return slices.DeleteFunc(dirs, func(dir string) bool { return project.Skipped(path.Base(dir)) })
	}
	ignored := r.ignored(dirs)
	return slices.DeleteFunc(dirs, func(dir string) bool { return ignored[dir] || path.Base(dir) == ".git" })
}

func (r *ignoreRules) keep(rel string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.remembered[rel] && rel != ".git"
}

func (r *ignoreRules) sift(paths []string) []string {
	if !r.inGit {
		return paths
	}
	ignored := r.ignored(paths)
	maps.DeleteFunc(ignored, func(rel string, _ bool) bool { return r.always != nil && r.always(rel) })
	r.mu.Lock()
	defer r.mu.Unlock()
	for rel := range ignored {
		if len(r.remembered) == maxRemembered {
			break
		}
		r.remembered[rel] = true
	}
	return slices.DeleteFunc(paths, func(rel string) bool { return ignored[rel] })
}

func (r *ignoreRules) ignored(paths []string) map[string]bool {
	var input []byte
	for _, rel := range paths {
		if rel != "" {
			input = append(input, "./"+rel+"\x00"...) // a leading colon would be pathspec magic
		}
	}
	// With the index, git would take time in proportion to paths times tracked files.
	out, _ := git.RunWithInput(r.ctx, r.root, input, "check-ignore", "--no-index", "--stdin", "-z")
	ignored := map[string]bool{}
	for _, match := range git.Fields(out) {
		if rel := strings.TrimPrefix(match, "./"); !r.isForced(rel) {
			ignored[rel] = true
		}
	}
	return ignored
}

func (r *ignoreRules) isForced(rel string) bool {
	if r.forced == nil {
		r.forced = map[string]bool{}
		out, _ := git.Run(r.ctx, r.root, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
		for _, file := range git.Fields(out) {
			for at := file; at != "." && !r.forced[at]; at = path.Dir(at) {
				r.forced[at] = true
			}
		}
	}
	return r.forced[rel]
}
