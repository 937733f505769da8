package store

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

const (
	timeSize   = 8
	digestSize = 12
	keySize    = timeSize + digestSize
)

// digest stands for an event's id in keys.
type digest [digestSize]byte

func digestOf(id string) digest {
	sum := sha256.Sum256([]byte(id))
	return digest(sum[:digestSize])
}

// key orders events by time, to the microsecond.
type key [keySize]byte

const signBit = 1 << 63 // flipped, so that times before 1970 sort first

func keyOf(t time.Time, id digest) key {
	var k key
	binary.BigEndian.PutUint64(k[:], uint64(t.UnixMicro())^signBit)
	copy(k[timeSize:], id[:])
	return k
}

func (k *key) time() time.Time {
	return time.UnixMicro(int64(binary.BigEndian.Uint64(k[:]) ^ signBit))
}

// A payload is a bit set of the fields that are not empty, then those fields
// in this order. The numbers are part of the format: only append to them.
const (
	fieldID = iota
	fieldSource
	fieldSummary
	fieldType
	fieldSession
	fieldOutcome
	fieldBranch
	fieldDetail
	fieldDir
	fieldAuthor
	fieldReplaces
	fieldErrors
	fieldPaths
	fieldItems
	fieldCount
	fieldMetadata
	fieldMidTurn
	fieldMachine
	fieldApproved
	fieldEscalated
)

type encoder struct {
	present uint64
	body    []byte
}

func (w *encoder) flag(field int, set bool) bool {
	if set {
		w.present |= 1 << field
	}
	return set
}

func (w *encoder) number(field, n int) {
	if w.flag(field, n != 0) {
		w.body = binary.AppendUvarint(w.body, uint64(n))
	}
}

func (w *encoder) text(field int, s string) {
	w.number(field, len(s))
	w.body = append(w.body, s...)
}

func (w *encoder) list(field int, items []string) {
	w.number(field, len(items))
	for _, s := range items {
		w.body = append(binary.AppendUvarint(w.body, uint64(len(s))), s...)
	}
}

// encode leaves out the time and the kind, which the key and the bucket hold.
func encode(e *event.Event) []byte {
	w := encoder{body: make([]byte, 0, 128+len(e.Summary))}
	w.text(fieldID, e.ID)
	w.text(fieldSource, string(e.Source))
	w.text(fieldSummary, e.Summary)
	w.text(fieldType, e.Type)
	w.text(fieldSession, e.Session)
	w.text(fieldOutcome, string(e.Outcome))
	w.text(fieldBranch, e.Branch)
	w.text(fieldDetail, e.Detail)
	w.text(fieldDir, e.Dir)
	w.text(fieldAuthor, e.Author)
	w.text(fieldReplaces, e.Replaces)
	w.list(fieldErrors, e.Errors)
	w.list(fieldPaths, e.Paths)
	w.list(fieldItems, e.Items)
	w.number(fieldCount, e.Count)
	w.text(fieldMetadata, string(e.Metadata))
	w.flag(fieldMidTurn, e.MidTurn)
	w.flag(fieldMachine, e.Machine)
	w.flag(fieldApproved, e.Approved)
	w.flag(fieldEscalated, e.Escalated)
	return append(binary.AppendUvarint(make([]byte, 0, 4+len(w.body)), w.present), w.body...)
}

// decoder reads a payload whose checksum held. Its texts share the payload's memory.
type decoder struct{ rest string }

func (r *decoder) number() int {
	var n uint64
	for i := 0; ; i++ {
		b := r.rest[i]
		n |= uint64(b&0x7f) << (7 * i)
		if b < 0x80 {
			r.rest = r.rest[i+1:]
			return int(n)
		}
	}
}

func (r *decoder) text() string {
	n := r.number()
	s := r.rest[:n]
	r.rest = r.rest[n:]
	return s
}

func (r *decoder) list() []string {
	items := make([]string, r.number())
	for i := range items {
		items[i] = r.text()
	}
	return items
}

func decode(e *event.Event, kind event.Kind, k *key, payload string) {
	*e = event.Event{}
	e.Kind, e.Time = kind, k.time()
	r := decoder{payload}
	for present := uint64(r.number()); present != 0; present &= present - 1 {
		switch bits.TrailingZeros64(present) {
		case fieldID:
			e.ID = r.text()
		case fieldSource:
			e.Source = event.Source(r.text())
		case fieldSummary:
			e.Summary = r.text()
		case fieldType:
			e.Type = r.text()
		case fieldSession:
			e.Session = r.text()
		case fieldOutcome:
			e.Outcome = event.Outcome(r.text())
		case fieldBranch:
			e.Branch = r.text()
		case fieldDetail:
			e.Detail = r.text()
		case fieldDir:
			e.Dir = r.text()
		case fieldAuthor:
			e.Author = r.text()
		case fieldReplaces:
			e.Replaces = r.text()
		case fieldErrors:
			e.Errors = r.list()
		case fieldPaths:
			e.Paths = r.list()
		case fieldItems:
			e.Items = r.list()
		case fieldCount:
			e.Count = r.number()
		case fieldMetadata:
			e.Metadata = []byte(r.text())
		case fieldMidTurn:
			e.MidTurn = true
		case fieldMachine:
			e.Machine = true
		case fieldApproved:
			e.Approved = true
		case fieldEscalated:
			e.Escalated = true
		}
	}
}
