package main

import (
	"fmt"
	"path/filepath"
	"syscall"
	"time"
)

// idle leaves a daemon with 20 projects alone for longer than its minute's tick.
func idle(b *bench) {
	const projects, window = 20, 65 * time.Second
	h := b.inUse("idle")
	h.do("config", "set", "quiet", "1s")
	for n := 1; n < projects; n++ {
		dir := filepath.Join(h.paths.Home, fmt.Sprint("app", n))
		makeRepo(dir, smallRepo)
		h.do("add", dir)
	}
	daemon := h.startDaemon()
	defer daemon.stop()
	daemon.settle()

	cpu, written := daemon.cpu(), daemon.bytesWritten()
	faults, childCPU := daemon.children()
	changed := h.filesChangedBy(func() { time.Sleep(window) })
	waiting := (daemon.cpu() - cpu).Seconds() / window.Seconds()
	laterFaults, _ := daemon.children()

	cpu = daemon.cpu()
	check(daemon.cmd.Process.Signal(syscall.SIGUSR1))
	daemon.settle()
	_, laterChildCPU := daemon.children()
	hourly := (daemon.cpu() - cpu + laterChildCPU - childCPU).Seconds() / time.Hour.Seconds()
	b.atMost("20 projects: RssAnon", megabytes(daemon.memory("RssAnon")), 17)
	b.note("20 projects: CPU between rescans", figure{100 * waiting, "%"})
	b.atMost("20 projects: CPU with the hourly rescan", figure{100 * (waiting + hourly), "%"}, 0.05)
	b.atMost("20 projects: written to disk", figure{float64(daemon.bytesWritten() - written), "bytes"}, 0)
	b.atMost("20 projects: changed", changed, 0)
	b.atMost("20 projects: page faults of child processes", figure{float64(laterFaults - faults), "faults"}, 0)
}
