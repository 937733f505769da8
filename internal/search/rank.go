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
)

type candidate struct {
	index  *Index
	serial uint64
	score  float32
}

// session gathers what one conversation holds, across segments.
type session struct {
	best  candidate
	words []float32 // each word's best score in any of its events
}

// ranking scores every document that holds any word of the query.
type ranking struct {
	words    []word
	filter   Filter
	size     int
	loose    []candidate // the best documents outside any session, best first
	sessions map[sessionKey]*session
	docs     []uint32 // those with a score in the segment at hand
}

type sessionKey struct {
	index *Index
	hash  uint64
}

// scorePool holds tables of one score for each document of a segment, all zero.
var scorePool = sync.Pool{New: func() any { return new([maxSegmentDocs]float32) }}

func newRanking(words []word, filter Filter, limit int) *ranking {
	return &ranking{words: words, filter: filter, size: spare * limit, sessions: map[sessionKey]*session{}}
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
	get := func(part string) []byte {
		column, failure := s.index.Table.Get(s.index.prefix(s.segment) + part)
		err = cmp.Or(err, failure)
		return column
	}
	if s.segment.Sessions > 0 {
		c.groups, c.hashes = get(groupsPart), get(sessionsPart)
	}
	if len(r.filter.Kinds)+len(r.filter.Sources) > 0 || r.filter.Failed || s.segment.First < c.since || s.segment.Last > c.until {
		c.facets = get(facetsPart)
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
				if e.postings, err = s.index.Table.Get(s.index.prefix(s.segment) + postingsPart + e.term); err != nil {
					return err
				}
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
	best := make([]candidate, s.segment.Sessions+1)
	for _, doc := range slices.Backward(r.docs) {
		found := candidate{s.index, s.segment.Base + uint64(doc), scores[doc]}
		scores[doc] = 0
		if group := c.group(doc); group != 0 {
			if found.score > best[group].score {
				best[group] = found
			}
		} else if len(r.loose) < r.size || found.score > r.loose[r.size-1].score {
			at, _ := slices.BinarySearchFunc(r.loose, found, byScore)
			r.loose = slices.Insert(r.loose, at, found)
			r.loose = r.loose[:min(len(r.loose), r.size)]
		}
	}
	for group, found := range best {
		if found.score == 0 {
			continue
		}
		key := sessionKey{s.index, binary.BigEndian.Uint64(c.hashes[8*(group-1):])}
		known := r.sessions[key]
		if known == nil {
			known = &session{words: make([]float32, len(r.words))}
			r.sessions[key] = known
		}
		if found.score > known.best.score {
			known.best = found
		}
		for i := range known.words {
			known.words[i] = max(known.words[i], bestOfWord[i*len(best)+group])
		}
	}
}

func byScore(a, b candidate) int {
	if order := cmp.Compare(b.score, a.score); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(b.serial, a.serial), cmp.Compare(a.index.Name, b.index.Name))
}

func (r *ranking) candidates() []candidate {
	all := slices.Grow(r.loose, len(r.sessions))
	for _, s := range r.sessions {
		var anywhere float32
		for _, score := range s.words {
			anywhere += score
		}
		s.best.score += sessionWorth * max(0, anywhere-s.best.score)
		all = append(all, s.best)
	}
	slices.SortFunc(all, byScore)
	return all[:min(len(all), r.size)]
}
