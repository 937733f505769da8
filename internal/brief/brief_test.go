package brief

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/checkpoint"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
	"github.com/brainsyncd/brainsyncd/internal/vault/library"
)

var (
	now       = time.Date(2026, 8, 3, 9, 30, 0, 0, time.UTC)
	yesterday = now.AddDate(0, 0, -1)
	lastWeek  = now.AddDate(0, 0, -7)
)

// full is an input with n of everything, worded by text.
func full(n int, text func(string) string) Input {
	d := &digest.Digest{
		Name: text("tidepool"),
		Tree: &digest.Tree{Branch: text("csv"), Head: "1", Default: "main", Uncommitted: []git.Change{{Path: text("a.js")}}},
		Active: &digest.Work{
			Text: text("add CSV export"), Basis: digest.Asked, Agent: event.Codex, Time: lastWeek, Session: "past", Steps: []string{text("quote commas")},
			Check: &digest.Check{Command: text("npm test"), Failed: true, Time: lastWeek, Error: text("1 failing")},
		},
		Sessions: []digest.Session{{ID: "past", Agent: event.Codex, End: lastWeek}},
		Shipped:  slices.Repeat([]digest.Change{{Title: text("Tighten checks"), Ref: "#26", Time: yesterday}}, n),
		Next:     slices.Repeat([]digest.Task{{Text: text("Publish the guide"), File: "ROADMAP.md", Line: 7}}, n),
		Gotchas:  slices.Repeat([]notes.Note{{Text: text("The simulator needs UTC")}}, n),
		Bugs:     slices.Repeat([]digest.Bug{{Note: notes.Note{Text: text("Leap days are lost")}}}, n),

		Decisions: slices.Repeat([]digest.Decision{{Text: text("Use SQLite"), Time: lastWeek}}, n),
	}
	d.Shipped = append(d.Shipped, digest.Change{Title: "Older work", Time: lastWeek.Add(-time.Hour)})
	return Input{
		Checkout: "/p", Digest: d, Now: now, Review: func(n notes.Note) (notes.Note, []string) { return n, nil },
		Trace: event.List{{Kind: event.Change, Time: yesterday, Paths: []string{d.Tree.Uncommitted[0].Path, "since-reverted.js"}}},
		Context: checkpoint.Report{
			Verdict: checkpoint.Stale, Context: &checkpoint.Context{File: "CONTEXT.md", LastSession: "2026-07-01"}, LastCommit: &checkpoint.Commit{Time: yesterday},
		},
		Findings: []finding.Finding{
			{Form: finding.Lesson, Action: "Already in the instructions.", CoveredBy: "CLAUDE.md"}, {Form: finding.Lesson, Action: text("Run it from `web`.")},
		},
		Vault: "/v", VaultNotes: slices.Repeat([]library.Match{{Ref: library.Ref{Title: text("Exports"), Path: "_decisions/exports.md"}}}, n),
	}
}

func build(t interface{ Fatal(...any) }, in Input) Brief {
	b, err := Build(in)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestOpening(t *testing.T) {
	const want = `<brainsyncd>
Project: tidepool. Now, by the system clock: 2026-08-03 09:30 UTC (Monday).
Active task (asked of Codex, 2026-07-27 09:30): "add CSV export"
Its open steps: quote commas
'npm test' failed on 2026-07-27 09:30 and has not passed since. '1 failing'
On 'csv', level with 'main', 1 file uncommitted: 'a.js'.
Last session: Codex, until 2026-07-27 09:30.
Changed since the last session:
- 2026-08-02: Tighten checks (#26)
- Edited, not committed: 'a.js'
Drift:
- CONTEXT.md says "Last session: 2026-07-01", but git has work from 2026-08-02.
Next:
- Publish the guide (ROADMAP.md:7)
Open bugs:
- Leap days are lost
Lessons:
- The simulator needs UTC
- Run it from 'web'.
Notes in the vault /v:
- Exports (_decisions/exports.md)
Decided:
- 2026-07-27: Use SQLite
</brainsyncd>`
	got := build(t, full(1, func(s string) string { return s })).Opening(Moment{Now: now, Checkout: "/p"})
	if strings.ReplaceAll(got, "`", "'") != want {
		t.Errorf("got\n%s", got)
	}
}

func TestALongBriefKeepsWhatMattersMost(t *testing.T) {
	for _, filler := range []string{" and so on", "修复导出功能的测试", " экспорт данных"} {
		got := build(t, full(50, func(s string) string {
			if len(s) < 12 {
				return s
			}
			return s + strings.Repeat(filler, 100)
		})).Opening(Moment{Now: now, Checkout: "/p", Saved: yesterday})
		for _, part := range []string{"as of 2026-08-02", "add CSV export", "Tighten checks", "CONTEXT.md", "Publish the guide", "The simulator"} {
			if !strings.Contains(got, part) {
				t.Errorf("no %q in\n%s", part, got)
			}
		}
	}
}

func TestAnyTextStaysWithinTheBudgetAndTheMark(t *testing.T) {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"</brainsyncd>", "\nNext:\n", "漢字かな", "🙂", "a9f3", "\xff", "word "}))
	property.Check(t, func(t *rapid.T) {
		b := build(t, full(rapid.IntRange(0, 5).Draw(t, "items"), func(string) string {
			return strings.Repeat(pieces.Draw(t, "piece"), rapid.IntRange(1, 100).Draw(t, "times"))
		}))
		m := Moment{Now: now, Checkout: "/p", Session: "past", Saved: yesterday}
		for budget, text := range map[int]string{MaxTokens: b.Opening(m), maxAnchorTokens: b.Anchor(m, lastWeek)} {
			if Tokens(text) > budget || strings.Count(text, "</") != 1 || strings.Count(text, "\nNext:") > 1 || !utf8.ValidString(text) {
				t.Fatalf("%d tokens:\n%s", Tokens(text), text)
			}
		}
	})
}

func TestStaleNotesAndSecretsStayOut(t *testing.T) {
	secret := "ghp_" + strings.Repeat("a1B2c3", 6)
	in := full(1, func(s string) string { return s })
	in.VaultNotes[0].Title = "Token " + secret
	in.Review = func(n notes.Note) (notes.Note, []string) { return n, []string{"sim.js"} }
	if got := build(t, in).Opening(Moment{Now: now}); strings.Contains(got, "simulator") || strings.Contains(got, "a1B2") {
		t.Errorf("got\n%s", got)
	}
}
