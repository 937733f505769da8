package engine

import (
	"context"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/store"
)

// logPage bounds one answer, so that a trace of any size prints in little memory.
const logPage = 2000

// LogRequest selects events of the project.
type LogRequest struct {
	Kinds   []event.Kind   `json:"kinds,omitempty"`
	Sources []event.Source `json:"sources,omitempty"`
	Type    string         `json:"type,omitempty"`
	Session string         `json:"session,omitempty"`
	Failed  bool           `json:"failed,omitempty"`
	Since   time.Time      `json:"since,omitzero"`
	Last    int            `json:"last,omitempty"` // only this many, the newest; 0 is all

	// Resume is the Next of the page before.
	Resume *LogPosition `json:"resume,omitempty"`
}

// LogPosition is a place in a project's events: so many past the first at a time.
type LogPosition struct {
	Time time.Time `json:"time"`
	Skip int       `json:"skip"`
}

// LogPage is some events, oldest first.
type LogPage struct {
	Events []event.Event `json:"events"`
	Next   *LogPosition  `json:"next,omitempty"` // nil on the last page
	Serial uint64        `json:"serial"`         // where following can take over
}

// Log is the operation of Engine.Log.
var Log = define("log", (*Engine).Log).repeatable()

// Log returns a page of the project's events.
func (e *Engine) Log(ctx context.Context, call Call, request LogRequest) (LogPage, error) {
	j, err := e.begin(ctx, call, registeredOnly)
	if err != nil {
		return LogPage{}, err
	}
	defer j.end()
	from := request.Resume
	if from == nil {
		j.catchUp()
		if from, err = request.start(j.trace, call.AsOf); err != nil {
			return LogPage{}, err
		}
	}
	return request.page(j.trace, *from, call.AsOf)
}

func (r LogRequest) page(trace store.Trace, from LogPosition, until time.Time) (page LogPage, err error) {
	if page.Serial, err = trace.LastSerial(); err != nil {
		return page, err
	}
	at := LogPosition{Time: from.Time}
	err = trace.Scan(event.Query{Kinds: r.Kinds, Since: from.Time, Until: until}, func(e *event.Event) bool {
		if !e.Time.Equal(at.Time) {
			at = LogPosition{Time: e.Time}
		}
		if len(page.Events) == logPage {
			page.Next = &at
			return false
		}
		if at.Skip++; r.matches(e) && (!at.Time.Equal(from.Time) || at.Skip > from.Skip) {
			page.Events = append(page.Events, *e)
		}
		return true
	})
	return page, err
}

func (r LogRequest) matches(e *event.Event) bool {
	return (len(r.Kinds) == 0 || slices.Contains(r.Kinds, e.Kind)) &&
		(len(r.Sources) == 0 || slices.Contains(r.Sources, e.Source)) &&
		(r.Type == "" || r.Type == e.Type) && (r.Session == "" || r.Session == e.Session) && (!r.Failed || e.Failed())
}

// start finds the position from which the last r.Last events follow.
func (r LogRequest) start(trace event.Trace, until time.Time) (*LogPosition, error) {
	from, left := &LogPosition{Time: r.Since}, r.Last
	if left == 0 {
		return from, nil
	}
	err := trace.Scan(event.Query{Kinds: r.Kinds, Since: r.Since, Until: until, NewestFirst: true}, func(e *event.Event) bool {
		switch {
		case left == 0 && !e.Time.Equal(from.Time):
			return false
		case left == 0:
			from.Skip++
		case r.matches(e):
			from.Time = e.Time
			left--
		}
		return true
	})
	return from, err
}

// FollowRequest asks for the events stored since a serial.
type FollowRequest struct {
	LogRequest
	Serial uint64 `json:"serial"`
}

// Follow is the operation of Engine.Follow.
var Follow = define("follow", (*Engine).Follow).repeatable()

// Follow returns what has arrived since an earlier page.
func (e *Engine) Follow(ctx context.Context, call Call, request FollowRequest) (LogPage, error) {
	page := LogPage{Serial: request.Serial}
	j, err := e.begin(ctx, call, registeredOnly)
	if err != nil {
		return page, err
	}
	defer j.end()
	if e.host == nil {
		j.catchUp()
	}
	err = j.trace.After(request.Serial, func(serial uint64, e *event.Event) bool {
		if page.Serial = serial; request.matches(e) {
			page.Events = append(page.Events, *e)
		}
		return len(page.Events) < logPage
	})
	slices.SortStableFunc(page.Events, func(a, b event.Event) int { return a.Time.Compare(b.Time) })
	return page, err
}
