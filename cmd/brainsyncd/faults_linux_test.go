package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// isolated runs the calling test again in user and mount namespaces of its own,
// where it may mount and set limits, and reports whether this is that run.
func isolated(t *testing.T) bool {
	const marker = "BRAINSYNCD_TEST_ISOLATED"
	if os.Getenv(marker) != "" {
		return true
	}
	t.Parallel()
	if out, err := exec.Command("unshare", "-Urm", "mount", "-t", "tmpfs", "none", t.TempDir()).CombinedOutput(); err != nil {
		t.Skipf("skipped: needs to mount in a user namespace: %v: %s", err, out)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("unshare", "-Urm", self, "-test.run=^"+t.Name()+"$", "-test.timeout=5m", "-test.v")
	cmd.Env = append(os.Environ(), marker+"=1")
	switch out, err := cmd.CombinedOutput(); {
	case err != nil:
		t.Fatalf("%v\n%s", err, out)
	case strings.Contains(string(out), "--- SKIP"):
		t.Skipf("%s", out)
	}
	return false
}

// mountSmallDisk puts a folder, with what it holds, on a file system of its own.
func (h *home) mountSmallDisk(dir string) {
	h.check(os.MkdirAll(dir, 0o700))
	files := h.files(dir)
	h.check(syscall.Mount("none", dir, "tmpfs", 0, "size=4m,mode=700"))
	h.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	testenv.Write(h, "/", files)
}

// fill takes all the space of a disk, and returns the file that holds it.
func (h *home) fill(dir string) string {
	h.run("sync") // waits for a pass under way, which would free the space of the files it replaced
	if err := os.WriteFile(dir+"/.ballast", make([]byte, 8<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		h.Fatalf("the disk did not fill: %v", err)
	}
	return dir + "/.ballast"
}

func TestFullDiskUnderTheStore(t *testing.T) {
	if !isolated(t) {
		return
	}
	h := newHome(t)
	h.mountSmallDisk(h.data)
	daemon := h.addApp().startDispatching()
	ballast := h.fill(h.data)
	stored := 0
	for ; ; stored++ {
		out, err := h.command("record", "reading", strings.Repeat(fmt.Sprint(stored, " "), 1000)).CombinedOutput()
		if err != nil && !strings.Contains(string(out), "no space left") {
			t.Fatalf("record failed with %s", out)
		} else if err != nil {
			break
		}
	}
	session := testenv.Session{Home: h.dir, Root: h.app, ID: "s"}
	for n := range 500 {
		testenv.Append(t, session.Path(), session.Turn(n, time.Now().Add(-time.Hour), fmt.Sprint("Add column ", n), "go test ./...", ""))
	}
	h.commit("feat: add tide tables")
	h.awaitStatus("disk is full")
	stop(daemon)
	h.awaitStatus("disk is full")
	h.startDaemon()
	h.awaitStatus("disk is full")

	h.check(os.Remove(ballast))
	h.awaitText("Add column 499", func() string { return h.run("export") })
	h.awaitText("tide tables", h.dailyNotes)
	h.awaitHealth()
	if records := h.events("--type", "reading"); len(records) != stored {
		t.Errorf("%d records were acknowledged and %d are stored", stored, len(records))
	}
}

func TestFullDiskUnderTheVault(t *testing.T) {
	if !isolated(t) {
		return
	}
	h := newHome(t)
	h.mountSmallDisk(h.vault)
	h.addApp().startDispatching()
	before := h.dailyNotes() + h.memory()
	ballast := h.fill(h.vault)
	h.ship("tide tables")
	h.awaitStatus("no space left")
	if after := h.dailyNotes() + h.memory(); after != before {
		t.Errorf("the vault became\n%s", after)
	}
	h.check(os.Remove(ballast))
	h.awaitDispatch("tide tables")
	h.awaitHealth()
}

func TestReadOnlyVault(t *testing.T) {
	if !isolated(t) {
		return
	}
	h := newHome(t)
	h.mountSmallDisk(h.vault)
	h.addApp().startDispatching()
	testenv.Eventually(t, "the remount", func() bool { return syscall.Mount("", h.vault, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, "") == nil })
	h.ship("tide tables")
	h.awaitStatus("read-only")
	h.check(syscall.Mount("", h.vault, "", syscall.MS_REMOUNT, ""))
	h.awaitDispatch("tide tables")
	h.awaitHealth()
}

func TestWatchLimit(t *testing.T) {
	if !isolated(t) {
		return
	}
	// This limit is the namespace's own.
	if err := os.WriteFile("/proc/sys/user/max_inotify_watches", []byte("40"), 0); err != nil {
		t.Skipf("skipped: needs to set a limit in a user namespace: %v", err)
	}
	h := newHome(t).addApp()
	h.startDispatching()
	for n := range 60 {
		testenv.Write(t, h.app, map[string]string{fmt.Sprintf("part%d/a.txt", n): "text"})
	}
	h.awaitStatus("ok, polling")
	h.awaitText("part0/a.txt", func() string { return h.run("export") })
	testenv.Write(t, h.app, map[string]string{"part0/0late.txt": "text"})
	h.awaitText("late.txt", func() string { return h.run("export") })
	h.ship("tide tables")
}

func TestChangedTimeZone(t *testing.T) {
	if !isolated(t) {
		return
	}
	setZone := func(hour int) {
		if err := syscall.Mount("/usr/share/zoneinfo/"+zoneAt(hour), "/etc/localtime", "", syscall.MS_BIND, ""); err != nil {
			t.Skipf("skipped: needs /etc/localtime and the zone files: %v", err)
		}
	}
	setZone(13)
	h := newHome(t)
	h.env = append([]string{"HOME=" + h.dir, "PATH=" + os.Getenv("PATH")}, testenv.GitEnv...)
	daemon := h.addApp().startDispatching()
	setZone(11) // westwards, so the block's time is now in the future
	h.awaitText("the time zone changed", func() string { return matching(h.data + "/daemon.log") })
	h.commit("feat: add tide tables")
	h.awaitDispatch("tide tables")
	if note := h.dailyNotes(); strings.Count(note, "## ") != 1 || !strings.HasPrefix(note, "## 11:") && !strings.HasPrefix(note, "## 12:0") {
		t.Errorf("the note is\n%s", note)
	}
	if pid := h.status().Daemon.PID; pid != daemon.Process.Pid {
		t.Errorf("the daemon is now process %d", pid)
	}
}

func TestQueueOverflow(t *testing.T) {
	h, daemon := watchedHome(t)
	limit, err := strconv.Atoi(strings.TrimSpace(testenv.Read(t, "/proc/sys/fs/inotify/max_queued_events")))
	if h.check(err); limit > 1<<17 {
		t.Skip("skipped: the inotify queue is too long to fill")
	}
	h.check(daemon.Process.Signal(syscall.SIGSTOP))
	for n := range limit + 2 { // two files in turn, since equal events in a row are merged
		testenv.Append(t, h.app+[]string{"/a.txt", "/b.txt"}[n%2], "x")
	}
	session := testenv.Session{Home: h.dir, Root: h.app, ID: "s"}
	testenv.Append(t, session.Path(), session.Turn(0, time.Now().Add(-time.Hour), "Add a column", "go test ./...", ""))
	testenv.Write(t, h.app, map[string]string{"unseen/a.txt": "text"})
	h.commit("feat: add tide tables")
	h.check(daemon.Process.Signal(syscall.SIGCONT))
	for _, text := range []string{"tide tables", "Add a column", "unseen/"} {
		h.awaitText(text, func() string { return h.run("export") })
	}
	testenv.Write(t, h.app, map[string]string{"unseen/late.txt": "text"})
	h.awaitText("late.txt", func() string { return h.run("export") })
}

func TestKillTakesAHangingGitAlong(t *testing.T) {
	h := newHome(t).addApp() // not parallel: a fork elsewhere would hold the script open for writing
	h.check(os.Mkdir(h.dir+"/bin", 0o755))
	h.check(os.WriteFile(h.dir+"/bin/git", []byte("#!/bin/sh\necho hangs >> \"$HOME/hangs\"; exec sleep 45\n"), 0o755))
	heirs, inherited, err := os.Pipe()
	h.check(err)
	defer heirs.Close()
	daemon := h.command("run")
	daemon.Env, daemon.ExtraFiles = append(daemon.Env, "PATH="+h.dir+"/bin:"+os.Getenv("PATH")), []*os.File{inherited}
	h.check(errors.Join(daemon.Start(), inherited.Close()))
	defer stop(daemon)
	h.awaitText("hangs", func() string { return matching(h.dir + "/hangs") })
	h.check(errors.Join(daemon.Process.Kill(), heirs.SetReadDeadline(time.Now().Add(30*time.Second))))
	if _, err := io.ReadAll(heirs); err != nil {
		t.Errorf("git outlived the daemon: %v", err)
	}
}
