package skills

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

const (
	maxSampled = 2000 // recorded events that a skill is drawn from
	maxCommon  = 8
	maxValues  = 4
)

// sampleRecorded says what the latest events of a recorded type have in common:
// their most frequent descriptions, and the usual values of their metadata.
func sampleRecorded(trace event.Trace, f finding.Finding) []string {
	if f.Kind != finding.Recorded {
		return nil
	}
	descriptions, values, left := map[string]int{}, map[string]map[string]int{}, maxSampled
	query := event.Query{Kinds: []event.Kind{event.Custom}, Since: f.Evidence.First, Until: f.Evidence.Last, NewestFirst: true}
	_ = trace.Scan(query, func(e *event.Event) bool { // the analysis has already reported a damaged trace
		if e.Type != f.Type {
			return true
		}
		descriptions[strings.Clone(markdown.Clip(e.Summary, 120))]++
		var metadata map[string]json.RawMessage
		_ = json.Unmarshal(e.Metadata, &metadata) // there may be none
		for key, value := range metadata {
			if values[key] == nil {
				values[key] = map[string]int{}
			}
			values[key][markdown.Clip(strings.Trim(string(value), `"`), 60)]++
		}
		left--
		return left > 0
	})
	lines := commonest(descriptions, maxCommon, func(text string) string { return text })
	for _, key := range slices.Sorted(maps.Keys(values))[:min(len(values), maxCommon)] {
		if usual := commonest(values[key], maxValues, markdown.Code); len(usual) > 0 {
			lines = append(lines, markdown.Code(key)+": "+strings.Join(usual, ", "))
		}
	}
	return lines
}

func commonest(counts map[string]int, limit int, quote func(string) string) []string {
	delete(counts, "")
	texts := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	return each(texts[:min(len(texts), limit)], func(text string) string {
		if counts[text] == 1 {
			return quote(text)
		}
		return fmt.Sprintf("%s (%d times)", quote(text), counts[text])
	})
}
