package engine

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/search"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/store"
)

const (
	// searchTable holds the indexes, each under its project's id and a slash.
	searchTable  = store.Search
	maxQuerySize = 1000
)

// searchState is what searches share.
type searchState struct {
	sync.Mutex // a search may rewrite an index
	// freshVault is the vault whose index is known to be current, which only the daemon can know.
	freshVault atomic.Pointer[string]
}

// SearchRequest searches the project at call.Dir, and the vault.
type SearchRequest struct {
	search.Query
	All bool `json:"all,omitempty"` // every project that is not private, too
	// ForAgent leaves out all that may quote another project.
	ForAgent bool `json:"for_agent,omitempty"`
}

// SearchHit is one match, with where it is from.
type SearchHit struct {
	Project string `json:"project,omitempty"`
	File    string `json:"file,omitempty"` // a vault note's path in the vault
	search.Hit
	Fix *search.Fix `json:"fix,omitempty"` // for a command that failed
}

// Search is the operation of Engine.Search.
var Search = define("search", (*Engine).Search).repeatable()

// Search returns the best matches, at most one of each session.
func (e *Engine) Search(ctx context.Context, call Call, request SearchRequest) ([]SearchHit, error) {
	if strings.TrimSpace(request.Text) == "" || len(request.Text) > maxQuerySize {
		return nil, Usagef("give a few words to search for, of at most %d bytes", maxQuerySize)
	}
	projects, err := e.searchScope(ctx, call, request.All && !request.ForAgent, request.Typing)
	if err != nil {
		return nil, err
	}
	j, err := e.newJob(ctx, call)
	if err != nil {
		return nil, err
	}
	request.Until = call.horizon(request.Until)
	e.searching.Lock()
	defer e.searching.Unlock()
	indexes, err := j.vaultIndex()
	if err != nil {
		return nil, err
	}
	for _, p := range projects {
		indexes = append(indexes, e.indexOf(p.ID))
	}
	stands := e.stillStands(j.now)
	found, err := search.Find(indexes, request.Query, func(hit search.Hit) bool {
		return stands(hit) && (!request.ForAgent || fitForAgent(hit, projects[0]))
	})
	hits := make([]SearchHit, len(found))
	for i, hit := range found {
		p, _ := projects.ByID(hit.Index)
		hits[i] = SearchHit{Project: p.Name, Hit: hit}
		if hit.Event.Kind == search.VaultNote {
			hits[i].File, hits[i].Event.Detail = hit.Event.ID, ""
		} else if err == nil {
			hits[i].Fix, err = search.FixOf(e.store.Trace(p.ID), &hit.Event)
		}
	}
	return hits, err
}

// searchScope lists the projects to search, with their traces current.
func (e *Engine) searchScope(ctx context.Context, call Call, all, typing bool) (project.Set, error) {
	var projects project.Set
	var err error
	if !all {
		var at project.Location
		at, err = e.registered(ctx, call.Dir)
		projects = project.Set{at.Project}
	} else if projects, err = e.Projects(); slices.ContainsFunc(projects, func(p project.Project) bool { return p.Private }) {
		at, _ := e.registered(ctx, call.Dir) // outside any project, no private one is searched
		projects = slices.DeleteFunc(projects, func(p project.Project) bool { return p.Private && p.ID != at.Project.ID })
	}
	if err == nil && !typing { // too slow for each key
		e.readUnlessWatched(ctx, projects)
	}
	return projects, err
}

func (e *Engine) indexOf(projectID string) search.Index {
	return search.Index{Name: projectID, Table: e.store.Table(searchTable), Feed: e.store.Trace(projectID)}
}

// VaultChanged says that a note in the vault may have changed.
func (e *Engine) VaultChanged() { e.searching.freshVault.Store(nil) }

// vaultIndex returns the vault's index, if there is a vault. The caller holds e.searching.
func (j *job) vaultIndex() ([]search.Index, error) {
	feed := search.Vault{Root: j.Vault(j.settings), Table: j.store.Table(searchTable), Skip: isBookkeeping}
	if _, err := os.Stat(feed.Root); err != nil {
		return nil, nil //nolint:nilerr // status tells of a vault that is gone; the trace can still be searched
	}
	if fresh := j.searching.freshVault.Swap(&feed.Root); fresh == nil || *fresh != feed.Root {
		if err := feed.Refresh(); err != nil {
			j.VaultChanged()
			return nil, err
		}
	}
	return []search.Index{feed.Index()}, nil
}

func (e *Engine) dropVaultIndex() error {
	e.searching.Lock()
	defer e.searching.Unlock()
	e.VaultChanged()
	return search.Vault{Table: e.store.Table(searchTable)}.Drop()
}

// isBookkeeping names the vault's logs and reports, which only repeat its other notes.
func isBookkeeping(note string) bool {
	return activity.IsLog(note) || path.Dir(note) == path.Dir(vault.ActivityLog) && strings.HasSuffix(note, "-latest.md")
}

// stillStands hides notes that were corrected or withdrawn.
func (e *Engine) stillStands(now time.Time) func(search.Hit) bool {
	standing := map[string][]notes.Note{}
	return func(hit search.Hit) bool {
		if hit.Event.Kind != event.Note {
			return true
		}
		if standing[hit.Index] == nil {
			standing[hit.Index], _ = notes.Current(e.store.Trace(hit.Index), now) // the hit was just read from that trace
		}
		return slices.ContainsFunc(standing[hit.Index], func(n notes.Note) bool { return n.Text == hit.Event.Summary })
	}
}

// updateIndex spares the next search the work.
func (j *job) updateIndex() error {
	if !j.registered || j.call.DryRun {
		return nil
	}
	j.searching.Lock()
	defer j.searching.Unlock()
	return j.indexOf(j.project.ID).Update()
}
