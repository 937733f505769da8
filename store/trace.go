package store

import (
	"bytes"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// A scan copies events out in chunks and visits them between transactions, so
// a slow visitor never stalls a writer. Chunks start small because many scans
// want only the newest few events.
const (
	firstChunk = 16
	lastChunk  = 512
)

// Trace is one project's events. It implements event.Trace.
type Trace struct {
	store   *Store
	project []byte
}

// Trace returns the events of the project with the given id.
func (s *Store) Trace(project string) Trace { return Trace{s, []byte(project)} }

// Revision is a number that grows with each change to events of the given
// kinds, or of any kind if none is given.
func (t Trace) Revision(kinds ...event.Kind) (revision uint64, err error) {
	err = t.store.view(func(tx *bolt.Tx) error {
		return t.eachKind(tx, kinds, func(_ event.Kind, events *bolt.Bucket) { revision += events.Sequence() })
	})
	return revision, err
}

func (t Trace) eachKind(tx *bolt.Tx, kinds []event.Kind, visit func(event.Kind, *bolt.Bucket)) error {
	events := bucket(tx, projectsBucket, t.project, eventsBucket)
	if events == nil {
		return nil
	}
	return events.ForEachBucket(func(name []byte) error {
		if kind := event.Kind(name); len(kinds) == 0 || slices.Contains(kinds, kind) {
			visit(kind, events.Bucket(name))
		}
		return nil
	})
}

// Scan implements event.Trace.
func (t Trace) Scan(q event.Query, visit func(*event.Event) bool) error {
	span := spanOf(q)
	return t.store.readChunks(func(tx *bolt.Tx, c *chunk) error {
		var heads []head
		err := t.eachKind(tx, q.Kinds, func(kind event.Kind, events *bolt.Bucket) {
			heads = append(heads, span.start(kind, events.Cursor()))
		})
		for err == nil && !c.full() {
			next := span.first(heads)
			if next == nil {
				break
			}
			err = c.add(place{kind: next.kind, key: key(next.key)}, next.value)
			span.from = key(next.key)
			span.advance(next)
		}
		return err
	}, func(_ uint64, e *event.Event) bool { return visit(e) })
}

// span is what remains of a scan: the keys after from, up to and including to.
type span struct {
	from, to key
	sign     int // 1 forwards, -1 backwards
}

func spanOf(q event.Query) span {
	highest := digest(bytes.Repeat([]byte{0xff}, digestSize))
	low, high := key{}, key(bytes.Repeat([]byte{0xff}, keySize))
	if !q.Since.IsZero() {
		low = keyOf(q.Since.Add(time.Microsecond-1), digest{})
	}
	if !q.Until.IsZero() {
		high = keyOf(q.Until, highest)
	}
	if q.NewestFirst {
		return span{high, low, -1}
	}
	return span{low, high, 1}
}

// head is the next event of one kind; key is nil when there is none.
type head struct {
	kind       event.Kind
	cursor     *bolt.Cursor
	key, value []byte
}

func (s *span) start(kind event.Kind, cursor *bolt.Cursor) head {
	h := head{kind: kind, cursor: cursor}
	h.key, h.value = cursor.Seek(s.from[:])
	switch {
	case s.sign < 0 && h.key == nil:
		h.key, h.value = cursor.Last()
	case s.sign < 0 || bytes.Equal(h.key, s.from[:]):
		s.advance(&h)
	}
	return h
}

func (s *span) advance(h *head) {
	if s.sign > 0 {
		h.key, h.value = h.cursor.Next()
	} else {
		h.key, h.value = h.cursor.Prev()
	}
}

func (s *span) first(heads []head) *head {
	var first *head
	bound := s.to[:]
	for i := range heads {
		if h := &heads[i]; h.key != nil && s.sign*bytes.Compare(h.key, bound) <= 0 {
			first, bound = h, h.key
		}
	}
	return first
}

// chunk holds copies of the events that one transaction read.
type chunk struct {
	store    *Store
	limit    int
	entries  []entry
	payloads strings.Builder // one allocation for all their texts
}

type entry struct {
	place
	end int // of the payload
}

func (c *chunk) full() bool { return len(c.entries) == c.limit }

func (c *chunk) add(at place, value []byte) error {
	c.entries = append(c.entries, entry{place: at})
	added := &c.entries[len(c.entries)-1]
	payload, err := c.store.unseal(added.key[:], value)
	c.payloads.Write(payload)
	added.end = c.payloads.Len()
	return err
}

// readChunks calls fill until it leaves a chunk short, and visits what it adds.
func (s *Store) readChunks(fill func(*bolt.Tx, *chunk) error, visit func(serial uint64, e *event.Event) bool) error {
	var e event.Event
	for c := (&chunk{store: s, limit: firstChunk}); ; c.limit = min(4*c.limit, lastChunk) {
		if err := s.view(func(tx *bolt.Tx) error { return fill(tx, c) }); err != nil {
			return err
		}
		payloads, start := c.payloads.String(), 0
		for i := range c.entries {
			next := &c.entries[i]
			decode(&e, next.kind, &next.key, payloads[start:next.end])
			if start = next.end; !visit(next.serial, &e) {
				return nil
			}
		}
		if !c.full() {
			return nil
		}
		c.entries = c.entries[:0]
		c.payloads.Reset()
		c.payloads.Grow(len(payloads) + len(payloads)/16)
	}
}
