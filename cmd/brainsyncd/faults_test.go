package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// watchedHome has a running daemon that has dispatched its project once.
func watchedHome(t *testing.T) (*home, *exec.Cmd) {
	t.Parallel()
	h := newHome(t).addApp()
	return h, h.startDispatching()
}

func (h *home) startDispatching() *exec.Cmd {
	daemon := h.startDaemon()
	h.commit("fix: trim the readings")
	h.awaitDispatch("rim the readings")
	return daemon
}

// ship commits a feature, and waits until the daemon has synced the project itself.
func (h *home) ship(feature string) {
	h.Helper()
	h.commit("feat: add " + feature)
	h.awaitText(feature, func() string { return matching(h.app + "/CHANGELOG.md") })
}

func (h *home) expectAbsent(path string) {
	h.Helper()
	if _, err := os.Lstat(path); err == nil {
		h.Fatalf("%s was created", path)
	}
}

func TestVanishedVault(t *testing.T) {
	h, _ := watchedHome(t)
	h.check(os.Rename(h.vault, h.vault+".away"))
	h.ship("tide tables")
	h.awaitStatus("vault cannot be reached")
	h.expectAbsent(h.vault)
	h.check(os.Rename(h.vault+".away", h.vault))
	h.awaitDispatch("tide tables")
	h.awaitHealth()
}

func TestEvictedNotes(t *testing.T) {
	h, _ := watchedHome(t)
	notes, _ := filepath.Glob(h.vault + "/daily/*.md")
	stub := func(path string) string { return filepath.Dir(path) + "/." + filepath.Base(path) + ".icloud" }
	for feature, note := range map[string]string{"tide tables": notes[0], "tide charts": h.vault + "/MEMORY.md"} {
		h.check(os.Link(note, h.dir+"/cloud"))
		h.check(os.Rename(note, stub(note)))
		h.run("note", "active", "Draw "+feature)
		h.ship(feature)
		h.awaitStatus(filepath.Base(note))
		h.awaitStatus("iCloud")
		h.expectAbsent(note)
		h.check(os.Rename(h.dir+"/cloud", note))
		h.check(os.Remove(stub(note)))
		h.awaitDispatch(feature)
		h.awaitHealth()
	}
}

func TestDeletedAndClonedAgain(t *testing.T) {
	h, _ := watchedHome(t)
	h.run("note", "fact", "Tides come twice a day")
	testenv.Git(t, h.dir, "clone", "-q", "--bare", "app", "backup.git")
	root, memory := h.app, h.memory()
	testenv.Eventually(t, "the folder to go", func() bool { return os.RemoveAll(root) == nil })
	h.app = h.dir
	h.awaitStatus("is missing, so the project is paused")
	h.expectAbsent(root)
	if h.memory() != memory {
		t.Errorf("MEMORY.md became\n%s", h.memory())
	}
	testenv.Git(t, h.dir, "clone", "-q", "backup.git", "app")
	h.app = root
	h.ship("tide tables")
	h.awaitDispatch("tide tables")
	h.awaitHealth()
	if notes, commits := h.events("--kind", "note"), h.events("--kind", "commit"); len(notes) != 1 || len(commits) != 3 {
		t.Errorf("the trace has %+v and %+v", notes, commits)
	}
	if changes := testenv.Git(t, root, "status", "--porcelain"); changes != "" {
		t.Errorf("git status shows\n%s", changes)
	}
}

func TestMovedRepository(t *testing.T) {
	h, _ := watchedHome(t)
	h.run("note", "fact", "Tides come twice a day")
	old := h.app
	h.app = h.dir + "/elsewhere"
	h.check(os.Rename(old, h.app))
	h.awaitStatus("if it moved, run `brainsyncd add` in its new place")
	h.run("add")
	h.ship("tide tables")
	h.awaitDispatch("tide tables")
	h.awaitHealth()
	h.expectAbsent(old)
	if projects, notes := h.status().Projects, h.events("--kind", "note"); len(projects) != 1 || len(notes) != 1 {
		t.Errorf("there are %+v, with %+v", projects, notes)
	}
}

func TestRewrittenAndTruncatedTranscript(t *testing.T) {
	h, _ := watchedHome(t)
	session, start := testenv.Session{Home: h.dir, Root: h.app, ID: "s"}, time.Now().Add(-time.Hour)
	turn := func(n int) string { return session.Turn(n, start, fmt.Sprint("Add column ", n), "go test ./...", "") }
	testenv.Append(t, session.Path(), "")
	for _, step := range []struct {
		content string
		prompts int
	}{
		{turn(1) + turn(2) + turn(3)[:40], 2}, // a torn tail
		{turn(1) + turn(2) + turn(3), 3},
		{turn(4), 4},                     // shorter
		{turn(5), 5},                     // as long, with other bytes
		{turn(6) + turn(1) + turn(5), 6}, // longer, and partly known
		{"", 6},
		{turn(7), 7},
	} {
		h.check(os.WriteFile(session.Path(), []byte(step.content), 0o644))
		// Unlike log, export reads no source, so this is the daemon's own doing.
		h.awaitText(fmt.Sprint("Add column ", step.prompts), func() string { return h.run("export") })
		if events := h.events("--source", "claude"); len(events) != 2*step.prompts {
			t.Fatalf("%d turns gave %+v", step.prompts, events)
		}
	}
	h.awaitHealth()
}

