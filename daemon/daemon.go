// Package daemon is the long-running process: one instance that owns the
// store, answers on the socket, and decides when the engine works on which
// project. What that work is, the engine knows.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/rpc"
	"github.com/brainsyncd/brainsyncd/internal/version"
	"github.com/brainsyncd/brainsyncd/store"
	"github.com/brainsyncd/brainsyncd/watch"
)

const (
	// parallelPasses keeps a start with fifty projects from taking the machine.
	parallelPasses = 2
	storeRetry     = 5 * time.Millisecond
	// tidyAfter is how long after its last work the daemon gives memory back.
	tidyAfter = 2 * time.Second
)

// ErrRunning means that another daemon serves this data folder.
var ErrRunning = errors.New("the daemon is already running")

// Options configure the daemon. Only Paths is required.
type Options struct {
	Paths config.Paths
	Echo  io.Writer        // gets a copy of the log
	Now   func() time.Time // the wall clock
	Tick  time.Duration    // how often the wall clock is looked at
	// Rescan, if set, brings the hourly rescan forward each time that it delivers.
	Rescan <-chan os.Signal
	// Bloated, if set, says whether the process is worth replacing for its memory.
	Bloated func(uptime time.Duration) bool
}

type daemon struct {
	Options
	engine  *engine.Engine
	watcher *watch.Watcher
	log     *slog.Logger
	level   *slog.LevelVar
	started time.Time
	stop    context.CancelFunc

	passes     chan struct{} // a slot for each pass that may run
	reload     signal        // the settings or the registry changed
	obstructed signal        // some work is worth trying again
	tidy       *time.Timer
	tidied     atomic.Bool  // no work has ended since memory was given back
	working    sync.RWMutex // each request and pass holds a share
	workers    sync.WaitGroup

	transcripts transcriptQueue
	vault       vaultWatch

	mu       sync.Mutex
	settings config.Settings
	nextRun  time.Time
	loops    map[string]*projectLoop
}

// Run serves until ctx ends, and returns once all work has stopped.
func Run(ctx context.Context, options Options) error {
	if options.Now == nil {
		options.Now = time.Now
	}
	options.Tick = cmp.Or(options.Tick, time.Minute)
	if err := os.MkdirAll(options.Paths.Data, 0o700); err != nil {
		return err
	}
	lock := flock.New(options.Paths.DaemonLock())
	if mine, err := lock.TryLock(); err != nil || !mine {
		return cmp.Or(err, ErrRunning)
	}
	defer lock.Close()

	logFile := &rotatingFile{path: options.Paths.Log(), limit: maxLogSize}
	defer logFile.Close()
	d := &daemon{
		Options: options, level: new(slog.LevelVar), started: options.Now(),
		passes: make(chan struct{}, parallelPasses), reload: newSignal(), obstructed: newSignal(),
		settings: config.Defaults(), loops: map[string]*projectLoop{},
	}
	d.transcripts.wake = newSignal()
	d.log = newLogger(logFile, options.Echo, d.level)
	err := d.serve(ctx)
	switch {
	case errors.Is(err, context.Canceled):
		d.log.Info("stopped")
		return nil
	case errors.Is(err, ErrOutdated):
		d.log.Info("starting afresh", "cause", err)
	default:
		d.log.Error("stopped", "cause", err)
	}
	return err
}

func (d *daemon) serve(ctx context.Context) error {
	// Listening first makes new commands queue for us, and not take the store again.
	listener, err := rpc.Listen(d.Paths.Socket())
	if err != nil {
		return err
	}
	defer listener.Close()
	if d.engine, err = d.waitForStore(ctx); err != nil {
		return err
	}
	defer d.engine.Close()
	d.log.Info("started", "version", version.String(), "pid", os.Getpid())
	d.tidy = time.AfterFunc(tidyAfter, func() {
		d.engine.ReleaseMemory()
		runtime.GC() // pooled buffers outlive one collection
		debug.FreeOSMemory()
		releaseCode()
		d.tidied.Store(true)
	})
	defer d.tidy.Stop()

	d.watcher = watch.New(watch.Options{})
	defer d.watcher.Close()

	defer d.workers.Wait()
	ctx, d.stop = context.WithCancel(ctx)
	defer d.stop()
	d.workers.Go(func() { rpc.Serve(ctx, listener, d.engine, d.work) })
	d.workers.Go(func() { d.readTranscripts(ctx) })
	return d.supervise(ctx)
}

func (d *daemon) waitForStore(ctx context.Context) (*engine.Engine, error) {
	for ; ctx.Err() == nil; time.Sleep(storeRetry) {
		e, err := engine.Open(engine.Options{Paths: d.Paths, Now: d.Now, Log: d.log, Host: d})
		if !errors.Is(err, store.ErrBusy) {
			return e, err
		}
	}
	return nil, ctx.Err()
}

// work runs a request or a pass.
func (d *daemon) work(do func()) {
	d.working.RLock()
	defer d.working.RUnlock()
	do()
	d.tidy.Reset(tidyAfter)
	d.tidied.Store(false)
}

// inTurn runs one piece of work when a slot is free.
func (d *daemon) inTurn(ctx context.Context, work func()) {
	select {
	case d.passes <- struct{}{}:
		d.work(work)
		<-d.passes
	case <-ctx.Done():
	}
}

// signal is a wake-up call. Any number sent before it is taken count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}
