package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// commitToReport commits new tasks, and waits for the daemon to rewrite the report.
func commitToReport(b *bench) {
	b.atMost("commit to fresh report, usual history", b.inUse("commit").commitDelay(), 2000)
	b.atMost("commit to fresh report, 1M events", b.withMillion().commitDelay(), 2000)
	b.atMost("commit to fresh report, 100k files", b.inLargeRepo("commit-large").commitDelay(), 2000)
}

func (h *home) commitDelay() figure {
	daemon := h.startDaemon()
	defer daemon.stop()
	report := func() string {
		content, _ := os.ReadFile(filepath.Join(h.root, "Synapse_RECOMMENDATIONS.md")) // there is none until something recurs
		return string(content)
	}
	round := 0
	return millis(compare(3, func() cost {
		daemon.settle()
		round++
		before, todo := report(), filepath.Join(h.root, "TODO.md")
		tasks := readFile(todo)
		for _, topic := range topics {
			tasks += fmt.Sprintf("- [ ] Write tests for the %s, part %d\n", topic, round)
		}
		writeFile(todo, tasks)
		spend(git(h.root, "commit", "-qm", "Plan more tests", "TODO.md"))
		committed := time.Now()
		waitFor("a fresh report", func() bool { return report() != before })
		return cost{wall: time.Since(committed)}
	})[0].wall)
}
