package detect

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/source/cortex"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
)

const recentTexts = 16

// Counts sums up the recorded events. It survives a round trip through JSON, so
// that a later analysis can go on from it. Its times are in microseconds.
type Counts struct {
	WindowStart int64
	Newest      int64 // of the events read
	Events      int
	Types       map[string]*typeCount
}

// typeCount counts the events of one type, without allocating for each.
type typeCount struct {
	Name        string
	All, Window tally
	Texts       [recentTexts]string // a ring of the latest descriptions

	custom  settings.CustomPattern
	ignored bool
}

type tally struct {
	Times       int
	First, Last int64
	Daily       []finding.DayCount
}

func (t *tally) add(at int64, date string) {
	if t.Times++; t.Times == 1 {
		t.First = at
	}
	t.Last = at
	if n := len(t.Daily); n > 0 && t.Daily[n-1].Date == date {
		t.Daily[n-1].Count++
	} else {
		t.Daily = countDay(t.Daily, date)
	}
}

func (t *tally) evidence() finding.Evidence {
	return finding.Evidence{
		Times: t.Times, Days: len(t.Daily), Daily: t.Daily,
		First: time.UnixMicro(t.First).UTC(), Last: time.UnixMicro(t.Last).UTC(),
	}
}

// isBookkeeping reports whether a type records the doings of Cortex, Synapse or
// a generated skill.
func isBookkeeping(eventType string) bool {
	return eventType == "" || cortex.IsBookkeeping(eventType, "")
}

// readRecorded goes on from the earlier counts if every change since was a
// newer event, and otherwise counts afresh.
func (h *History) readRecorded() error {
	if h.Earlier != nil {
		h.Counts = *h.Earlier
		err := h.count(time.UnixMicro(h.Counts.Newest + 1))
		if err != nil || h.Counts.Events == h.Earlier.Events+h.Changes {
			return err
		}
	}
	h.Counts = Counts{WindowStart: h.WindowStart().UnixMicro()}
	var newest time.Time
	err := h.Trace.Scan(event.Query{Kinds: []event.Kind{event.Custom}, Until: h.Now, NewestFirst: true}, func(e *event.Event) bool {
		if e.Source != event.Self && !isBookkeeping(e.Type) {
			newest = e.Time
		}
		return newest.IsZero()
	})
	if err != nil || newest.IsZero() {
		return err
	}
	return h.count(newest.AddDate(0, 0, -h.span()))
}

func (h *History) count(since time.Time) error {
	c, patterns := &h.Counts, h.Settings.Patterns
	earlier := c.Types
	c.Types = map[string]*typeCount{}
	typeOf := func(name string) *typeCount {
		t := c.Types[name]
		if t == nil {
			t = &typeCount{Name: strings.Clone(name), custom: patterns.Custom[name], ignored: isBookkeeping(name) || patterns.Ignores(name)}
			c.Types[t.Name] = t
		}
		return t
	}
	for name, was := range earlier {
		t := typeOf(name)
		t.All, t.Window, t.Texts = was.All, was.Window, was.Texts
		t.All.Daily, t.Window.Daily = slices.Clone(t.All.Daily), slices.Clone(t.Window.Daily)
	}
	var byKeyword []*typeCount
	for _, name := range slices.Sorted(maps.Keys(patterns.Custom)) {
		if t := typeOf(name); len(t.custom.Keywords) > 0 {
			byKeyword = append(byKeyword, t)
		}
	}
	days := calendar{location: h.Now.Location()}
	add := func(t *typeCount, e *event.Event) {
		if t.ignored || len(t.custom.RequiredMetadata) > 0 && !t.custom.Accepts(e.Metadata) {
			return
		}
		t.Texts[t.All.Times%recentTexts] = e.Summary
		date := days.date(e.Time)
		if t.All.add(c.Newest, date); c.Newest >= c.WindowStart {
			t.Window.add(c.Newest, date)
		}
	}
	return h.Trace.Scan(event.Query{Kinds: []event.Kind{event.Custom}, Since: since, Until: h.Now}, func(e *event.Event) bool {
		if c.Events, c.Newest = c.Events+1, e.Time.UnixMicro(); e.Source == event.Self {
			return true
		}
		own := typeOf(e.Type)
		add(own, e)
		for _, t := range byKeyword {
			if t != own && !own.ignored && t.described(e.Summary) {
				add(t, e)
			}
		}
		return true
	})
}

func (t *typeCount) described(description string) bool {
	text := strings.ToLower(description)
	return slices.ContainsFunc(t.custom.Keywords, func(keyword string) bool { return mentions(text, strings.ToLower(keyword)) })
}

// Last is the time of the newest event that counts.
func (c Counts) Last() time.Time {
	var last time.Time
	for _, t := range c.Types {
		if at := time.UnixMicro(t.All.Last); t.All.Times > 0 && at.After(last) {
			last = at
		}
	}
	return last
}
