package search

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

// plainScores ranks events by the formula alone, with no index.
func plainScores(events []event.Event, query []string, filter Filter) []float64 {
	weightOf := func(e event.Event, word string) float64 {
		fields, count := strings.Fields(e.Summary), 0.0
		for _, field := range fields {
			if field == word {
				count++
			}
		}
		damping := saturation * (1 - lengthEffect + lengthEffect*float64(len(fields))/usualLength)
		return math.Floor(maxWeight*(importance(&e)*count/(count+damping))) / maxWeight
	}
	best, anywhere := map[string]float64{}, map[string]map[string]float64{}
	for i, e := range events {
		if filter.Failed && !e.Failed() || epoch.Add(time.Duration(i)*time.Minute).Before(filter.Since) {
			continue
		}
		key, total := cmp.Or(e.Session, e.Summary), 0.0
		if anywhere[key] == nil {
			anywhere[key] = map[string]float64{}
		}
		for _, word := range query {
			held := float64(len(slices.DeleteFunc(slices.Clone(events), func(e event.Event) bool { return weightOf(e, word) == 0 })))
			worth := math.Log(1+(float64(len(events))-held+0.5)/(held+0.5)) * weightOf(e, word)
			total, anywhere[key][word] = total+worth, max(anywhere[key][word], worth)
		}
		best[key] = max(best[key], total)
	}
	for key, words := range anywhere {
		sum := 0.0
		for _, worth := range words {
			sum += worth
		}
		if best[key] += (sum - best[key]) * sessionPercent / 100; best[key] == 0 {
			delete(best, key)
		}
	}
	return slices.SortedFunc(maps.Values(best), func(a, b float64) int { return cmp.Compare(b, a) })
}

func TestSkippingGroupsLosesNoHit(t *testing.T) {
	anEvent := rapid.Custom(func(t *rapid.T) event.Event {
		return event.Event{
			Kind: event.Command, Summary: rapid.StringMatching(`([a-f] ){1,8}`).Draw(t, "text"),
			Session: rapid.SampledFrom([]string{"", "", "r", "s", "t", "u", "v"}).Draw(t, "session"),
			Outcome: rapid.SampledFrom([]event.Outcome{event.Passed, event.Failed}).Draw(t, "outcome"),
		}
	})
	property.Check(t, func(t *rapid.T) {
		f := newFixture(t)
		var events []event.Event
		for _, batch := range rapid.SliceOfN(rapid.SliceOfN(anEvent, 1, 20), 1, 6).Draw(t, "batches") {
			for i := range batch {
				batch[i].Summary += fmt.Sprint(len(events) + i) // so that none repeats another
			}
			f.add(batch...)
			if events = append(events, batch...); f.Update() != nil {
				t.Fatal("the update failed")
			}
		}
		words := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-f]`), 1, 4, rapid.ID).Draw(t, "words")
		q := Query{Text: strings.Join(words, " "), Limit: rapid.IntRange(1, 30).Draw(t, "limit"), Failed: rapid.Bool().Draw(t, "failed")}
		q.Since = epoch.Add(time.Duration(rapid.IntRange(0, len(events)).Draw(t, "since")) * time.Minute)
		hits, want := f.find(q), plainScores(events, words, q.Filter)
		if !slices.EqualFunc(hits, want[:min(len(want), q.Limit)], func(h Hit, score float64) bool { return math.Abs(float64(h.Score)-score) < 0.002 }) {
			t.Fatalf("got %+v, want the scores %v", hits, want)
		}
	})
}
