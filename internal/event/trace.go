package event

import (
	"cmp"
	"slices"
	"time"
)

// Query selects events of one project. The zero Query selects all, oldest first.
type Query struct {
	Kinds       []Kind
	Since       time.Time // inclusive
	Until       time.Time // inclusive
	NewestFirst bool
}

// Trace is the read side of one project's events.
type Trace interface {
	// Scan visits matching events in time order until visit returns false.
	// The Event is reused between calls: copy it to keep it.
	Scan(q Query, visit func(*Event) bool) error
}

// Collect returns the first limit events that match; a limit of 0 means all.
func Collect(t Trace, q Query, limit int) ([]Event, error) {
	var found []Event
	err := t.Scan(q, func(e *Event) bool {
		found = append(found, *e)
		return len(found) != limit
	})
	return found, err
}

// List is a Trace held in memory, in any order.
type List []Event

// Scan implements Trace.
func (l List) Scan(q Query, visit func(*Event) bool) error {
	matches := slices.DeleteFunc(slices.Clone(l), func(e Event) bool { return !q.matches(&e) })
	slices.SortFunc(matches, func(a, b Event) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID))
	})
	if q.NewestFirst {
		slices.Reverse(matches)
	}
	for i := range matches {
		if !visit(&matches[i]) {
			break
		}
	}
	return nil
}

func (q Query) matches(e *Event) bool {
	return (len(q.Kinds) == 0 || slices.Contains(q.Kinds, e.Kind)) &&
		(q.Since.IsZero() || !e.Time.Before(q.Since)) &&
		(q.Until.IsZero() || !e.Time.After(q.Until))
}

// Batch is what one read of a source yields. The store commits it whole, so a
// cursor never runs ahead of its events.
type Batch struct {
	Events  map[string][]Event  // by project id
	Retract map[string][]string // by project id: events that are no longer true, such as amended commits
	Cursors map[string][]byte   // by a key of the source's choosing; nil deletes
}

// Add appends events of one project.
func (b *Batch) Add(project string, events ...Event) {
	if b.Events == nil {
		b.Events = map[string][]Event{}
	}
	b.Events[project] = append(b.Events[project], events...)
}

// SetCursor records how far a source has been read.
func (b *Batch) SetCursor(key string, value []byte) {
	if b.Cursors == nil {
		b.Cursors = map[string][]byte{}
	}
	b.Cursors[key] = value
}

// Sink is the write side of the trace, as sources see it. It is safe for
// concurrent use. Of two events with one id it keeps the one with an outcome,
// then the earlier, whatever the order in which they arrive.
type Sink interface {
	// Cursor returns the value last committed under key, or nil.
	Cursor(key string) ([]byte, error)
	Commit(b Batch) error
}
