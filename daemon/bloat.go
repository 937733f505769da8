package daemon

import (
	"fmt"
	"os"
	"time"
)

// Go's runtime and C's allocator keep a few percent of a process's peak for
// good, so only a new process is small again after a very large job.
const (
	idleMemory = 17_000_000
	largePeak  = 150_000_000
)

// afreshVariable is set for a daemon that has replaced another.
const afreshVariable = "BRAINSYNCD_AFRESH"

// Bloated reports whether a large job has left this process above its idle memory.
func Bloated(uptime time.Duration) bool {
	resident, peak := ownMemory()
	return worthReplacing(resident, peak, os.Getenv(afreshVariable) != "" && uptime < rescanEvery)
}

// worthReplacing spares a recent replacement: the large job may be the start itself.
func worthReplacing(resident, peak int64, recentlyReplaced bool) bool {
	return resident > idleMemory && peak > largePeak && !recentlyReplaced
}

// stopIfBloated stops the daemon only at rest. A request that arrives meanwhile
// is not accepted, so its client runs it.
func (d *daemon) stopIfBloated() error {
	if d.Bloated == nil || !d.working.TryLock() {
		return nil
	}
	defer d.working.Unlock()
	if !d.tidied.Load() || !d.Bloated(d.Now().Sub(d.started)) {
		return nil
	}
	d.stop()
	return fmt.Errorf("%w: a large job has left it bloated", ErrOutdated)
}
