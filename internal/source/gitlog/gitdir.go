package gitlog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// gitDirState is what can change without moving a ref. It takes no process to read.
type gitDirState struct {
	reflogs  map[string]string // a stamp for each checkout, by the name of its HEAD
	shallow  string            // a stamp of where a shallow history is cut off
	rebasing bool              // in any checkout
}

func readGitDir(commonDir string) gitDirState {
	state := gitDirState{reflogs: map[string]string{}}
	if commonDir == "" {
		return state
	}
	if cuts, err := markdown.ReadBytes(filepath.Join(commonDir, "shallow")); err == nil {
		state.shallow = digest(string(cuts))
	}
	for _, dir := range git.GitDirs(commonDir) {
		head := "main-worktree/HEAD"
		if dir != commonDir {
			head = "worktrees/" + filepath.Base(dir) + "/HEAD"
		}
		var stamp strings.Builder
		for _, name := range []string{"logs/HEAD", "reftable/tables.list"} {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
				fmt.Fprint(&stamp, info.Size(), info.ModTime().UnixNano())
			}
		}
		if stamp.Len() > 0 {
			state.reflogs[head] = stamp.String()
		}
		state.rebasing = state.rebasing || git.Repo{GitDir: dir}.Operation() == "rebase"
	}
	return state
}
