package detect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
)

const maxRecorded = 30

// recordedTypes finds the types of recorded events that reach the threshold
// within the window or, if none does, in the longer history.
func recordedTypes(h *History) []finding.Finding {
	analysis := h.Settings.Analysis
	reaching := func(count func(*typeCount) int) []*typeCount {
		types := slices.DeleteFunc(slices.Collect(maps.Values(h.Counts.Types)), func(t *typeCount) bool { return count(t) < analysis.Threshold })
		slices.SortFunc(types, func(a, b *typeCount) int { return cmp.Or(count(b)-count(a), cmp.Compare(a.Name, b.Name)) })
		return head(types, maxRecorded)
	}
	var found []finding.Finding
	for _, t := range reaching(func(t *typeCount) int { return t.Window.Times }) {
		f := t.describe(h, &t.Window)
		f.Evidence.PerDay = float64(t.Window.Times) / float64(analysis.WindowDays)
		f.Priority = finding.ByRate(f.Evidence.PerDay * cmp.Or(t.custom.PriorityMultiplier, 1))
		f.Why = fmt.Sprintf("Detected %s in %s", markdown.Count(t.Window.Times, "occurrence"), markdown.Count(analysis.WindowDays, "day"))
		found = append(found, f)
	}
	if len(found) > 0 {
		return found
	}
	for _, t := range reaching(func(t *typeCount) int { return t.All.Times }) {
		f := t.describe(h, &t.All)
		f.Key, f.Name = "lapsed:"+t.Name, f.Type+" events" // a line of history, which no skill follows
		f.Lapsed, f.Form, f.Why = true, finding.Recommendation, "It recurred before the window"
		found = append(found, f)
	}
	return found
}

func (t *typeCount) describe(h *History, counted *tally) finding.Finding {
	name := markdown.Code(markdown.Clip(t.Name, 60))
	f := finding.Finding{
		Key: "recorded:" + t.Name, Kind: finding.Recorded, Form: finding.Skill, Type: markdown.Clip(t.Name, 60),
		Title: "Recurring " + name + " events", When: "the work is of the kind recorded as " + name,
		Action:   "Keep in a skill how this work is done here; the recorded examples are a start.",
		Evidence: counted.evidence(), Capabilities: t.custom.Capabilities,
	}
	if f.Name, f.Domain = skillFor(t.Name); f.Domain != "" {
		f.Key = domainKey(f.Domain) // the same pattern, whether events or tasks show it
	} else if domains := tasks.Domains(strings.ReplaceAll(t.Name, "_", " ")); len(domains) > 0 {
		f.Domain = domains[0]
	}
	f.Name = cmp.Or(t.custom.SuggestedSkill, f.Name)
	for i := 1; i <= min(counted.Times, recentTexts); i++ {
		text := markdown.Clip(t.Texts[(t.All.Times-i)%recentTexts], 100)
		if text != "" && !slices.Contains(f.Examples, text) && len(f.Examples) < h.Settings.Output.Examples() {
			f.Examples = append(f.Examples, text)
		}
	}
	return f
}

func skillFor(eventType string) (skill, domain string) {
	switch eventType {
	case "api_call":
		return "api-optimizer", "api"
	case "data_processing":
		return "data-transformer", "data_processing"
	case "database_query":
		return "db-wizard", "database"
	case "test_execution":
		return "test-guardian", "testing"
	case "deployment":
		return "deploy-sage", "deployment"
	case "file_operation":
		return "file-handler", ""
	case "error":
		return "error-resolver", ""
	}
	return markdown.Clip(eventType, 50) + "-skill", ""
}
