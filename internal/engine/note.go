package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/memory"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/source/gitlog"
)

// NoteRequest takes, corrects and withdraws notes, all or none.
type NoteRequest struct {
	// The drafts' ids and Time come from the client, so that a retry is stored once.
	Drafts []notes.Draft `json:"drafts"`
	Time   time.Time     `json:"time"`
}

// NoteResult is the notes as they now stand, in the order of the drafts, and
// the files that they reached.
type NoteResult struct {
	Notes []notes.Note `json:"notes"`
	Files []SyncLine   `json:"files"`
	Written
}

// Note is the operation of Engine.Note.
var Note = define("note", (*Engine).Note).repeatable()

// Note stores notes, and syncs the project so that each reaches its files at once.
func (e *Engine) Note(ctx context.Context, call Call, request NoteRequest) (NoteResult, error) {
	j, err := e.begin(ctx, call, registeredOnly)
	if err != nil {
		return NoteResult{}, err
	}
	defer j.end()
	request.Time = cmp.Or(request.Time, j.now).Truncate(time.Microsecond)
	if request.Time.After(j.now) {
		j.now = request.Time.In(j.now.Location())
	}
	events, err := j.noteEvents(request)
	if err != nil {
		return NoteResult{}, err
	}
	s := syncing{job: j, label: "note", trace: j.trace}
	if call.DryRun {
		s.trace = overlay{j.trace, events}
	} else if err := j.data.add(j.project.ID, events...); err != nil {
		return NoteResult{}, err
	}
	j.catchUp()
	j.warn(s.run()) // the notes are stored: a failure here would invite taking them again

	all, err := notes.All(s.trace, j.now)
	result := NoteResult{Files: s.Files, Written: j.written()}
	for _, taken := range events {
		if i := slices.IndexFunc(all, func(n notes.Note) bool { return n.ID == cmp.Or(taken.Replaces, taken.ID) }); i >= 0 {
			result.Notes = append(result.Notes, all[i])
		}
	}
	return result, err
}

func (j *job) noteEvents(request NoteRequest) ([]event.Event, error) {
	if len(request.Drafts) == 0 {
		return nil, Usagef("no note was given")
	}
	existing, err := notes.All(j.trace, j.now)
	if err != nil {
		return nil, err
	}
	at := j.project
	at.Root = j.checkout
	refs, err := gitlog.ReadRefs(j.ctx, at)
	j.warn(err)
	events, err := notes.Events(request.Drafts, existing, redact.String(refs.Branch), request.Time)
	if err != nil {
		return nil, Usagef("%v", err)
	}
	check := memory.NewChecker(j.project.Root, j.trace)
	for i, e := range events {
		events[i].Paths = check.Present(strings.Join(append([]string{e.Summary, e.Detail}, e.Items...), "\n"))
	}
	return events, nil
}

// NotesRequest selects notes.
type NotesRequest struct {
	Kind notes.Kind `json:"kind,omitempty"`
	All  bool       `json:"all,omitempty"` // withdrawn ones too
}

// Notes is the operation of Engine.Notes.
var Notes = define("notes", (*Engine).Notes).repeatable()

// Notes lists a project's notes, oldest first.
func (e *Engine) Notes(ctx context.Context, call Call, request NotesRequest) ([]notes.Note, error) {
	if err := request.Kind.Check(); err != nil && request.Kind != "" {
		return nil, Usagef("%v", err)
	}
	at, err := e.registered(ctx, call.Dir)
	if err != nil {
		return nil, err
	}
	all, err := notes.All(e.store.Trace(at.Project.ID), cmp.Or(call.AsOf, e.clock()).Local())
	return slices.DeleteFunc(all, func(n notes.Note) bool {
		return request.Kind != "" && n.Kind != request.Kind || !request.All && !n.Withdrawn.IsZero()
	}), err
}

// overlay is a trace with notes that a dry run does not store.
type overlay struct {
	event.Trace
	notes event.List
}

func (o overlay) Scan(q event.Query, visit func(*event.Event) bool) error {
	if !slices.Equal(q.Kinds, []event.Kind{event.Note}) {
		return o.Trace.Scan(q, visit)
	}
	stored, err := event.Collect(o.Trace, q, 0)
	if err != nil {
		return err
	}
	return append(event.List(stored), o.notes...).Scan(q, visit)
}
