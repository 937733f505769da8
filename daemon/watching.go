package daemon

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/vault/dispatch"
	"github.com/brainsyncd/brainsyncd/watch"
)

// subscribe watches a root. The watcher refuses only once it is closed, and then nothing is due any more.
func (d *daemon) subscribe(root watch.Root, deliver func(watch.Hint)) *watch.Subscription {
	subscription, err := d.watcher.Add(root, deliver)
	if err != nil {
		d.log.Error("cannot watch", "root", root.Path, "cause", err)
		return nil
	}
	return subscription
}

// watchProject passes a project's hints on to its loop until ctx ends.
func (l *projectLoop) watchProject(ctx context.Context) {
	subscription := l.d.subscribe(watch.Project(l.project.Root, engine.IsInput), func(hint watch.Hint) {
		n := news{read: engine.ReadFiles, stirred: true}
		if hint.Rescan {
			n.read = engine.Read
		} else if hint.Git {
			n.read = engine.Survey | engine.ReadGit
		}
		l.tell(n)
	})
	if subscription != nil {
		l.subscription.Store(subscription)
		context.AfterFunc(ctx, subscription.Close)
	}
}

func (l *projectLoop) watching() string {
	subscription := l.subscription.Load()
	if subscription == nil {
		return ""
	}
	mode, why := subscription.Mode()
	if why == "" {
		return string(mode)
	}
	return string(mode) + ": " + why
}

// vaultWatch follows the vault in use.
type vaultWatch struct {
	path         string
	subscription *watch.Subscription
}

// followVault has the projects dispatched again when the vault comes back or
// its Active Projects may have changed, but not for every note that is typed in.
func (d *daemon) followVault(path string) {
	if path == d.vault.path {
		return
	}
	if d.vault.subscription != nil {
		d.vault.subscription.Close()
	}
	if d.vault = (vaultWatch{path: path}); path == "" {
		return
	}
	var memory string
	d.vault.subscription = d.subscribe(watch.Vault(path), func(hint watch.Hint) {
		d.engine.VaultChanged()
		if hint.Rescan || slices.ContainsFunc(hint.Paths, lostConflict) {
			d.tellAll(news{stirred: true})
		}
		if hint.Rescan || slices.ContainsFunc(hint.Paths, func(changed string) bool { return filepath.Base(changed) == "MEMORY.md" }) {
			memory = d.engine.MemoryChanged(path, memory)
		}
	})
}

// lostConflict is true of the copy that Syncthing makes of a note that it has overwritten.
func lostConflict(changed string) bool { return strings.Contains(changed, dispatch.ConflictMark) }

// transcriptQueue gathers the transcripts that are due to be read.
type transcriptQueue struct {
	wake  signal
	mu    sync.Mutex
	files []string
	all   bool
}

func (q *transcriptQueue) add(hint watch.Hint) {
	q.mu.Lock()
	q.files = append(q.files, hint.Paths...)
	if q.all = q.all || hint.Rescan || len(q.files) > watch.MaxPaths; q.all {
		q.files = nil
	}
	q.mu.Unlock()
	q.wake.send()
}

func (q *transcriptQueue) addAll() { q.add(watch.Hint{Rescan: true}) }

// readTranscripts serves the queue. One reader serves all projects, since one
// transcript can hold the work of several.
func (d *daemon) readTranscripts(ctx context.Context) {
	q := &d.transcripts
	for {
		select {
		case <-ctx.Done():
			return
		case <-q.wake:
		}
		q.mu.Lock()
		files, all := q.files, q.all
		q.files, q.all = nil, false
		q.mu.Unlock()
		if all || len(files) > 0 {
			d.work(func() { d.engine.ReadTranscripts(ctx, files) })
		}
	}
}
