package watch

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"
)

// tree is one watched folder tree. Its goroutine keeps the backend on the right
// folders and turns bursts into hints. Paths are relative; "" is the root.
type tree struct {
	Root
	watcher *Watcher
	deliver func(Hint)
	burst   burst

	// What a project adds to a Root.
	beforeWalk  func()                      // runs before each walk of the whole tree
	ruleNames   []string                    // a change to a path of such a name may change what is pruned
	sift        func(rel []string) []string // drops changes that Keep could not judge quickly
	boundary    string                      // a folder that holds this name is left out
	renamesOnly func(dir string) bool       // no file in the folder is written in place

	started    bool
	place      place
	backend    backend
	whyPolling atomic.Pointer[string]

	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{}
}

// backend is a way to learn of changes. It reports them to its tree's changed
// and appeared, and its methods run on the tree's goroutine.
type backend interface {
	// enter starts watching a folder and returns the names of its subfolders.
	// If the folder is new, its files are changes.
	enter(dir string, isNew bool) (subdirs []string, err error)
	// retain stops watching the folders for which keep is false.
	retain(keep func(dir string) bool)
	// await watches the nearest existing ancestor of a missing root.
	await(ancestor string) error
	// nextPoll is when poll should run, or zero for never.
	nextPoll() time.Time
	// poll looks for changes; ending says that a burst seems to be over.
	poll(ending bool)
	close()
}

func newTree(ctx context.Context, w *Watcher, root Root, deliver func(Hint)) *tree {
	root.Quiet = cmp.Or(root.Quiet, 500*time.Millisecond)
	root.MaxWait = cmp.Or(root.MaxWait, 30*time.Second)
	t := &tree{Root: root, watcher: w, deliver: deliver, done: make(chan struct{})}
	t.burst.began = make(chan struct{}, 1)
	t.ctx, t.cancel = context.WithCancel(ctx)
	return t
}

func (t *tree) start() {
	t.attach()
	t.started = true
	t.watcher.running.Go(t.run)
}

func (t *tree) stop() {
	t.cancel()
	<-t.done
}

func (t *tree) run() {
	defer close(t.done)
	defer func() { t.backend.close() }()
	for t.ctx.Err() == nil {
		end, poll := t.burst.due(t.Quiet, t.MaxWait), t.backend.nextPoll()
		switch {
		case reached(end):
			t.endBurst()
		case reached(poll):
			t.backend.poll(false)
		default:
			select {
			case <-t.ctx.Done():
			case <-t.burst.began:
			case <-alarm(end):
			case <-alarm(poll):
			}
		}
	}
}

func reached(at time.Time) bool { return !at.IsZero() && !time.Now().Before(at) }

// alarm never fires for the zero time, so a resting tree holds no timer.
func alarm(at time.Time) <-chan time.Time {
	if at.IsZero() {
		return nil
	}
	return time.After(time.Until(at))
}

// endBurst watches the folders that appeared, all in one go. What it finds in
// them prolongs the burst, since whatever made them may still be at work there.
func (t *tree) endBurst() {
	t.backend.poll(true)
	t.mend(t.burst.takeWork())
	if !reached(t.burst.due(t.Quiet, t.MaxWait)) {
		return
	}
	taken := t.burst.takeChanges()
	paths := slices.Sorted(maps.Keys(taken.paths))
	if t.sift != nil && len(paths) > 0 {
		paths = t.sift(paths)
	}
	hint := Hint{Count: len(paths) + taken.more, Rescan: taken.rescan || taken.more > 0}
	for _, rel := range paths {
		hint.Paths = append(hint.Paths, filepath.Join(t.Path, rel))
	}
	if (hint.Count > 0 || hint.Rescan) && t.ctx.Err() == nil {
		t.deliver(hint)
	}
}

func (t *tree) keeps(rel string) bool  { return t.Keep == nil || t.Keep(rel) }
func (t *tree) isRule(rel string) bool { return slices.Contains(t.ruleNames, filepath.Base(rel)) }

// changed notes that a file or folder was created, written or removed.
func (t *tree) changed(rel string) {
	if t.isRule(rel) {
		t.burst.request(rewalk)
	}
	if t.keeps(rel) {
		t.burst.addPath(rel)
	}
}

// appeared notes a new folder. It is no change in itself; its files will be.
func (t *tree) appeared(rel string) {
	if t.isRule(rel) {
		t.burst.request(rewalk)
	}
	t.burst.addDir(rel)
}
