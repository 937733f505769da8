package daemon

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func TestADirtyRepositoryAndABadLogCostNothingAtRest(t *testing.T) {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	runs := filepath.Join(bin, "runs")
	if err := os.WriteFile(filepath.Join(bin, "git"), fmt.Appendf(nil, "#!/bin/sh\necho >> '%s'\nexec '%s' \"$@\"\n", runs, git), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	m := startMachine(t)
	root := m.addProject("app")
	m.edit(root, "README.md", "# Unfinished\n")
	testenv.Append(t, testenv.Session{Home: m.paths.Home, Root: root, ID: "s"}.Path(), "no JSON\n")
	m.await(m.paths.Log(), "s.jsonl")
	activity := func() string {
		stored, err := os.Stat(m.paths.Store())
		m.check(err)
		return fmt.Sprint(stored.ModTime(), testenv.Read(t, m.paths.Log()), strings.Count(testenv.Read(t, runs), "\n"))
	}
	// The daemon looks at its clock once a tick, so this is ten minutes to it.
	testenv.Eventually(t, "ten ticks with no write and no git", func() bool {
		m.rest()
		before := activity()
		time.Sleep(10 * quiet)
		return activity() == before
	})
}

func TestAThousandTriggersMakeOnePass(t *testing.T) {
	loop := &projectLoop{wake: newSignal()}
	for n := range 1000 {
		loop.tell(news{stirred: n == 1, settle: n == 500})
	}
	if len(loop.wake) != 1 || loop.take() != (news{stirred: true, settle: true}) || loop.take() != (news{}) {
		t.Error("the triggers were not merged into one")
	}
}
