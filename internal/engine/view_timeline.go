package engine

import (
	"context"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/event"
)

const (
	timelinePage = 50
	// timelineReach bounds what one request reads, however rare its matches are.
	timelineReach = 2000
)

// Show selects the events of a timeline.
type Show string

// The selections. The zero value is the highlights: the first three, notes
// and records, without the commits of bots and prompts such as "yes".
const (
	ShowSessions   Show = "sessions" // what people asked their agents
	ShowCommits    Show = "commits"
	ShowFailures   Show = "failures"
	ShowEverything Show = "everything"
)

func (s Show) kinds() []event.Kind {
	switch s {
	case ShowSessions:
		return []event.Kind{event.Prompt, event.Session}
	case ShowCommits:
		return []event.Kind{event.Commit}
	case ShowFailures:
		return []event.Kind{event.Command}
	case ShowEverything:
		return nil
	}
	return []event.Kind{event.Prompt, event.Session, event.Commit, event.Command, event.Note, event.Custom}
}

func (s Show) includes(e *event.Event) bool {
	switch {
	case s == ShowEverything:
		return true
	case e.Kind == event.Command:
		return e.Failed()
	case s == "" && e.Kind == event.Prompt && digest.IsNod(e.Summary), s == "" && e.Machine && !digest.IsAgent(e.Author):
		return false
	}
	return e.Summary != "" && e.Source != event.Self && (!e.Machine || e.Kind == event.Commit)
}

// TimelineRequest asks for a page of events.
type TimelineRequest struct {
	Show    Show      `json:"show,omitempty"`
	Session string    `json:"session,omitempty"`
	Until   time.Time `json:"until,omitzero"` // the Next of the page before, or any time
}

// Timeline is some events, newest first. A page may be short, or empty, and still have a next.
type Timeline struct {
	Events []event.Event `json:"events"`
	Next   time.Time     `json:"next,omitzero"`
}

// ViewTimeline is the operation of Engine.ViewTimeline.
var ViewTimeline = define("view.timeline", (*Engine).ViewTimeline).repeatable()

// ViewTimeline returns a page of the trace as it is stored.
func (e *Engine) ViewTimeline(_ context.Context, call Call, request TimelineRequest) (Timeline, error) {
	page := Timeline{Events: []event.Event{}}
	p, err := e.rootedAt(call.Dir)
	if err != nil {
		return page, err
	}
	var read int
	var last time.Time
	err = e.store.Trace(p.ID).Scan(event.Query{Kinds: request.Show.kinds(), Until: call.horizon(request.Until), NewestFirst: true}, func(next *event.Event) bool {
		// Pages are told apart by time, so events of one instant stay together.
		if (len(page.Events) >= timelinePage || read >= timelineReach) && !next.Time.Equal(last) {
			page.Next = next.Time
			return false
		}
		read, last = read+1, next.Time
		if request.Show.includes(next) && (request.Session == "" || request.Session == next.Session) {
			page.Events = append(page.Events, *next)
		}
		return true
	})
	return page, err
}
