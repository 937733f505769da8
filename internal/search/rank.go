package search

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

const (
	// completionWorth is what a term that only starts with a word counts for.
	completionWorth = 0.7
	// sessionWorth is what a word counts for if the session holds it elsewhere
	// than in its best event: people remember a conversation, not one message.
	sessionWorth = 0.6
	// spare is how many candidates are kept for each hit, as some prove gone or equal.
	spare = 4
	// maxRounds is how often a search goes on below candidates that did not fill it.
	maxRounds = 6
)

type candidate struct {
	index  *Index
	serial uint64
	score  float32
}

// ranking scores every document that holds any word of the query.
type ranking struct {
	words  []word
	filter Filter
	size   int
	below  float32     // what scores this or more has had its turn
	best   []candidate // best first; until the end, only of documents outside any session

	// What each conversation holds, across segments, by its number in sessions:
	// its best event, and each word's best score in any of its events.
	sessions     map[sessionKey]int
	sessionBest  []candidate
	sessionWords []float32

	// For the segment at hand. They are used again for the next.
	docs             []uint32 // those with a score
	groups, postings []byte
}

type sessionKey struct {
	index *Index
	hash  uint64
}

// scorePool holds tables of one score for each document of a segment, all zero.
var scorePool = sync.Pool{New: func() any { return new([maxSegmentDocs]float32) }}

func newRanking(sources []source, words []word, filter Filter, limit int, below float32) *ranking {
	sessions := 0 // about as many as will be met, since growing costs more than the scoring
	for _, s := range sources {
		docs := 0
		for _, e := range slices.Concat(s.entries...) {
			docs += e.docs
		}
		sessions += min(docs, s.segment.Sessions)
	}
	return &ranking{
		words: words, filter: filter, size: spare * limit, below: below, sessions: make(map[sessionKey]int, sessions),
		sessionBest: make([]candidate, 0, sessions), sessionWords: make([]float32, 0, sessions*len(words)),
	}
}

// columns is what a segment knows of each document.
type columns struct {
	groups, hashes, facets []byte // facets only if the filter needs them
	allowed                [256]bool
	since, until           int64
}

func (r *ranking) columnsOf(s *source) (c *columns, err error) {
	c = &columns{until: math.MaxInt64}
	if !r.filter.Since.IsZero() {
		c.since = r.filter.Since.Unix()
	}
	if !r.filter.Until.IsZero() {
		c.until = r.filter.Until.Unix()
	}
	if s.segment.Last < c.since || s.segment.First > c.until || !slices.ContainsFunc(s.entries, func(e []entry) bool { return len(e) > 0 }) {
		return nil, nil
	}
	get := func(into []byte, part string) []byte {
		column, failure := s.index.Table.Append(into[:0], s.index.prefix(s.segment)+part)
		err = cmp.Or(err, failure)
		return column
	}
	if s.segment.Sessions > 0 {
		r.groups = get(r.groups, groupsPart)
		c.groups, c.hashes = r.groups, get(nil, sessionsPart)
	}
	if len(r.filter.Kinds)+len(r.filter.Sources) > 0 || r.filter.Failed || s.segment.First < c.since || s.segment.Last > c.until {
		c.facets = get(nil, facetsPart)
		for facet := range c.allowed {
			var source event.Source
			if i := facet&^failedBit>>sourceShift - 1; 0 <= i && i < len(event.Sources) {
				source = event.Sources[i]
			}
			c.allowed[facet] = r.filter.allows(Kinds[facet&kindMask], source, facet&failedBit != 0)
		}
	}
	return c, err
}

func (c *columns) allows(doc uint32) bool {
	facet := c.facets[doc*facetSize:]
	seconds := int64(binary.LittleEndian.Uint32(facet[1:]))
	return c.allowed[facet[0]] && c.since <= seconds && seconds <= c.until
}

func (c *columns) group(doc uint32) int {
	if c.groups == nil {
		return 0
	}
	return int(binary.LittleEndian.Uint16(c.groups[2*doc:]))
}

