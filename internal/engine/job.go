package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/vault/mode"
	"github.com/brainsyncd/brainsyncd/internal/writer"
	"github.com/brainsyncd/brainsyncd/store"
)

// job is one request or pass. A project has one job at a time, so that what a
// job plans from is still so when it writes.
type job struct {
	*Engine
	ctx      context.Context
	call     Call
	now      time.Time // the call's AsOf, or the clock
	settings config.Settings
	// unasked is true in the daemon's passes and in add, which must leave git
	// status as it was.
	unasked bool
	// inBackground is true in the daemon's passes alone.
	inBackground bool

	// The rest is zero in a job without a project.
	project    project.Project
	checkout   string // the root or worktree that the call came from
	registered bool
	outputs    config.Outputs
	// data holds the project's events and caches. For an unregistered project
	// it is a scratch store, so that nothing of its activity is kept.
	data   sink
	trace  store.Trace
	files  func() ([]string, error)   // project.Files, read at most once
	status func() (git.Status, error) // git status, run at most once

	unsaved  map[string][]byte // cache entries that must not outlast the job
	owned    map[string]bool   // see ownedFiles
	briefed  bool              // the hook's brief is as current as this job can make it
	warnings []string
	kept     []string
	writes   writer.Results
	lock     *sync.Mutex
}

// access says which projects an operation works in.
type access bool

const (
	registeredOnly access = false
	anyProject     access = true
)

// newJob starts a job that concerns no one project.
func (e *Engine) newJob(ctx context.Context, call Call) (*job, error) {
	settings, err := e.Settings()
	j := &job{Engine: e, ctx: ctx, call: call, now: e.clock(), settings: settings, unsaved: map[string][]byte{}}
	if !call.AsOf.IsZero() {
		j.now = call.AsOf.In(j.now.Location())
	}
	return j, err
}

// begin starts a job in the project that holds call.Dir. The caller ends it.
func (e *Engine) begin(ctx context.Context, call Call, allowed access) (*job, error) {
	at := located{registered: true}
	var err error
	if allowed == anyProject {
		at, err = e.locate(ctx, call.Dir)
	} else {
		at.Location, err = e.registered(ctx, call.Dir)
	}
	if err != nil {
		return nil, err
	}
	return e.beginAt(ctx, call, at)
}

// beginIn starts a job in a registered project. The caller ends it.
func (e *Engine) beginIn(ctx context.Context, call Call, p project.Project) (*job, error) {
	return e.beginAt(ctx, call, located{project.Location{Project: p, Place: p.Root}, true})
}

func (e *Engine) beginAt(ctx context.Context, call Call, at located) (*job, error) {
	p := at.Project
	if err := checkRoot(p); err != nil {
		return nil, err
	}
	ctx = git.Remembering(ctx)
	j, err := e.newJob(ctx, call)
	if err != nil {
		return nil, err
	}
	j.project, j.checkout, j.registered = p, project.Resolve(at.Place), at.registered
	j.outputs, j.data = j.settings.For(p.Name), e.sink()
	if !at.registered {
		scratch, err := store.OpenScratch()
		if err != nil {
			return nil, err
		}
		j.data = sink{Store: scratch}
	}
	j.trace = j.data.Trace(p.ID)
	j.files = sync.OnceValues(func() ([]string, error) { return project.Files(ctx, p.Root) })
	j.status = sync.OnceValues(func() (git.Status, error) { return git.ReadStatus(ctx, p.Root) })
	j.lock = e.lockProject(p.ID)
	if at.registered && e.isDormant(p.ID) {
		j.end()
		return nil, fmt.Errorf("%s has just been removed", p.Name)
	}
	if call.AsOf.IsZero() {
		j.now = e.clock() // the wait for the lock may have been long
	}
	return j, nil
}

func (e *Engine) lockProject(id string) *sync.Mutex {
	stored, _ := e.projectLocks.LoadOrStore(id, new(sync.Mutex))
	lock := stored.(*sync.Mutex)
	lock.Lock()
	return lock
}

func (j *job) end() {
	j.lock.Unlock()
	if !j.registered {
		_ = j.data.Close() // a scratch store holds nothing to lose
	}
}

// checkRoot keeps a missing folder from ever reading as a deletion of its files.
func checkRoot(p project.Project) error {
	root, err := unix.Open(p.Root, unix.O_DIRECTORY|unix.O_CLOEXEC, 0) // os.Open makes more calls, and status asks for every project
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing, so the project is paused; if it moved, run `brainsyncd add` in its new place", p.Root)
	}
	if err != nil {
		return fmt.Errorf("%s: %w, so the project is paused", p.Root, err)
	}
	return unix.Close(root)
}

// warn notes a fault that does not stop the job, such as one unreadable file.
// A command prints it, and a pass shows it in status.
func (j *job) warn(err error) {
	if err != nil {
		j.warnings = append(j.warnings, err.Error())
	}
}

// vault returns the vault that this job may write about its project to, or "".
func (j *job) vault() string {
	if j.project.Private {
		return ""
	}
	return j.Vault(j.settings)
}

// beginInFolder is begin, and also takes as a project a folder that has no
// repository or manifest, if accept does.
func (e *Engine) beginInFolder(ctx context.Context, call Call, accept func(dir string) bool) (*job, error) {
	j, err := e.begin(ctx, call, anyProject)
	if _, refused := errors.AsType[*mode.Refusal](err); !refused {
		return j, err
	}
	if project.OffLimits(call.Dir, e.paths.Home) || !accept(call.Dir) {
		return nil, fmt.Errorf("%s is in no project", call.Dir)
	}
	site, err := project.Survey(ctx, call.Dir, e.paths.Home, project.FolderAlone)
	if err != nil {
		return nil, err
	}
	registry, err := project.LoadRegistry(e.paths.Registry())
	if err != nil {
		return nil, err
	}
	p, err := registry.Recognise(ctx, site)
	if err != nil {
		return nil, err
	}
	return e.beginAt(ctx, call, located{Location: project.Location{Project: p, Place: p.Root}})
}
