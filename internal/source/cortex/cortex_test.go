package cortex

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

type fixture struct {
	*testing.T
	p      project.Project
	sink   testenv.Sink
	writes int64
}

func newFixture(t *testing.T) *fixture {
	return &fixture{T: t, p: project.Project{ID: "p", Root: testenv.Dir(t)}}
}

// scan replaces a file and returns the whole trace.
func (f *fixture) scan(name, content string) ([]event.Event, error) {
	f.Helper()
	testenv.Write(f, f.p.Root, map[string]string{name: content})
	f.writes++
	if err := os.Chtimes(filepath.Join(f.p.Root, name), time.Time{}, time.Unix(f.writes, 0)); err != nil {
		f.Fatal(err)
	}
	_, err := Scan(f.Context(), f.p, &f.sink)
	events, _ := event.Collect(f.sink.Trace("p"), event.Query{}, 0)
	return events, err
}

func record(eventType, description string, second int) string {
	return fmt.Sprintf(`{"type":%q,"description":%q,"timestamp":"2025-10-26T09:06:%02d","metadata":{}}`, eventType, description, second)
}

func status(records ...string) string {
	return `{"agent":"x","custom_events":[` + strings.Join(records, ",\n") + `]}`
}

func TestTheListSlidesAndIsWiped(t *testing.T) {
	f := newFixture(t)
	a, b, c := record("api_call", "a", 1), record("api_call", "b", 2), record("api_call", "c", 3)
	for _, step := range []struct {
		content string
		want    int
	}{{"", 0}, {status(a, b, b), 3}, {status(a, b, b, c), 4}, {status(b, c), 4}, {`{"agent":"x"}`, 4}, {"\ufeff" + status(c, record("error", "d", 4)), 5}} {
		if events, err := f.scan(StatusFile, step.content); err != nil || len(events) != step.want {
			t.Fatalf("%s: %d events, want %d; %v", step.content, len(events), step.want, err)
		}
	}
	before := f.sink.Commits
	if changed, err := Scan(t.Context(), f.p, &f.sink); changed || err != nil || f.sink.Commits != before {
		t.Errorf("with nothing new: changed %v, %d commits, %v", changed, f.sink.Commits-before, err)
	}
}

func TestValuesAsPythonWritesThem(t *testing.T) {
	events, err := newFixture(t).scan(StatusFile, status(
		`{"type":"db","description":"postgres://u:hunter2secret@h/d NaN","timestamp":"2025-10-26T09:06:02.019096","metadata":{"password": "hunter2secret", "n": NaN}}`,
		`{"type":"db","description":{"rows": 3},"timestamp":"2025-11-26T09:06:02+02:00"}`))
	if err != nil || len(events) != 2 {
		t.Fatal(events, err)
	}
	if e := events[0]; strings.Contains(e.Summary+string(e.Metadata), "hunter2") || !strings.HasSuffix(e.Summary, "NaN") ||
		!e.Time.Equal(time.Date(2025, 10, 26, 9, 6, 2, 19096000, time.Local)) {
		t.Errorf("got %+v", e)
	}
	if e := events[1]; e.Summary != `{"rows":3}` || e.Time.UTC().Hour() != 7 {
		t.Errorf("got %+v", e)
	}
}

func TestBookkeepingIsOurs(t *testing.T) {
	events, _ := newFixture(t).scan(StatusFile, status(
		record("session_traced", "", 1), record("skill_auto_generated", "", 2), record("api_call_execution", "", 3),
		record("test_execution_execution", "", 4), record("pdf_execution", "pdf-skill executed automatically", 5),
		record("test", "", 6), record("test_execution", "", 7), record("query_execution", "", 8), record("ocr", "", 9), record("ocr_execution", "", 10)))
	var work []string
	for _, e := range events {
		if e.Source != event.Self {
			work = append(work, e.Type)
		}
	}
	if want := []string{"test", "test_execution", "query_execution", "ocr"}; len(events) != 10 || !slices.Equal(work, want) {
		t.Errorf("got %q", work)
	}
}

func TestAFaultIsNamedAndLosesNothingElse(t *testing.T) {
	whole := status(record("a", "", 1), record("b", "", 2))
	for content, want := range map[string]string{
		whole[:len(whole)-20]: "line 2: not valid JSON",
		status(record("a", "", 1), `{"type":"b","timestamp":"01/02/2024"}`): "event 2 is left out",
	} {
		f := newFixture(t)
		events, err := f.scan(StatusFile, content)
		if len(events) != 1 || err == nil || !strings.Contains(err.Error(), StatusFile+": "+want) {
			t.Errorf("%s: %d events, %v", content, len(events), err)
		}
		if _, again := Scan(t.Context(), f.p, &f.sink); again == nil || f.sink.Commits != 1 {
			t.Errorf("second scan: %v after %d commits", again, f.sink.Commits)
		}
		if events, err = f.scan(StatusFile, whole); len(events) != 2 || err != nil {
			t.Errorf("once mended: %d events, %v", len(events), err)
		}
	}
}

const logBlock = `# Agent Work Log - Session 2025-10-26-09:05

## Session Information
- **Agent**: Claude (Cortex Agent)
- **Timestamp**: 2025-10-26 09:05:33

## Files Changed This Session
- **Modified**: 7 files

### Changed Files
- **Modified**: a.py, b.py (and 5 more)

## Problems Solved This Session
- **Fix**: Fix the retry

## Current Repository State
- **Git Status**: 7 files changed
- **Branch**: main
- **Last Commit**: Add retries
`

func TestLog(t *testing.T) {
	f := newFixture(t)
	rule := "\n\n" + strings.Repeat("=", 80) + "\n\n"
	later := strings.ReplaceAll(logBlock, "09:05", "10:05")
	events, err := f.scan(LogFile, logBlock+rule+later)
	if err != nil || len(events) != 2 {
		t.Fatal(events, err)
	}
	e := events[0]
	if got := fmt.Sprintf("%s %s %s %s %s", e.Time.Format(time.DateTime), e.Summary, e.Branch, e.Paths, e.Items); got != "2025-10-26 09:05:33 Add retries main [a.py b.py] [Fix the retry]" {
		t.Errorf("got %s", got)
	}
	cut := strings.ReplaceAll(logBlock[70:]+rule+later+"\nfree text\n", "\n", "\r\n")
	if events, _ = f.scan(LogFile, cut); len(events) != 2 {
		t.Errorf("after the log was cut: %d events", len(events))
	}
}

func FuzzParse(f *testing.F) {
	f.Add(status(record("a", "b", 1), record("a", "b", 1)))
	f.Add(logBlock)
	f.Fuzz(func(t *testing.T, content string) {
		recorded, _ := parseStatus([]byte(content))
		sessions, _ := parseLog([]byte(content))
		for _, e := range append(recorded, sessions...) {
			if e.ID == "" || e.Time.IsZero() {
				t.Fatalf("%+v", e)
			}
		}
	})
}

func BenchmarkParse100k(b *testing.B) {
	records := make([]string, 100_000)
	for i := range records {
		records[i] = fmt.Sprintf(`{"type":"api_call","description":"GET /users/%d","timestamp":"2025-10-26T09:06:02.%06d","metadata":{"status": 200}}`, i, i)
	}
	data := []byte(status(records...))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if events, err := parseStatus(data); err != nil || len(events) != len(records) {
			b.Fatal(len(events), err)
		}
	}
}