func (r *ranking) score(s *source) error {
	c, err := r.columnsOf(s)
	if c == nil || err != nil {
		return err
	}
	scores := scorePool.Get().(*[maxSegmentDocs]float32)
	groups := s.segment.Sessions + 1
	bestOfWord := make([]float32, len(r.words)*groups)
	r.docs = r.docs[:0]
	for i, w := range r.words {
		// A word counts once, however many of its completions a document holds.
		var counted *[maxSegmentDocs]float32
		if len(s.entries[i]) > 1 {
			counted = scorePool.Get().(*[maxSegmentDocs]float32)
		}
		for _, e := range s.entries[i] {
			if len(e.postings) == 0 {
				if r.postings, err = s.index.Table.Append(r.postings[:0], s.index.prefix(s.segment)+postingsPart+e.term); err != nil {
					return err
				}
				e.postings = r.postings
			}
			worth := w.rarity
			if e.term != w.term {
				worth *= completionWorth
			}
			r.docs = slices.Grow(r.docs, e.docs)
			r.add(e.postings, worth, c, scores, counted, bestOfWord[i*groups:][:groups])
		}
		if counted != nil {
			for _, doc := range r.docs {
				counted[doc] = 0
			}
			scorePool.Put(counted)
		}
	}
	r.harvest(s, c, scores, bestOfWord)
	scorePool.Put(scores)
	return nil
}

// add is the inner loop of a search.
func (r *ranking) add(postings []byte, worth float32, c *columns, scores, counted *[maxSegmentDocs]float32, bestOfGroup []float32) {
	docs, doc := r.docs, uint32(0)
	for i := 0; i < len(postings); i += 2 {
		if postings[i] < 0x80 {
			doc += uint32(postings[i])
		} else {
			distance, size := binary.Uvarint(postings[i:])
			doc, i = doc+uint32(distance), i+size-1
		}
		if c.facets != nil && !c.allows(doc) {
			continue
		}
		score := worth * float32(postings[i+1])
		if scores[doc] == 0 {
			docs = append(docs, doc)
		}
		if counted == nil {
			scores[doc] += score
		} else if score > counted[doc] {
			scores[doc] += score - counted[doc]
			counted[doc] = score
		}
		if group := c.group(doc); group != 0 && score > bestOfGroup[group] {
			bestOfGroup[group] = score
		}
	}
	r.docs = docs
}

// harvest takes the best of a segment's scores, the later of equals, and clears them.
func (r *ranking) harvest(s *source, c *columns, scores *[maxSegmentDocs]float32, bestOfWord []float32) {
	type scored struct {
		doc   uint32
		score float32
	}
	at := func(found scored) candidate {
		return candidate{s.index, s.segment.Base + uint64(found.doc), found.score}
	}
	best := make([]scored, s.segment.Sessions+1)
	for _, doc := range slices.Backward(r.docs) {
		found := scored{doc, scores[doc]}
		scores[doc] = 0
		if group := c.group(doc); group != 0 {
			if found.score > best[group].score {
				best[group] = found
			}
		} else if found.score < r.below && (len(r.best) < r.size || found.score > r.best[r.size-1].score) {
			r.keep(at(found))
		}
	}
	for group, found := range best {
		if found.score == 0 {
			continue
		}
		n := r.number(sessionKey{s.index, binary.BigEndian.Uint64(c.hashes[8*(group-1):])})
		if found.score > r.sessionBest[n].score {
			r.sessionBest[n] = at(found)
		}
		for i, score := range r.wordsOf(n) {
			r.wordsOf(n)[i] = max(score, bestOfWord[i*len(best)+group])
		}
	}
}

func (r *ranking) number(key sessionKey) int {
	n, known := r.sessions[key]
	if !known {
		n = len(r.sessions)
		r.sessions[key] = n
		r.sessionBest = append(r.sessionBest, candidate{})
		r.sessionWords = append(r.sessionWords, make([]float32, len(r.words))...)
	}
	return n
}

func (r *ranking) wordsOf(session int) []float32 {
	return r.sessionWords[session*len(r.words):][:len(r.words)]
}

func (r *ranking) keep(found candidate) {
	at, _ := slices.BinarySearchFunc(r.best, found, byScore)
	r.best = slices.Insert(r.best, at, found)
	r.best = r.best[:min(len(r.best), r.size)]
}

func byScore(a, b candidate) int {
	if order := cmp.Compare(b.score, a.score); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(b.serial, a.serial), cmp.Compare(a.index.Name, b.index.Name))
}

func (r *ranking) candidates() []candidate {
	for n, found := range r.sessionBest {
		var anywhere float32
		for _, score := range r.wordsOf(n) {
			anywhere += score
		}
		found.score += sessionWorth * max(0, anywhere-found.score)
		if found.score < r.below && (len(r.best) < r.size || found.score >= r.best[r.size-1].score) {
			r.keep(found)
		}
	}
	return r.best
}
