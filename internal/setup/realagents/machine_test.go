package realagents

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// testScript fails until it is given a variable.
const testScript = `#!/bin/sh
[ -n "$TIDE_DB" ] || { echo 'Error: environment variable TIDE_DB is not set' >&2; exit 1; }
echo ok
`

// machine is a user's home, with brainsyncd installed and one project registered.
type machine struct {
	*testing.T
	home, project string
	agents        string // the folder of their programs
	binary        string
	env           []string
	model         *model
}

func newMachine(t *testing.T) *machine {
	agents := os.Getenv("BRAINSYNCD_AGENTS")
	if agents == "" {
		t.Skip("skipped: needs the agents' programs; see docs/agents.md")
	}
	node, err := exec.LookPath("node")
	if err != nil {
		t.Fatal(err)
	}
	top := testenv.Dir(t)
	m := &machine{
		T: t, agents: agents, model: newModel(t),
		home: filepath.Join(top, "home"), project: filepath.Join(top, "home", "tides"), binary: filepath.Join(top, "bin", "brainsyncd"),
	}
	if out, err := exec.Command("go", "build", "-o", m.binary, "../../../cmd/brainsyncd").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	// The data folder is moved, to a name that needs quoting, and brainsyncd is not on PATH.
	m.env = append([]string{
		"HOME=" + m.home, "XDG_DATA_HOME=" + filepath.Join(m.home, "my data"), "TMPDIR=" + filepath.Join(top, "tmp"),
		"PATH=" + filepath.Dir(node) + ":/usr/bin:/bin", "SHELL=/bin/bash",
	}, testenv.GitEnv...)
	testenv.Write(t, top, map[string]string{"tmp/.keep": "", "home/tides/test.sh": testScript})
	m.run("/bin/chmod", "+x", "test.sh")
	testenv.Git(t, m.project, "init", "-q", "-b", "main")
	testenv.Commit(t, m.project, "Start", nil)
	m.brainsyncd("add")
	return m
}

func (m *machine) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = m.project, m.env, 10*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}

func (m *machine) run(program string, args ...string) string {
	m.Helper()
	ctx, cancel := context.WithTimeout(m.Context(), 2*time.Minute)
	defer cancel()
	out, err := m.command(ctx, program, args...).CombinedOutput()
	if err != nil {
		m.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	m.Logf("%s %s\n%s", filepath.Base(program), strings.Join(args, " "), out)
	return string(out)
}

func (m *machine) brainsyncd(args ...string) string {
	m.Helper()
	return m.run(m.binary, args...)
}

func (m *machine) agent(name event.Source, args ...string) {
	m.Helper()
	m.run(filepath.Join(m.agents, string(name)), args...)
}

// startDaemon runs one until the test ends.
func (m *machine) startDaemon() {
	daemon := m.command(m.Context(), m.binary, "run")
	if err := daemon.Start(); err != nil {
		m.Fatal(err)
	}
	m.Cleanup(func() { _ = daemon.Wait() })
	testenv.Eventually(m, "the daemon", func() bool { return !strings.Contains(m.brainsyncd("status"), "not running") })
}

func (m *machine) trace() (events []event.Event) {
	for line := range strings.Lines(m.brainsyncd("log", "--json")) {
		var e event.Event
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			m.Fatal(err)
		}
		events = append(events, e)
	}
	return events
}

func (m *machine) brain() string {
	found, _ := filepath.Glob(filepath.Join(m.home, ".claude/projects/*/memory/brain.md"))
	if len(found) != 1 {
		m.Fatalf("brain.md is at %q", found)
	}
	return testenv.Read(m, found[0])
}
