package watch

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func TestPollingTakesOverAtTheWatchLimit(t *testing.T) {
	w := New(Options{MaxWatches: 5, PollInterval: 10 * time.Millisecond})
	defer w.Close()
	s := add(t, w, Root{Path: testenv.Dir(t)})
	if mode, why := s.Mode(); mode != Notified {
		t.Fatalf("mode = %s: %s", mode, why)
	}
	s.write("a/b/c/d/e/f/file")
	s.expectRescan()
	if mode, why := s.Mode(); mode != Polling || !strings.Contains(why, "max_user_watches") {
		t.Errorf("mode = %s: %s", mode, why)
	}
	s.write("a/b/c/d/e/f/file")
	s.expect("a/b/c/d/e/f/file")

	if held := w.notifier.fs.WatchList(); len(held) > 0 {
		t.Errorf("still watching %q", held)
	}
	if mode, why := add(t, w, Root{Path: testenv.Dir(t)}).Mode(); mode != Notified {
		t.Errorf("the next root's mode = %s: %s", mode, why)
	}
}

func TestOverflowAsksForARescanAndLosesNoFolder(t *testing.T) {
	queue, err := strconv.Atoi(strings.TrimSpace(testenv.Read(t, "/proc/sys/fs/inotify/max_queued_events")))
	if err != nil || queue > 100_000 {
		t.Skipf("skipped: the kernel's queue is too long to fill (%d, %v)", queue, err)
	}
	w := New(Options{})
	defer w.Close()
	dir := testenv.Dir(t)
	testenv.Write(t, dir, map[string]string{"0": "", "1": ""})
	s := add(t, w, Root{Path: dir})
	w.notifier.mu.Lock() // stalls the reader
	for i := range queue + 5000 {
		s.must(os.Chmod(s.path(strconv.Itoa(i%2)), 0o644))
	}
	s.write("unseen/file")
	w.notifier.mu.Unlock()
	s.expectRescan()
	s.write("unseen/file")
	s.expect("unseen/file")
}

func TestManyLogsNeedFewDescriptors(t *testing.T) {
	dir := testenv.Dir(t)
	files := map[string]string{}
	for i := range 2500 {
		files[fmt.Sprintf("slug%d/%d.jsonl", i%500, i)] = ""
	}
	testenv.Write(t, dir, files)
	var old syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &old); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 64, Max: old.Max}); err != nil {
		t.Fatal(err)
	}
	defer syscall.Setrlimit(syscall.RLIMIT_NOFILE, &old) //nolint:errcheck // raising it back cannot fail
	conform(t, func(t *testing.T, w *Watcher) {
		s := add(t, w, Transcripts(dir))
		s.write("slug499/2499.jsonl")
		s.expect("slug499/2499.jsonl")
	})
}

func TestNetworkFileSystemsAreRecognised(t *testing.T) {
	// The numbers are those of statfs(2).
	for magic, want := range map[uint32]string{0x6969: "NFS", 0xff534d42: "SMB", 0xfe534d42: "SMB", 0x65735546: "FUSE", 0x01021997: "9p", 0xef53: "", 0x794c7630: ""} {
		if got := remoteFileSystem(magic); got != want {
			t.Errorf("%#x is %q, want %q", magic, got, want)
		}
	}
}
