package notes

import (
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

func TestTakeCorrectWithdraw(t *testing.T) {
	var trace event.List
	now := time.Date(2026, 8, 1, 12, 0, 0, 0, time.UTC)
	take := func(drafts ...Draft) []Note {
		t.Helper()
		now = now.Add(time.Hour)
		all, _ := All(trace, now)
		events, err := Events(drafts, all, "main", now)
		if err != nil {
			t.Fatal(err)
		}
		trace = append(trace, events...)
		current, _ := Current(trace, now)
		return current
	}
	got := take(Draft{ID: "z", Kind: "Decision", Text: "Use\nSQLite", Why: "see https://bob:hunter2x@db.example", How: "open one file"},
		Draft{ID: "a", Kind: Fact, Text: "UTC"})
	if len(got) != 2 || got[0].Text != "Use SQLite" || got[0].Kind != Decision || strings.Contains(got[0].Why, "hunter2x") {
		t.Fatalf("%+v", got)
	}
	taken := now
	got = take(Draft{Corrects: "z", Text: "Use bbolt"}, Draft{Withdraws: "a"})
	if len(got) != 1 || got[0].ID != "z" || got[0].Text != "Use bbolt" || got[0].How != "open one file" || got[0].Time.After(taken) {
		t.Errorf("%+v", got)
	}
	if then, _ := Current(trace, taken); len(then) != 2 || then[0].Text != "Use SQLite" {
		t.Errorf("as of before: %+v", then)
	}
}

func TestWrongDraftsAreNamed(t *testing.T) {
	for want, d := range map[string]Draft{
		`note 2: "idea" is no kind of note; the kinds are shipped`: {Kind: "idea", Text: "x"},
		"needs a text":    {Kind: Fact, Text: " \n"},
		"limit of 2000":   {Kind: Fact, Text: strings.Repeat("x", MaxText+1)},
		`no note "gone"`:  {Withdraws: "gone"},
		"needs a new tex": {Corrects: "a"},
	} {
		events, err := Events([]Draft{{Kind: Fact, Text: "fine"}, d}, []Note{{ID: "a"}}, "", time.Now())
		if events != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestReadDrafts(t *testing.T) {
	const one = `{"kind":"fact","text":"x"}`
	for input, want := range map[string]int{one: 1, one + "\r\n" + one + "\r\n": 2, "\ufeff [" + one + "," + one + "]": 2, "": 0, "[]": 0} {
		if drafts, err := ReadDrafts(strings.NewReader(input)); err != nil || len(drafts) != want {
			t.Errorf("%q: %v, %v", input, drafts, err)
		}
	}
	for _, input := range []string{`{"kind":"fact","txt":"x"}`, "[" + one, one + "]", "fact x"} {
		if _, err := ReadDrafts(strings.NewReader(input)); err == nil {
			t.Errorf("%q was accepted", input)
		}
	}
}

func FuzzReadDrafts(f *testing.F) {
	f.Add(`[{"kind":"fact","text":"a\nb"}]`)
	f.Fuzz(func(t *testing.T, input string) {
		drafts, _ := ReadDrafts(strings.NewReader(input))
		events, _ := Events(drafts, nil, "", time.Now())
		for _, e := range events {
			if e.Summary == "" || strings.Contains(e.Summary, "\n") {
				t.Errorf("%q", e.Summary)
			}
		}
	})
}
