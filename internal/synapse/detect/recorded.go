package detect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/source/cortex"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
)

const (
	maxRecorded = 30
	recentTexts = 16
)

// recordedTypes finds the types of recorded events that reach the threshold
// within the window or, if none does, in the longer history.
type recordedTypes struct{}

// recordedType counts the events of one type, without allocating for each.
type recordedType struct {
	name        string
	custom      settings.CustomPattern
	ignored     bool
	all, window tally
	texts       [recentTexts]string // a ring of the latest descriptions
}

type tally struct {
	times       int
	first, last int64 // microseconds
	daily       []finding.DayCount
}

func (t *tally) add(at int64, date string) {
	if t.times++; t.times == 1 {
		t.first = at
	}
	t.last = at
	if n := len(t.daily); n > 0 && t.daily[n-1].Date == date {
		t.daily[n-1].Count++
	} else {
		t.daily = countDay(t.daily, date)
	}
}

func (t *tally) evidence() finding.Evidence {
	return finding.Evidence{
		Times: t.times, Days: len(t.daily), Daily: t.daily,
		First: time.UnixMicro(t.first).UTC(), Last: time.UnixMicro(t.last).UTC(),
	}
}

// isBookkeeping reports whether a type records the doings of Cortex, Synapse or
// a generated skill.
func isBookkeeping(eventType string) bool {
	return eventType == "" || cortex.IsBookkeeping(eventType, "")
}

func (h *History) readRecorded() error {
	h.recorded = map[string]*recordedType{}
	query := event.Query{Kinds: []event.Kind{event.Custom}, Until: h.Now, NewestFirst: true}
	var newest time.Time
	err := h.Trace.Scan(query, func(e *event.Event) bool {
		if e.Source != event.Self && !isBookkeeping(e.Type) {
			newest = e.Time
		}
		return newest.IsZero()
	})
	if err != nil || newest.IsZero() {
		return err
	}
	var byKeyword []*recordedType
	for _, name := range slices.Sorted(maps.Keys(h.Settings.Patterns.Custom)) {
		if t := h.recordedType(name); len(t.custom.Keywords) > 0 {
			byKeyword = append(byKeyword, t)
		}
	}
	days, start := calendar{location: h.Now.Location()}, h.WindowStart().UnixMicro()
	count := func(t *recordedType, e *event.Event) {
		if t.ignored || len(t.custom.RequiredMetadata) > 0 && !t.custom.Accepts(e.Metadata) {
			return
		}
		t.texts[t.all.times%recentTexts] = e.Summary
		at, date := e.Time.UnixMicro(), days.date(e.Time)
		if t.all.add(at, date); at >= start {
			t.window.add(at, date)
		}
	}
	query.NewestFirst, query.Since = false, newest.AddDate(0, 0, -h.span())
	return h.Trace.Scan(query, func(e *event.Event) bool {
		if e.Source == event.Self {
			return true
		}
		own := h.recordedType(e.Type)
		count(own, e)
		for _, t := range byKeyword {
			if t != own && !own.ignored && t.described(e.Summary) {
				count(t, e)
			}
		}
		return true
	})
}

func (h *History) recordedType(name string) *recordedType {
	t := h.recorded[name]
	if t == nil {
		patterns := h.Settings.Patterns
		t = &recordedType{name: strings.Clone(name), custom: patterns.Custom[name], ignored: isBookkeeping(name) || patterns.Ignores(name)}
		h.recorded[t.name] = t
	}
	return t
}

func (t *recordedType) described(description string) bool {
	text := Guide{Text: strings.ToLower(description)}
	return slices.ContainsFunc(t.custom.Keywords, func(keyword string) bool { return text.mentions(strings.ToLower(keyword)) })
}

// LastRecorded is the time of the newest recorded event that counts.
func (h *History) LastRecorded() time.Time {
	var last time.Time
	for _, t := range h.recorded {
		if at := time.UnixMicro(t.all.last); t.all.times > 0 && at.After(last) {
			last = at
		}
	}
	return last
}

func (recordedTypes) Detect(h *History) []finding.Finding {
	analysis := h.Settings.Analysis
	reaching := func(count func(*recordedType) int) []*recordedType {
		types := slices.DeleteFunc(slices.Collect(maps.Values(h.recorded)), func(t *recordedType) bool { return count(t) < analysis.Threshold })
		slices.SortFunc(types, func(a, b *recordedType) int { return cmp.Or(count(b)-count(a), cmp.Compare(a.name, b.name)) })
		return head(types, maxRecorded)
	}
	var found []finding.Finding
	for _, t := range reaching(func(t *recordedType) int { return t.window.times }) {
		f := t.describe(h, &t.window)
		f.Evidence.PerDay = float64(t.window.times) / float64(analysis.WindowDays)
		f.Priority = finding.ByRate(f.Evidence.PerDay * cmp.Or(t.custom.PriorityMultiplier, 1))
		f.Why = fmt.Sprintf("Detected %s in %s", markdown.Count(t.window.times, "occurrence"), markdown.Count(analysis.WindowDays, "day"))
		found = append(found, f)
	}
	if len(found) > 0 {
		return found
	}
	for _, t := range reaching(func(t *recordedType) int { return t.all.times }) {
		f := t.describe(h, &t.all)
		f.Key, f.Name = "lapsed:"+t.name, f.Type+" events" // a line of history, which no skill follows
		f.Lapsed, f.Form, f.Why = true, finding.Recommendation, "It recurred before the window"
		found = append(found, f)
	}
	return found
}

func (t *recordedType) describe(h *History, counted *tally) finding.Finding {
	name := markdown.Code(markdown.Clip(t.name, 60))
	f := finding.Finding{
		Key: "recorded:" + t.name, Kind: finding.Recorded, Form: finding.Skill, Type: markdown.Clip(t.name, 60),
		Title: "Recurring " + name + " events", When: "the work is of the kind recorded as " + name,
		Action:   "Keep in a skill how this work is done here; the recorded examples are a start.",
		Evidence: counted.evidence(), Capabilities: t.custom.Capabilities,
	}
	if f.Name, f.Domain = skillFor(t.name); f.Domain != "" {
		f.Key = domainKey(f.Domain) // the same pattern, whether events or tasks show it
	} else if domains := tasks.Domains(strings.ReplaceAll(t.name, "_", " ")); len(domains) > 0 {
		f.Domain = domains[0]
	}
	f.Name = cmp.Or(t.custom.SuggestedSkill, f.Name)
	for i := 1; i <= min(counted.times, recentTexts); i++ {
		text := markdown.Clip(t.texts[(t.all.times-i)%recentTexts], 100)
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
