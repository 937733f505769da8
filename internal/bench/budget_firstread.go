package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/brainsyncd/brainsyncd/internal/engine"
)

// firstRead measures the whole of add, on each agent's usual history and on a long one.
func firstRead(b *bench) {
	if b.data == "" {
		b.skip(noData)
		return
	}
	ccusage := b.peer(b.ccusage, "npm install --ignore-scripts ccusage@20.0.24, then chmod +x node_modules/@ccusage/ccusage-*/bin/ccusage and give it to -ccusage")
	for _, a := range []agent{claude, codex, gemini} {
		for _, scale := range []int{1, b.copies} {
			h := b.newHome(fmt.Sprint(a.name, scale))
			size := b.replay(h, a, scale)
			tasks := []task{h.addAfresh}
			if ccusage != "" {
				tasks = append(tasks, h.taskOf(ccusage, a.name, "daily", "--json", "--offline"))
			}
			costs := compare(5, tasks...)

			var added engine.AddResult
			check(json.Unmarshal([]byte(h.do("add", "--json")), &added))
			expect(added.History.Prompts >= a.copies*scale, "add read only %d prompts of %s", added.History.Prompts, a.name)
			what := fmt.Sprintf("add, %s of %s: ", megabytes(size), a.name)
			if ccusage == "" {
				b.note(what+"CPU", millis(costs[0].cpu))
			} else {
				b.ratio(what+"CPU", millis(costs[0].cpu), "ccusage", millis(costs[1].cpu), 3)
			}
			b.atMost(what+"peak RSS", megabytes(costs[0].peak), 90)
			b.ratio(what+"store", megabytes(sizeOf(h.paths.Store())), "the source", megabytes(size), 0.06)
			if b.keep == "" {
				check(os.RemoveAll(h.paths.Home))
			}
		}
	}
}

// longHistory holds add to its memory on gigabytes, which are too slow to read round after round.
func longHistory(b *bench) {
	if b.data == "" {
		b.skip(noData)
		return
	}
	h := b.newHome("long-history")
	defer os.RemoveAll(h.paths.Claude)
	size := b.replay(h, claude, 4*b.copies)
	b.atMost(fmt.Sprintf("add, %s of claude: peak RSS", megabytes(size)), megabytes(compare(1, h.addAfresh)[0].peak), 90)
}

// addAfresh registers the project as if for the first time.
func (h *home) addAfresh() cost {
	check(os.RemoveAll(h.paths.Data))
	spend(git(h.root, "clean", "-qfdx"))
	return h.task("add")()
}
