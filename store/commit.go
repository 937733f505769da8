package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// The buckets of one project.
var (
	eventsBucket   = []byte("events")   // kind → key → payload
	idsBucket      = []byte("ids")      // digest → place
	arrivalsBucket = []byte("arrivals") // serial → key and kind
)

// appendFill packs pages whose keys mostly arrive in order.
const appendFill = 0.95

// Cursor implements event.Sink.
func (s *Store) Cursor(key string) ([]byte, error) { return s.Cursors().Get(key) }

// Cursors is the table of how far each source has been read.
func (s *Store) Cursors() Table { return s.Table("cursors") }

// Commit implements event.Sink. A batch with nothing new writes nothing.
func (s *Store) Commit(batch event.Batch) error {
	rows := make(map[string][]*row, len(batch.Events))
	for project, events := range batch.Events {
		var err error
		if rows[project], err = rowsOf(events); err != nil {
			return err
		}
	}
	return s.update(func(tx *bolt.Tx) error {
		changed, err := s.Cursors().write(tx, batch.Cursors)
		if err != nil {
			return err
		}
		for project, ids := range batch.Retract {
			if err := s.editProject(tx, project, &changed, func(p *projectTx) error { return p.retract(ids) }); err != nil {
				return err
			}
		}
		for project, rows := range rows {
			if err := s.editProject(tx, project, &changed, func(p *projectTx) error { return p.insert(rows) }); err != nil {
				return err
			}
		}
		return unchangedUnless(changed, nil)
	})
}

// row is an event on its way into the store.
type row struct {
	place
	id      digest
	payload []byte
	settled bool
}

// place says where an event is stored.
type place struct {
	kind   event.Kind
	key    key
	serial uint64
}

// rowsOf encodes events, keeps the best copy of each, and sorts them by id.
func rowsOf(events []event.Event) ([]*row, error) {
	rows := make([]*row, len(events))
	for i := range events {
		e := &events[i]
		if e.ID == "" || e.Kind == "" {
			return nil, fmt.Errorf("an event from %q lacks an id or a kind", e.Source)
		}
		id := digestOf(e.ID)
		rows[i] = &row{place{kind: e.Kind, key: keyOf(e.Time, id)}, id, encode(e), e.Outcome != ""}
	}
	slices.SortFunc(rows, func(a, b *row) int {
		if order := bytes.Compare(a.id[:], b.id[:]); order != 0 {
			return order
		}
		return rank(a, b)
	})
	return slices.CompactFunc(rows, func(a, b *row) bool { return a.id == b.id }), nil
}

// rank orders two copies of one event, the one to keep first. The order is
// total, so the trace does not depend on which was read first.
func rank(a, b *row) int {
	switch {
	case a.settled && !b.settled:
		return -1
	case b.settled && !a.settled:
		return 1
	}
	return cmp.Or(
		bytes.Compare(a.key[:], b.key[:]),
		cmp.Compare(len(b.payload), len(a.payload)), // the one that says more
		bytes.Compare(a.payload, b.payload),
		cmp.Compare(a.kind, b.kind),
	)
}

// projectTx is one project's buckets within a write transaction.
type projectTx struct {
	store                 *Store
	events, ids, arrivals *bolt.Bucket
	changed               *bool
}

func (s *Store) editProject(tx *bolt.Tx, project string, changed *bool, edit func(*projectTx) error) error {
	p := projectTx{store: s, changed: changed}
	var err error
	if p.events, err = ensureBucket(tx, projectsBucket, []byte(project), eventsBucket); err != nil {
		return err
	}
	if p.ids, err = ensureBucket(tx, projectsBucket, []byte(project), idsBucket); err != nil {
		return err
	}
	if p.arrivals, err = ensureBucket(tx, projectsBucket, []byte(project), arrivalsBucket); err != nil {
		return err
	}
	p.arrivals.FillPercent = 1
	return edit(&p)
}

// insert puts keys in ascending order, since bbolt splits a page only at
// commit and any other order makes a large batch quadratic.
func (p *projectTx) insert(byID []*row) error {
	fresh := make([]*row, 0, len(byID))
	for _, r := range byID {
		stored, err := p.find(r.id)
		if err != nil {
			return err
		}
		if stored != nil {
			if rank(stored, r) <= 0 {
				continue
			}
			if err := p.remove(stored); err != nil {
				return err
			}
		}
		fresh = append(fresh, r)
	}
	byTime := slices.SortedFunc(slices.Values(fresh), func(a, b *row) int { return bytes.Compare(a.key[:], b.key[:]) })
	for _, r := range byTime {
		if err := p.put(r); err != nil {
			return err
		}
	}
	for _, r := range fresh {
		location := binary.AppendUvarint(slices.Clone(r.key[:timeSize]), r.serial)
		if err := p.ids.Put(r.id[:], seal(r.id[:], append(location, r.kind...))); err != nil {
			return err
		}
	}
	return nil
}

func (p *projectTx) put(r *row) error {
	events, err := p.touch(r.kind)
	if err != nil {
		return err
	}
	if r.serial, err = p.arrivals.NextSequence(); err != nil {
		return err
	}
	serial := serialKey(r.serial)
	if err := p.arrivals.Put(serial, seal(serial, append(r.key[:], r.kind...))); err != nil {
		return err
	}
	return events.Put(r.key[:], seal(r.key[:], r.payload))
}

// touch returns a kind's bucket for a change, which its revision counts.
func (p *projectTx) touch(kind event.Kind) (*bolt.Bucket, error) {
	events, err := p.events.CreateBucketIfNotExists([]byte(kind))
	if err != nil {
		return nil, err
	}
	*p.changed = true
	events.FillPercent = appendFill
	_, err = events.NextSequence()
	return events, err
}

// find returns the stored event with an id, or nil.
func (p *projectTx) find(id digest) (*row, error) {
	value := p.ids.Get(id[:])
	if value == nil {
		return nil, nil
	}
	location, err := p.store.unseal(id[:], value)
	if err != nil {
		return nil, err
	}
	serial, size := binary.Uvarint(location[timeSize:])
	r := &row{id: id, place: place{kind: event.Kind(location[timeSize+size:]), serial: serial}}
	copy(r.key[copy(r.key[:], location[:timeSize]):], id[:])
	if r.payload, err = p.store.unseal(r.key[:], p.events.Bucket([]byte(r.kind)).Get(r.key[:])); err != nil {
		return nil, err
	}
	present, _ := binary.Uvarint(r.payload)
	r.settled = present&(1<<fieldOutcome) != 0
	return r, nil
}

func (p *projectTx) retract(ids []string) error {
	for _, id := range ids {
		stored, err := p.find(digestOf(id))
		if err == nil && stored != nil {
			err = p.remove(stored)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *projectTx) remove(r *row) error {
	events, err := p.touch(r.kind)
	if err != nil {
		return err
	}
	return cmp.Or(events.Delete(r.key[:]), p.arrivals.Delete(serialKey(r.serial)), p.ids.Delete(r.id[:]))
}

func serialKey(serial uint64) []byte { return binary.BigEndian.AppendUint64(nil, serial) }
