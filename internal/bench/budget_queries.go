package main

import "strings"

// quick is how many empty programs a command may cost, besides git.
const quick = 10

// queries asks the commands that people wait for, at a million events and at 100,000 files.
func queries(b *bench) {
	h := b.withMillion()
	h.downAndUp(func(state string) {
		for _, args := range [][]string{{"status"}, {"search", "invoice export"}, {"search", "fix the failing lint test"}} {
			expect(strings.Count(h.do(args...), "\n") >= 2, "%s found nothing", args)
			costs := compare(41, h.task(args...), b.emptyProgram)
			b.ratio(strings.Join(args, " ")+", "+state, millis(costs[0].wall), "an empty program", millis(costs[1].wall), quick)
		}
		b.besideGit(h, "checkpoint", "1M events, "+state, 1)
	})
	large := b.inLargeRepo("checkpoint")
	large.downAndUp(func(state string) { b.besideGit(large, "checkpoint", "100k files, "+state, 1) })
}

// besideGit holds a command to some runs of git status, and a quick command's time.
func (b *bench) besideGit(h *home, command, where string, statuses float64) {
	h.do(command)
	costs := compare(15, h.task(command), h.taskOf("git", "--no-optional-locks", "status", "--porcelain"), b.emptyProgram)
	ours, status, empty := millis(costs[0].wall), millis(costs[1].wall), millis(costs[2].wall)
	allowed := figure{statuses*status.value + quick*empty.value, "ms"}
	b.ratio(command+", "+where, ours, figure{statuses, "git status"}.String()+" + 10 empty", allowed, 1)
}
