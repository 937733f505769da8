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
	maxSegmentDocs     = 1 << docBits
	maxSegmentPostings = 2 << 20
	maxSegmentWords    = 150_000

	pageSize      = 1900 // two fill a page of the store
	maxInlineSize = 256  // of postings that are kept in their term's page
	blockSize     = 128  // documents outside any session make one group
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

// postings lists the documents that hold one term, as they arrive: for each,
// the distance from the one before and a weight.
type postings struct {
	term    string
	arrived []byte
	last    uint32
	count   int // in the document being added
}

type builder struct {
	segment
	byWord, byTerm map[string]*postings
	total          int
	present        []*postings
	times          []byte

	docs     []posting        // each without a weight
	sessions map[uint64]group // by the hash of their ids, those of earlier segments too
	numbered group            // twice the groups so far
	hashes   []byte
	block    group
	room     int // for more documents in that block
}

func newBuilder(base uint64) *builder {
	return &builder{
		segment: segment{Base: base, First: math.MaxInt64},
		byWord:  map[string]*postings{}, byTerm: map[string]*postings{}, sessions: map[uint64]group{},
	}
}

// follow takes in the groups of an earlier segment, so that a session that goes on keeps its number.
func (b *builder) follow(hashes []byte) {
	for hash := range slices.Chunk(hashes, 8) {
		b.sessions[binary.BigEndian.Uint64(hash)] = b.numbered + 1
		b.numbered += 2
	}
}

func (b *builder) full() bool {
	return b.total >= maxSegmentPostings || len(b.byWord) >= maxSegmentWords
}

func (b *builder) add(doc uint32, e *event.Event) {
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
		list.arrived = append(binary.AppendUvarint(list.arrived, uint64(doc-list.last)), byte(max(1, maxWeight*strength)))
		list.last, list.count = doc, 0
	}
	b.total += len(b.present)
	b.Docs++

	seconds := min(max(e.Time.Unix(), 0), math.MaxUint32)
	b.First, b.Last = min(b.First, seconds), max(b.Last, seconds)
	b.times = binary.LittleEndian.AppendUint32(padded(b.times, int(doc)*timeSize), uint32(seconds))
	b.docs = append(padded(b.docs, int(doc)), postingOf(b.groupOf(e.Session), classOf(e), doc))
}

func padded[T any](column []T, size int) []T { return append(column, make([]T, size-len(column))...) }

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

func (b *builder) groupOf(session string) group {
	if session == "" {
		if b.room == 0 {
			b.block, b.room = b.newGroup(0), blockSize
		}
		b.room--
		return b.block
	}
	hasher := fnv.New64a()
	hasher.Write([]byte(session))
	hash := hasher.Sum64()
	if b.sessions[hash] == 0 {
		b.sessions[hash] = b.newGroup(hash) + 1
	}
	return b.sessions[hash]
}

func (b *builder) newGroup(hash uint64) group {
	b.hashes = binary.BigEndian.AppendUint64(b.hashes, hash)
	b.Groups++
	b.numbered += 2
	return b.numbered - 2
}

// sorted appends a term's postings, in order.
func (b *builder) sorted(into []posting, list *postings) []posting {
	for c := (cursor{rest: list.arrived}); len(c.rest) > 0; {
		c.advance()
		into = append(into, b.docs[c.serial]|posting(c.weight))
	}
	slices.Sort(into)
	return into
}

// write lays the terms out in pages. An entry is the term, sharing its start
// with the one before; the numbers of documents and of runs; and the postings, or none if
// they have a key of their own.
func (b *builder) write(prefix string, changes map[string][]byte) {
	lists := make([]*postings, 0, len(b.byTerm))
	for _, list := range b.byTerm {
		lists = append(lists, list)
	}
	slices.SortFunc(lists, func(a, b *postings) int { return cmp.Compare(a.term, b.term) })
	var page, inline []byte
	var sorted []posting
	previous := ""
	for i, list := range lists {
		shared := 0
		for shared < min(len(previous), len(list.term)) && previous[shared] == list.term[shared] {
			shared++
		}
		var runs int
		sorted, list.arrived = b.sorted(sorted[:0], list), nil
		inline, runs = appendRuns(inline[:0], sorted)
		if len(inline) > maxInlineSize {
			changes[prefix+postingsPart+list.term], inline = slices.Clone(inline), inline[:0]
		}
		for _, n := range []int{shared, len(list.term) - shared, len(sorted), runs, len(inline)} {
			page = binary.AppendUvarint(page, uint64(n))
		}
		page = append(append(page, list.term[shared:]...), inline...)
		if previous = list.term; len(page) >= pageSize-maxInlineSize/2 || i == len(lists)-1 {
			changes[prefix+pagePart+list.term] = page
			page, previous = nil, ""
		}
	}
	changes[prefix+timesPart], changes[prefix+groupsPart] = b.times, b.hashes
}
