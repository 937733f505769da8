package engine

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

type retryHost struct {
	Host
	retries int
}

func (h *retryHost) SettleAgain(string) { h.retries++ }

func TestBusyFileAsksForAnotherPass(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	host := &retryHost{}
	e := openEngine(t, host)
	e.writer.Wait = 0
	j, err := e.beginIn(t.Context(), Call{}, project.Project{ID: "p", Root: testenv.Dir(t)})
	check(err)
	defer j.end()

	lock, err := os.Create(filepath.Join(j.project.Root, "a.md.lock"))
	check(err)
	check(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	for _, want := range []writer.Outcome{writer.Held, writer.Created} {
		report, err := j.apply("test", writer.Edit{Target: writer.InProject(j.project, "a.md"), Change: writer.File{Content: "a\n"}})
		check(err)
		if report.Results[0].Outcome != want || host.retries != 1 {
			t.Fatalf("got %+v and %d retries, want %s and 1", report.Results[0], host.retries, want)
		}
		_ = lock.Close()
	}
}

func TestFailedWriteIsOneFault(t *testing.T) {
	e := openEngine(t, nil)
	call := Call{Dir: testenv.Repo(t, nil)}
	added, err := e.Add(t.Context(), call, AddRequest{})
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"Write the guide", "Publish the guide"} {
		_, err := e.Note(t.Context(), call, NoteRequest{Drafts: []notes.Draft{{ID: notes.NewID(), Kind: notes.Next, Text: text}}})
		if err := errors.Join(err, os.Chmod(filepath.Join(call.Dir, "STATUS.md"), 0o444)); err != nil {
			t.Fatal(err)
		}
	}
	e.Pass(t.Context(), added.Project.ID, Settle)
	faults, err := e.faults(added.Project.ID)
	if err != nil || len(faults) != 1 || len(faults[0].Messages) != 1 || !strings.HasSuffix(faults[0].Messages[0], "STATUS.md: the file is read-only") {
		t.Errorf("got %+v, %v", faults, err)
	}

	// An alert runs the report's step, whose fault is not the alert's as well.
	burst := make([]event.Event, 50)
	for i := range burst {
		burst[i] = event.Event{ID: notes.NewID(), Time: time.Now().Add(-time.Duration(i) * time.Hour), Source: event.User, Kind: event.Custom, Type: "api_call", Summary: "fetched"}
	}
	if err := errors.Join(e.sink().add(added.Project.ID, burst...), os.Chmod(filepath.Join(call.Dir, "Synapse_RECOMMENDATIONS.md"), 0o444)); err != nil {
		t.Fatal(err)
	}
	e.Pass(t.Context(), added.Project.ID, Alert)
	if faults, err = e.faults(added.Project.ID); err != nil || len(faults) != 2 || faults[0].Step != "report" {
		t.Errorf("after an alert, got %+v, %v", faults, err)
	}

	e.setFaults(added.Project, alertStep, []string{"the folder was away"})
	e.Pass(t.Context(), added.Project.ID, Recommend)
	if faults, err = e.faults(added.Project.ID); err != nil || len(faults) != 2 || faults[0].Step != "report" {
		t.Errorf("an alert's fault outlasts recommending: %+v, %v", faults, err)
	}
}
