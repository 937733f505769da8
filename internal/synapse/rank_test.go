package synapse

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/synapse/detect"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

func times(n int, eventType string) []event.Event {
	return slices.Repeat([]event.Event{recorded(eventType, "fetched the tide tables")}, n)
}

func taskFile(file string, open, ticked int, domain string) func(*detect.Input) {
	return func(in *detect.Input) {
		d := tasks.Document{File: file, Ticked: ticked}
		for line := range open {
			d.Open = append(d.Open, tasks.Task{File: file, Line: line + 1, Text: "Do the " + domain, Domains: []string{domain}})
		}
		in.Tasks = append(in.Tasks, d)
	}
}

func openTasks(n int, domain string) func(*detect.Input) { return taskFile("TODO.md", n, 0, domain) }

func committed(paths ...string) event.Event {
	return event.Event{Kind: event.Commit, Source: event.Git, Paths: paths}
}

func ranking(a Analysis) string {
	var lines []string
	for _, f := range a.Findings {
		lines = append(lines, fmt.Sprint(f.Name, "=", f.Priority))
	}
	return fmt.Sprint(lines)
}

func TestRecordedTypes(t *testing.T) {
	s := new(story).session(1, slices.Concat(times(14, "api_call"), times(7, "test_execution"), times(5, "../Odd Type"), times(4, "error"))...)
	s.session(8, times(9, "error")...)
	if got := ranking(s.analyze(t)); got != "[api-optimizer=critical test-guardian=high odd-type-skill=medium]" {
		t.Error(got)
	}
	got := ranking(s.analyze(t, func(in *detect.Input) {
		in.Settings.Analysis.WindowDays = 30
		in.Settings.Patterns = settings.Patterns{
			Ignore: []string{"test_", "../Odd Type"}, PriorityOverrides: map[string]finding.Priority{"error": finding.High},
			Custom: map[string]settings.CustomPattern{"tides": {Keywords: []string{"Tide"}, SuggestedSkill: "tide-reader", PriorityMultiplier: 3}},
		}
	}))
	if got != "[tide-reader=critical error-resolver=high api-optimizer=medium]" {
		t.Error(got)
	}
}

func TestGoingOnFromEarlierCountsEqualsCountingAfresh(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		s := new(story)
		tell := func() {
			for range rapid.IntRange(0, 3).Draw(r, "sessions") {
				s.session(rapid.IntRange(0, 9).Draw(r, "days ago"), times(rapid.IntRange(1, 9).Draw(r, "n"), rapid.SampledFrom([]string{"a", "b"}).Draw(r, "type"))...)
			}
		}
		tell()
		var earlier detect.Counts
		saved, _ := json.Marshal(s.analyze(t).Counts)
		_ = json.Unmarshal(saved, &earlier)
		before := len(s.events)
		tell()
		onward := s.analyze(t, func(in *detect.Input) { in.Earlier, in.Changes = &earlier, len(s.events)-before })
		if afresh := s.analyze(t); !reflect.DeepEqual(onward.Findings, afresh.Findings) {
			r.Fatalf("onward %+v\nafresh %+v", onward.Findings, afresh.Findings)
		}
	})
}

func TestAQuietWeekShowsTheLongerHistory(t *testing.T) {
	a := new(story).session(20, times(6, "deployment")...).analyze(t)
	if f := find(t, a, "lapsed:deployment"); !f.Lapsed || !a.Quiet || f.Form == finding.Skill {
		t.Errorf("got %+v", a)
	}
}

func TestTasksMergeWithTheTraceByDomain(t *testing.T) {
	s := new(story).session(0, times(5, "api_call")...)
	a := s.analyze(t, openTasks(3, "api"), openTasks(8, "security"), openTasks(1, "database"), openTasks(9, "frontend"))
	if got := ranking(a); got != "[security-shield=critical api-optimizer=high]" || len(find(t, a, "domain:api").Tasks) != 3 {
		t.Error(got)
	}
	if f := find(t, s.analyze(t, guide("s/api-optimizer", "api-optimizer", "")), "domain:api"); f.CoveredBy == "" {
		t.Error("an existing skill of that name does not cover it")
	}
}

func TestADomainSaysWhereItsTasksAre(t *testing.T) {
	if f := find(t, new(story).analyze(t, openTasks(5, "api")), "domain:api"); !strings.HasPrefix(f.Action, "Start with `TODO.md`, which holds 5 of them") {
		t.Error(f.Action)
	}
}

