package gitlog

import (
	"context"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/git"
)

// subfolder narrows a repository's history to one folder. Git's own parent
// rewriting will not do: it drops the merges that say when work landed, and
// stops where an incremental read does.
type subfolder struct {
	root    string
	read    map[string]*commit
	touched map[string]string // lastTouch's answers
}

func newSubfolder(root string) *subfolder {
	return &subfolder{root: root, touched: map[string]string{}}
}

// narrow keeps the commits that touch the folder, and points their parents at
// commits that do. A merge whose first parent has none becomes a root.
func (s *subfolder) narrow(ctx context.Context, commits []*commit) ([]*commit, error) {
	s.read = byHash(commits)
	kept := slices.DeleteFunc(slices.Clone(commits), func(c *commit) bool { return c.changed == 0 })
	for _, c := range kept {
		var parents []string
		for i, parent := range c.parents {
			hash, err := s.lastTouch(ctx, parent)
			if err != nil {
				return nil, err
			}
			if hash == "" && i == 0 {
				break
			}
			if hash != "" && !slices.Contains(parents, hash) {
				parents = append(parents, hash)
			}
		}
		c.parents = parents
	}
	return kept, nil
}

// lastTouch returns the newest commit of hash's first-parent history that
// touches the folder, or "".
func (s *subfolder) lastTouch(ctx context.Context, hash string) (string, error) {
	if found, ok := s.touched[hash]; ok || hash == "" {
		return found, nil
	}
	var found string
	var err error
	switch c := s.read[hash]; {
	case c == nil:
		var out []byte
		if out, err = git.Run(ctx, s.root, "rev-list", "-1", "--first-parent", hash, "--", "."); lacksObjects(err) {
			err = nil
		}
		found = strings.TrimSpace(string(out))
	case c.changed > 0:
		found = hash
	case len(c.parents) > 0:
		found, err = s.lastTouch(ctx, c.parents[0])
	}
	s.touched[hash] = found
	return found, err
}
