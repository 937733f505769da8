package project

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/git"
)

// Files lists, sorted and relative to root, the files that are not ignored.
// Git decides; in a plain folder, Skipped does. A tracked file that has been
// deleted is still listed.
func Files(ctx context.Context, root string) ([]string, error) {
	out, err := git.Run(ctx, root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if errors.Is(err, git.ErrNotRepository) {
		return walk(root)
	}
	files := git.Fields(out)
	slices.Sort(files)
	return slices.Compact(files), err
}

// Skipped reports whether a folder of this name is left out where no git
// repository says what is ignored.
func Skipped(folder string) bool {
	return strings.HasPrefix(folder, ".") && folder != ".github" && folder != ".planning" ||
		slices.Contains([]string{"node_modules", "__pycache__", "venv", "target", "dist"}, folder)
}

func walk(root string) ([]string, error) {
	var files []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case path == ".":
			return err
		case err != nil || entry.IsDir() && Skipped(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir():
			files = append(files, path)
		}
		return nil
	})
	slices.Sort(files)
	return files, err
}
