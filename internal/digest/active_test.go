package digest

import (
	"slices"
	"strings"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/notes"
)

const task = "add CSV export to the report command"

func working() *story {
	s := newStory()
	s.commit("Start", "README.md")
	s.ask(task)
	s.edit("src/csv.js")
	s.dirty("src/csv.js")
	return s
}

func TestFollowUpsDoNotReplaceTheRequest(t *testing.T) {
	for _, prompt := range []string{
		"yes", "continue", "ok, go ahead and do it please", "yes do option 1", "can you fix it?", "commit these changes", "1+2", "exot",
		"yes that makes sense, go ahead", "it still doesn't work", "continue from where you left off with the remaining steps",
		"sí, continúa por favor", "ja, mach weiter", "да, продолжай", "好的，继续", "はい、続けてください", "네 계속해", "jatka", "/compact",
		"why is the import so slow?", "--- FAIL: TestExport (0.05s)\n    csv_test.go:12: got nothing",
		"Traceback (most recent call last):\n  File \"a.py\", line 1\nValueError: bad value for the station",
		"TypeError: Cannot read properties of undefined\n    at run (a.js:1:2)", "```\nsome pasted program output here\n```",
		"ok lets get back to main and pull in latest", "727 is merged already", "Fix and resolve new PR comments", "commit with samples and config",
		"git switch main && git pull", "~/code/tides main ❯ cargo run --bin tides", "account = north station = harbour",
		"2026-06-01 09:00:00 worker stopped while reading stations",
	} {
		s := working()
		s.ask(prompt)
		t.Run(prompt, func(t *testing.T) { s.wantActive(t, task) })
	}
}

func TestRequestsInAnyLanguage(t *testing.T) {
	for prompt, want := range map[string]string{
		"can you add a --json flag to the importer?":                                                                "can you add a --json flag to the importer?",
		"the commit hook rejects station files":                                                                     "the commit hook rejects station files",
		"commit, then cache the stations":                                                                           "commit, then cache the stations",
		"switch the station list to SQLite":                                                                         "switch the station list to SQLite",
		"给报告命令添加导出功能":                                                                                               "给报告命令添加导出功能",
		"レポートにCSV出力を追加してください":                                                                                       "レポートにCSV出力を追加してください",
		"добавь экспорт в отчёт":                                                                                    "добавь экспорт в отчёт",
		"Implement the following plan:\n\n# Plan: Tide tables":                                                      "Implement the following plan: Tide tables",
		"panic: nil map\n\tmain.go:3\n\nstop the loader crashing":                                                   "stop the loader crashing",
		"make the loader retry:\n```\nError: timeout\n```":                                                          "make the loader retry",
		"Move the station list to SQLite, keeping the old file readable. " + strings.Repeat("More words here ", 20): "Move the station list to SQLite, keeping the old file readable",
	} {
		s := working()
		s.ask(prompt)
		s.wantActive(t, want)
	}
}

func TestMachinePromptsAreNotRequests(t *testing.T) {
	s := working()
	s.session = "review"
	s.agent(event.Prompt, "review the diff for security problems").Machine = true
	s.wantActive(t, task)
}

func TestTheLineDropsARequestsCourtesy(t *testing.T) {
	for prompt, want := range map[string]string{
		"Ok, can you please add CSV export?":         "add CSV export",
		"could you add CSV export? keep the headers": "add CSV export; keep the headers",
		"now playing bar needs a pause button":       "now playing bar needs a pause button",
	} {
		s := newStory()
		s.ask(prompt)
		s.wantActive(t, prompt)
		if line, _ := s.build(t).Line(); line != want {
			t.Errorf("%q, want %q", line, want)
		}
	}
}

