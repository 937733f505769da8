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
	tasks := []task{func() cost { return watchUntilRest(h.startDaemon) }}
	watchman := b.peer("watchman", "apt install watchman")
	if watchman != "" {
		tasks = append(tasks, func() cost { return watchUntilRest(func() process { return h.startWatchman(watchman) }) })
	}
	costs := compare(3, tasks...)
	if watchman == "" {
		b.note("100k files: ready", millis(costs[0].wall))
		b.note("100k files: peak RSS", megabytes(costs[0].peak))
		return
	}
	b.ratio("100k files: ready", millis(costs[0].wall), "watchman", millis(costs[1].wall), 0.5)
	b.ratio("100k files: peak RSS, first sync included", megabytes(costs[0].peak), "watchman", megabytes(costs[1].peak), 0.5)
}

// watchUntilRest returns the time until a watcher is ready, and its peak memory until it rests.
func watchUntilRest(start func() process) cost {
	began := time.Now()
	watcher := start()
	defer watcher.stop()
	ready := time.Since(began)
	watches := strings.Count(watcher.read("fdinfo/*"), "inotify wd:")
	expect(watches >= largeRepo.folders, "%s has only %d watches; raise fs.inotify.max_user_watches", watcher.cmd.Path, watches)
	watcher.settle()
	return cost{wall: ready, peak: watcher.memory("VmHWM")}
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
