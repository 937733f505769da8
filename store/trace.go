package store

import (
	"math"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// A read copies events out in portions and visits them between transactions,
// so a slow visitor never stalls a writer. Portions start small because many
// reads want only the newest few events.
const (
	firstPortion = 16
	lastPortion  = 1024
	// After so many events, a read or a commit hands back the pages that it has
	// mapped, or a long trace would end up resident as a whole.
	releaseEvery = 3 * lastPortion
)

// Trace is one project's events. It implements event.Trace.
//
// Each event gets the project's next serial number when it is stored, and a
// new one if a better copy replaces it. Serials let a follower or an index
// pick up just what is new, however old the events themselves are.
type Trace struct {
	store   *Store
	project []byte
}

// Trace returns the events of the project with the given id.
func (s *Store) Trace(project string) Trace { return Trace{s, []byte(project)} }

// view reads the project's buckets, unless it has never had an event.
func (t Trace) view(read func(project *bolt.Bucket) error) error {
	return t.store.view(func(tx *bolt.Tx) error {
		if project := bucket(tx, projectsBucket, t.project); project != nil {
			return read(project)
		}
		return nil
	})
}

// Revision is a number that grows with each change to events of the given
// kinds, or of any kind if none is given.
func (t Trace) Revision(kinds ...event.Kind) (revision uint64, err error) {
	err = t.view(func(project *bolt.Bucket) error {
		return eachKind(project, kinds, func(times *bolt.Bucket) { revision += times.Sequence() })
	})
	return revision, err
}

func eachKind(project *bolt.Bucket, kinds []event.Kind, visit func(times *bolt.Bucket)) error {
	times := project.Bucket(timesBucket)
	return times.ForEachBucket(func(name []byte) error {
		if len(kinds) == 0 || slices.Contains(kinds, event.Kind(name)) {
			visit(times.Bucket(name))
		}
		return nil
	})
}

// Scan implements event.Trace.
func (t Trace) Scan(q event.Query, visit func(*event.Event) bool) error {
	// The scan covers the entries after from, up to and including to.
	from, to, sign := entry{}, entry{math.MaxUint64, math.MaxUint64}, 1
	if !q.Since.IsZero() {
		from.time = sortableTime(q.Since.Add(time.Microsecond - 1))
	}
	if !q.Until.IsZero() {
		to.time = sortableTime(q.Until)
	}
	if q.NewestFirst {
		from, to, sign = to, from, -1
	}
	return t.read(func(project *bolt.Bucket, log *eventLog, portion []record) ([]record, error) {
		var kinds []*walker
		err := eachKind(project, q.Kinds, func(times *bolt.Bucket) {
			kinds = append(kinds, index{t.store, times, timeEntrySize}.walker(q.NewestFirst))
			kinds[len(kinds)-1].seekPast(from)
		})
		for err == nil && len(portion) < cap(portion) {
			var next *walker
			bound := to
			for _, w := range kinds {
				if w.err != nil {
					return nil, w.err
				}
				if w.ok && sign*w.entry.compare(bound) <= 0 {
					next, bound = w, w.entry
				}
			}
			if next == nil {
				break
			}
			var found record
			found, err = log.find(bound.serial())
			portion, from = append(portion, found), bound
			next.advance()
		}
		return portion, err
	}, func(_ uint64, e *event.Event) bool { return visit(e) })
}

// LastSerial returns the highest serial given out so far.
func (t Trace) LastSerial() (serial uint64, err error) {
	err = t.view(func(project *bolt.Bucket) error {
		serial = project.Bucket(logBucket).Sequence()
		return nil
	})
	return serial, err
}

// After visits the events whose serial is above the given one, in serial
// order, until visit returns false. The Event is reused between calls.
func (t Trace) After(serial uint64, visit func(serial uint64, e *event.Event) bool) error {
	last := uint32(min(serial, maxSerial))
	return t.read(func(_ *bolt.Bucket, log *eventLog, portion []record) ([]record, error) {
		for len(portion) < cap(portion) {
			found, err := log.ceiling(last + 1)
			if err != nil || !found.exists() {
				return portion, err
			}
			portion, last = append(portion, found), found.serial()
		}
		return portion, nil
	}, visit)
}

// At returns the event with a serial, unless it has been replaced or removed.
func (t Trace) At(serial uint64) (e event.Event, ok bool, err error) {
	err = t.view(func(project *bolt.Bucket) error {
		found, err := t.store.logIn(project.Bucket(logBucket)).ceiling(uint32(serial))
		if ok = found.exists() && uint64(found.serial()) == serial; ok {
			found.decode(&e)
		}
		return err
	})
	return e, ok, err
}

// read has fill add to portions, each in a transaction, until it leaves one
// short of its capacity, and visits what it adds.
func (t Trace) read(fill func(*bolt.Bucket, *eventLog, []record) ([]record, error), visit func(serial uint64, e *event.Event) bool) error {
	var e event.Event
	for portion := make([]record, 0, firstPortion); ; portion = portion[:0] {
		err := t.view(func(project *bolt.Bucket) (err error) {
			portion, err = fill(project, t.store.logIn(project.Bucket(logBucket)), portion)
			return err
		})
		if err != nil {
			return err
		}
		t.store.touched(len(portion))
		for _, r := range portion {
			if r.decode(&e); !visit(uint64(r.serial()), &e) {
				return nil
			}
		}
		if len(portion) < cap(portion) {
			return nil
		}
		if cap(portion) < lastPortion {
			portion = make([]record, 0, 4*cap(portion))
		}
	}
}

// touched notes that the pages of some records have been read or written.
func (s *Store) touched(records int) {
	if s.resident.Add(int64(records)) >= releaseEvery {
		s.resident.Store(0)
		s.Release()
	}
}
