package search

import (
	"container/heap"
	"slices"
)

// Scores are whole numbers, so that a group's bound is never a rounding below its score.
type score uint32

const (
	// scoreUnit is the score that a hit shows as 1.
	scoreUnit = 1 << 20
	// completionPercent is what a term that only starts with a word counts for.
	completionPercent = 70
	// sessionPercent is what a word counts for if the session holds it elsewhere
	// than in its best event: people remember a conversation, not one message.
	sessionPercent = 60
)

func (s score) percent(n uint64) score { return score(uint64(s) * n / 100) }

// list is the postings of one term in one segment.
type list struct {
	source  *source
	word    int
	worth   score // of a weight of 1
	encoded []byte
}

// link is a run, in the chain of its group's runs.
type link struct {
	run
	list, next int32 // next is -1 at the end
}

// candidate is the best that a group has left to offer.
type candidate struct {
	score score // a bound, while serial is 0
	group group
	chain int32
	// serial is the document with that score.
	serial uint64
}

// ranking yields one index's documents, best first and the later of equals first.
// It starts from a bound for each group, and reads a group's postings only when
// its bound is the best that is left: the work hardly grows with the matches.
type ranking struct {
	sieve   *sieve
	lists   []list
	links   []link
	queue   queue
	readers []reader
	anyBest []score
}

func newRanking(sources []*source, words []word, filter *sieve) (*ranking, error) {
	r := &ranking{sieve: filter, anyBest: make([]score, len(words))}
	groups := 0
	for _, s := range sources {
		groups += s.segment.Groups
	}
	runs, err := r.load(sources, words)
	if err != nil || runs == 0 {
		return r, err
	}
	// Growing into these would cost more than the scoring.
	r.links, r.queue = make([]link, 0, runs), make(queue, 0, min(runs, groups))
	r.bound(make([]tally, groups))
	heap.Init(&r.queue)
	return r, nil
}

// load reads the lists, in the order of the words.
func (r *ranking) load(sources []*source, words []word) (runs int, err error) {
	sources = slices.DeleteFunc(sources, func(s *source) bool {
		return r.sieve.passesNoneOf(s.segment) || !slices.ContainsFunc(s.entries, func(e []entry) bool { return len(e) > 0 })
	})
	for _, s := range sources {
		if r.sieve.cutsThrough(s.segment) {
			if s.times, err = s.part(timesPart); err != nil {
				return 0, err
			}
		}
	}
	for i, w := range words {
		for _, s := range sources {
			for _, e := range s.entries[i] {
				l := list{s, i, w.worth, e.postings}
				if e.term != w.term {
					l.worth = max(1, l.worth.percent(completionPercent))
				}
				if len(l.encoded) == 0 {
					if l.encoded, err = s.part(postingsPart + e.term); err != nil {
						return 0, err
					}
				}
				r.lists, runs = append(r.lists, l), runs+e.runs
			}
		}
	}
	return runs, nil
}

// tally is a group's bound while it is summed. A word counts once, by its best run.
type tally struct {
	place int32 // in the queue, from 1
	word  int32
	best  score // of that word
}

func (r *ranking) bound(tallies []tally) {
	for i := range r.lists {
		l := &r.lists[i]
		for g, run := range runsIn(l.encoded) {
			most := r.mostThatPasses(l, run)
			if most == 0 {
				continue
			}
			t := &tallies[g/2]
			if t.place == 0 {
				r.queue = append(r.queue, candidate{group: g, chain: -1})
				t.place = int32(len(r.queue))
			}
			if t.word != int32(l.word) {
				t.word, t.best = int32(l.word), 0
			}
			c := &r.queue[t.place-1]
			r.links = append(r.links, link{run, int32(i), c.chain})
			best := max(t.best, l.worth*score(most))
			c.chain, c.score, t.best = int32(len(r.links)-1), c.score+best-t.best, best
		}
	}
}

