package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

// stamp tells two states of a file apart. The zero stamp is a missing file.
type stamp struct{ size, modified int64 }

type change struct{ from, to stamp }

// tree is the state of the files that could be changes: under git the
// uncommitted ones, and elsewhere all.
type tree struct {
	root   string
	inGit  bool
	branch string
	files  map[string]stamp
}

func isEmpty(root string) (bool, error) {
	dir, err := os.Open(root + "/") // the slash refuses anything but a folder
	if err == nil {
		defer dir.Close()
		_, err = dir.Readdirnames(1)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return false, fmt.Errorf("cannot read the project's folder: %w", err)
	}
	return err != nil, nil
}

func readTree(ctx context.Context, p project.Project, readStatus func() (git.Status, error), ours func(string) bool) (tree, error) {
	t := tree{root: p.Root}
	var paths []string
	status, err := readStatus()
	switch {
	case errors.Is(err, git.ErrNotRepository) || errors.Is(err, exec.ErrNotFound):
		paths, err = project.Files(ctx, p.Root)
		paths = slices.DeleteFunc(paths, isLitter)
	case err == nil:
		t.inGit, t.branch = true, status.Branch
		paths, err = uncommitted(ctx, p, status)
	}
	if err != nil {
		return tree{}, err
	}
	t.files = make(map[string]stamp, len(paths))
	for _, rel := range paths {
		if ours(rel) {
			continue
		}
		if now, ok := t.stat(rel); ok {
			t.files[rel] = now
		}
	}
	return t, nil
}

// isLitter names what editors and file managers leave about, where no ignore file does.
func isLitter(rel string) bool {
	name := path.Base(rel)
	return name == ".DS_Store" || strings.HasSuffix(name, "~") || strings.HasSuffix(name, ".swp") || strings.HasPrefix(name, ".#")
}

// maxPathspecs is where asking git for all untracked files becomes the cheaper way.
const maxPathspecs = 100

// uncommitted lists status's paths relative to the root, with the files of
// untracked folders, of which status names only the folder.
func uncommitted(ctx context.Context, p project.Project, status git.Status) ([]string, error) {
	var paths, folders []string
	for _, c := range status.Changes {
		rel, below := c.Path, true
		if p.Origin.Subfolder != "" {
			rel, below = strings.CutPrefix(c.Path, p.Origin.Subfolder+"/")
		}
		switch {
		case !below || rel == "":
			folders = append(folders, ".")
		case strings.HasSuffix(rel, "/"):
			folders = append(folders, ":(literal)"+rel)
		default:
			paths = append(paths, rel)
		}
	}
	if len(folders) == 0 {
		return paths, nil
	}
	if len(folders) > maxPathspecs {
		folders = nil
	}
	out, err := git.Run(ctx, p.Root, append([]string{"ls-files", "-z", "--others", "--exclude-standard", "--"}, folders...)...)
	return append(paths, git.Fields(out)...), err
}

// stat returns false if the file's state cannot be known.
func (t tree) stat(rel string) (stamp, bool) {
	info, err := os.Lstat(filepath.Join(t.root, rel))
	switch {
	case err != nil:
		return stamp{}, errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
	case info.IsDir():
		return stamp{size: -1}, true // another repository, whose files are not this project's
	default:
		return stamp{info.Size(), info.ModTime().UnixNano()}, true
	}
}

// compare finds the changes between two parts of the tree's files. A file that
// has become unreadable stays in the tree as it was.
func (t tree) compare(ctx context.Context, before, after map[string]stamp) (map[string]change, error) {
	changes := map[string]change{}
	for rel, now := range after {
		if old, known := before[rel]; !known || old != now {
			changes[rel] = change{old, now}
		}
	}
	var left []byte
	for rel, old := range before {
		if _, listed := after[rel]; listed {
			continue
		}
		// Being committed takes a file off the list too, but leaves its stats.
		if now, ok := t.stat(rel); !ok {
			t.files[rel] = old
		} else if now != old {
			changes[rel] = change{old, now}
			if now != (stamp{}) {
				left = append(left, "./"+rel+"\x00"...)
			}
		}
	}
	if !t.inGit || len(left) == 0 {
		return changes, nil
	}
	// So does a new ignore rule.
	out, err := git.RunWithInput(ctx, t.root, left, "check-ignore", "--no-index", "--stdin", "-z")
	if err != nil && !git.Exited(err, 1) && !git.Exited(err, 128) { // none is ignored; one is now behind a symlink
		return nil, err
	}
	for _, ignored := range git.Fields(out) {
		delete(changes, strings.TrimPrefix(ignored, "./"))
	}
	return changes, nil
}
