package watch

import (
	"sync"
	"time"
)

// repair is what a tree must do about its watches before it hints. Each level
// includes those below it.
type repair int

const (
	refresh repair = iota + 1 // walk again
	rewalk                    // walk again, and ask for a rescan
	restart                   // drop all watches first: they may be on other folders than we think
)

// changes is what has gathered since the last hint.
type changes struct {
	paths       map[string]struct{} // relative; at most MaxPaths
	more        int                 // changes that did not fit
	rescan      bool
	first, last time.Time
}

// burst gathers a tree's changes. It does no I/O, so that the one reader of
// fsnotify's events never waits and the kernel's queue does not overflow.
type burst struct {
	began chan struct{}

	mu sync.Mutex
	changes
	newDirs []string
	repair  repair
}

// maxNewDirs is where one walk of the whole tree becomes the cheaper way.
const maxNewDirs = 4096

func (b *burst) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	if b.last = time.Now(); b.first.IsZero() {
		b.first = b.last
		select {
		case b.began <- struct{}{}:
		default:
		}
	}
}

func (b *burst) addPath(rel string) {
	b.update(func() {
		if b.paths == nil {
			b.paths = map[string]struct{}{}
		}
		if _, listed := b.paths[rel]; listed || len(b.paths) < MaxPaths {
			b.paths[rel] = struct{}{}
		} else {
			b.more++
		}
	})
}

func (b *burst) addDir(rel string) {
	b.update(func() {
		if len(b.newDirs) < maxNewDirs {
			b.newDirs = append(b.newDirs, rel)
		} else {
			b.repair = max(b.repair, rewalk)
		}
	})
}

func (b *burst) request(r repair) { b.update(func() { b.repair = max(b.repair, r) }) }
func (b *burst) needRescan()      { b.update(func() { b.rescan = true }) }

// due says when the burst ends unless more happens, or is zero if there is none.
func (b *burst) due(quiet, maxWait time.Duration) time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.first.IsZero() {
		return time.Time{}
	}
	return b.first.Add(min(b.last.Sub(b.first)+quiet, maxWait))
}

func (b *burst) size() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.paths)
}

func (b *burst) takeWork() (newDirs []string, r repair) {
	b.mu.Lock()
	defer b.mu.Unlock()
	newDirs, r = b.newDirs, b.repair
	b.newDirs, b.repair = nil, 0
	return newDirs, r
}

func (b *burst) takeChanges() changes {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken := b.changes
	b.changes = changes{}
	if len(b.newDirs) > 0 || b.repair != 0 {
		b.first, b.last = taken.last, taken.last // this work begins the next burst
	}
	return taken
}
