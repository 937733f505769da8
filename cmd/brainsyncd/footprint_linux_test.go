package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

var large = flag.Bool("large", false, "also run the tests with 25,000 transcripts and with one of 600 MB")

func largeHome(t *testing.T) *home {
	if !*large {
		t.Skip("skipped: needs -large")
	}
	return newHome(t).addApp()
}

func TestTheDaemonTouchesOnlyItsOwnFilesAndNoNetwork(t *testing.T) {
	t.Parallel()
	h := newHome(t).addApp()
	h.commit("feat: add tide tables")
	testenv.Write(t, h.app, map[string]string{"README.md": "# Unfinished\n", "src/deep/a.go": "package deep\n"})
	before, daemon := h.files(h.app), h.startDaemon()
	h.awaitDispatch("tide tables")

	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", daemon.Process.Pid))
	var sockets []string
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, "socket:") {
			sockets = append(sockets, " "+strings.Trim(target, "socket:[]")+" ")
		}
	}
	internet := matching("/proc/net/tcp*") + matching("/proc/net/udp*")
	if len(sockets) == 0 || slices.ContainsFunc(sockets, func(inode string) bool { return strings.Contains(internet, inode) }) {
		t.Errorf("the daemon has the sockets %q, and the internet ones are\n%s", sockets, internet)
	}

	stop(daemon)
	after := h.files(h.app)
	for _, own := range []string{"STATUS.md", "CHANGELOG.md", "Synapse_RECOMMENDATIONS.md", ".git/info/exclude"} {
		delete(before, h.app+"/"+own)
		delete(after, h.app+"/"+own)
	}
	if !maps.Equal(before, after) {
		maps.DeleteFunc(after, func(path, content string) bool { return before[path] == content })
		t.Errorf("the daemon removed a file, or wrote %q", slices.Sorted(maps.Keys(after)))
	}
}

func TestTwentyRacingStartsLeaveOneDaemon(t *testing.T) {
	t.Parallel()
	h := newHome(t).addApp()
	var ended atomic.Int32
	for range 20 {
		daemon, done := h.command("run"), make(chan struct{})
		h.check(daemon.Start())
		go func() {
			_ = daemon.Wait()
			ended.Add(1)
			close(done)
		}()
		t.Cleanup(func() {
			_ = daemon.Process.Signal(os.Interrupt)
			<-done
		})
	}
	testenv.Eventually(t, "nineteen to give way", func() bool { return ended.Load() >= 19 })
	h.ship("tide tables")
	if starts := strings.Count(matching(h.data+"/daemon.log"), "msg=started"); starts != 1 || ended.Load() != 19 {
		t.Errorf("%d started and %d ended", starts, ended.Load())
	}
}

func TestLargeNumberOfTranscriptsWithFewDescriptors(t *testing.T) {
	h := largeHome(t)
	const logs = 25_000
	session := func(n int) testenv.Session {
		return testenv.Session{Home: h.dir, Root: fmt.Sprintf("%s/part%d", h.app, n%500), ID: fmt.Sprint("s", n)}
	}
	for n := range logs {
		testenv.Append(t, session(n).Path(), session(n).Turn(0, time.Now().AddDate(0, 0, -20), fmt.Sprint("Add column ", n), "go test ./...", ""))
	}
	daemon := h.command()
	daemon.Path, daemon.Args = "/bin/sh", []string{"sh", "-c", "ulimit -n 256 && exec brainsyncd run"}
	h.startAsDaemon(daemon)
	if prompts := len(h.events("--kind", "prompt")); prompts != logs {
		t.Errorf("%d prompts were read", prompts)
	}
	testenv.Append(t, session(7).Path(), session(7).Turn(1, time.Now(), "Draw tide charts", "go test ./...", ""))
	h.awaitText("Draw tide charts", func() string { return h.run("export") })
	h.awaitHealth()
}

func TestLargeTranscriptWithAHugeLineAndATornTail(t *testing.T) {
	h := largeHome(t)
	session, at := testenv.Session{Home: h.dir, Root: h.app, ID: "s"}, time.Now().Add(-time.Hour)
	const turns, megabyte = 8000, 1 << 20
	answer := `{"type":"assistant","message":{"role":"assistant","content":[{"type":"text","text":"` + strings.Repeat("So. ", 500*megabyte/turns/4) + "\"}]}}\n"
	for n := range turns {
		testenv.Append(t, session.Path(), session.Turn(n, at, fmt.Sprint("Add column ", n), "go test ./...", "")+answer)
		if n == turns/2 {
			testenv.Append(t, session.Path(), session.Turn(-1, at, "Show the dump", "cat dump", strings.Repeat("a b ", 25*megabyte)))
		}
	}
	last := session.Turn(turns, at, "Draw tide charts", "go test ./...", "")
	testenv.Append(t, session.Path(), last[:40])
	daemon := h.startDaemon()
	h.awaitText(fmt.Sprint("Add column ", turns-1), func() string { return h.run("export") })
	testenv.Append(t, session.Path(), last[40:])
	h.awaitText("Draw tide charts", func() string { return h.run("export") })
	if prompts := len(h.events("--kind", "prompt")); prompts != turns+2 {
		t.Errorf("%d prompts were read", prompts)
	}
	status := testenv.Read(t, fmt.Sprintf("/proc/%d/status", daemon.Process.Pid))
	peak, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(status)[1])
	if t.Logf("peak RSS %d MB", peak>>10); err != nil || peak>>10 > 90 {
		t.Error("the daemon's memory grew with the transcript")
	}
}
