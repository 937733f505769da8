package watch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

// notified is a tree's share of the notifier, whose lock guards it.
type notified struct {
	*notifier
	tree  *tree
	place place
	dirs  map[string]struct{} // absolute, so that fsnotify's keys share the strings

	lastAdd time.Time
}

func (n *notifier) newBackend(t *tree) *notified {
	b := &notified{notifier: n, tree: t, place: t.place, dirs: map[string]struct{}{}}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, other := range n.backends {
		// No event tells of a moved ancestor, and b may be the same folders under their new name.
		if info, err := os.Lstat(other.place.dir); err != nil || !os.SameFile(info, other.place.info) {
			other.evict()
		}
	}
	n.backends = append(n.backends, b)
	return b
}

// evict drops watches whose names can no longer be trusted, and has the tree start over.
func (b *notified) evict() {
	b.releaseIf(func(string) bool { return true })
	b.tree.burst.request(restart)
}

func (b *notified) holds(dir string) bool {
	_, ok := b.dirs[dir]
	return ok
}

// rel is the inverse of place.abs.
func (b *notified) rel(path string) string {
	return strings.TrimPrefix(path[len(b.place.dir):], "/")
}

func (b *notified) handle(path string, op fsnotify.Op, isDir bool) {
	if !strings.HasPrefix(path, b.place.dir) {
		return
	}
	held, gone := b.holds(path), op.Has(fsnotify.Remove|fsnotify.Rename)
	if held && op.Has(fsnotify.Rename) {
		// The watches below a moved folder would go on reporting under the old name.
		below := path + "/"
		b.releaseIf(func(dir string) bool { return strings.HasPrefix(dir, below) })
	}
	if held && gone {
		b.release(path)
	}
	switch {
	case path == b.place.dir && (gone || op.Has(fsnotify.Create)):
		b.tree.burst.request(restart)
	case b.place.missing:
		if b.holds(filepath.Dir(path)) && !op.Has(fsnotify.Write) && slices.Contains(strings.Split(b.tree.Path, "/"), filepath.Base(path)) {
			b.tree.burst.request(refresh) // finds out whether the root is any nearer
		}
	case held && gone:
		b.tree.burst.addPath(b.rel(path))
	case !b.holds(filepath.Dir(path)), held && op == fsnotify.Chmod:
	case isDir:
		b.tree.appeared(b.rel(path))
	default:
		b.tree.changed(b.rel(path))
	}
}

// enter watches before it lists, so nothing falls between the two.
func (b *notified) enter(dir string, isNew bool) ([]string, error) {
	path := b.place.abs(dir)
	if err := b.await(path); err != nil {
		return nil, err
	}
	entries, err := b.tree.list(dir)
	if err != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.release(path)
		return nil, err
	}
	var subdirs []string
	for _, entry := range entries {
		if entry.IsDir() {
			subdirs = append(subdirs, entry.Name())
		} else if isNew {
			b.tree.changed(join(dir, entry.Name()))
		}
	}
	return subdirs, nil
}

func (b *notified) await(path string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	// Adding a path twice can corrupt fsnotify's tables, if it has come to name
	// another watched folder. An event on its way will then free the path.
	if !b.inUse(path) {
		if b.spare == 0 {
			return errWatchLimit
		}
		if err := b.fs.Add(path); errors.Is(err, syscall.ENOSPC) {
			return errWatchLimit
		} else if err != nil {
			return err
		}
		b.spare--
	}
	b.dirs[path], b.lastAdd = struct{}{}, time.Now()
	return nil
}

func (n *notifier) inUse(path string) bool {
	return slices.ContainsFunc(n.backends, func(b *notified) bool {
		return strings.HasPrefix(path, b.place.dir) && b.holds(path)
	})
}

func (b *notified) release(path string) {
	if !b.holds(path) {
		return
	}
	delete(b.dirs, path)
	if !b.inUse(path) {
		_ = b.fs.Remove(path) // fails if the folder is gone, and the watch with it
		b.spare++
	}
}

func (b *notified) releaseIf(drop func(path string) bool) {
	for path := range b.dirs {
		if drop(path) {
			b.release(path)
		}
	}
}

func (b *notified) retain(keep func(dir string) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.releaseIf(func(path string) bool { return !keep(b.rel(path)) })

	// Add does nothing, and says nothing, for a moved folder that is still watched under its old name.
	watched := b.fs.WatchList()
	slices.Sort(watched)
	for path := range b.dirs {
		if _, found := slices.BinarySearch(watched, path); !found {
			_ = b.fs.Add(path) // if it is gone, its parent tells
		}
	}
}

func (b *notified) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.releaseIf(func(string) bool { return true })
	b.backends = slices.DeleteFunc(b.backends, func(other *notified) bool { return other == b })
}

func (*notified) nextPoll() time.Time { return time.Time{} }
func (*notified) poll(bool)           {}