func (r *ranking) mostThatPasses(l *list, run run) (most byte) {
	switch {
	case !r.sieve.allowed[run.class(l.encoded)]:
		return 0
	case l.source.times == nil:
		return run.most(l.encoded)
	}
	for c := run.cursor(l.encoded, 0); c.serial != noSerial; c.advance() {
		if r.sieve.inTime(l.source.times, c.serial) {
			most = max(most, c.weight)
		}
	}
	return most
}

// prospect is the most that any document that is left can score.
func (r *ranking) prospect() score {
	if len(r.queue) == 0 {
		return 0
	}
	return r.queue[0].score
}

// step works on the best prospect, and returns it once it is certain. Of a
// session, only its best document is offered, and none that is above the ceiling.
func (r *ranking) step(ceiling score) (found candidate, ok bool) {
	top := &r.queue[0]
	found = *top
	if found.serial != 0 && found.group.isSession() {
		top.score = 0
	} else {
		r.read(top, ceiling)
	}
	if top.score == 0 {
		heap.Pop(&r.queue)
	} else {
		heap.Fix(&r.queue, 0)
	}
	return found, found.serial != 0 && found.score <= ceiling
}

// nextOf returns the best document that is left in any ranking, and that ranking's position.
func nextOf(rankings []*ranking, ceiling score) (found candidate, from int, ok bool) {
	for !ok {
		var best score
		for i, r := range rankings {
			if r.prospect() > best {
				best, from = r.prospect(), i
			}
		}
		if best == 0 {
			break
		}
		found, ok = rankings[from].step(ceiling)
	}
	return found, from, ok
}

// reader is a cursor, with what its postings count for.
type reader struct {
	cursor
	*list
}

// read finds a group's best document after the one that c holds, or gives c a score of 0.
func (r *ranking) read(c *candidate, ceiling score) {
	r.readers = r.readers[:0]
	serial := noSerial
	for at := c.chain; at >= 0; at = r.links[at].next {
		l := &r.lists[r.links[at].list]
		r.readers = append(r.readers, reader{r.links[at].cursor(l.encoded, l.source.segment.Base), l})
		serial = min(serial, r.readers[len(r.readers)-1].serial)
	}
	clear(r.anyBest)
	before := *c
	for c.score = 0; serial != noSerial; {
		doc := serial
		var total score
		total, serial = r.take(doc)
		offered := before.serial != 0 && (total > before.score || total == before.score && doc >= before.serial)
		if total >= c.score && (c.group.isSession() || !offered && total <= ceiling) {
			c.score, c.serial = total, doc
		}
	}
	if c.group.isSession() {
		var anywhere score
		for _, best := range r.anyBest {
			anywhere += best
		}
		c.score += (anywhere - c.score).percent(sessionPercent)
	}
}

// take scores one document, and moves the readers on to the next.
func (r *ranking) take(serial uint64) (total score, next uint64) {
	next = noSerial
	word, best := -1, score(0)
	for i := range r.readers {
		at := &r.readers[i]
		if at.serial == serial {
			if s := at.source; s.times == nil || r.sieve.inTime(s.times, serial-s.segment.Base) {
				if at.word != word {
					word, best = at.word, 0
				}
				gain := max(best, at.worth*score(at.weight)) - best
				best, total = best+gain, total+gain
				r.anyBest[word] = max(r.anyBest[word], best)
			}
			at.advance()
		}
		next = min(next, at.serial)
	}
	return total, next
}

// queue is a heap of candidates.
type queue []candidate

func (q *queue) Len() int      { return len(*q) }
func (q *queue) Swap(i, j int) { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(c any)    { *q = append(*q, c.(candidate)) }

// Pop returns nothing, since step has the candidate already.
func (q *queue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}

func (q *queue) Less(i, j int) bool {
	a, b := &(*q)[i], &(*q)[j]
	return a.score > b.score || a.score == b.score && a.group > b.group
}
