package engine

import (
	"context"
	"encoding/json"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/digest"
)

// The dashboard's views. They answer from what passes have kept: they take no
// project's lock, read no source and run no git. RefreshView does that.
var (
	ViewProjects = define("view.projects", (*Engine).ViewProjects).repeatable()
	ViewProject  = define("view.project", (*Engine).ViewProject).repeatable()
	RefreshView  = define("view.refresh", (*Engine).RefreshView).repeatable()
)

// ProjectsView is status, with where each project stands.
type ProjectsView struct {
	Now      time.Time     `json:"now"`
	AsOf     bool          `json:"as_of,omitempty"`
	Home     string        `json:"home"`
	Daemon   *DaemonStatus `json:"daemon"`
	Vault    string        `json:"vault,omitempty"`
	Faults   []Fault       `json:"faults,omitempty"`
	Projects []ProjectRow  `json:"projects"`
}

// ProjectRow is one project among all.
type ProjectRow struct {
	ProjectStatus
	Card json.RawMessage `json:"card,omitempty"` // a Card as it was kept; nil until the project's first sync
	// Revision is the trace's. A card of another revision is behind.
	Revision uint64 `json:"revision"`
}

// ViewProjects lists every project.
func (e *Engine) ViewProjects(ctx context.Context, call Call, _ None) (ProjectsView, error) {
	status, err := e.Status(ctx, call, None{})
	if err != nil {
		return ProjectsView{}, err
	}
	view := ProjectsView{e.clock(), !call.AsOf.IsZero(), e.paths.Home, status.Daemon, status.Vault, status.Faults, make([]ProjectRow, len(status.Projects))}
	if view.AsOf {
		view.Now = call.AsOf
	}
	for i, p := range status.Projects {
		view.Projects[i] = ProjectRow{ProjectStatus: p, Revision: p.revision}
		if !p.Paused || !view.AsOf {
			call.Dir = p.Root
			// One project's fault must not hide the others. Its own view shows it.
			view.Projects[i].Card, _ = e.card(ctx, call, p.ID)
		}
	}
	return view, nil
}

func (e *Engine) card(ctx context.Context, call Call, id string) (json.RawMessage, error) {
	if call.AsOf.IsZero() {
		return e.cards.get(e.store, id, func() (json.RawMessage, error) { return e.store.Table(cacheTable).Get(id + cardKey) })
	}
	card, err := recall(ctx, e, call, id, cardKey, func(s summary) Card { return s.card })
	if card == nil {
		return nil, err
	}
	return json.Marshal(card)
}

// ViewProject returns the project's digest, or nil before its first sync.
func (e *Engine) ViewProject(ctx context.Context, call Call, _ None) (*digest.Digest, error) {
	p, err := e.rootedAt(call.Dir)
	if err != nil {
		return nil, err
	}
	return recall(ctx, e, call, p.ID, digestKey, func(s summary) digest.Digest { return s.digest })
}

// RefreshView reads the project's sources and renews what its views show. It
// changes the store alone.
func (e *Engine) RefreshView(ctx context.Context, call Call, _ None) (Written, error) {
	j, err := e.begin(ctx, call, registeredOnly)
	if err != nil {
		return Written{}, err
	}
	defer j.end()
	j.catchUp()
	j.warn(j.keepSummary())
	j.warn(j.updateIndex())
	return j.written(), nil
}

// recall returns one part of the kept summary, or nil. Nothing is kept for a
// past date, so there it is derived.
func recall[Part any](ctx context.Context, e *Engine, call Call, id, key string, part func(summary) Part) (kept *Part, err error) {
	if call.AsOf.IsZero() {
		_, err = e.store.Table(cacheTable).Load(id+key, &kept)
		return kept, err
	}
	j, err := e.begin(ctx, call, registeredOnly)
	if err != nil {
		return nil, err
	}
	defer j.end()
	s, err := j.summary()
	return new(part(s)), err
}
