package synapse

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/synapse/detect"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
)

var today = time.Date(2026, 8, 1, 18, 0, 0, 0, time.UTC)

// story is a made-up trace, told one session at a time.
type story struct {
	events   event.List
	sessions int
}

func (s *story) session(daysAgo int, events ...event.Event) *story {
	s.sessions++
	start := today.AddDate(0, 0, -daysAgo).Add(-9*time.Hour + time.Duration(s.sessions%400)*time.Minute)
	for i, e := range events {
		e.ID, e.Session = fmt.Sprint(len(s.events)), fmt.Sprint("s", s.sessions)
		e.Time = start.Add(time.Duration(i) * time.Second)
		if e.Source == "" {
			e.Source = event.Claude
		}
		s.events = append(s.events, e)
	}
	return s
}

// daily tells the same session on each of the last n days.
func (s *story) daily(n int, events ...event.Event) *story {
	for day := n - 1; day >= 0; day-- {
		s.session(day, events...)
	}
	return s
}

func ran(line string) event.Event {
	return event.Event{Kind: event.Command, Summary: line, Outcome: event.Passed}
}

func failed(line string, errors ...string) event.Event {
	return event.Event{Kind: event.Command, Summary: line, Outcome: event.Failed, Errors: errors}
}

func said(text string) event.Event   { return event.Event{Kind: event.Prompt, Summary: text} }
func missed(path string) event.Event { return event.Event{Kind: event.Miss, Summary: path} }

func edited(path string) event.Event {
	return event.Event{Kind: event.Edit, Summary: path, Outcome: event.Passed}
}

func recorded(eventType, text string) event.Event {
	return event.Event{Kind: event.Custom, Source: event.User, Type: eventType, Summary: text}
}

func (s *story) input() detect.Input {
	return detect.Input{Trace: s.events, Now: today, Settings: settings.Default(), Root: "/home/kim/app", Home: "/home/kim"}
}

func (s *story) analyze(t testing.TB, adjust ...func(*detect.Input)) Analysis {
	t.Helper()
	in := s.input()
	for _, f := range adjust {
		f(&in)
	}
	a, err := Analyze(in)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func guide(path, skill, text string) func(*detect.Input) {
	return func(in *detect.Input) {
		in.Guides = append(in.Guides, detect.Guide{Path: path, Skill: skill, Text: text})
	}
}

func keys(a Analysis) []string {
	var all []string
	for _, f := range a.Findings {
		all = append(all, f.Key)
	}
	return all
}

func find(t testing.TB, a Analysis, key string) finding.Finding {
	t.Helper()
	i := slices.Index(keys(a), key)
	if i < 0 {
		t.Fatalf("no finding %q among %q", key, keys(a))
	}
	return a.Findings[i]
}

func failures(a Analysis) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(a.Findings), func(f finding.Finding) bool { return f.Kind != finding.Failure })
}

func wantLines(t testing.TB, steps []finding.Step, want ...string) {
	t.Helper()
	var got []string
	for _, step := range steps {
		got = append(got, step.Line())
	}
	if !slices.Equal(got, want) {
		t.Errorf("steps %q, want %q", got, want)
	}
}
