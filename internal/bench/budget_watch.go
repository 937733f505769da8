package main

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// watching starts the whole daemon, and watchman, on 100,000 files.
func watching(b *bench) {
	h := b.inLargeRepo("watch")
	h.do("config", "set", "quiet", "1s")
	ours := watcher{start: h.startDaemon}
	program := b.peer("watchman", "apt install watchman")
	if program == "" {
		b.note("100k files: ready", millis(compare(3, ours.untilRest)[0].wall))
		b.note("100k files: RSS while watching", megabytes(ours.atRest))
		return
	}
	theirs := watcher{start: func() process { return h.startWatchman(program) }}
	costs := compare(3, ours.untilRest, theirs.untilRest)
	b.ratio("100k files: ready", millis(costs[0].wall), "watchman", millis(costs[1].wall), 0.5)
	b.ratio("100k files: RSS while watching", megabytes(ours.atRest), "watchman", megabytes(theirs.atRest), 0.5)
	b.note("100k files: peak RSS, a sync included", megabytes(costs[0].peak))
	b.note("100k files: watchman's peak RSS", megabytes(costs[1].peak))
}

type watcher struct {
	start  func() process
	atRest int64 // the most memory that it has held at rest
}

// untilRest returns the time until the watcher is ready, and its peak memory until it rests.
func (w *watcher) untilRest() cost {
	began := time.Now()
	p := w.start()
	defer p.stop()
	ready := time.Since(began)
	watches := strings.Count(p.read("fdinfo/*"), "inotify wd:")
	expect(watches >= largeRepo.folders, "%s has only %d watches; raise fs.inotify.max_user_watches", p.cmd.Path, watches)
	p.settle()
	w.atRest = max(w.atRest, p.memory("VmRSS"))
	return cost{wall: ready, peak: p.memory("VmHWM")}
}

func (h *home) startWatchman(program string) process {
	in := func(name string) string { return filepath.Join(h.paths.Home, "watchman."+name) }
	_ = os.Remove(in("sock")) // the last round's
	server := startProcess(h.command(program, "--foreground", "--no-save-state",
		"--sockname", in("sock"), "--logfile", in("log"), "--pidfile", in("pid"), "--statefile", in("state")))
	ask := func(args ...string) bool {
		return h.command(program, append([]string{"--no-spawn", "--no-local", "--sockname", in("sock")}, args...)...).Run() == nil
	}
	waitFor("watchman", func() bool { server.memory("VmRSS"); return ask("watch", h.root) })
	ask("find", h.root, "go.mod") // answered once the crawl is done
	return server
}
