package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// Go collects garbage when the heap has doubled. For a command's small heap
// that is too often, and for a large one it costs more memory than we allow. A
// memory limit would be simpler, but thrashes once a job needs more than it.
// So a heap may grow by a headroom, but at least by a percentage.
const (
	leastGrowth = 40

	commandHeadroom = 9 << 20
	daemonHeadroom  = 3 << 20
)

var headroom atomic.Uint64

// paceCollector is the one place that tunes the collector. GOGC overrides it.
func paceCollector(bytes uint64) {
	if os.Getenv("GOGC") != "" {
		return
	}
	if headroom.Swap(bytes) == 0 {
		afterEachCollection(func() {
			live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			metrics.Read(live)
			setGrowth(live[0].Value.Uint64())
		})
	}
	setGrowth(0)
}

func setGrowth(live uint64) {
	const smallHeap = 3 << 20 // the percentage also scales the least heap that is collected
	debug.SetGCPercent(int(max(100*headroom.Load()/max(live, smallHeap), leastGrowth)))
}

func afterEachCollection(do func()) {
	runtime.AddCleanup(new(*byte), func(do func()) {
		do()
		afterEachCollection(do)
	}, do)
}
