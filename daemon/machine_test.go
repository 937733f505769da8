package daemon

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/rpc"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

const quiet = 100 * time.Millisecond

// machine is a scratch home with a vault, and a daemon in this process whose
// wall clock the test can move.
type machine struct {
	*testing.T
	paths  config.Paths
	vault  string
	rescan chan os.Signal
	ahead  atomic.Int64 // of the real clock
	zone   atomic.Pointer[time.Location]
}

// startMachine starts at 09:00 tomorrow, so no test meets midnight by chance
// and no file is dated after the clock.
func startMachine(t *testing.T) *machine {
	home := testenv.Home(t)
	m := &machine{T: t, vault: filepath.Join(home, "vault"), rescan: make(chan os.Signal)}
	m.zone.Store(time.Local)
	var err error
	m.paths, err = config.FindPaths()
	m.check(err)
	year, month, day := time.Now().Date()
	m.jump(time.Until(time.Date(year, month, day+1, 9, 0, 0, 0, time.Local)))
	testenv.Write(t, home, map[string]string{
		"vault/MEMORY.md": "# Memory\n\n## Active Projects\n", ".claude/projects/.keep": "",
		".config/brainsyncd/config.toml": fmt.Sprintf("quiet = %q\nsecond_brain_path = %q\n", quiet, m.vault),
	})
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- Run(ctx, Options{Paths: m.paths, Now: m.now, Tick: quiet, Rescan: m.rescan}) }()
	t.Cleanup(func() {
		stop()
		m.check(<-stopped)
	})
	testenv.Eventually(t, "the daemon", func() bool {
		_, err := rpc.AskDaemon(ctx, m.paths, engine.Status, engine.Call{Dir: home}, engine.None{})
		return err == nil
	})
	return m
}

func (m *machine) now() time.Time {
	return time.Now().Add(time.Duration(m.ahead.Load())).In(m.zone.Load())
}
func (m *machine) jump(by time.Duration) { m.ahead.Add(int64(by)) }

func (m *machine) check(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func ask[Request, Result any](m *machine, op engine.Op[Request, Result], dir string, request Request) Result {
	m.Helper()
	result, err := rpc.AskDaemon(m.Context(), m.paths, op, engine.Call{Dir: dir}, request)
	m.check(err)
	return result
}

// addProject registers a new repository.
func (m *machine) addProject(name string) string {
	root := filepath.Join(m.paths.Home, "code", name)
	testenv.Write(m, root, map[string]string{"README.md": "# " + name + "\n", "TODO.md": "- [ ] Add an export\n", ".gitignore": "build/\n"})
	testenv.Git(m, root, "init", "-q", "-b", "main")
	testenv.Git(m, root, "config", "gc.auto", "0") // it would detach, and outlive the test
	testenv.Git(m, root, "config", "maintenance.auto", "false")
	testenv.Git(m, root, "add", "-A")
	m.commit(root, "Start "+name)
	ask(m, engine.Add, root, engine.AddRequest{})
	return root
}

// commit commits the changes to tracked files, at the machine's time.
func (m *machine) commit(root, subject string) {
	at := m.now().Format(time.RFC3339)
	m.Setenv("GIT_COMMITTER_DATE", at)
	testenv.Git(m, root, "commit", "-qa", "--allow-empty", "--date", at, "-m", subject)
}

// edit changes a file at the machine's time.
func (m *machine) edit(root, name, text string) {
	testenv.Write(m, root, map[string]string{name: text})
	m.check(os.Chtimes(filepath.Join(root, name), m.now(), m.now()))
}

func (m *machine) dailyNote() string {
	return filepath.Join(m.vault, "daily", m.now().Format(time.DateOnly)+".md")
}

// await waits until a file holds a text.
func (m *machine) await(path, text string) {
	m.Helper()
	testenv.Eventually(m, fmt.Sprintf("%q in %s", text, path), func() bool {
		content, _ := os.ReadFile(path)
		return bytes.Contains(content, []byte(text))
	})
}

// rest waits until the daemon has done no work for a few quiet periods.
func (m *machine) rest() {
	for idle := 0; idle < 4; time.Sleep(quiet) {
		var stacks strings.Builder
		m.check(pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		if idle++; strings.Contains(stacks.String(), "inTurn") || strings.Contains(stacks.String(), "internal/engine.") {
			idle = 0
		}
	}
}

// events returns a project's events of some kinds, but for our own bookkeeping.
func (m *machine) events(root string, kinds ...event.Kind) (events []event.Event) {
	for request := (engine.LogRequest{Kinds: kinds}); ; {
		page := ask(m, engine.Log, root, request)
		if events, request.Resume = append(events, page.Events...), page.Next; page.Next == nil {
			return slices.DeleteFunc(events, func(e event.Event) bool { return e.Source == event.Self })
		}
	}
}

func (m *machine) expectNoFault() {
	m.Helper()
	status := ask(m, engine.Status, m.paths.Home, engine.None{})
	for _, p := range status.Projects {
		if status.Faults = append(status.Faults, p.Faults...); p.Held != nil {
			m.Errorf("%s no longer updates %+v", p.Name, p.Held)
		}
	}
	if status.Faults != nil {
		m.Errorf("status has faults: %+v", status.Faults)
	}
}
