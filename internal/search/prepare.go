package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/parallel"
)

// maxWorkers is low because each may have to build a segment.
const maxWorkers = 2

// rankingsOf looks the words up in every index, and sets what each is worth across them all.
func rankingsOf(indexes []Index, words []word, q Query) ([]*ranking, error) {
	if q.Typing && len(words) > 0 && !strings.HasSuffix(q.Text, " ") {
		words[len(words)-1].complete()
	}
	sources := make([][]*source, len(indexes))
	err := inParallel(len(indexes), func(i int) (err error) {
		sources[i], err = indexes[i].open(words)
		return err
	})
	if err == nil {
		err = weigh(words, slices.Concat(sources...))
	}
	if err != nil {
		return nil, err
	}
	rankings, sieve := make([]*ranking, len(indexes)), q.sieve()
	return rankings, inParallel(len(indexes), func(i int) (err error) {
		rankings[i], err = newRanking(sources[i], words, sieve)
		return err
	})
}

// open brings the index up to date, and looks the words up in each segment.
func (x Index) open(words []word) ([]*source, error) {
	m, err := x.update()
	sources := make([]*source, len(m.Segments))
	for i, s := range m.Segments {
		sources[i] = &source{table: x.Table, prefix: x.prefix(s), segment: s, entries: make([][]entry, len(words))}
		for w := 0; w < len(words) && err == nil; w++ {
			sources[i].entries[w], err = sources[i].entriesOf(&words[w])
		}
	}
	return sources, err
}

// weigh gives each word its worth. One that no document holds is taken for the start of others.
func weigh(words []word, sources []*source) (err error) {
	docs := 0
	for _, s := range sources {
		docs += s.segment.Docs
	}
	for i := range words {
		w := &words[i]
		if holders(sources, i) == 0 && w.complete() {
			for _, s := range sources {
				if s.entries[i], err = s.entriesOf(w); err != nil {
					return err
				}
			}
		}
		held := float64(min(holders(sources, i), docs))
		w.worth = score(math.Ceil(math.Log(1+(float64(docs)-held+0.5)/(held+0.5)) * scoreUnit / maxWeight))
	}
	return nil
}

func holders(sources []*source, word int) (docs int) {
	for _, s := range sources {
		for _, e := range s.entries[word] {
			docs += e.docs
		}
	}
	return docs
}

func inParallel(count int, work func(i int) error) error {
	errs := make([]error, count)
	err := parallel.Each(context.Background(), count, maxWorkers, func(i int) { errs[i] = work(i) })
	return cmp.Or(err, cmp.Or(errs...))
}
