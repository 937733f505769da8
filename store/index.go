package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sort"
	"time"

	bolt "go.etcd.io/bbolt"
)

// entry is what an index holds of an event. The index of ids leaves the time out.
type entry struct {
	time uint64 // microseconds, with the sign bit flipped so that they sort
	ref  uint64 // a hash of the id, which orders events of one time whenever they were read; then the serial
}

// The sizes of an entry in the index by time and in the index of ids.
const (
	timeEntrySize = 16
	idEntrySize   = 8
)

// chunkSize lets four chunks share a page.
const chunkSize = 976

func sortableTime(t time.Time) uint64 { return uint64(t.UnixMicro()) ^ 1<<63 }

func refOf(id string, serial uint32) uint64 {
	return uint64(checksum(nil, []byte(id)))<<32 | uint64(serial)
}

func (e entry) serial() uint32 { return uint32(e.ref & math.MaxUint32) }

func (e entry) compare(other entry) int {
	if e.time != other.time {
		return cmp.Compare(e.time, other.time)
	}
	return cmp.Compare(e.ref, other.ref)
}

// index is a sorted set of entries, packed in chunks keyed by their last. A
// key of its own would cost an entry five times its size.
type index struct {
	store  *Store
	bucket *bolt.Bucket
	width  int
}

func (x index) encode(into []byte, e entry) []byte {
	if x.width == timeEntrySize {
		into = binary.BigEndian.AppendUint64(into, e.time)
	}
	return binary.BigEndian.AppendUint64(into, e.ref)
}

func (x index) decode(encoded []byte) (e entry) {
	if x.width == timeEntrySize {
		e.time = binary.BigEndian.Uint64(encoded)
	}
	e.ref = binary.BigEndian.Uint64(encoded[x.width-idEntrySize:])
	return e
}

// toggle adds each of the entries that the set lacks, and removes each that it holds.
func (x index) toggle(entries []entry) error {
	slices.SortFunc(entries, entry.compare)
	x.bucket.FillPercent = appendFill
	cursor := x.bucket.Cursor()
	var merged, next []byte
	for len(entries) > 0 {
		key, sealed := cursor.Seek(x.encode(next[:0], entries[0]))
		taken := len(entries)
		if key == nil {
			key, sealed = lastAt(cursor)
		} else {
			last := x.decode(key)
			taken = sort.Search(taken, func(i int) bool { return entries[i].compare(last) > 0 })
		}
		var chunk []byte
		if key != nil {
			var err error
			if chunk, err = x.store.unseal(key, sealed); err != nil {
				return err
			}
			if err := x.bucket.Delete(key); err != nil {
				return err
			}
		}
		merged = merged[:0]
		for _, e := range entries[:taken] {
			before := x.search(chunk, e)
			merged, chunk = append(merged, chunk[:before]...), chunk[before:]
			if next = x.encode(next[:0], e); bytes.HasPrefix(chunk, next) {
				chunk = chunk[x.width:]
			} else {
				merged = append(merged, next...)
			}
		}
		merged = append(merged, chunk...)
		if err := x.put(merged, len(chunk) == 0); err != nil {
			return err
		}
		entries = entries[taken:]
	}
	return nil
}

// put cuts entries into chunks: full ones if they grow at their end, and else
// even ones, which have room for the next that falls between.
func (x index) put(entries []byte, growing bool) error {
	size := chunkSize
	if chunks := len(entries)/chunkSize + 1; !growing {
		size = (len(entries)/x.width/chunks + 1) * x.width
	}
	for chunk := range slices.Chunk(entries, size) {
		key := chunk[len(chunk)-x.width:]
		if err := x.bucket.Put(key, seal(key, chunk)); err != nil {
			return err
		}
	}
	return nil
}

// search returns the offset of the first entry in a chunk that is not below e.
func (x index) search(chunk []byte, e entry) int {
	return x.width * sort.Search(len(chunk)/x.width, func(i int) bool { return x.decode(chunk[i*x.width:]).compare(e) >= 0 })
}

// walker goes through an index in one direction. entry holds while ok does.
type walker struct {
	index
	cursor *bolt.Cursor
	step   int // the width, or its negative
	chunk  []byte
	at     int

	entry entry
	ok    bool
	err   error
}

func (x index) walker(backwards bool) *walker {
	w := &walker{index: x, cursor: x.bucket.Cursor(), step: x.width}
	if backwards {
		w.step = -x.width
	}
	return w
}

// seekPast goes to the first entry beyond from.
func (w *walker) seekPast(from entry) {
	if w.chunk == nil || from.compare(w.decode(w.chunk)) < 0 || from.compare(w.decode(w.chunk[len(w.chunk)-w.width:])) > 0 {
		key, sealed := w.cursor.Seek(w.encode(nil, from))
		if key == nil {
			key, sealed = lastAt(w.cursor)
		}
		w.load(key, sealed)
	}
	w.at = w.search(w.chunk, from)
	if w.step > 0 && (w.at == len(w.chunk) || w.decode(w.chunk[w.at:]) != from) {
		w.at -= w.width
	}
	w.advance()
}

func (w *walker) load(key, sealed []byte) {
	if w.chunk = nil; key != nil && w.err == nil {
		w.chunk, w.err = w.store.unseal(key, sealed)
	}
}

func (w *walker) advance() {
	switch w.at += w.step; {
	case w.chunk == nil:
	case w.at >= len(w.chunk):
		w.load(w.cursor.Next())
		w.at = 0
	case w.at < 0:
		w.load(w.cursor.Prev())
		w.at = len(w.chunk) - w.width
	}
	if w.ok = w.chunk != nil; w.ok {
		w.entry = w.decode(w.chunk[w.at:])
	}
}
