package hook_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/store"
)

// BenchmarkHook runs the real binary, turn about with an empty Go program, in
// a project of a million events. The budgets are 4x-empty, and 100 worst-ms.
func BenchmarkHook(b *testing.B) {
	bin := testenv.Dir(b)
	testenv.Write(b, bin, map[string]string{"empty.go": "package main\n\nfunc main() {}\n"})
	for _, source := range []string{"../../cmd/brainsyncd", filepath.Join(bin, "empty.go")} {
		if out, err := exec.Command("go", "build", "-o", bin, source).CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
	}
	w := newWorld(b)
	dir := w.learned(false)
	w.fill(1e6)
	for i := range 20 {
		w.add(w.repo(nil), fmt.Sprint("other", i), false)
	}
	for i, kind := range slices.Repeat([]notes.Kind{notes.Active, notes.Next, notes.Bug, notes.Gotcha, notes.Decision}, 3) {
		w.note(dir, kind, fmt.Sprint(i, strings.Repeat(" a reading from the "+string(kind), 10)))
	}
	measure := func(name, input string, spoil func(*exec.Cmd)) {
		testenv.Write(b, bin, map[string]string{"input": input})
		b.Run(name, func(b *testing.B) {
			var empty, hook []timing
			for b.Loop() {
				empty, hook = append(empty, timed(b, bin, "empty", func(*exec.Cmd) {})), append(hook, timed(b, bin, "brainsyncd", spoil))
			}
			report(b, empty, hook)
		})
	}
	asIs, start := func(*exec.Cmd) {}, payload(dir, "SessionStart")
	measure("brief, no daemon", start, asIs)
	daemon := w.daemonProcess(filepath.Join(bin, "brainsyncd"))
	do(w, dir, engine.Sync, engine.SyncRequest{}) // waits out the first pass
	measure("brief", start, asIs)
	measure("tool call", payload(dir, "PostToolUse", readTool), asIs)
	measure("failure", payload(dir, "PostToolUse", `"tool_name":"Bash"`, command, fmt.Sprintf(`"tool_response":%q`, complaint)), asIs)
	_ = daemon.Signal(syscall.SIGSTOP)
	measure("brief, frozen daemon", start, asIs)
	measure("end, frozen daemon", payload(dir, "SessionEnd"), asIs)
	for name, spoil := range w.mishaps() {
		measure(name, start, spoil)
	}
}

// fill adds commands and prompts to the first project, 30 seconds apart.
func (w *world) fill(events int) {
	db, err := store.Open(w.paths.Store())
	if err != nil {
		w.Fatal(err)
	}
	defer db.Close()
	var batch event.Batch
	id, start := w.firstProject(), time.Now().Add(-2*time.Hour-time.Duration(events)*30*time.Second)
	for i := 1; i <= events; i++ {
		e := event.Event{
			ID: fmt.Sprint(i), Time: start.Add(time.Duration(i) * 30 * time.Second), Source: event.Claude, Session: fmt.Sprint("s", i/200),
			Kind: event.Command, Summary: fmt.Sprintf("go test ./pkg%d", i%50), Outcome: event.Passed,
		}
		if i%20 == 0 {
			e.Kind, e.Summary, e.Outcome = event.Prompt, fmt.Sprintf("add a check to package %d", i), ""
		}
		if batch.Add(id, e); i%50_000 == 0 {
			if err := db.Commit(batch); err != nil {
				w.Fatal(err)
			}
			batch = event.Batch{}
		}
	}
}

type timing struct{ wall, cpu time.Duration }

func timed(b *testing.B, bin, program string, spoil func(*exec.Cmd)) timing {
	stdin, err := os.Open(filepath.Join(bin, "input"))
	if err != nil {
		b.Fatal(err)
	}
	defer stdin.Close()
	cmd := exec.Command(filepath.Join(bin, program), "hook", "claude")
	cmd.Stdin, cmd.Stdout = stdin, io.Discard
	spoil(cmd)
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatal(err)
	}
	return timing{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
}

func report(b *testing.B, empty, hook []timing) {
	sorted := func(timings []timing, part func(timing) time.Duration) (ms []float64) {
		for _, t := range timings {
			ms = append(ms, part(t).Seconds()*1e3)
		}
		slices.Sort(ms)
		return ms
	}
	wall, cpu, middle := func(t timing) time.Duration { return t.wall }, func(t timing) time.Duration { return t.cpu }, len(hook)/2
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(sorted(hook, wall)[middle], "median-ms")
	b.ReportMetric(sorted(hook, wall)[len(hook)-1], "worst-ms")
	b.ReportMetric(sorted(hook, wall)[middle]/sorted(empty, wall)[middle], "x-empty")
	b.ReportMetric(sorted(hook, cpu)[middle]/sorted(empty, cpu)[middle], "x-empty-cpu")
}