func TestEditorInTheSameNote(t *testing.T) {
	h, _ := watchedHome(t)
	notes, _ := filepath.Glob(h.vault + "/daily/*.md")
	for n := range 12 {
		h.commit(fmt.Sprintf("feat: add report %d", n))
		time.Sleep(time.Duration(n) * 25 * time.Millisecond) // to meet the daemon at each point of its sync
		typed := fmt.Sprintf("\nThought %d.\n", n)
		if n%2 == 0 {
			testenv.Append(t, notes[0], typed)
			continue
		}
		file, err := os.OpenFile(notes[0], os.O_RDWR, 0) // an editor that saves in place
		h.check(err)
		text := testenv.Read(t, notes[0]) + typed
		h.check(file.Truncate(0))
		_, err = file.WriteString(text)
		h.check(err)
		h.check(file.Close())
	}
	h.run("note", "active", "Draw tide charts")
	h.awaitDispatch("tide charts")
	h.awaitHealth()
	note := h.dailyNotes()
	for n := range 12 {
		if strings.Count(note, fmt.Sprintf("\nThought %d.\n", n)) != 1 || strings.Count(note, "sync from app") != 1 {
			t.Fatalf("thought %d or the block is not there once:\n%s", n, note)
		}
	}
}

func TestSixteenClientsDuringIngest(t *testing.T) {
	h, _ := watchedHome(t)
	session := testenv.Session{Home: h.dir, Root: h.app, ID: "s"}
	var turns strings.Builder
	for n := range 2000 {
		turns.WriteString(session.Turn(n, time.Now().Add(-time.Hour), fmt.Sprint("Add column ", n), "go test ./...", ""))
	}
	testenv.Append(t, session.Path(), turns.String())
	var clients sync.WaitGroup
	for n := range 16 {
		clients.Go(func() {
			for _, args := range [][]string{{"record", "reading", fmt.Sprint(n)}, {"search", "column"}, {"status"}} {
				if out, err := h.command(args...).CombinedOutput(); err != nil {
					t.Errorf("%v: %v: %s", args, err, out)
				}
			}
		})
	}
	clients.Wait()
	if records, read := h.events("--type", "reading"), h.events("--source", "claude"); len(records) != 16 || len(read) != 4000 {
		t.Errorf("the trace has %d records and %d events of the transcript", len(records), len(read))
	}
}

func TestReplacedBinary(t *testing.T) {
	h := newHome(t).addApp() // not parallel: a fork elsewhere would hold the new binary open for writing
	original, err := exec.LookPath("brainsyncd")
	h.check(err)
	program := testenv.Read(t, original)
	install := func(name, content string) {
		h.check(os.WriteFile(h.dir+"/new", []byte(content), 0o755))
		h.check(os.Rename(h.dir+"/new", filepath.Join(h.dir, name)))
	}
	install("v1", program)
	h.check(os.Symlink("v1", h.dir+"/brainsyncd"))
	daemon := exec.Command(h.dir+"/brainsyncd", "run")
	daemon.Env = append(daemon.Env, h.env...)
	daemon.Env = append(daemon.Env, "PATH="+h.dir+":"+os.Getenv("PATH")) // testscript keeps only the base name
	h.startAsDaemon(daemon)
	expectStarts := func(n int, feature string) {
		t.Helper()
		starts := func() int { return strings.Count(matching(h.data+"/daemon.log"), "msg=started") }
		testenv.Eventually(t, fmt.Sprint(n, " starts"), func() bool { return starts() >= n })
		h.ship(feature)
		if running := h.status().Daemon; running == nil || running.PID != daemon.Process.Pid || starts() != n {
			t.Fatalf("after %d starts the daemon is %+v, want start %d of process %d", starts(), running, n, daemon.Process.Pid)
		}
	}

	install("v1", "#!/bin/sh\necho tried >> \"$HOME/tries\"; exit 1\n")
	h.awaitText("tried\ntried", func() string { return matching(h.dir + "/tries") })
	expectStarts(1, "tide tables")
	install("v1", program) // as dpkg and go install do
	expectStarts(2, "tide charts")
	install("v2", program) // as Homebrew does
	h.check(os.Symlink("v2", h.dir+"/link"))
	h.check(os.Rename(h.dir+"/link", h.dir+"/brainsyncd"))
	expectStarts(3, "tide alerts")
}
