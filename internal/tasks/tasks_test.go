package tasks

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

func texts(tasks []Task) string {
	var all []string
	for _, t := range tasks {
		all = append(all, t.Text)
	}
	return strings.Join(all, "; ")
}

func TestWhatCountsAsWork(t *testing.T) {
	for _, c := range []struct {
		name, file, text, open string
		ticked                 int
	}{
		{"boxes", "TODO.md", "- [ ] a\n  wrapped\n* [x] b\n  - [] c\n1. [ ] d\n> - [ ] e\n- plain\n- [-] f\n- [ ]\n- [x](link)", "a wrapped; c; d; e", 1},
		{"not prose", "TODO.md", "---\nx:\n- [ ] a\n---\n```\n- [ ] b\n```\n<!--\n- [ ] c\n-->\n- [ ] d <!-- id: 1 -->", "d", 0},
		{"list", "todo.md", "# TODO\n- Faster start\n  - detail\n- ~~Old~~\n- Logo ✅\n- Icons (done)\n- Mark rows as done\n## Done\n- Tests\n## Notes\n- It rains", "Faster start; Mark rows as done", 4},
		{"groups", "TODO.md", "- Parser:\n  - unicode escapes\n- Fix these:\n  - a\n\nDone:\n- x\n\nLater:\n- y", "unicode escapes; Fix these:; y", 1},
		{"headings", "TODO.md", "# TODO\n### 1. Add CSV export\n- use a library\n### Fix the cache\nStatus: done\n### Build\n- smaller image", "1. Add CSV export; smaller image", 1},
		{"heading boxes", "tasks.md", "# T\n## 1. [x] Slice one\n- detail\n## 2. [ ] Slice two\n- detail\n## Reopen a closed ticket from the list\n- Show a button", "2. [ ] Slice two; Show a button", 1},
		{"roadmap", "ROADMAP.md", "# R\n## Vision\n- Make it simple\n## v0.1 (released)\n- CLI\n## v0.2\n- Plugins\n## Out of scope\n### Later\n- Windows\n## Storage\n- Local first\n- Add S3\n## Not yet implemented\n- Sync", "Plugins; Add S3; Sync", 1},
		{"table", "ROADMAP.md", "| ID | Feature | Status |\n|--|--|--|\n| F-1 | Search | ✅ |\n| F-2 | Export | Planned |\n| F-3 | Fax | Dropped |\n\n| Name | Role |\n|--|--|\n| core | parsing |", "Export", 1},
		{"prd", "docs/prd.md", "# P\n## Users\n- Students\n## Features\n- Dark mode\n## Storage\n- Files must be encrypted\n- SQLite\n## Success metrics\n- Uptime must be high", "Dark mode; Files must be encrypted", 0},
		{"chinese", "ROADMAP.md", "# 路线\n## 已完成\n- 登录\n## 后续计划\n- 导出报表\n## 愿景\n- 简单", "导出报表", 1},
		{"japanese", "roadmap.md", "# R\n## 検索\n- 全文検索を実装\n- 速いです\n## 完了\n- ログイン", "全文検索を実装", 1},
		{"other name", "docs/async-tasks.md", "# Async tasks\n- Create a queue\n## TODO\n- Retry on failure", "Retry on failure", 0},
		{"manual", "tasks.md", "# Writing tasks\nThis guide shows the way.\n## Checklist\n- [ ] Is it small?", "", 0},
		{"page on tasks", "docs/tasks.md", "# Tasks\nThe command lists the work that files state.\n## Which files\nThese are left out:\n- archives", "", 0},
		{"page on todos", "docs/tools/todos.md", "# Todo tool\n## Arguments\n- `todos`: the list\n## Usage\n- Plan work", "", 0},
		{"tutorial", "docs/tutorials/task-planning.md", "# Plans\n## How to ask\n1. [ ] Create a file\n## How to review\n", "", 0},
		{"list in the docs", "docs/tasks.md", "# Tasks\n- Faster start\n- Smaller image", "Faster start; Smaller image", 0},
		{"wordy list", "docs/TODO.md", "# TODO\nWhat is left before the first release goes out.\n- Faster start", "Faster start", 0},
		{"report on a prd", "prd-validation-report.md", "# R\n## Requirements\n- FR1 is vague", "", 0},
		{"cards", "ROADMAP.md", "# R\n## Phase 1\n### Rate limits\n- **What:** Cap calls\n- **Effort:** M\n### Logs\n- **Goal:** JSON\n- Status: done\n## Overview\n- Owner: us\n- Status: draft", "Rate limits", 1},
		{"metrics of a phase", "ROADMAP.md", "# R\n## Phase 1\n- Maps\n\n| Metric | Target |\n|---|---|\n| Uptime | 99% |", "Maps", 0},
		{"steps", "ROADMAP.md", "# R\n## Step 1: Shell (done)\n- A window\n## Step 2: Settings\n- A settings sheet", "A settings sheet", 1},
		{"by topic", "ROADMAP.md", "# R\nIdeas for where it goes next.\n## Engine\n- Saved games\n## Links\n- The forum", "Saved games", 0},
		{"worked from", "tasks.md", "# Writing tasks\nThis guide is ours.\n- [x] a\n- [ ] b", "b", 1},
		{"prompt", "next-task.md", "---\nallowed-tools: Bash\n---\n- [ ] Read the list", "", 0},
		{"secret", "TODO.md", "- [ ] Rotate postgres://app:hunter2secret@db/x", "Rotate postgres://app:[REDACTED]@db/x", 0},
	} {
		d := Parse(c.file, c.text)
		if got := texts(d.Open); !strings.EqualFold(got, c.open) || d.Ticked != c.ticked {
			t.Errorf("%s: got %q and %d ticked, want %q and %d", c.name, got, d.Ticked, c.open, c.ticked)
		}
	}
}

