// Package watch tells the daemon when a folder tree may have changed.
//
// What it delivers are hints, one for each burst of activity: the receiver
// scans to learn the truth. fsnotify serves where it can and polling everywhere
// else, with the same results.
package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

// Options tune a Watcher. The zero value is right for the daemon.
type Options struct {
	// Poll turns fsnotify off.
	Poll bool
	// PollInterval is the shortest time between two polls; by default a second.
	PollInterval time.Duration
	// MaxWatches is how many folders fsnotify may hold. The default is half of
	// the system's limit, which editors and build tools draw on too.
	MaxWatches int
}

// Root is a tree to watch. It need not exist yet, and may be removed or
// replaced. Symlinks are followed in Path but not below it.
type Root struct {
	Path string // absolute

	// Prune is given folders, relative to Path, and returns those to watch.
	// It may reuse the slice. Nil watches all.
	Prune func(dirs []string) []string
	// Keep reports whether a change to a path, relative to Path, deserves a
	// hint. It runs for every event, so it must be quick. Nil keeps all.
	Keep func(rel string) bool

	// A burst ends after Quiet without a change (default 500 ms), and at the
	// latest after MaxWait (default 30 s).
	Quiet, MaxWait time.Duration

	project bool
	always  func(rel string) bool
}

// Hint is one burst of changes.
type Hint struct {
	// Paths are absolute, sorted, and at most MaxPaths. A folder may stand for
	// what was removed from it.
	Paths []string
	// Count is how many paths changed. Past MaxPaths it may count one twice.
	Count int
	// Rescan means that Paths is not the whole story: there were too many,
	// events were lost, the ignore rules changed, or the root came or went.
	Rescan bool
	// Git means that the hint is about a Project's commits or refs, not its files.
	Git bool
}

// MaxPaths is how many paths a Hint lists.
const MaxPaths = 512

// Mode is how a root is being watched.
type Mode string

// The modes.
const (
	Notified Mode = "fsnotify"
	Polling  Mode = "polling"
)

// ErrClosed is the result of adding a root to a closed Watcher.
var ErrClosed = errors.New("the watcher is closed")

// Watcher watches any number of roots, which may overlap, through one fsnotify
// instance: a user is allowed few.
type Watcher struct {
	notifier *notifier
	noNotify error // why notifier is nil
	interval time.Duration

	ctx     context.Context
	cancel  context.CancelFunc
	mu      sync.Mutex // orders Add and Close
	running sync.WaitGroup
}

// New starts a Watcher. If fsnotify cannot start, every root is polled.
func New(options Options) *Watcher {
	w := &Watcher{interval: cmp.Or(options.PollInterval, time.Second)}
	w.ctx, w.cancel = context.WithCancel(context.Background())
	if options.Poll {
		w.noNotify = errors.New("polling was asked for")
	} else {
		w.notifier, w.noNotify = newNotifier(options.MaxWatches)
	}
	return w
}

// Add watches a root, and returns once any later change is sure to be hinted.
// What came before is for the caller to scan.
//
// deliver runs on a goroutine of the subscription. While it blocks, changes
// gather into the next hint; a Project's Git hints may arrive meanwhile. It
// must not call Close.
func (w *Watcher) Add(root Root, deliver func(Hint)) (*Subscription, error) {
	if !filepath.IsAbs(root.Path) {
		return nil, fmt.Errorf("cannot watch %q: the path is not absolute", root.Path)
	}
	w.mu.Lock()
	err := w.ctx.Err()
	if err == nil {
		w.running.Add(1)
	}
	w.mu.Unlock()
	if err != nil {
		return nil, ErrClosed
	}
	defer w.running.Done()

	s := &Subscription{files: newTree(w.ctx, w, root, deliver)}
	if root.project {
		followCheckout(s)
	}
	s.files.start()
	return s, nil
}

// Close ends every subscription. No hint is delivered after it returns.
func (w *Watcher) Close() {
	w.mu.Lock()
	w.cancel()
	w.mu.Unlock()
	w.running.Wait()
	if w.notifier != nil {
		w.notifier.close()
	}
}

// Subscription is one watched root.
type Subscription struct {
	files *tree
	refs  atomic.Pointer[tree] // a Project's git dir
}

// Mode says how the root's files are watched and, if by polling, why.
func (s *Subscription) Mode() (mode Mode, why string) {
	if reason := s.files.whyPolling.Load(); reason != nil {
		return Polling, *reason
	}
	return Notified, ""
}

// Refresh looks at the root afresh, in the background. It catches what no event
// tells of, such as a new mount or a change to git's global ignore file, so
// call it on a slow timer and after a wake.
func (s *Subscription) Refresh() {
	for _, t := range []*tree{s.files, s.refs.Load()} {
		if t != nil {
			t.burst.request(refresh)
		}
	}
}

// Close stops watching. No hint is delivered after it returns.
func (s *Subscription) Close() {
	s.files.stop()
	if refs := s.refs.Load(); refs != nil {
		refs.stop()
	}
}
