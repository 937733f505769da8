package writer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/git"
)

// repo is a checkout, found without running git: a pass with nothing new
// starts no process.
type repo struct {
	git.Repo
	hidden *excludeFile // as last read
}

// repoOf finds the innermost checkout that holds a file, or returns nil.
func (r *run) repoOf(s site) *repo { return r.repoAt(filepath.Dir(s.abs())) }

func (r *run) repoAt(dir string) *repo {
	found, known := r.repos[dir]
	if !known {
		if checkout, ok := git.At(dir); ok {
			found = &repo{Repo: checkout}
		} else if dir != "/" {
			found = r.repoAt(filepath.Dir(dir))
		}
		r.repos[dir] = found
	}
	return found
}

// rel is a file's path from the top of the work tree.
func (p *repo) rel(s site) string {
	return strings.TrimPrefix(s.abs()[len(p.Top):], "/")
}

// indexCache remembers what is tracked for as long as a checkout's index is
// the same file.
type indexCache struct {
	sync.Mutex
	byTop map[string]*indexView
}

type indexView struct {
	index   fs.FileInfo
	tracked sync.Map // path to bool
}

func (c *indexCache) view(top string, index fs.FileInfo) *indexView {
	c.Lock()
	defer c.Unlock()
	view := c.byTop[top]
	if view == nil || !os.SameFile(view.index, index) || !view.index.ModTime().Equal(index.ModTime()) || view.index.Size() != index.Size() {
		if c.byTop == nil {
			c.byTop = map[string]*indexView{}
		}
		view = &indexView{index: index}
		c.byTop[top] = view
	}
	return view
}

// tracked says which of the paths are in the index.
func (r *run) tracked(p *repo, paths []string) (map[string]bool, error) {
	tracked := map[string]bool{}
	index, err := os.Stat(filepath.Join(p.GitDir, "index"))
	if errors.Is(err, fs.ErrNotExist) {
		return tracked, nil
	} else if err != nil {
		return nil, err
	}
	view := r.indexes.view(p.Top, index)
	var unknown []string
	args := []string{"ls-files", "-z", "--cached", "--"}
	for _, path := range paths {
		if answer, known := view.tracked.Load(path); known {
			tracked[path] = answer.(bool)
		} else {
			unknown, args = append(unknown, path), append(args, ":(literal,icase)"+path)
		}
	}
	if len(unknown) == 0 {
		return tracked, nil
	}
	out, err := git.Run(r.ctx, p.Top, args...)
	if err != nil {
		return nil, err
	}
	listed := git.Fields(out)
	for _, path := range unknown {
		tracked[path] = slices.ContainsFunc(listed, func(entry string) bool {
			return entry == path || strings.EqualFold(entry, path) && site{root: p.Top, path: path}.isReachedBy(filepath.Join(p.Top, entry))
		})
		view.tracked.Store(path, tracked[path])
	}
	return tracked, nil
}

// ignoreRule is the pattern that decides whether git sees a path.
type ignoreRule struct{ source, pattern string }

func (i ignoreRule) ignores() bool { return i.pattern != "" && i.pattern[0] != '!' }

// beatsExclude reports whether the rule shows the path whatever our lines in
// the exclude file say. Only the user's global file ranks below those.
func (i ignoreRule) beatsExclude() bool {
	return strings.HasPrefix(i.pattern, "!") && (!filepath.IsAbs(i.source) || strings.HasSuffix(i.source, "/"+excludePath))
}

func (r *run) ignoreRules(p *repo, paths []string) (map[string]ignoreRule, error) {
	rules := map[string]ignoreRule{}
	if len(paths) == 0 {
		return rules, nil
	}
	// "./" keeps a leading colon from being read as pathspec magic.
	input := "./" + strings.Join(paths, "\x00./") + "\x00"
	out, err := git.RunWithInput(r.ctx, p.Top, []byte(input), "check-ignore", "--verbose", "--no-index", "-z", "--stdin")
	if err != nil && !git.Exited(err, 1) {
		return nil, err
	}
	for fields := git.Fields(out); len(fields) >= 4; fields = fields[4:] {
		rules[strings.TrimPrefix(fields[3], "./")] = ignoreRule{fields[0], fields[2]}
	}
	return rules, nil
}
