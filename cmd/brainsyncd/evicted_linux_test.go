package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// The requests of the FUSE protocol that a dataless file answers, from linux/fuse.h.
const (
	fuseGetattr = 3
	fuseSetattr = 4
	fuseOpen    = 14
	fuseRead    = 15
	fuseWrite   = 16
	fuseInit    = 26
)

// evict covers a file with one that has its size but, like a dataless file in
// a macOS service, fails each read with EDEADLK. It returns the way back.
func (h *home) evict(path string) (download func()) {
	info, err := os.Stat(path)
	h.check(err)
	device, err := syscall.Open("/dev/fuse", syscall.O_RDWR|syscall.O_CLOEXEC, 0)
	if err == nil {
		err = syscall.Mount("cloud", path, "fuse", 0, fmt.Sprintf("fd=%d,rootmode=100644,user_id=0,group_id=0", device))
	}
	if err != nil {
		h.Skipf("skipped: needs FUSE: %v", err)
	}
	h.Cleanup(func() { _ = syscall.Unmount(path, syscall.MNT_DETACH) })
	var written atomic.Bool
	go func() {
		defer syscall.Close(device)
		order, request := binary.NativeEndian, make([]byte, 1<<17)
		for {
			if _, err := syscall.Read(device, request); err != nil {
				return
			}
			var body []byte
			var failure syscall.Errno
			switch order.Uint32(request[4:]) {
			case fuseInit:
				body = make([]byte, 64)
				order.PutUint32(body, 7) // the version is 7.31
				order.PutUint32(body[4:], 31)
			case fuseGetattr:
				body = make([]byte, 104)
				order.PutUint64(body[24:], uint64(info.Size()))
				order.PutUint32(body[76:], syscall.S_IFREG|0o644)
				order.PutUint32(body[80:], 1) // links
			case fuseOpen:
				body = make([]byte, 16)
				order.PutUint32(body[8:], 1) // no page cache, which would turn the error into EIO
			case fuseWrite, fuseSetattr:
				written.Store(true)
				fallthrough
			case fuseRead:
				failure = syscall.EDEADLK
			default:
				failure = syscall.ENOSYS
			}
			head := order.AppendUint32(order.AppendUint32(nil, uint32(16+len(body))), -uint32(failure))
			_, _ = syscall.Write(device, append(append(head, request[8:16]...), body...)) // some requests take no answer
		}
	}()
	return func() {
		// A mount point cannot be renamed over, so an attempt shows only in the log.
		if log := matching(h.data + "/daemon.log"); written.Load() || strings.Contains(log, syscall.EBUSY.Error()) {
			h.Errorf("%s was written to, or was to be replaced:\n%s", path, log)
		}
		h.check(syscall.Unmount(path, syscall.MNT_DETACH))
	}
}

func TestDatalessNotes(t *testing.T) {
	if !isolated(t) {
		return
	}
	h := newHome(t)
	testenv.Write(t, h.vault, map[string]string{".obsidian/daily-notes.json": `{"folder": "daily", "format": "YYYY-MM-DD"}`})
	h.addApp().run("vault", "init", "--registry", h.vault)
	h.startDispatching()
	workLog := h.vault + "/_knowledge/projects/app/work-log.md"
	h.awaitText("rim the readings", func() string { return matching(workLog) })
	days, _ := filepath.Glob(h.vault + "/daily/*.md")
	for i, path := range []string{days[0], h.vault + "/MEMORY.md", workLog, h.vault + "/_memory/activity-log.md", h.vault + "/.obsidian/daily-notes.json"} {
		h.run("sync") // waits for a pass under way
		download, feature := h.evict(path), fmt.Sprint("tide table ", i)
		h.run("note", "active", "Draw "+feature)
		h.ship(feature)
		h.awaitStatus(filepath.Base(path) + " is in iCloud but not on this disk")
		download()
		h.awaitDispatch(feature)
		h.awaitText(feature, func() string { return matching(workLog) })
		h.awaitHealth()
	}
	if text := h.dailyNotes() + h.memory(); strings.Count(text, "sync from app") != 1 || strings.Count(text, "**app**") != 1 || !strings.Contains(text, "Kept by hand") {
		t.Errorf("the notes became\n%s", text)
	}
}
