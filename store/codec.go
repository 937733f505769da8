package store

import (
	"encoding/binary"
	"math/bits"
	"time"
	"unsafe"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// A block is a run of records. A record has a header (its serial, its size and
// a bit set of the fields that are not empty, four bytes each), its time in
// microseconds, and those fields in the order below. A text is its doubled
// length and its bytes or, where the block already holds it, the doubled offset
// of that copy plus one: the events of a session repeat most of their fields.
const (
	headerSize = 12
	timeSize   = 8
)

// The numbers are part of the format: only append to them.
const (
	fieldID = iota
	fieldKind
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

// encoder builds one block.
type encoder struct {
	block   []byte
	offsets map[string]int // of the texts written so far; nil shares none
	present uint32
}

func (w *encoder) flag(field int, set bool) bool {
	if set {
		w.present |= 1 << field
	}
	return set
}

func (w *encoder) number(field, n int) {
	if w.flag(field, n != 0) {
		w.block = binary.AppendUvarint(w.block, uint64(n))
	}
}

func (w *encoder) text(field int, s string) {
	if w.flag(field, s != "") {
		w.share(s)
	}
}

func (w *encoder) share(s string) {
	if offset, ok := w.offsets[s]; ok {
		w.block = binary.AppendUvarint(w.block, uint64(2*offset+1))
		return
	}
	if w.offsets != nil {
		w.offsets[s] = len(w.block)
	}
	w.block = append(binary.AppendUvarint(w.block, uint64(2*len(s))), s...)
}

func (w *encoder) list(field int, items []string) {
	w.number(field, len(items))
	for _, s := range items {
		w.share(s)
	}
}

func (w *encoder) record(serial uint32, e *event.Event) {
	start := len(w.block)
	w.block = binary.LittleEndian.AppendUint64(append(w.block, make([]byte, headerSize)...), uint64(e.Time.UnixMicro()))
	w.present = 0
	w.text(fieldID, e.ID)
	w.text(fieldKind, string(e.Kind))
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
	for i, n := range []uint32{serial, uint32(len(w.block) - start), w.present} {
		binary.LittleEndian.PutUint32(w.block[start+4*i:], n)
	}
}

// record is an event within a block whose checksum held. The texts that it
// decodes to share the block's memory.
type record struct {
	block string
	at    int
}

func (r record) word(n int) uint32 {
	b := r.block[r.at+4*n:][:4]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}

func (r record) exists() bool   { return r.at < len(r.block) }
func (r record) serial() uint32 { return r.word(0) }
func (r record) next() record   { return record{r.block, r.at + int(r.word(1))} }

type decoder record

func (r *decoder) number() int {
	var n uint64
	for shift := 0; ; shift += 7 {
		b := r.block[r.at]
		r.at++
		if n |= uint64(b&0x7f) << shift; b < 0x80 {
			return int(n)
		}
	}
}

func (r *decoder) text() string {
	n := r.number()
	if n%2 == 0 {
		r.at += n / 2
		return r.block[r.at-n/2 : r.at]
	}
	earlier := decoder{r.block, n / 2}
	return earlier.text()
}

func (r *decoder) list() []string {
	items := make([]string, r.number())
	for i := range items {
		items[i] = r.text()
	}
	return items
}

func (r record) decode(e *event.Event) {
	*e = event.Event{}
	e.Time = time.UnixMicro(int64(r.word(3)) | int64(r.word(4))<<32)
	fields := decoder{r.block, r.at + headerSize + timeSize}
	for present := r.word(2); present != 0; present &= present - 1 {
		switch bits.TrailingZeros32(present) {
		case fieldID:
			e.ID = fields.text()
		case fieldKind:
			e.Kind = event.Kind(fields.text())
		case fieldSource:
			e.Source = event.Source(fields.text())
		case fieldSummary:
			e.Summary = fields.text()
		case fieldType:
			e.Type = fields.text()
		case fieldSession:
			e.Session = fields.text()
		case fieldOutcome:
			e.Outcome = event.Outcome(fields.text())
		case fieldBranch:
			e.Branch = fields.text()
		case fieldDetail:
			e.Detail = fields.text()
		case fieldDir:
			e.Dir = fields.text()
		case fieldAuthor:
			e.Author = fields.text()
		case fieldReplaces:
			e.Replaces = fields.text()
		case fieldErrors:
			e.Errors = fields.list()
		case fieldPaths:
			e.Paths = fields.list()
		case fieldItems:
			e.Items = fields.list()
		case fieldCount:
			e.Count = fields.number()
		case fieldMetadata:
			text := fields.text()
			e.Metadata = unsafe.Slice(unsafe.StringData(text), len(text)) // read-only, like the texts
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
