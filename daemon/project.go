package daemon

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/watch"
)

const (
	// New events are checked for a critical pattern after minAlertDelay, but so
	// seldom that the checks take at most one part in alertRest of the time.
	minAlertDelay = 200 * time.Millisecond
	alertRest     = 20
)

// news is what a project's loop is told. The zero value says only that the
// trace may have grown. News that arrives during a pass is merged, so a
// thousand triggers cause one more pass.
type news struct {
	read      engine.Stage // sources to read
	stirred   bool         // something may need writing once the project rests
	woke      bool         // the quiet period starts again
	rescanned bool         // as stirred, unless the project has been synced today and nothing is new or missing
	scheduled bool
	settle    bool // a session ended: do not wait for the quiet period
}

func (n news) and(o news) news {
	return news{n.read | o.read, n.stirred || o.stirred, n.woke || o.woke, n.rescanned || o.rescanned, n.scheduled || o.scheduled, n.settle || o.settle}
}

// projectLoop decides when one project is read, analysed and synced.
type projectLoop struct {
	d       *daemon
	project project.Project
	stop    context.CancelFunc
	wake    signal

	subscription atomic.Pointer[watch.Subscription]

	mu      sync.Mutex
	pending news

	// The rest belongs to run.
	events, commits      uint64 // the trace's revisions when last looked at
	recommended, settled mark
	outputs              []string // the main outputs after the last sync; brain.md is not watched
	alertCost            time.Duration
	quiet, alert         <-chan time.Time // nil unless armed
	restingSince         instant
}

// mark is what a pass was based on.
type mark struct {
	events uint64
	day    string
}

func (l *projectLoop) tell(n news) {
	l.mu.Lock()
	l.pending = l.pending.and(n)
	l.mu.Unlock()
	l.wake.send()
}

func (l *projectLoop) take() news {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := l.pending
	l.pending = news{}
	return n
}

func (l *projectLoop) run(ctx context.Context) {
	l.d.inTurn(ctx, func() { l.watchProject(ctx) })
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.wake:
			l.react(ctx, l.take())
		case <-l.alert:
			l.alert = nil
			start := time.Now()
			l.pass(ctx, engine.Alert)
			l.alertCost = time.Since(start)
		case <-l.quiet:
			if l.d.now().jumpedSince(l.restingSince) {
				l.rest() // the machine slept; a synced vault needs time to catch up
				continue
			}
			l.quiet = nil
			l.pass(ctx, engine.Recommend|engine.Settle)
		}
	}
}

func (l *projectLoop) react(ctx context.Context, n news) {
	if n.read != 0 {
		l.pass(ctx, n.read)
	}
	events, commits := l.d.engine.Revision(l.project.ID), l.d.engine.Revision(l.project.ID, event.Commit)
	active, committed := events != l.events, commits != l.commits
	l.events, l.commits = events, commits

	switch {
	case n.settle:
		l.pass(ctx, engine.Recommend|engine.Settle)
	case committed || n.scheduled && l.recommended != l.mark():
		l.pass(ctx, engine.Recommend)
	case active && l.alert == nil:
		l.alert = time.After(max(minAlertDelay, alertRest*l.alertCost))
	}
	// A hint that led to no event, as from an ignored log file, must not put the sync off for ever.
	if active || n.woke || (n.stirred || n.rescanned && l.outOfDate()) && l.quiet == nil {
		l.rest()
	}
}

func (l *projectLoop) outOfDate() bool {
	return l.settled != l.mark() || slices.ContainsFunc(l.outputs, project.IsMissing)
}

func (l *projectLoop) rest() {
	l.restingSince, l.quiet = l.d.now(), time.After(l.d.currentSettings().Quiet.Value())
}

func (l *projectLoop) mark() mark { return mark{l.events, l.d.Now().Format(time.DateOnly)} }

func (l *projectLoop) pass(ctx context.Context, stages engine.Stage) {
	if stages&engine.Recommend != 0 {
		l.recommended = l.mark()
	}
	begun := l.mark()
	l.d.inTurn(ctx, func() {
		if outputs := l.d.engine.Pass(ctx, l.project.ID, stages); stages&engine.Settle != 0 {
			l.settled, l.outputs = begun, outputs
		}
	})
}
