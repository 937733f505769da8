package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Repo locates one checkout of a repository. All paths are absolute.
type Repo struct {
	Top       string // the top of the work tree
	GitDir    string // this checkout's HEAD and index
	CommonDir string // what all checkouts share: refs, objects, info/exclude
}

// Open finds the checkout that holds dir. Outside any, the error is ErrNotRepository.
func Open(ctx context.Context, dir string) (Repo, error) {
	if repo, ok := ordinary(dir); ok {
		return repo, nil
	}
	out, err := Ask(ctx, dir, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
	if err != nil {
		return Repo{}, err
	}
	paths := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if len(paths) != 3 {
		return Repo{}, fmt.Errorf("%s: cannot read git's answer; is there a line break in the path, or is git older than 2.31?", dir)
	}
	return Repo{Top: paths[0], GitDir: paths[1], CommonDir: paths[2]}, nil
}

// Checkouts lists the repository's work trees, the main one first.
func (r Repo) Checkouts(ctx context.Context) ([]string, error) {
	if own, ok := ordinary(r.Top); ok && own == r && len(GitDirs(r.CommonDir)) == 1 {
		return []string{r.Top}, nil
	}
	out, err := Run(ctx, r.Top, "worktree", "list", "--porcelain")
	if err != nil {
		return nil, err
	}
	var tops []string
	for entry := range strings.SplitSeq(string(out), "\n\n") {
		lines := strings.Split(entry, "\n")
		top, ok := strings.CutPrefix(lines[0], "worktree ")
		switch {
		case !ok || slices.Contains(lines, "bare"):
		case top != r.CommonDir:
			tops = append(tops, top)
		case r.GitDir == r.CommonDir:
			// For a submodule or a separate git dir, git lists that dir in place of the work tree.
			tops = append(tops, r.Top)
		}
	}
	return tops, nil
}

// FirstCommit returns the root of HEAD's first-parent history, which every
// clone shares, or "" before the first commit.
func (r Repo) FirstCommit(ctx context.Context) (string, error) {
	out, err := Run(ctx, r.Top, "rev-list", "--first-parent", "--max-parents=0", "--ignore-missing", "HEAD", "--")
	return strings.TrimSpace(string(out)), err
}

// Operation names the merge, rebase or the like that is under way, or is "".
func (r Repo) Operation() string {
	for _, marker := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisect"},
	} {
		if _, err := os.Stat(filepath.Join(r.GitDir, marker[0])); err == nil {
			return marker[1]
		}
	}
	return ""
}
