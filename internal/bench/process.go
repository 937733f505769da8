package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// process is a server that the bench has started.
type process struct{ cmd *exec.Cmd }

func startProcess(cmd *exec.Cmd) process {
	check(cmd.Start())
	return process{cmd}
}

func (p process) stop() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // it may have ended by itself
	_ = p.cmd.Wait()
}

// read joins the files of the process in /proc that match a pattern.
func (p process) read(pattern string) string {
	var all []byte
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, pattern))) {
		content, _ := os.ReadFile(path) // threads and descriptors come and go
		all = append(all, content...)
	}
	return string(all)
}

func (p process) counter(file, name string) int64 {
	_, rest, found := strings.Cut("\n"+p.read(file), "\n"+name+":")
	expect(found, "%s has ended", p.cmd.Path)
	return number(strings.Fields(rest)[0])
}

func number(text string) int64 { return must(strconv.ParseInt(text, 10, 64)) }

// memory returns a line of the process's status, such as VmHWM, in bytes.
func (p process) memory(name string) int64 { return p.counter("status", name) << 10 }

func (p process) bytesWritten() int64 { return p.counter("io", "write_bytes") }

// cpu is the time that the process's own threads have run.
func (p process) cpu() (total time.Duration) {
	for thread := range strings.Lines(p.read("task/*/schedstat")) {
		total += time.Duration(number(strings.Fields(thread)[0]))
	}
	return total
}

// children returns the page faults and the CPU time of the programs that the
// process has run. Any program at all causes faults.
func (p process) children() (faults int64, cpu time.Duration) {
	const tick = 10 * time.Millisecond
	stat := p.read("stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	return number(fields[8]), time.Duration(number(fields[13])+number(fields[14])) * tick
}

// settle waits until the process has done nothing for longer than the daemon
// waits before it syncs or gives memory back.
func (p process) settle() {
	waitFor("the process to rest", func() bool {
		before := p.cpu()
		time.Sleep(3 * time.Second)
		return p.cpu()-before < 2*time.Millisecond && strings.TrimSpace(p.read("task/*/children")) == ""
	})
}
