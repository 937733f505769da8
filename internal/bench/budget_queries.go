package main

import "strings"

// quick is how many empty programs a command may cost, besides git.
const quick = 10

// queries asks the commands that people wait for, at a million events and at 100,000 files.
func queries(b *bench) {
	h := b.withMillion()
	h.downAndUp(func(state string) {
		for _, args := range [][]string{{"status"}, {"search", "invoice export"}, {"search", "fix the failing lint test"}, {"search", "--failed", "the test"}} {
			expect(strings.Count(h.do(args...), "\n") >= 2, "%s found nothing", args)
			if what := strings.Join(args, " ") + ", " + state; args[0] == "search" && state == down {
				// With no daemon to have seen them, it asks git for new commits.
				b.besideGit(what, h, args, "git's time", []string{"log", "--no-walk", "--all"})
			} else {
				costs := compare(41, h.task(args...), b.emptyProgram)
				b.ratio(what, millis(costs[0].wall), "an empty program", millis(costs[1].wall), quick)
			}
		}
		b.checkpoint(h, "1M events, "+state)
	})
	large := b.inLargeRepo("checkpoint")
	large.downAndUp(func(state string) { b.checkpoint(large, "100k files, "+state) })
}

// checkpoint allows for the three things that it has to ask git.
func (b *bench) checkpoint(h *home, where string) {
	b.besideGit("checkpoint, "+where, h, []string{"checkpoint"}, "git's time",
		[]string{"rev-parse", "--show-toplevel"}, []string{"log", "-10"}, []string{"diff-tree", "--name-only", "HEAD"})
}

// besideGit holds a command to a quick one's time, and that of some runs of git.
func (b *bench) besideGit(what string, h *home, command []string, name string, runs ...[]string) {
	h.do(command...)
	tasks := []task{h.task(command...), b.emptyProgram}
	for _, args := range runs {
		tasks = append(tasks, h.taskOf("git", args...))
	}
	costs := compare(15, tasks...)
	allowed := quick * costs[1].wall
	for _, c := range costs[2:] {
		allowed += c.wall
	}
	b.ratio(what, millis(costs[0].wall), name+" + 10 empty", millis(allowed), 1)
}