func TestOnlyFilesThatAreKeptUpHoldOpenWork(t *testing.T) {
	const urgent, none = "[api-master=critical]", "[]"
	for _, c := range []struct {
		file           string
		ticked, others int   // others are plans beside it
		changed        []int // days ago, in a project with a commit each day
		want           string
	}{
		{"TODO.md", 0, 9, []int{20}, urgent},
		{"web/docs/roadmap.md", 0, 9, []int{20}, urgent},
		{"TODO.md", 0, 0, []int{40}, "[api-master=medium]"},
		{"PRD.md", 0, 9, []int{14}, urgent},
		{"PRD.md", 3, 0, []int{40, 15}, none},
		{"docs/prd-search.md", 0, 0, nil, urgent},
		{"docs/prd-search.md", 0, 0, []int{9, 4}, none},
		{"docs/prd-search.md", 0, 9, []int{3, 1}, none},
		{"specs/search/tasks.md", 3, 9, []int{1}, none},
		{"specs/search/tasks.md", 3, 9, []int{3, 1}, urgent},
		{"docs/plans/2026-03-10-task-queue.md", 0, 0, nil, none},
	} {
		s := new(story).daily(50, committed("a.py"))
		for _, day := range c.changed {
			s.session(day, committed(c.file))
		}
		files := []func(*detect.Input){taskFile(c.file, 9, c.ticked, "api")}
		for i := range c.others {
			files = append(files, taskFile(fmt.Sprintf("docs/prd-%d.md", i), 0, 1, ""))
		}
		if got := ranking(s.analyze(t, files...)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAPlanStaysOpenWhileTheProjectRests(t *testing.T) {
	if got := ranking(new(story).session(400, committed("PRD.md")).analyze(t, taskFile("PRD.md", 5, 0, "api"))); got != "[api-master=high]" {
		t.Error(got)
	}
}

func TestADomainNeedsMoreThanAWord(t *testing.T) {
	passing := tasks.Parse("TODO.md", strings.Repeat("- [ ] Centre the toolbar, "+strings.Repeat("and then some more ", 6)+"with tests\n", 5))
	if a := new(story).analyze(t, func(in *detect.Input) { in.Tasks = []tasks.Document{passing} }); len(a.Findings) > 0 {
		t.Error(ranking(a))
	}
	for file, want := range map[string]string{"TODO.md": "[db-wizard=high data-wizard=high]", "specs/search/tasks.md": "[]"} {
		loose := tasks.Parse(file, strings.Repeat("- [ ] Scan the schema in `read_csv.py`\n", 5))
		if got := ranking(new(story).analyze(t, func(in *detect.Input) { in.Tasks = []tasks.Document{loose} })); got != want {
			t.Errorf("%s: %s", file, got)
		}
	}
	if got := ranking(new(story).daily(3, ran("make lint")).analyze(t, openTasks(2, "api"), openTasks(9, "security"))); got != "[lint-changes=medium security-shield=critical]" {
		t.Error(got)
	}
}

func TestAnyTraceGivesOneValidAnalysis(t *testing.T) {
	pool := []event.Event{
		ran("make fmt lint"), ran("cd ../x && go test ./a"), ran("pytest a.py -k 'x y'"), ran("> out"), ran(`"`), ran("./run.sh 1.2"), ran("make deploy"),
		failed("make lint", "a.go:1:1: bad (rule)", "", "x: not found"), failed("> out", "permission denied"), ran("A=1 make lint"),
		said("never commit secrets"), said("不要使用中文注释"), said("<"), said("\xff. a"), missed("a/b/c"), missed(""), edited("a/x/c"), recorded("日本", ""),
	}
	property.Check(t, func(r *rapid.T) {
		s := new(story)
		for range rapid.IntRange(1, 3).Draw(r, "habits") {
			s.daily(rapid.IntRange(1, 6).Draw(r, "days"), rapid.SliceOfN(rapid.SampledFrom(pool), 1, 8).Draw(r, "session")...)
		}
		a := s.analyze(t)
		encoded, _ := json.Marshal(a)
		var decoded Analysis
		if err := json.Unmarshal(encoded, &decoded); err != nil || !reflect.DeepEqual(keys(decoded), keys(a)) {
			r.Fatalf("round trip: %v", err)
		}
		if again, _ := json.Marshal(s.analyze(t)); string(again) != string(encoded) {
			r.Fatalf("two analyses differ:\n%s\n%s", encoded, again)
		}
		seen := map[string]bool{}
		for _, f := range a.Findings {
			if !settings.ValidSkillName(f.Name) || seen[f.Name] || seen[f.Key] || f.Action == "" {
				r.Fatalf("bad finding %+v", f)
			}
			seen[f.Name], seen[f.Key] = true, true
		}
	})
}

// sorted is a trace that is in order already, so that a benchmark times no sorting.
type sorted []event.Event

func (s sorted) Scan(q event.Query, visit func(*event.Event) bool) error {
	for i := range s {
		if q.NewestFirst {
			i = len(s) - 1 - i
		}
		if slices.Contains(q.Kinds, s[i].Kind) && !visit(&s[i]) {
			break
		}
	}
	return nil
}

func BenchmarkAnalyze(b *testing.B) {
	for name, nth := range map[string]func(int) event.Event{
		"recorded": func(i int) event.Event { return recorded(fmt.Sprint("type_", i%8), fmt.Sprint("event ", i)) },
		"sessions": func(i int) event.Event {
			return []event.Event{
				said(fmt.Sprintf("do not rename widget%d in module%d. can we add a test?", i%997, i%89)), edited(fmt.Sprintf("src/m%d.py", i%500)),
				failed(fmt.Sprintf("pytest tests/test_%d.py | tail", i), "No module named 'yaml'"), ran("uv run ruff check . && uv run pytest"),
				missed(fmt.Sprintf("lib/m%d.py", i%300)), ran(fmt.Sprintf("grep -rn name%d src", i)),
			}[i%6]
		},
	} {
		for _, n := range []int{10_000, 100_000, 1_000_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				trace := make(sorted, n)
				for i := range trace {
					trace[i] = nth(i)
					trace[i].Session, trace[i].Time = fmt.Sprint(i/60), today.Add(-time.Duration(n-i)*(80*24*time.Hour/time.Duration(n)))
				}
				for b.Loop() {
					new(story).analyze(b, func(in *detect.Input) { in.Trace = trace })
				}
			})
		}
	}
}
