package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// home is a scratch home in which the real binary runs, for the tests that a
// script cannot express. Commands run in its project, app.
type home struct {
	*testing.T
	dir, app, vault, data string
	env                   []string
}

// newHome has no project yet. Its time zone is one where it is about noon, so
// that the day does not end during a test.
func newHome(t *testing.T) *home {
	dir := testenv.Dir(t)
	h := &home{T: t, dir: dir, app: dir + "/app", vault: dir + "/vault", data: dir + "/.local/share/brainsyncd"}
	h.env = append([]string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE"), "TZ=" + zoneAt(12)}, testenv.GitEnv...)
	testenv.Write(t, dir, map[string]string{
		"vault/MEMORY.md": "# Memory\n\n## Active Projects\n\n## People\n\nKept by hand.\n", ".claude/projects/.keep": "",
		// The daemon looks at its binary and the time zone when the schedule is due, or after a minute.
		".config/brainsyncd/config.toml": "quiet = '100ms'\nschedule = '@every 1s'\nsecond_brain_path = '~/vault'\n",
	})
	return h
}

// zoneAt names a time zone in which it is now that hour, from 11 to 14.
func zoneAt(hour int) string {
	return fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-hour)
}

func (h *home) addApp() *home {
	testenv.Write(h, h.app, map[string]string{"README.md": "# App\n", "TODO.md": "- [ ] Add an export\n"})
	testenv.Git(h, h.app, "init", "-q", "-b", "main")
	testenv.Git(h, h.app, "config", "maintenance.auto", "false") // it would detach, and outlive the test
	testenv.Git(h, h.app, "add", "-A")
	h.commitAt(time.Now().AddDate(0, 0, -40), "Start")
	h.run("add")
	return h
}

func (h *home) check(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *home) command(args ...string) *exec.Cmd {
	cmd := exec.Command("brainsyncd", args...)
	cmd.Dir, cmd.Env = h.app, h.env
	return cmd
}

func (h *home) run(args ...string) string {
	h.Helper()
	var out, complaints bytes.Buffer
	cmd := h.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &complaints
	if err := cmd.Run(); err != nil {
		h.Fatalf("brainsyncd %s: %v\n%s%s", strings.Join(args, " "), err, &out, &complaints)
	}
	return out.String()
}

func (h *home) commit(subject string) { h.commitAt(time.Now(), subject) }

func (h *home) commitAt(at time.Time, subject string) {
	date := at.Format(time.RFC3339)
	cmd := exec.Command("git", "-C", h.app, "commit", "-q", "--allow-empty", "--date", date, "-m", subject)
	cmd.Env = append([]string{"GIT_COMMITTER_DATE=" + date}, h.env...)
	h.check(cmd.Run())
}

// startDaemon returns once the project is watched.
func (h *home) startDaemon() *exec.Cmd {
	return h.startAsDaemon(h.command("run"))
}

func (h *home) startAsDaemon(daemon *exec.Cmd) *exec.Cmd {
	h.check(daemon.Start())
	h.Cleanup(func() { stop(daemon) })
	testenv.Eventually(h, "the daemon", func() bool { return h.status().Projects[0].Watching != "" })
	return daemon
}

func stop(process *exec.Cmd) {
	_ = process.Process.Signal(syscall.SIGCONT)
	_ = process.Process.Signal(syscall.SIGTERM)
	_ = process.Wait()
}

func (h *home) status() (status engine.StatusResult) {
	h.Helper()
	h.check(json.Unmarshal([]byte(h.run("status", "--json")), &status))
	return status
}

// awaitText waits until read returns something that holds a text.
func (h *home) awaitText(text string, read func() string) {
	h.Helper()
	var last string
	defer func() {
		if !strings.Contains(last, text) {
			log, _ := os.ReadFile(h.data + "/daemon.log")
			h.Logf("last seen:\n%s\nthe daemon's log:\n%s", last, log)
		}
	}()
	testenv.Eventually(h, fmt.Sprintf("%q", text), func() bool {
		last = read()
		return strings.Contains(last, text)
	})
}

func (h *home) awaitStatus(text string) {
	h.Helper()
	h.awaitText(text, func() string { return h.run("status") })
}

// awaitHealth waits until status has no line of a fault.
func (h *home) awaitHealth() {
	h.Helper()
	h.awaitText("healthy", func() string {
		if s := h.status(); s.Faults != nil || s.Projects[0].Faults != nil || s.Projects[0].Held != nil {
			return h.run("status")
		}
		return "healthy"
	})
}

// matching returns the content of the files that match a pattern.
func matching(pattern string) string {
	var all []byte
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		all = append(all, content...)
	}
	return string(all)
}

func (h *home) dailyNotes() string { return matching(h.vault + "/daily/????-??-??.md") }
func (h *home) memory() string     { return matching(h.vault + "/MEMORY.md") }

// awaitDispatch waits until the day's note and MEMORY.md both hold a text.
func (h *home) awaitDispatch(text string) {
	h.Helper()
	h.awaitText(text, h.dailyNotes)
	h.awaitText(text, h.memory)
}

func (h *home) events(flags ...string) (events []event.Event) {
	h.Helper()
	for line := range strings.Lines(h.run(append([]string{"log", "--json"}, flags...)...)) {
		var e event.Event
		h.check(json.Unmarshal([]byte(line), &e))
		events = append(events, e)
	}
	return events
}

// files returns the content of each regular file below a folder, by its path.
func (h *home) files(dir string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // a file may go meanwhile
		if err == nil && entry.Type().IsRegular() {
			if content, err := os.ReadFile(path); err == nil {
				files[path] = string(content)
			}
		}
		return nil
	})
	return files
}
