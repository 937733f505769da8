package search

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// Filter limits a search. Its zero value lets all through.
type Filter struct {
	Kinds   []event.Kind   `json:"kinds,omitempty"`
	Sources []event.Source `json:"sources,omitempty"`
	Failed  bool           `json:"failed,omitempty"`
	Since   time.Time      `json:"since,omitzero"`
	Until   time.Time      `json:"until,omitzero"`
}

// Kinds lists the kinds of event that can be found. Their order is part of the index's format.
var Kinds = []event.Kind{event.Prompt, event.Command, event.Commit, event.Note, event.Custom, event.Edit, event.Session, VaultNote}

// A document's class is one byte: whether it failed, its source from 1, and its kind.
const (
	failedBit   = 0x80
	sourceShift = 3
	kindMask    = 1<<sourceShift - 1
)

const timeSize = 4 // of a document's Unix seconds

// facets is what filters ask of a segment's documents. A search loads only the columns that it needs.
type facets struct{ classes, times []byte }

func secondsOf(e *event.Event) int64 { return min(max(e.Time.Unix(), 0), math.MaxUint32) }

func (f *facets) add(doc int, e *event.Event) {
	class := byte((slices.Index(event.Sources, e.Source)+1)<<sourceShift | slices.Index(Kinds, e.Kind))
	if e.Failed() {
		class |= failedBit
	}
	f.classes = append(padded(f.classes, doc), class)
	f.times = binary.LittleEndian.AppendUint32(padded(f.times, doc*timeSize), uint32(secondsOf(e)))
}

// sieve is a Filter in terms of facets.
type sieve struct {
	allowed      [256]bool
	anyClass     bool
	since, until int64
}

func (f Filter) sieve() *sieve {
	s := &sieve{anyClass: len(f.Kinds)+len(f.Sources) == 0 && !f.Failed, until: math.MaxInt64}
	if !f.Since.IsZero() {
		s.since = f.Since.Unix()
	}
	if !f.Until.IsZero() {
		s.until = f.Until.Unix()
	}
	for class := range s.allowed {
		var source event.Source
		if i := class&^failedBit>>sourceShift - 1; 0 <= i && i < len(event.Sources) {
			source = event.Sources[i]
		}
		s.allowed[class] = (len(f.Kinds) == 0 || slices.Contains(f.Kinds, Kinds[class&kindMask])) &&
			(len(f.Sources) == 0 || slices.Contains(f.Sources, source)) && (class&failedBit != 0 || !f.Failed)
	}
	return s
}

func (s *sieve) passesNoneOf(seg segment) bool { return seg.Last < s.since || seg.First > s.until }

// load reads the columns of a segment that can tell its documents apart.
func (s *sieve) load(from *source) (err error) {
	if !s.anyClass {
		from.classes, err = from.part(classesPart)
	}
	if err == nil && (from.segment.First < s.since || s.until < from.segment.Last) {
		from.times, err = from.part(timesPart)
	}
	return err
}

func (s *sieve) passes(f *facets, doc uint64) bool {
	return (f.classes == nil || s.allowed[f.classes[doc]]) && (f.times == nil || s.covers(f.times[doc*timeSize:]))
}

func (s *sieve) covers(encoded []byte) bool {
	seconds := int64(binary.LittleEndian.Uint32(encoded))
	return s.since <= seconds && seconds <= s.until
}
