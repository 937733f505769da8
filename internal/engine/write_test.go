package engine

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/config"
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
	testenv.Home(t)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	paths, err := config.FindPaths()
	check(err)
	host := &retryHost{}
	e, err := Open(Options{Paths: paths, Host: host})
	check(err)
	defer e.Close()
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
