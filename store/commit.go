package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// The buckets of one project.
var (
	logBucket   = []byte("log")
	idsBucket   = []byte("ids")
	timesBucket = []byte("times") // one index for each kind
)

const (
	cursorsTable = "cursors"
	maxSerial    = math.MaxUint32 - 1
)

// appendFill packs pages whose keys mostly arrive in order.
const appendFill = 0.95

// Cursor implements event.Sink.
func (s *Store) Cursor(key string) ([]byte, error) { return s.Cursors().Get(key) }

// Cursors is the table of how far each source has been read.
func (s *Store) Cursors() Table { return s.Table(cursorsTable) }

// Commit implements event.Sink. A batch with nothing new writes nothing.
func (s *Store) Commit(batch event.Batch) error {
	arrivals := make(map[string][]arrival, len(batch.Events))
	var users []recent
	for project, events := range batch.Events {
		for i := range events {
			if events[i].Source == event.User {
				users = append(users, recent{Project: project, Event: &events[i]})
			}
		}
		var err error
		if arrivals[project], err = arrivalsOf(events); err != nil {
			return err
		}
		s.touched(len(events))
	}
	return s.update(func(tx *bolt.Tx) error {
		changed, err := s.Cursors().write(tx, batch.Cursors)
		edit := func(project string, decide func(*projectTx) error) {
			var p *projectTx
			if err == nil {
				p, err = s.projectIn(tx, project)
			}
			if err == nil {
				err = decide(p)
			}
			if err == nil && len(p.gone)+len(p.fresh) > 0 {
				changed, err = true, p.apply()
			}
		}
		for project, ids := range batch.Retract {
			edit(project, func(p *projectTx) error { return p.retract(ids) })
		}
		for project, arrivals := range arrivals {
			edit(project, func(p *projectTx) error { return p.admit(arrivals) })
		}
		return unchangedUnless(changed, err)
	}, users...)
}

// arrival is an event on its way into the store.
type arrival struct {
	*event.Event
	ref uint64
}

// arrivalsOf keeps the best copy of each event, in the order of the index of ids.
func arrivalsOf(events []event.Event) ([]arrival, error) {
	arrivals := make([]arrival, len(events))
	for i := range events {
		e := &events[i]
		if e.ID == "" || e.Kind == "" {
			return nil, fmt.Errorf("an event from %q lacks an id or a kind", e.Source)
		}
		arrivals[i] = arrival{e, refOf(e.ID, 0)}
	}
	slices.SortFunc(arrivals, func(a, b arrival) int {
		if a.ref != b.ref {
			return cmp.Compare(a.ref, b.ref)
		}
		return cmp.Or(cmp.Compare(a.ID, b.ID), rank(a.Event, b.Event))
	})
	return slices.CompactFunc(arrivals, func(a, b arrival) bool { return a.ID == b.ID }), nil
}

// rank orders two copies of one event, the one to keep first. The order is
// total, so the trace does not depend on which was read first.
func rank(a, b *event.Event) int {
	switch {
	case a.Outcome != "" && b.Outcome == "":
		return -1
	case b.Outcome != "" && a.Outcome == "":
		return 1
	}
	var first, second encoder
	first.record(0, a)
	second.record(0, b)
	return cmp.Or(
		cmp.Compare(a.Time.UnixMicro(), b.Time.UnixMicro()),
		cmp.Compare(len(second.block), len(first.block)), // the one that says more
		bytes.Compare(first.block, second.block),
	)
}

// projectTx is a change to one project's events: first decided, then applied.
type projectTx struct {
	store *Store
	log   *eventLog
	ids   *walker
	times *bolt.Bucket

	gone, fresh []row
}

func (s *Store) projectIn(tx *bolt.Tx, project string) (*projectTx, error) {
	var buckets [3]*bolt.Bucket
	for i, name := range [][]byte{logBucket, idsBucket, timesBucket} {
		var err error
		if buckets[i], err = ensureBucket(tx, projectsBucket, []byte(project), name); err != nil {
			return nil, err
		}
	}
	return &projectTx{store: s, log: s.logIn(buckets[0]), ids: index{s, buckets[1], idEntrySize}.walker(false), times: buckets[2]}, nil
}

// find returns the stored event with an id. Its Event is nil if there is none.
func (p *projectTx) find(id string, ref uint64) (row, error) {
	for p.ids.seekPast(entry{ref: ref}); p.ids.ok && p.ids.entry.ref>>32 == ref>>32; p.ids.advance() {
		found, err := p.log.find(p.ids.entry.serial())
		if err != nil {
			return row{}, err
		}
		stored := row{new(event.Event), found.serial()}
		if found.decode(stored.Event); stored.ID == id {
			return stored, nil
		}
	}
	return row{}, p.ids.err
}

func (p *projectTx) retract(ids []string) error {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		stored, err := p.find(id, refOf(id, 0))
		if err != nil {
			return err
		}
		if stored.Event != nil {
			p.gone = append(p.gone, stored)
		}
	}
	return nil
}

func (p *projectTx) admit(arrivals []arrival) error {
	for _, a := range arrivals {
		stored, err := p.find(a.ID, a.ref)
		switch {
		case err != nil:
			return err
		case stored.Event != nil && rank(stored.Event, a.Event) <= 0:
			continue
		case stored.Event != nil:
			p.gone = append(p.gone, stored)
		}
		p.fresh = append(p.fresh, row{Event: a.Event})
	}
	return nil
}

func (p *projectTx) apply() error {
	last := p.log.bucket.Sequence()
	if last+uint64(len(p.fresh)) > maxSerial {
		return errors.New("the project has had four billion events; export it and import it into a new store")
	}
	// Events of a kind are read together, so they are stored together.
	slices.SortFunc(p.fresh, func(a, b row) int {
		if a.Kind != b.Kind {
			return cmp.Compare(a.Kind, b.Kind)
		}
		return a.Time.Compare(b.Time)
	})
	for i := range p.fresh {
		last++
		p.fresh[i].serial = uint32(last)
	}
	gone := make([]uint32, len(p.gone))
	for i, r := range p.gone {
		gone[i] = r.serial
	}
	slices.Sort(gone)
	if err := p.log.remove(gone); err != nil {
		return err
	}
	if err := cmp.Or(p.log.append(p.fresh), p.log.bucket.SetSequence(last)); err != nil {
		return err
	}
	return p.reindex(slices.Concat(p.gone, p.fresh))
}

func (p *projectTx) reindex(changed []row) error {
	ids, byKind := make([]entry, len(changed)), map[event.Kind][]entry{}
	for i, r := range changed {
		ids[i].ref = refOf(r.ID, r.serial)
		byKind[r.Kind] = append(byKind[r.Kind], entry{sortableTime(r.Time), ids[i].ref})
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		times, err := p.times.CreateBucketIfNotExists([]byte(kind))
		if err != nil {
			return err
		}
		// The bucket's sequence is the kind's revision.
		revision := times.Sequence() + uint64(len(byKind[kind]))
		if err := cmp.Or(times.SetSequence(revision), index{p.store, times, timeEntrySize}.toggle(byKind[kind])); err != nil {
			return err
		}
	}
	return p.ids.toggle(ids)
}
