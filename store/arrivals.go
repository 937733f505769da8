package store

import (
	"encoding/binary"

	bolt "go.etcd.io/bbolt"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// Each event gets the project's next serial number when it is stored, and a
// new one if a better copy replaces it. Serials let a follower or an index
// pick up just what is new, however old the events themselves are.

// LastSerial returns the highest serial given out so far.
func (t Trace) LastSerial() (serial uint64, err error) {
	err = t.store.view(func(tx *bolt.Tx) error {
		if arrivals := bucket(tx, projectsBucket, t.project, arrivalsBucket); arrivals != nil {
			serial = arrivals.Sequence()
		}
		return nil
	})
	return serial, err
}

// After visits the events whose serial is above the given one, in serial
// order, until visit returns false. The Event is reused between calls.
func (t Trace) After(serial uint64, visit func(serial uint64, e *event.Event) bool) error {
	return t.store.readChunks(func(tx *bolt.Tx, c *chunk) error {
		arrivals := bucket(tx, projectsBucket, t.project, arrivalsBucket)
		if arrivals == nil {
			return nil
		}
		events := bucket(tx, projectsBucket, t.project, eventsBucket)
		kinds := map[event.Kind]*bolt.Bucket{}
		cursor := arrivals.Cursor()
		for k, value := cursor.Seek(serialKey(serial + 1)); k != nil && !c.full(); k, value = cursor.Next() {
			location, err := t.store.unseal(k, value)
			if err != nil {
				return err
			}
			serial = binary.BigEndian.Uint64(k)
			at := place{event.Kind(location[keySize:]), key(location), serial}
			if kinds[at.kind] == nil {
				kinds[at.kind] = events.Bucket(location[keySize:])
			}
			if err := c.add(at, kinds[at.kind].Get(location[:keySize])); err != nil {
				return err
			}
		}
		return nil
	}, visit)
}

// At returns the event with a serial, unless it has been replaced or removed.
func (t Trace) At(serial uint64) (found event.Event, ok bool, err error) {
	err = t.After(serial-1, func(next uint64, e *event.Event) bool {
		if ok = next == serial; ok {
			found = *e
		}
		return false
	})
	return found, ok, err
}
