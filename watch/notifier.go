package watch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/brainsyncd/brainsyncd/internal/project"
)

var errWatchLimit = errors.New("too many folders for this user's inotify watches; raise fs.inotify.max_user_watches")

// maxLag is the longest that an event is taken to wait in the kernel's queue.
const maxLag = 5 * time.Second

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
				b.evict()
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
	moved := e.Has(fsnotify.Rename) && n.inUse(path)
	for _, b := range n.backends {
		if _, below := project.Below(path, b.place.dir); moved && below {
			b.evict()
			continue
		}
		if moved && time.Since(b.lastAdd) < maxLag {
			b.tree.burst.request(refresh) // it may have met the folder's new name first; see retain
		}
		b.handle(path, e.Op, isDir)
	}
}
