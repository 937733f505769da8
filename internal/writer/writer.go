package writer

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/config"
)

// Table is where a Writer keeps its ledger and its journal.
type Table interface {
	// Get returns nil for a missing key.
	Get(key string) ([]byte, error)
	// Each visits the keys with a prefix in ascending order, until visit returns false.
	Each(prefix string, visit func(key string, value []byte) bool) error
	// Write makes all the changes or none, durably. A nil value deletes its key.
	Write(changes map[string][]byte) error
}

// Writer applies edits. It is safe for concurrent use; use one for each Table,
// and set its fields before the first call.
type Writer struct {
	// Now dates the journal.
	Now func() time.Time
	// Rest is how long a file that others write must lie still before it is replaced.
	Rest time.Duration
	// Wait is how long to wait for a file's lock, or for it to rest.
	Wait time.Duration
	// ProjectRoot says where a project is now, or "", for records made before a move.
	ProjectRoot func(id string) string

	table   Table
	paths   config.Paths
	scopes  sync.Map // scope to *sync.Mutex
	journal sync.Mutex
	exclude sync.Mutex
	indexes indexCache

	// reached is called between the steps of a write, where tests end the process.
	reached func()
}

// New returns a Writer that keeps its state in table.
func New(table Table, paths config.Paths) *Writer {
	return &Writer{
		Now: time.Now, Rest: 100 * time.Millisecond, Wait: 2 * time.Second,
		ProjectRoot: func(string) string { return "" },
		table:       table, paths: paths, reached: func() {},
	}
}

// Actor says who wants a change.
type Actor string

// The actors. The zero value has no more rights than the daemon.
const (
	Daemon Actor = "daemon"
	User   Actor = "user" // a command that a person or their agent ran
)

// Options say who acts, and how.
type Options struct {
	By      Actor
	Asked   bool   // the journal credits the user, even if only the daemon's rights apply
	Label   string // names the change set in the journal, such as "sync"
	Project string // id of the project under which the journal lists it; by default, those of its targets
	DryRun  bool   // change nothing, and give diffs

	Track        bool // let git see the project files among the targets
	WriteTracked bool // let the daemon change tracked files
}

// Apply makes the edits as one change set. An edit that fails does not stop
// the others; see [Results.Err]. The error is for a fault in the Table or in
// git's exclude file, and comes with the results.
func (w *Writer) Apply(ctx context.Context, edits []Edit, options Options) (Report, error) {
	r := w.newRun(ctx, options)
	drafts := r.draftsOf(edits)
	defer r.enter(drafts)()
	for _, d := range drafts {
		d.prepare()
	}
	r.askGit(drafts)
	r.unifyGroups(drafts)
	id, err := r.commit(drafts)

	report := Report{ID: id, Results: make([]Result, len(edits))}
	for _, d := range drafts {
		for i, position := range d.positions {
			if report.Results[position] = d.results[i]; d.results[i].Changed() {
				report.Results[position].File = d.outcome()
			}
		}
	}
	return report, err
}

// run is the state of one call.
type run struct {
	*Writer
	Options
	ctx     context.Context
	ledger  *ledger
	roots   map[string]string // as given, to resolved
	links   map[string]bool   // whether a path is a symlink
	repos   map[string]*repo  // by folder; nil outside any
	trees   []Target          // the root of each project in hand
	cleaned []Target          // forgotten by noteMissing, and still in the exclude file
	unlock  []func()
}

func (w *Writer) newRun(ctx context.Context, options Options) *run {
	if options.By != User {
		options.By = Daemon
	}
	return &run{
		Writer: w, Options: options, ctx: ctx, ledger: newLedger(w.table),
		roots: map[string]string{}, links: map[string]bool{}, repos: map[string]*repo{},
	}
}

// draftsOf gathers the edits by file.
func (r *run) draftsOf(edits []Edit) []*draft {
	var drafts []*draft
	byFile := map[string]*draft{}
	for position, edit := range edits {
		key := r.fileKey(edit.Target)
		d := byFile[key]
		if d == nil {
			d = r.newDraft(edit.Target)
			byFile[key] = d
			drafts = append(drafts, d)
		}
		d.edits = append(d.edits, edit)
		d.positions = append(d.positions, position)
	}
	return drafts
}

// enter locks the drafts' scopes, and brings the ledger up to date with what
// happened in them since the last call. It returns the way out.
func (r *run) enter(drafts []*draft) (leave func()) {
	targets := map[string]Target{}
	var scopes []string
	for _, d := range drafts {
		scope := r.scope(d.target)
		if _, seen := targets[scope]; !seen {
			targets[scope] = d.target
			scopes = append(scopes, scope)
		}
	}
	slices.Sort(scopes) // one order for all callers, so no deadlock
	for _, scope := range scopes {
		value, _ := r.scopes.LoadOrStore(scope, new(sync.Mutex))
		lock := value.(*sync.Mutex)
		lock.Lock()
		r.unlock = append(r.unlock, lock.Unlock)

		tree := targets[scope]
		tree.Path = ""
		if r.checkRoot(tree) != nil {
			continue // a missing root is not a deletion; its edits will fail
		}
		r.recover(tree)
		if tree.Place == Project {
			r.trees = append(r.trees, tree)
			r.noteMissing(tree)
		}
	}
	return func() {
		for _, unlock := range r.unlock {
			unlock()
		}
	}
}

// relocated corrects the root of a stored target after its project has moved.
func (w *Writer) relocated(t Target) Target {
	if t.Place == Project {
		if root := w.ProjectRoot(t.Project); root != "" {
			t.Root = root
		}
	}
	return t
}

// await polls until done reports true, for at most Wait.
func (r *run) await(done func() bool) bool {
	for deadline := time.Now().Add(r.Wait); !done(); time.Sleep(2 * time.Millisecond) {
		if r.ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}
