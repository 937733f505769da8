package store

import (
	"encoding/binary"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// blockSize lets two blocks, with their keys, all but fill two of bbolt's pages.
const blockSize = 4050

// eventLog holds a project's events in the order in which they were stored, in
// blocks keyed by their last serial. It grows only at its end, so its pages
// stay full however far back in time the new events lie.
type eventLog struct {
	store  *Store
	bucket *bolt.Bucket
	cursor *bolt.Cursor

	blocks map[uint32]string // those read so far, by key
	last   record            // the one found last, since the next usually follows it
}

func (s *Store) logIn(bucket *bolt.Bucket) *eventLog {
	return &eventLog{store: s, bucket: bucket, cursor: bucket.Cursor(), blocks: map[uint32]string{}}
}

func serialKey(serial uint32) []byte { return binary.BigEndian.AppendUint32(nil, serial) }

// ceiling returns the first record whose serial is at least the given one. If
// there is none, the result does not exist.
func (l *eventLog) ceiling(serial uint32) (record, error) {
	if l.last.exists() {
		if next := l.last.next(); next.exists() && next.serial() == serial {
			l.last = next
			return next, nil
		}
	}
	key, sealed := l.cursor.Seek(serialKey(serial))
	if key == nil {
		return record{}, nil
	}
	block, ok := l.blocks[binary.BigEndian.Uint32(key)]
	if !ok {
		payload, err := l.store.unseal(key, sealed)
		if err != nil {
			return record{}, err
		}
		block = string(payload)
		l.blocks[binary.BigEndian.Uint32(key)] = block
	}
	for l.last = (record{block, 0}); l.last.serial() < serial; {
		l.last = l.last.next()
	}
	return l.last, nil
}

// find returns a record that an index points to.
func (l *eventLog) find(serial uint32) (record, error) {
	found, err := l.ceiling(serial)
	if err == nil && (!found.exists() || found.serial() != serial) {
		err = l.store.damaged("an index points to an event that is not there")
	}
	return found, err
}

// row is an event with its serial.
type row struct {
	*event.Event
	serial uint32
}

// takeBlock removes the block that holds a serial, or the first after it, and returns its events.
func (l *eventLog) takeBlock(serial uint32) ([]row, error) {
	found, err := l.ceiling(serial)
	var rows []row
	for r := (record{found.block, 0}); r.exists(); r = r.next() {
		rows = append(rows, row{new(event.Event), r.serial()})
		r.decode(rows[len(rows)-1].Event)
	}
	if rows == nil {
		return nil, err
	}
	key := rows[len(rows)-1].serial
	delete(l.blocks, key)
	l.last = record{}
	return rows, l.bucket.Delete(serialKey(key))
}

// put stores rows, which are in serial order, as blocks.
func (l *eventLog) put(rows []row) error {
	l.bucket.FillPercent = 1
	w := encoder{offsets: map[string]int{}}
	for len(rows) > 0 {
		w.block = w.block[:0]
		clear(w.offsets)
		taken, end := 0, 0
		for ; taken < len(rows); taken, end = taken+1, len(w.block) {
			if w.record(rows[taken].serial, rows[taken].Event); taken > 0 && len(w.block) > blockSize {
				break
			}
		}
		key := serialKey(rows[taken-1].serial)
		if err := l.bucket.Put(key, seal(key, w.block[:end])); err != nil {
			return err
		}
		rows = rows[taken:]
	}
	return nil
}

// append stores rows whose serials are above all others, filling up the last block first.
func (l *eventLog) append(rows []row) error {
	if len(rows) == 0 {
		return nil
	}
	if key, _ := lastAt(l.cursor); key != nil {
		last, err := l.takeBlock(binary.BigEndian.Uint32(key))
		if err != nil {
			return err
		}
		rows = append(last, rows...)
	}
	return l.put(rows)
}

// remove deletes the events with the given serials, which are in order.
func (l *eventLog) remove(serials []uint32) error {
	for len(serials) > 0 {
		rows, err := l.takeBlock(serials[0])
		if err != nil {
			return err
		}
		err = l.put(slices.DeleteFunc(rows, func(r row) bool {
			gone := len(serials) > 0 && serials[0] == r.serial
			if gone {
				serials = serials[1:]
			}
			return gone
		}))
		if err != nil {
			return err
		}
	}
	return nil
}