func TestExampleDay(t *testing.T) {
	s := newStory()
	s.commit("Start")
	s.wait(3)
	s.bot("dependabot[bot]", "Bump a from 1 to 2")
	if bullets, _ := s.build(t).Day(s.Now); bullets != nil {
		t.Errorf("a day of bots says %q", bullets)
	}
	s.checkout("csv-export")
	s.ask(task)
	s.agent(event.Plan, "").Items = []string{"quote fields"}
	s.edit("src/csv.js")
	s.fail("npm test 2>&1 | tail -20")
	s.pass("npm run lint")
	s.dirty("src/csv.js", "test/a.js", "STATUS.md")
	d := s.build(t)
	if bullets, _ := d.Day(s.Now); !slices.Equal(bullets, []string{"Active: " + task + " (`csv-export`, tests failing)"}) {
		t.Errorf("day: %q", bullets)
	}
	if line, at := d.Line(); line != task+"; tests failing" || !at.Equal(s.Now) {
		t.Errorf("line: %q at %v", line, at)
	}
	if got := d.Tree.String(); got != "On `csv-export`, level with `main`, 2 files uncommitted" {
		t.Errorf("tree: %s", got)
	}
	if d.Active.Check.Command != "npm test" || d.Active.Steps[0] != "quote fields" {
		t.Errorf("active: %+v", d.Active)
	}
	s.pass("npm test")
	if check := s.build(t).Active.Check; check.Failed {
		t.Errorf("after a passing run: %+v", check)
	}
}

func TestShippedWorkIsNoLongerActive(t *testing.T) {
	s := working()
	s.commit("Fix the docs", "docs/a.md")
	s.wantActive(t, task)
	s.commit("Part of it", "src/csv.js")
	s.wantActive(t, task) // the file is still uncommitted
	s.dirty()
	s.wantActive(t, "")

	for name, land := range map[string]func(*story){
		"merge":  func(s *story) { s.merge("Merge pull request #2 from dev/csv\n\nExports", "wip|other.js") },
		"squash": func(s *story) { s.commit("Exports (#2)", "src/csv.js") },
	} {
		s = newStory()
		s.commit("Start")
		s.checkout("csv")
		s.ask(task)
		s.edit("src/csv.js")
		s.merge("Merge pull request #1 from dev/other\n\nOther work", "x|src/csv.js")
		t.Run(name, func(t *testing.T) {
			s.wantActive(t, task)
			land(s)
			s.wantActive(t, "")
		})
	}
}

func TestRequestWithoutEditsOutlastsAnUnrelatedCommit(t *testing.T) {
	s := newStory()
	s.ask(task)
	s.commit("Start", "README.md")
	s.wantActive(t, task)
	s.commit("Export readings", "a.js")
	s.wantActive(t, "")
}

func TestLaterSessions(t *testing.T) {
	s := working()
	s.session = "s2"
	s.ask("how does the importer find stations?")
	s.wantActive(t, task)
	s.session = "s3"
	s.ask("fix the failing tests")
	s.fail("go test ./...")
	s.wantActive(t, task)
	if w := s.build(t).Active; w.Check.Failing() != "tests failing" {
		t.Errorf("the later session's check is lost: %+v", w)
	}
}

func TestActiveNoteAndUnmergedBranch(t *testing.T) {
	s := working()
	s.note(notes.Active, "Tide tables for the north coast")
	s.wantActive(t, "Tide tables for the north coast")
	s.commit("Add north coast tide tables", "t.js")
	s.wantActive(t, task)

	s = newStory()
	base := s.commit("Start").ID
	s.checkout("maps")
	s.Git.Head = s.commitOn(s.commitOn(s.commitOn(base, "feat: draw maps", "m.js").ID, "fix typo", "m.js").ID, "Sync", "STATUS.md").ID
	s.Git.Ahead = 3
	s.wantActive(t, "Draw maps")
	if got := s.build(t).Tree.String(); got != "On `maps`, 2 commits ahead of `main`" {
		t.Errorf("tree: %s", got)
	}
}

func FuzzRequest(f *testing.F) {
	f.Add("Implement the following plan:\n\n# Plan: x\n```")
	f.Fuzz(func(t *testing.T, prompt string) {
		if text, g := readRequest(prompt); (text == "") != (g == filler) || strings.Contains(text, "\n") || len([]rune(text)) > maxRequest {
			t.Errorf("%q, grade %d", text, g)
		}
	})
}

func TestSquashedBranchIsMerged(t *testing.T) {
	s := newStory()
	s.commit("Tide tables (#4)")
	s.checkout("tides")
	s.Git.Head, s.Git.Ahead = "replaced", 2
	if s.build(t).Tree.Merged {
		t.Error("nothing has landed since the branch began")
	}
	s.Git.Behind = 1
	if got := s.build(t).Tree.String(); got != "On `tides`, already merged into `main`" {
		t.Errorf("tree: %s", got)
	}
}
