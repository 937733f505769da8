package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// pace says when garbage is collected. Go waits until the heap has doubled: too
// short for a command's small heap, and too long for a first read, which has
// 90 MB in all. A memory limit would be simpler, but thrashes once a job needs
// more than it.
type pace struct {
	growth  uint64 // percent, while the heap stays below the ceiling
	ceiling uint64 // bytes
}

// A heap above its ceiling grows by usualGrowth percent or, once that is more
// than mostSlack bytes, by less, down to leastGrowth.
const (
	usualGrowth = 40
	leastGrowth = 15
	mostSlack   = 32 << 20
)

var (
	commandPace = pace{growth: 300, ceiling: 34 << 20}
	daemonPace  = pace{growth: 100, ceiling: 34 << 20}
	mapPace     = pace{growth: 300, ceiling: 128 << 20} // parsers make much garbage
)

var currentPace atomic.Pointer[pace]

// keep is the one place that tunes the collector. GOGC overrides it.
func (p pace) keep() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(int(p.growth))
	if currentPace.Swap(&p) != nil {
		return
	}
	afterEachCollection(func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(currentPace.Load().growthAt(live[0].Value.Uint64()))
	})
}

func (p pace) growthAt(live uint64) int {
	room := p.ceiling - min(live, p.ceiling)
	least := min(max(100*mostSlack/max(live, 1), leastGrowth), usualGrowth)
	return int(min(max(100*room/max(live, 1), least), p.growth))
}

func afterEachCollection(do func()) {
	runtime.AddCleanup(new(*byte), func(do func()) {
		do()
		afterEachCollection(do)
	}, do)
}
