package digest

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func TestNoEvidenceNoClaims(t *testing.T) {
	s := newStory()
	s.Git = nil
	if d := s.build(t); !reflect.DeepEqual(*d, Digest{Name: "tidepool"}) {
		t.Errorf("%+v", d)
	}
	s.ask(task)
	s.wantActive(t, task)
}

func TestIdleTimeChangesNothing(t *testing.T) {
	s := working()
	s.note(notes.Asset, "docs/sketch.png")
	before, _ := json.Marshal(s.build(t))
	s.wait(400)
	if after, _ := json.Marshal(s.build(t)); string(after) != string(before) {
		t.Errorf("before: %s\nafter: %s", before, after)
	}
}

func TestAsOf(t *testing.T) {
	s := working()
	s.Tasks = []tasks.Document{tasks.Parse("TODO.md", "- [ ] Written later\n")}
	then := s.Now
	s.AsOf = true
	if s.build(t).Tree == nil {
		t.Error("with no work since, the tree is as it was")
	}
	s.wait(2)
	s.commit("Add CSV export", "src/csv.js", "TODO.md")
	s.note(notes.Decision, "Later")
	s.Now = then
	if d := s.build(t); d.Tree != nil || d.Next != nil || d.Decisions != nil || d.LastActivity.After(then) {
		t.Errorf("%+v", d)
	}
	s.wantShipped(t, "Start")
	s.wantActive(t, task)
}

func TestNext(t *testing.T) {
	s := newStory()
	s.Tasks = []tasks.Document{tasks.Parse("ROADMAP.md",
		"## Now\n- [x] Import\n- [ ] Export **readings**\n  as [CSV](x.md)\n- [ ] Publish the guide\n## Later\n- [ ] Maps\n- [ ] Alerts\n")}
	s.note(notes.Next, "Renew the station certificate")
	s.note(notes.Next, "Cache tide tables")
	s.commit("Add caching of tide tables")
	d := s.build(t)
	var got []string
	for _, task := range d.Next {
		got = append(got, task.Text)
	}
	if !slices.Equal(got, []string{"Renew the station certificate", "Export readings as CSV", "Publish the guide"}) ||
		d.Backlog[0] != (Backlog{File: "ROADMAP.md", Open: 4, Done: 1, More: 2, Section: "Later"}) {
		t.Errorf("%q, %+v", got, d.Backlog)
	}
}

func TestNextNamesNoTicketAndTalliesOnlyBoxes(t *testing.T) {
	s := newStory()
	s.Tasks = []tasks.Document{
		tasks.Parse("backlog/task-12 - Add export.md", "- [ ] #1 Tests pass\n"),
		tasks.Parse("ROADMAP.md", "## Done\n- Import\n## Next\n- Maps\n"),
	}
	if d := s.build(t); len(d.Next) != 1 || d.Next[0].Text != "Maps" || !slices.Equal(d.Backlog, []Backlog{{File: "ROADMAP.md", Open: 1}}) {
		t.Errorf("%+v, %+v", d.Next, d.Backlog)
	}
}

func TestBugsAreFixedByCommits(t *testing.T) {
	s := newStory()
	s.note(notes.Bug, "Importer crashes on empty rows")
	id := s.note(notes.Bug, "Wrong units")
	s.note(notes.Bug, "Importer is slow on large files")
	s.commit("fix: importer crash on empty rows")
	s.commit("Use metres\n\nFixes " + id)
	if open := s.build(t).OpenBugs(); len(open) != 1 || !strings.Contains(open[0].Text, "slow") {
		t.Errorf("%+v", open)
	}
}

