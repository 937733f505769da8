package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// Query is a few words. A document need not hold them all: those that hold
// more of them, and rarer ones, come first.
type Query struct {
	Text string `json:"text"`
	Filter
	Limit int `json:"limit,omitempty"` // 10 if 0, and at most MaxLimit
	// Typing says that the last word may be unfinished.
	Typing bool `json:"typing,omitempty"`
}

// MaxLimit is the most hits that a search returns.
const MaxLimit = 100

// Hit is a document that matched. Of one session, only the best is a hit.
type Hit struct {
	Index   string      `json:"-"` // the name of the index that holds it
	Event   event.Event `json:"event"`
	Score   float32     `json:"score"`
	Snippet Snippet     `json:"snippet"`
}

// source is one segment, with its entries for each word of the query.
type source struct {
	index   *Index
	segment segment
	entries [][]entry
}

// Find brings the indexes up to date and returns the best hits of all of them.
// keep, if set, has the last word on a hit.
func Find(indexes []Index, q Query, keep func(Hit) bool) ([]Hit, error) {
	words := wordsOf(q.Text)
	sources, docs, err := sourcesOf(indexes, len(words))
	if err != nil {
		return nil, err
	}
	for i := range words {
		if err := findWord(sources, &words[i], i, q.Typing && i == len(words)-1 && !strings.HasSuffix(q.Text, " ")); err != nil {
			return nil, err
		}
		held := float64(min(words[i].docs, docs))
		words[i].rarity = float32(math.Log(1+(float64(docs)-held+0.5)/(held+0.5))) / maxWeight
	}
	limit := min(cmp.Or(max(q.Limit, 0), 10), MaxLimit)
	hits, below := []Hit{}, float32(math.MaxFloat32)
	// Many copies of one event, or hits that keep refuses, must not hide the rest.
	for range maxRounds {
		ranking := newRanking(sources, words, q.Filter, limit, below)
		for i := range sources {
			if err := ranking.score(&sources[i]); err != nil {
				return nil, err
			}
		}
		candidates := ranking.candidates()
		if hits, err = readHits(hits, candidates, words, limit, keep); err != nil || len(hits) == limit || len(candidates) < ranking.size {
			break
		}
		below = candidates[len(candidates)-1].score
	}
	return hits, err
}

// sourcesOf lists the segments, each index's newest first.
func sourcesOf(indexes []Index, words int) (sources []source, docs int, err error) {
	for i := range indexes {
		m, err := indexes[i].update()
		if err != nil {
			return nil, 0, err
		}
		for _, s := range slices.Backward(m.Segments) {
			sources = append(sources, source{&indexes[i], s, make([][]entry, words)})
			docs += s.Docs
		}
	}
	return sources, docs, nil
}

// findWord looks a word up everywhere. One that is unfinished, or that no
// document holds, is taken for the start of others.
func findWord(sources []source, w *word, position int, unfinished bool) error {
	gather := func(start string, complete bool) error {
		for _, s := range sources {
			found, err := s.index.lookUp(s.segment, start, complete)
			if err != nil {
				return err
			}
			for _, e := range found {
				if !complete || e.term != w.term {
					s.entries[position] = append(s.entries[position], e)
					w.docs += e.docs
				}
			}
		}
		return nil
	}
	if err := gather(w.term, false); err != nil || w.docs > 0 && !unfinished || len(w.typed) < minPrefixSize {
		return err
	}
	w.prefix = w.typed
	return gather(w.prefix, true)
}

// readHits adds the best candidates that still exist, and equal ones once.
func readHits(hits []Hit, candidates []candidate, words []word, limit int, keep func(Hit) bool) ([]Hit, error) {
	for _, c := range candidates {
		e, ok, err := c.index.Feed.At(c.serial)
		if err != nil {
			return nil, err
		}
		hit := Hit{Index: c.index.Name, Event: e, Score: c.score}
		repeated := e.Session == "" && slices.ContainsFunc(hits, func(h Hit) bool {
			return h.Index == hit.Index && h.Event.Kind == e.Kind && h.Event.Summary == e.Summary && h.Event.Detail == e.Detail
		})
		if !ok || repeated || keep != nil && !keep(hit) {
			continue
		}
		hit.Snippet = snippetOf(&e, words)
		if hits = append(hits, hit); len(hits) == limit {
			break
		}
	}
	return hits, nil
}

// Label says what kind of thing the hit is, and how to find it again.
func (h Hit) Label() string {
	e := &h.Event
	label := string(e.Kind)
	if e.Failed() {
		label = "failed " + label
	}
	switch {
	case e.Source.FromAgent():
		return label + " (" + e.Source.Title() + " session " + e.Session + ")"
	case e.Kind == event.Commit:
		return label + " " + e.ID[:min(len(e.ID), 10)]
	case e.Kind == event.Note:
		return label + " " + cmp.Or(e.Replaces, e.ID)
	}
	return label
}
