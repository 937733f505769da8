package search

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"math"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// These limits bound the memory that building or searching a segment takes.
const (
	maxSegmentDocs     = 1 << 17
	maxSegmentPostings = 2 << 20
	maxSegmentWords    = 150_000
	maxSegmentSessions = math.MaxUint16

	pageSize      = 1900 // two fill a page of the store
	maxInlineSize = 256  // of postings that are kept in their term's page
	facetSize     = 5
)

// The parameters of BM25. The usual length is fixed, so that a weight can be
// stored with its posting and means the same in every segment.
const (
	saturation   = 1.2
	lengthEffect = 0.5
	usualLength  = 24
	maxWeight    = 255
)

// textOf returns the searchable parts of an event.
func textOf(e *event.Event) []string {
	parts := append([]string{e.Summary, e.Detail}, e.Errors...)
	if e.Kind == event.Custom || e.Kind == event.Note {
		parts = append(parts, e.Type)
	}
	return parts
}

// importance says how much a word counts in an event. What a person wrote is
// what they half remember; a command that simply worked seldom is.
func importance(e *event.Event) float64 {
	switch {
	case e.Source == event.Self || !slices.Contains(Kinds, e.Kind):
		return 0
	case e.Kind == event.Edit:
		return 0.4
	case e.Machine || e.Kind == event.Command && !e.Failed():
		return 0.55
	case e.Kind == event.Command:
		return 0.8
	}
	return 1
}

// postings lists the documents that hold one term: for each, the distance
// from the one before and a weight.
type postings struct {
	term    string
	encoded []byte
	docs    int
	last    int
	count   int // in the document being added
}

type builder struct {
	segment
	byWord, byTerm map[string]*postings
	total          int
	sessions       map[string]uint16
	hashes         []byte
	groups, facets []byte
	present        []*postings
}

func newBuilder(base uint64) *builder {
	return &builder{
		segment: segment{Base: base, First: math.MaxInt64},
		byWord:  map[string]*postings{}, byTerm: map[string]*postings{}, sessions: map[string]uint16{},
	}
}

func (b *builder) full() bool {
	return b.total >= maxSegmentPostings || len(b.byWord) >= maxSegmentWords || b.Sessions == maxSegmentSessions
}

func (b *builder) add(doc int, e *event.Event) {
	weight := importance(e)
	if weight == 0 {
		return
	}
	length := 0
	b.present = b.present[:0]
	for _, text := range textOf(e) {
		eachWord(text, func(start, end int) {
			list := b.postingsOf(text[start:end])
			if list.count == 0 {
				b.present = append(b.present, list)
			}
			list.count++
			length++
		})
	}
	damping := saturation * (1 - lengthEffect + lengthEffect*float64(length)/usualLength)
	for _, list := range b.present {
		strength := weight * float64(list.count) / (float64(list.count) + damping)
		list.encoded = append(binary.AppendUvarint(list.encoded, uint64(doc-list.last)), byte(max(1, maxWeight*strength)))
		list.docs, list.last, list.count = list.docs+1, doc, 0
	}
	b.total += len(b.present)
	b.Docs++

	seconds := min(max(e.Time.Unix(), 0), math.MaxUint32)
	b.First, b.Last = min(b.First, seconds), max(b.Last, seconds)
	b.facets = binary.LittleEndian.AppendUint32(append(padded(b.facets, doc*facetSize), facetOf(e)), uint32(seconds))
	if e.Session != "" {
		b.groups = binary.LittleEndian.AppendUint16(padded(b.groups, 2*doc), b.groupOf(e.Session))
	}
}

func padded(column []byte, size int) []byte { return append(column, make([]byte, size-len(column))...) }

func (b *builder) postingsOf(word string) *postings {
	list := b.byWord[word]
	if list == nil {
		word = strings.Clone(word) // or it would keep the whole event alive
		term := termOf(word)
		if list = b.byTerm[term]; list == nil {
			list = &postings{term: term}
			b.byTerm[term] = list
		}
		b.byWord[word] = list
	}
	return list
}

func (b *builder) groupOf(session string) uint16 {
	group := b.sessions[session]
	if group == 0 {
		b.Sessions++
		group = uint16(b.Sessions)
		b.sessions[strings.Clone(session)] = group
		hash := fnv.New64a()
		hash.Write([]byte(session))
		b.hashes = hash.Sum(b.hashes)
	}
	return group
}

// A facet is one byte: whether the event failed, its source from 1, and its kind.
const (
	failedBit   = 0x80
	sourceShift = 3
	kindMask    = 1<<sourceShift - 1
)

func facetOf(e *event.Event) byte {
	facet := byte((slices.Index(event.Sources, e.Source)+1)<<sourceShift | slices.Index(Kinds, e.Kind))
	if e.Failed() {
		facet |= failedBit
	}
	return facet
}

// write lays the terms out in pages. An entry is the term, sharing its start
// with the one before; the number of documents; and the postings, or none if
// they have a key of their own.
func (b *builder) write(prefix string, changes map[string][]byte) {
	lists := make([]*postings, 0, len(b.byTerm))
	for _, list := range b.byTerm {
		lists = append(lists, list)
	}
	slices.SortFunc(lists, func(a, b *postings) int { return cmp.Compare(a.term, b.term) })
	var page []byte
	previous := ""
	for i, list := range lists {
		shared := 0
		for shared < min(len(previous), len(list.term)) && previous[shared] == list.term[shared] {
			shared++
		}
		inline := list.encoded
		if len(inline) > maxInlineSize {
			changes[prefix+postingsPart+list.term], inline = list.encoded, nil
		}
		for _, n := range []int{shared, len(list.term) - shared, list.docs, len(inline)} {
			page = binary.AppendUvarint(page, uint64(n))
		}
		page = append(append(page, list.term[shared:]...), inline...)
		if previous = list.term; len(page) >= pageSize-maxInlineSize/2 || i == len(lists)-1 {
			changes[prefix+pagePart+list.term] = page
			page, previous = nil, ""
		}
	}
	changes[prefix+facetsPart] = b.facets
	if b.Sessions > 0 {
		changes[prefix+groupsPart], changes[prefix+sessionsPart] = padded(b.groups, 2*b.Size), b.hashes
	}
}
