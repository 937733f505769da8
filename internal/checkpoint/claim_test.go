package checkpoint

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

var session = time.Date(2026, time.September, 2, 16, 5, 9, 0, time.UTC)

// spelt holds ways to write 15 June 2026, and what Correct makes of each.
var spelt = map[string]string{
	"**Last session:** 2026-06-15":                        "**Last session:** 2026-09-02",
	"- **Last Session**: 2026-06-15 (PM)":                 "- **Last Session**: 2026-09-02 (PM)",
	"> 📅 _last session_ — 2026/6/15 — since 2026-01-01":   "> 📅 _last session_ — 2026/9/2 — since 2026-01-01",
	"Last session: 2026-06-15 10:27 UTC":                  "Last session: 2026-09-02 16:05 UTC",
	"Last session: 2026-06-15T10:52:51.804Z":              "Last session: 2026-09-02T16:05:09.000Z",
	"Last session: 2026-06-16T01:00:00+09:00":             "Last session: 2026-09-03T01:05:09+09:00",
	"LAST SESSION: 15 JUNE 2026":                          "LAST SESSION: 2 SEPTEMBER 2026",
	"Last session: Monday, June 15th, 2026 at 9:30 am":    "Last session: Wednesday, September 2nd, 2026 at 4:05 pm",
	"Last session: Jun 15, 2026 (Mon)":                    "Last session: Sep 2, 2026 (Wed)",
	"Last session: 15-Jun-26":                             "Last session: 2-Sep-26",
	"Last session: 15.06.2026":                            "Last session: 02.09.2026",
	"Last session: Mon 15/06/2026 10:00":                  "Last session: Wed 2026-09-02 16:05",
	"Last session date: 6/15/2026.":                       "Last session date: 2026-09-02.",
	"Last session：2026年6月15日":                             "Last session：2026年9月2日",
	"Last session: #12, [[2026-06-15]]":                   "Last session: #12, [[2026-09-02]]",
	"| Last session | 2026-06-15 | 2026-01-01 |":          "| Last session | 2026-09-02 | 2026-01-01 |",
	"**Phase:** 2 | **Last session:** `20260615`":         "**Phase:** 2 | **Last session:** `20260902`",
	"## Last Session (2026-06-15)":                        "## Last Session (2026-09-02)",
	"## Last session\n\n- **Date:** 2026-06-15":           "## Last session\n\n- **Date:** 2026-09-02",
	"## Last session\n2026-06-15: parser":                 "## Last session\n2026-09-02: parser",
	"---\nlastSession: \"2026-06-15\" # kept\n---":        "---\nlastSession: \"2026-09-02\" # kept\n---",
	"---\nlast_session: 2026-06-15\n---\nLast session: -": "---\nlast_session: 2026-09-02\n---\nLast session: -",

	"---\nlast-session: 2026-06-16\n---\nLast session: 15 Jun 2026":                          "---\nlast-session: 2026-09-02\n---\nLast session: 2 Sep 2026",
	"```\nLast session: 2020-01-01\n```\nLast session: 2026-06-15\nLast session: 2026-05-01": "```\nLast session: 2020-01-01\n```\nLast session: 2026-09-02\nLast session: 2026-05-01",
}

func TestSpellings(t *testing.T) {
	for before, after := range spelt {
		for _, saved := range []func(string) string{
			func(s string) string { return s },
			func(s string) string { return strings.ReplaceAll(s+"\n", "\n", "\r") },
			func(s string) string { return "\ufeff" + strings.ReplaceAll(s+"\n", "\n", "\r\n") },
		} {
			claims := readClaims(saved(before), time.UTC)
			if len(claims) == 0 {
				t.Errorf("%q: nothing found", saved(before))
			} else if c := governing(claims); c.err != nil || day(c.date.at.UTC()) != "2026-06-15" {
				t.Errorf("%q: read %v, %v", saved(before), c.date.at, c.err)
			}
			if got := Correct(saved(before), session); got != saved(after) {
				t.Errorf("%q became %q, want %q", saved(before), got, saved(after))
			}
		}
	}
}

func TestWhatIsNoDate(t *testing.T) {
	for text, cause := range map[string]string{
		"Last session: 01/02/2026":                        "can mean January 2 or February 1",
		"Last session: 2026-02-30":                        "not a date in the calendar",
		"Last session: June 15":                           "no whole date",
		"Last session: 15/06/26":                          "no whole date",
		"Last session: 2026-06-150":                       "no whole date",
		"Last session: YYYY-MM-DD":                        "",
		"Last session: none | Review: 2026-06-15":         "",
		"In the last session: 2026-06-15 was the cut-off": "",
		"Last session summary: fixed the 2026-06-15 bug":  "",
		"## Last session\nFixed the 2026-06-15 outage":    "",
		"<!-- Last session: 2026-06-15 -->":               "",
	} {
		got := ""
		for _, c := range readClaims(text, time.UTC) {
			if c.err == nil {
				t.Errorf("%q: read as %v", text, c.date.at)
			} else if c.fault() != nil {
				got = c.fault().Error()
			}
		}
		if !strings.Contains(got, cause) || cause == "" && got != "" || Correct(text, session) != text {
			t.Errorf("%q: fault %q, want %q, and no change", text, got, cause)
		}
	}
}

func TestACorrectedDateReadsBackInAnyZone(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		zone := time.FixedZone("", rapid.IntRange(-24, 28).Draw(t, "half hours")*1800)
		at := session.Add(time.Duration(rapid.IntRange(0, 1e6).Draw(t, "minutes")) * time.Minute).In(zone)
		for before := range spelt {
			after := Correct(before, at)
			if c := governing(readClaims(after, zone)); c.err != nil || day(c.date.at.In(zone)) != day(at) || Correct(after, at) != after {
				t.Fatalf("%q became %q for %v: %v", before, after, at, c.err)
			}
		}
	})
}

func FuzzCorrect(f *testing.F) {
	for before := range spelt {
		f.Add(before)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if after := Correct(text, session); strings.Count(after, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q became %q", text, after)
		}
	})
}