func TestRecords(t *testing.T) {
	files := map[string]string{
		"docs/adr/0001-packages.md":  "# 1. Keep one package per station type\n\nDate: 2026-05-25\n\n## Status\n\nAccepted\n",
		"docs/adr/0002-store.md":     "\ufeff---\r\nstatus: \"accepted\"\r\ndate: 2026-05-26\r\n---\r\n# ADR-0002: Use SQLite\r\n",
		"docs/adr/0003-old.md":       "# Use XML\n\n* Status: Superseded by 0002\n",
		"docs/adr/0004-undated.md":   "# 2 stations per host\n",
		"docs/adr/0005-words.md":     "# Decision record: Ship weekly\n\n**Date:** May 27, 2026\n",
		"docs/adr/0000-template.md":  "# Title\n",
		"docs/adr/0006-no-title.md":  "## Status\nAccepted\n## Date\n\n2026-05-28\n",
		"docs/adr/README.md":         "# Decisions\n",
		"docs/guides/0001-start.md":  "# Start\n",
		"testdata/adr/0001-thing.md": "# Sample\n",
	}
	s := newStory()
	s.Root = testenv.Dir(t)
	testenv.Write(t, s.Root, files)
	for file := range files {
		if IsRecord(file) {
			s.Records = append(s.Records, Record{File: file, Added: time.Date(2026, 1, 2, 20, 0, 0, 0, time.UTC)})
		}
	}
	var got []string
	for _, d := range s.build(t).Decisions {
		got = append(got, d.Time.Format("01-02 ")+d.Text)
	}
	if want := []string{"05-28 No title", "05-27 Ship weekly", "05-26 Use SQLite", "05-25 Keep one package per station type", "01-03 2 stations per host"}; !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func TestCommands(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"npm test, npm run lint":               {"package.json": "\ufeff" + `{"scripts":{"test":"jest","lint":"eslint ."}}`},
		"pnpm dev":                             {"package.json": `{"scripts":{"dev":"vite","test":"echo no test specified"}}`, "pnpm-lock.yaml": ""},
		"bun run test":                         {"package.json": `{"packageManager":"bun@1","scripts":{"test":"vitest"}}`},
		"go build ./..., make test":            {"go.mod": "module x\n", "Makefile": "lint := 1\r\ntest-all:\r\ntest: deps\r\n"},
		"uv run pytest, uv run ruff check":     {"pyproject.toml": "[tool.pytest.ini_options]\n[tool.ruff]\n", "uv.lock": ""},
		"just build, mise run test, task lint": {"justfile": "build target='x':\n", "mise.toml": "[tasks.test]\n", "Taskfile.yml": "tasks:\n  lint:\n"},
		"cargo build, cargo test --workspace":  {"Cargo.toml": "[workspace]\n"},
		"./gradlew build, ./gradlew test":      {"build.gradle": "x", "gradlew": ""},
		"":                                     {"package.json": "{"},
	} {
		s := newStory()
		s.Root = testenv.Dir(t)
		testenv.Write(t, s.Root, files)
		var got []string
		for _, c := range s.build(t).Commands {
			got = append(got, c.Line)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestAPackageUsesTheManagerOfItsWorkspace(t *testing.T) {
	for want, above := range map[string]map[string]string{
		"pnpm build":    {".git/HEAD": "", "pnpm-lock.yaml": ""},
		"npm run build": {"pnpm-lock.yaml": ""}, // in no repository, it may be anybody's
		"yarn build":    {".git/HEAD": "", "package-lock.json": "", "packages/yarn.lock": ""},
	} {
		top, s := testenv.Dir(t), newStory()
		s.Root = top + "/packages/web"
		testenv.Write(t, top, above)
		testenv.Write(t, top, map[string]string{"packages/web/package.json": `{"scripts":{"build":"x"}}`})
		if got := s.build(t).Commands; len(got) != 1 || got[0].Line != want {
			t.Errorf("%v, want %q", got, want)
		}
	}
}

// counted is a trace that counts the events read from it.
type counted struct {
	event.List
	visits int
}

func (c *counted) Scan(q event.Query, visit func(*event.Event) bool) error {
	return c.List.Scan(q, func(e *event.Event) bool { c.visits++; return visit(e) })
}

func TestCostIsBoundedAndNotesOutlastIt(t *testing.T) {
	visits := func(rounds int) int {
		s := newStory()
		s.note(notes.Fact, "Readings are in UTC")
		for i := range rounds {
			s.session = fmt.Sprint(i / 500)
			s.ask(task)
			for range 7 {
				s.edit("a.js")
			}
			s.commit("Work", "a.js")
		}
		trace := &counted{List: s.events}
		s.Trace = trace
		if d, err := Build(s.Input); err != nil || len(d.Facts) != 1 {
			t.Fatalf("facts: %v, %v", d.Facts, err)
		}
		return trace.visits
	}
	if small, large := visits(1000), visits(10_000); large != small {
		t.Errorf("read %d events of a small trace and %d of a large one", small, large)
	}
}
