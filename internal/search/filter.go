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

// A class is what filters ask of a document, but for its time: whether it
// failed, its source from 1, and its kind.
type class byte

const (
	failedBit   = 0x80
	sourceShift = 3
	kindMask    = 1<<sourceShift - 1
)

func classOf(e *event.Event) class {
	c := class((slices.Index(event.Sources, e.Source)+1)<<sourceShift | slices.Index(Kinds, e.Kind))
	if e.Failed() {
		c |= failedBit
	}
	return c
}

const timeSize = 4 // of a document's Unix seconds

// sieve is a Filter in the terms of an index.
type sieve struct {
	allowed      [256]bool
	since, until int64
}

func (f Filter) sieve() *sieve {
	s := &sieve{until: math.MaxInt64}
	if !f.Since.IsZero() {
		s.since = f.Since.Unix()
	}
	if !f.Until.IsZero() {
		s.until = f.Until.Unix()
	}
	for c := range s.allowed {
		var source event.Source
		if i := c&^failedBit>>sourceShift - 1; 0 <= i && i < len(event.Sources) {
			source = event.Sources[i]
		}
		s.allowed[c] = (len(f.Kinds) == 0 || slices.Contains(f.Kinds, Kinds[c&kindMask])) &&
			(len(f.Sources) == 0 || slices.Contains(f.Sources, source)) && (c&failedBit != 0 || !f.Failed)
	}
	return s
}

func (s *sieve) passesNoneOf(seg segment) bool { return seg.Last < s.since || seg.First > s.until }

func (s *sieve) cutsThrough(seg segment) bool { return seg.First < s.since || s.until < seg.Last }

func (s *sieve) inTime(times []byte, doc uint64) bool {
	seconds := int64(binary.LittleEndian.Uint32(times[doc*timeSize:]))
	return s.since <= seconds && seconds <= s.until
}
