package main

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"
)

// cost is what one run took, with the programs that it started.
type cost struct {
	wall, cpu time.Duration
	peak      int64 // resident bytes
}

// task does its work once, and says what that cost.
type task func() cost

// spend runs a command, which must succeed, and discards its output.
func spend(cmd *exec.Cmd) cost {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	expect(err == nil, "%s: %v: %s", strings.Join(cmd.Args, " "), err, &complaint)
	usage := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return cost{wall, cpuOf(usage), usage.Maxrss << 10}
}

func output(cmd *exec.Cmd) string {
	var out strings.Builder
	cmd.Stdout = &out
	spend(cmd)
	return out.String()
}

// spendHere measures work in this process.
func spendHere(work func()) cost {
	used := func() time.Duration {
		var self, children syscall.Rusage
		check(syscall.Getrusage(syscall.RUSAGE_SELF, &self))
		check(syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children))
		return cpuOf(&self) + cpuOf(&children)
	}
	before, start := used(), time.Now()
	work()
	return cost{wall: time.Since(start), cpu: used() - before}
}

func cpuOf(usage *syscall.Rusage) time.Duration {
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// compare runs the tasks in turn, round after round, so that a busy moment
// weighs on all alike. It returns each one's median times and highest peak.
func compare(rounds int, tasks ...task) []cost {
	forgetPeak()
	runs := make([][]cost, len(tasks))
	for range rounds {
		for i, t := range tasks {
			runs[i] = append(runs[i], t())
		}
	}
	costs := make([]cost, len(tasks))
	for i, all := range runs {
		costs[i] = cost{
			wall: median(all, func(c cost) time.Duration { return c.wall }),
			cpu:  median(all, func(c cost) time.Duration { return c.cpu }),
			peak: slices.MaxFunc(all, func(a, b cost) int { return cmp.Compare(a.peak, b.peak) }).peak,
		}
	}
	return costs
}

func median(all []cost, of func(cost) time.Duration) time.Duration {
	slices.SortFunc(all, func(a, b cost) int { return cmp.Compare(of(a), of(b)) })
	return of(all[len(all)/2])
}

// forgetPeak resets this process's peak memory, from which Linux starts each child's.
func forgetPeak() {
	debug.FreeOSMemory()
	check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
}

func waitFor(what string, holds func() bool) {
	for giveUp := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		expect(time.Now().Before(giveUp), "gave up waiting for %s", what)
	}
}
