// Package engine has one method for each thing that a user can ask for, and
// the passes that the daemon runs unasked. The command line, the hook, the MCP
// server and the dashboard are thin faces over it.
package engine

import (
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/writer"
	"github.com/brainsyncd/brainsyncd/store"
)

// The store's tables, besides the sources' cursors.
const (
	// decisionsTable holds what the user decided (dismissals, approvals). It is
	// backed up and exported. Keys start with the project's id and a slash, or
	// with "vault/".
	decisionsTable = store.Decisions
	// cacheTable holds what can be derived again. Keys start likewise.
	cacheTable  = store.Cache
	writerTable = "writer"
	faultsTable = "faults"
)

// Host is the daemon, as the engine sees it. Its methods do not block.
type Host interface {
	// ProjectsChanged says that the registry was saved.
	ProjectsChanged()
	// Activity says that a project's trace may have gained events.
	Activity(project string)
	// SettleSoon asks for a project's sync without the quiet period.
	SettleSoon(project string)
	// SettleAgain asks for one more sync, after the quiet period.
	SettleAgain(project string)
	// Obstructed says that work failed for a cause whose end no watcher sees.
	Obstructed()
	Describe() DaemonStatus
	// Stop begins a clean shutdown.
	Stop()
}

// Options configure an Engine. Only Paths is required.
type Options struct {
	Paths config.Paths
	Now   func() time.Time
	Log   *slog.Logger
	Host  Host // nil when a command runs without the daemon
}

// Engine holds the store. It is safe for concurrent use.
type Engine struct {
	paths  config.Paths
	clock  func() time.Time
	log    *slog.Logger
	host   Host
	store  *store.Store
	writer *writer.Writer

	registryMu    sync.Mutex // held from loading the registry to saving it
	transcriptsMu sync.Mutex // one scan of the agents' folders at a time
	setupMu       sync.Mutex // held from loading the origins to saving them
	searching     searchState
	projectLocks  sync.Map // project id → *sync.Mutex

	standings memo[standing]
	cards     memo[json.RawMessage]
}

// Open opens the store. While another process has it, the error is store.ErrBusy.
func Open(options Options) (*Engine, error) {
	db, err := store.Open(options.Paths.Store())
	if err != nil {
		return nil, err
	}
	e := &Engine{paths: options.Paths, clock: options.Now, log: options.Log, host: options.Host, store: db}
	if e.clock == nil {
		e.clock = time.Now
	}
	if e.log == nil {
		e.log = slog.New(slog.DiscardHandler)
	}
	e.writer = e.newWriter()
	return e, nil
}

// Close releases the store.
func (e *Engine) Close() error {
	if e.host == nil {
		_ = e.backUpIfDue() // the request is done; the daemon's next pass would report the fault
	}
	return e.store.Close()
}

// ReleaseMemory hands back the store's pages that a pass left resident.
func (e *Engine) ReleaseMemory() { e.store.Release() }

// Settings reads the settings file. Nothing keeps them for longer than one
// request or pass, so an edit is in force at once.
func (e *Engine) Settings() (config.Settings, error) { return config.Load(e.paths.Config) }

// sink commits to a store and tells the daemon which projects were active.
type sink struct {
	*store.Store
	host Host
}

func (e *Engine) sink() sink { return sink{e.store, e.host} }

func (s sink) Commit(batch event.Batch) error {
	batch, err := withoutForgotten(s.Store, batch)
	if err != nil {
		return err
	}
	if err := s.Store.Commit(batch); err != nil || s.host == nil {
		return err
	}
	for project := range batch.Events {
		s.host.Activity(project)
	}
	for project := range batch.Retract {
		s.host.Activity(project)
	}
	return nil
}

// add commits events of one project.
func (s sink) add(project string, events ...event.Event) error {
	var batch event.Batch
	batch.Add(project, events...)
	return s.Commit(batch)
}
