package watch

import (
	"cmp"
	"errors"
	"hash/maphash"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A sweep of the whole tree repeats after a multiple of what it cost: a small
// one just after a change, growing to a large one as the tree rests. Between
// sweeps, the few folders that changed last are polled.
const (
	busyFactor    = 20
	restingFactor = 5000
	slowestSweep  = 5 * time.Minute

	maxHot = 8
	hotFor = 10 * time.Minute

	// coarsestClock covers file systems that round times to two seconds.
	coarsestClock = 3 * time.Second
)

// poller finds changes by comparing stats. It holds no descriptor between
// polls, and eight bytes for each file.
type poller struct {
	tree    *tree
	seed    maphash.Seed
	folders map[string]*folder
	hot     []string // most recently changed last

	moved              bool // the root is elsewhere, and the tree has been told
	lastChange         time.Time
	sweepCost          time.Duration
	nextSweep, nextHot time.Time
}

type folder struct {
	entries []uint64  // sorted; the name's hash in the high half, the stats' in the low
	settled time.Time // the folder's own mtime, once it is old enough to be trusted
	changed time.Time
}

func newPoller(t *tree) *poller {
	now := time.Now()
	return &poller{tree: t, seed: maphash.MakeSeed(), folders: map[string]*folder{}, lastChange: now, nextSweep: now.Add(t.watcher.interval)}
}

func (p *poller) enter(dir string, isNew bool) ([]string, error) {
	report := isNew || p.folders[dir] != nil
	if p.folders[dir] == nil {
		p.folders[dir] = &folder{}
	}
	return p.read(dir, report, false)
}

// read compares a folder with its last listing. New subfolders are either
// announced or, in a walk, left to the caller.
func (p *poller) read(dir string, report, announce bool) (subdirs []string, err error) {
	listing, err := p.tree.list(dir)
	if unreachable(err) || errors.Is(err, errBoundary) {
		delete(p.folders, dir)
		if errors.Is(err, fs.ErrNotExist) {
			p.expectAgain(dir)
		}
		return nil, err
	} else if err != nil {
		return nil, nil //nolint:nilerr // a passing fault: the next sweep reads it again
	}
	f := p.folders[dir]
	entries := make([]uint64, 0, len(listing))
	differs := false
	for _, entry := range listing {
		rel := join(dir, entry.Name())
		if entry.IsDir() {
			subdirs = append(subdirs, entry.Name())
		} else if !p.tree.keeps(rel) && !p.tree.isRule(rel) {
			continue
		}
		key := p.key(entry)
		entries = append(entries, key)
		if _, known := slices.BinarySearch(f.entries, key); known || !report {
			continue
		}
		if differs = true; !entry.IsDir() {
			p.tree.changed(rel)
		} else if announce {
			p.tree.appeared(rel)
		}
	}
	slices.Sort(entries)
	if !slices.Equal(f.entries, entries) {
		differs = p.reportLost(dir, f.entries, listing) || differs
		f.entries = entries
	}
	if differs {
		p.heat(dir)
	}
	return subdirs, nil
}

// expectAgain makes a removed folder count as new in its parent, even if it is
// back, with its old inode number, before the parent is read again.
func (p *poller) expectAgain(dir string) {
	above, name := path.Split(dir)
	if parent := p.folders[strings.TrimSuffix(above, "/")]; parent != nil {
		if i, _ := slices.BinarySearch(parent.entries, p.nameKey(name)); i < len(parent.entries) && parent.entries[i]>>32<<32 == p.nameKey(name) {
			parent.entries[i] = p.nameKey(name)
		}
	}
}

func (p *poller) nameKey(name string) uint64 { return maphash.String(p.seed, name) << 32 }

func (p *poller) key(entry fs.DirEntry) uint64 {
	key := p.nameKey(entry.Name())
	info, err := entry.Info()
	if err != nil {
		return key
	}
	stats := [4]int64{int64(info.Sys().(*syscall.Stat_t).Ino), int64(info.Mode())}
	if !entry.IsDir() {
		stats[2], stats[3] = info.Size(), info.ModTime().UnixNano()
	}
	return key | maphash.Comparable(p.seed, stats)>>32
}

// reportLost tells of names that have gone. Only their hashes were kept, so
// the folder stands for them.
func (p *poller) reportLost(dir string, before []uint64, listing []fs.DirEntry) bool {
	lost := make(map[uint64]bool, len(before))
	for _, key := range before {
		lost[key>>32<<32] = true
	}
	for _, entry := range listing {
		delete(lost, p.nameKey(entry.Name()))
	}
	for _, name := range p.tree.ruleNames {
		if lost[p.nameKey(name)] {
			p.tree.burst.request(rewalk)
		}
	}
	if len(lost) > 0 {
		p.tree.burst.addPath(dir)
	}
	return len(lost) > 0
}

func (p *poller) heat(dir string) {
	p.lastChange = time.Now()
	p.folders[dir].changed = p.lastChange
	p.hot = append(slices.DeleteFunc(p.hot, func(other string) bool { return other == dir }), dir)
	p.hot = p.hot[max(0, len(p.hot)-maxHot):]
}

func (p *poller) nextPoll() time.Time {
	if len(p.hot) > 0 && p.nextHot.Before(p.nextSweep) {
		return p.nextHot
	}
	return p.nextSweep
}

func (p *poller) poll(ending bool) {
	// Whether a burst is over is worth a sweep if it is a wide one, or sweeps are cheap.
	wide := ending && (p.tree.burst.size() > 4*maxHot || p.sweepCost*busyFactor < p.tree.watcher.interval)
	if wide || reached(p.nextSweep) {
		p.sweep()
	}
	start := time.Now()
	p.hot = slices.DeleteFunc(p.hot, func(dir string) bool {
		return p.folders[dir] == nil || start.Sub(p.folders[dir].changed) > hotFor
	})
	p.reread(slices.Clone(p.hot))
	p.nextHot = time.Now().Add(max(p.tree.watcher.interval, 5*busyFactor*time.Since(start)))
}

func (p *poller) sweep() {
	start := time.Now()
	if p.rootMoved() {
		if !p.moved {
			p.tree.burst.request(restart)
		}
		p.moved = true
	} else {
		p.reread(slices.Collect(maps.Keys(p.folders)))
	}
	// The cheaper of two sweeps, as one may have waited for the CPU or the disk.
	cost := time.Since(start)
	usual := min(cost, cmp.Or(p.sweepCost, cost))
	p.sweepCost = cost

	wait := p.tree.watcher.interval
	if p.tree.renamesOnly == nil {
		resting := min(time.Since(p.lastChange)/10, restingFactor*usual, slowestSweep)
		wait = max(wait, resting, busyFactor*usual)
	}
	p.nextSweep = time.Now().Add(wait)
}

func (p *poller) rootMoved() bool {
	at := p.tree.place
	if at.missing {
		return !locate(p.tree.Path).missing
	}
	info, err := os.Stat(p.tree.Path)
	return err != nil || !os.SameFile(info, at.info) || p.folders[""] == nil
}

func (p *poller) reread(dirs []string) {
	for _, dir := range dirs {
		if p.tree.ctx.Err() == nil && !p.untouched(dir) {
			_, _ = p.read(dir, true, true) // read forgets a folder that is gone
		}
	}
}

// untouched spares the listing of a folder whose own mtime tells of every change in it.
func (p *poller) untouched(dir string) bool {
	if p.tree.renamesOnly == nil || !p.tree.renamesOnly(dir) {
		return false
	}
	info, err := os.Lstat(p.tree.place.abs(dir))
	if err != nil {
		return false
	}
	f := p.folders[dir]
	if info.ModTime().Equal(f.settled) {
		return true
	}
	if time.Since(info.ModTime()) > coarsestClock {
		f.settled = info.ModTime()
	}
	return false
}

func (p *poller) retain(keep func(dir string) bool) {
	maps.DeleteFunc(p.folders, func(dir string, _ *folder) bool { return !keep(dir) })
}

func (*poller) await(string) error { return nil }
func (*poller) close()             {}
