package watch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

var errWatchLimit = errors.New("too many folders for this user's inotify watches; raise fs.inotify.max_user_watches")

// notifier shares one fsnotify instance among trees. It keeps nothing per file.
type notifier struct {
	fs       *fsnotify.Watcher
	overflow chan struct{}
	readers  sync.WaitGroup

	mu       sync.Mutex
	backends []*notified
	spare    int // watches left in the budget
}

func newNotifier(budget int) (*notifier, error) {
	limit, err := watchLimit()
	if err != nil {
		return nil, err
	}
	fs, err := fsnotify.NewBufferedWatcher(256)
	if err != nil {
		return nil, fmt.Errorf("%w; raise fs.inotify.max_user_instances", err)
	}
	n := &notifier{fs: fs, overflow: make(chan struct{}, 1), spare: cmp.Or(budget, limit/2)}
	n.readers.Go(n.readEvents)
	n.readers.Go(n.readErrors)
	return n, nil
}

func (n *notifier) close() {
	n.fs.Close()
	n.readers.Wait()
}

// readErrors takes no lock, because fsnotify sends some errors while it holds
// the one that Add and Remove need.
func (n *notifier) readErrors() {
	for err := range n.fs.Errors {
		if errors.Is(err, syscall.EINVAL) {
			continue // it tried to unwatch a moved folder that was already gone
		}
		select {
		case n.overflow <- struct{}{}:
		default:
		}
	}
}

func (n *notifier) readEvents() {
	for {
		select {
		case e, open := <-n.fs.Events:
			if !open {
				return
			}
			n.dispatch(e)
		case <-n.overflow:
			n.mu.Lock()
			for _, b := range n.backends {
				b.tree.burst.request(restart)
			}
			n.mu.Unlock()
		}
	}
}

func (n *notifier) dispatch(e fsnotify.Event) {
	path := filepath.Clean(e.Name)
	isDir := false
	if e.Has(fsnotify.Create) || e.Has(fsnotify.Chmod) {
		info, err := os.Lstat(path)
		isDir = err == nil && info.IsDir()
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, b := range n.backends {
		b.handle(path, e.Op, isDir)
	}
}

// notified is a tree's share of the notifier, whose lock guards it.
type notified struct {
	*notifier
	tree  *tree
	place place
	dirs  map[string]struct{} // absolute, so that fsnotify's keys share the strings
}

func (n *notifier) newBackend(t *tree) *notified {
	b := &notified{notifier: n, tree: t, place: t.place, dirs: map[string]struct{}{}}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.backends = append(n.backends, b)
	return b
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
	fresh := !b.inUse(path)
	if fresh && b.spare == 0 {
		return errWatchLimit
	}
	// Also for a path in use: it may be a new folder under an old name.
	if err := b.fs.Add(path); errors.Is(err, syscall.ENOSPC) {
		return errWatchLimit
	} else if err != nil {
		return err
	}
	b.dirs[path] = struct{}{}
	if fresh {
		b.spare--
	}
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
}

func (b *notified) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.releaseIf(func(string) bool { return true })
	b.backends = slices.DeleteFunc(b.backends, func(other *notified) bool { return other == b })
}

func (*notified) nextPoll() time.Time { return time.Time{} }
func (*notified) poll(bool)           {}