func TestPlaceAndProgress(t *testing.T) {
	d := Parse("a/TODO.md", "# T\n## In progress\n- [ ] one\n## Later\n- [x] two\n  - [ ] Deploy three\n- [/] four\n")
	got := fmt.Sprint(d.Open, d.Started)
	if want := "[{a/TODO.md 3 one In progress 0 true []} {a/TODO.md 6 Deploy three Later 1 false [deployment]}] [{a/TODO.md 7 four Later 0 true []}]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestDomainsMatchWholeWords(t *testing.T) {
	for text, want := range map[string]string{
		"Style the form for the author of the capital": "",
		"Open a pull request for the rest":             "",
		"Add REST endpoints and `unit tests`":          "api testing",
		"整合 CI/CD 流程":                                  "deployment",
		"ＡＰＩ統合とテスト":                                    "api testing backend",
		"테스트를 추가":                                      "testing",
		"протестировать":                               "",
	} {
		if got := strings.Join(Domains(text), " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	if k := NewKeywords([]string{"parse pdf", ""}); !k.In("Parse PDF files") || k.In("sparse pdfs") {
		t.Error("keywords must match as whole phrases")
	}
}

func TestSelect(t *testing.T) {
	want := []string{"Todo.MD", "sample-prd.md", "docs/ROADMAP.md", "src/commands/TODO.md", ".kiro/specs/a/tasks.md"}
	files := append([]string{
		"README.md", "requirements.txt", "docs/_archive/TODO.md", "vendor/x/TODO.md", ".claude/commands/todo.md",
		".claude/skills/a/references/tasks.md", "plugin/agents/task-runner.md", ".specify/templates/tasks.md", "tasks-template.md",
	}, want...)
	if got := Select(files, Names()); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := Select(files, []string{"vendor/*/todo.md", "readme.md"}); len(got) != 2 {
		t.Errorf("own patterns: got %q", got)
	}
}

func TestReadGoesOnPastABadFile(t *testing.T) {
	root, outside := testenv.Dir(t), testenv.Dir(t)
	wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String("- [ ] wide\r\n")
	testenv.Write(t, root, map[string]string{"TODO.md": wide, "copy/TODO.md": "- [ ] wide\r\n", "prd.md": "\x00\x01"})
	testenv.Write(t, outside, map[string]string{"x.md": "- [ ] private"})
	if err := os.Symlink(filepath.Join(outside, "x.md"), filepath.Join(root, "tasks.md")); err != nil {
		t.Fatal(err)
	}
	list := Read(root, []string{"TODO.md", "copy/TODO.md", "prd.md", "tasks.md", "deleted-todo.md"}, Names())
	faults := fmt.Sprint(list.Faults)
	if texts(list.Open()) != "wide" || len(list.Faults) != 2 || !strings.Contains(faults, "prd.md: not text") || !strings.Contains(faults, "tasks.md: ") {
		t.Errorf("got %q, %s", texts(list.Open()), faults)
	}
}

func TestRealFiles(t *testing.T) {
	dir := testenv.Shared(t, "documents")
	exceptions := map[string]int{
		"decoy-fenced": 0, "decoy-manual": 0, "empty-brackets": 5,
		// Files without boxes; these counts are model-labelled.
		"prose": 0, "plain-bullets": 9, "numbered": 35, "headings": 28, "bullets-prd": 27, "crlf": 46, "chinese-prd": 31, "chinese-tables": 18,
	}
	for row := range strings.Lines(testenv.Read(t, dir, "TRUTH.tsv")) {
		fields := strings.Split(row, "\t")
		if !strings.HasPrefix(row, "tasks/") {
			continue
		}
		want, ok := exceptions[filepath.Base(filepath.Dir(fields[0]))]
		if !ok {
			want, _ = strconv.Atoi(fields[1])
		}
		if got := len(Read(dir, fields[:1], Names()).Open()); got != want {
			t.Errorf("%s: %d open tasks, want %d", fields[0], got, want)
		}
	}
}

func TestEveryBoxIsCountedWhateverSurroundsIt(t *testing.T) {
	lines := []string{"- [ ] open", "  * [ ] open", "1) [ ] open", "- [X] ticked", "", "## Done", "text", "- item", "```\n- [ ] code\n```", "| a | b |\n|-|-|", "Next:"}
	property.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(lines)).Draw(t, "lines"), "\n") + "\n\n- [x] ticked"
		d := Parse("TODO.md", strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r", " \n"}).Draw(t, "eol")))
		if len(d.Open) != strings.Count(text, "open") || d.Ticked != strings.Count(text, "ticked") {
			t.Fatalf("%d open, %d ticked", len(d.Open), d.Ticked)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("# T\nNext:\n- a\n  b\n  - [ ] c\n\n| a | Status |\n|-|-|\n| x | done |\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"TODO.md", "ROADMAP.md", "PRD.md"} {
			for _, task := range Parse(file, text).Open {
				if task.Line < 1 || task.Line > 1+strings.Count(text, "\n")+strings.Count(text, "\r") || strings.Contains(task.Text, "\n") {
					t.Fatalf("%+v", task)
				}
			}
		}
	})
}
