package search

import (
	"cmp"
	"math"
	"slices"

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

const (
	// patience is how many candidates may prove gone, refused or repeated,
	// for each hit wanted, before all others of the same score are passed over.
	patience = 4
	// maxSetbacks is how often that may happen in one search.
	maxSetbacks = 6
)

// Find brings the indexes up to date and returns the best hits of all of them.
// keep, if set, has the last word on a hit.
func Find(indexes []Index, q Query, keep func(Hit) bool) ([]Hit, error) {
	words := wordsOf(q.Text)
	rankings, err := rankingsOf(indexes, words, q)
	if err != nil {
		return nil, err
	}
	limit := min(cmp.Or(max(q.Limit, 0), 10), MaxLimit)
	hits, ceiling := []Hit{}, score(math.MaxUint32)
	for misses := 0; len(hits) < limit && misses < maxSetbacks*patience*limit; {
		c, from, ok := nextOf(rankings, ceiling)
		if !ok {
			break
		}
		hit := Hit{Index: indexes[from].Name, Score: float32(c.score) / scoreUnit}
		if hit.Event, ok, err = indexes[from].Feed.At(c.serial); err != nil {
			return nil, err
		}
		if ok && !slices.ContainsFunc(hits, hit.repeats) && (keep == nil || keep(hit)) {
			hit.Snippet = snippetOf(&hit.Event, words)
			hits = append(hits, hit)
		} else if misses++; misses%(patience*limit) == 0 {
			ceiling = c.score - 1 // or many copies of one event would hide the rest
		}
	}
	return hits, nil
}

func (h Hit) repeats(other Hit) bool {
	a, b := &h.Event, &other.Event
	return a.Session == "" && h.Index == other.Index && a.Kind == b.Kind && a.Summary == b.Summary && a.Detail == b.Detail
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
