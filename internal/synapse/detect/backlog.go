package detect

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
)

// A task file's age is counted in days with a commit, so that it stands still
// while the project rests.
const (
	freshDays = 3  // after which a plan that shows no progress is not being kept up
	planDays  = 14 // after which an untouched plan has been carried out or given up
	listDays  = 30 // after which an untouched list is no longer urgent
	fewPlans  = 3  // more are a collection, written to be handed over one by one
)

// backlog is a task file whose open tasks can be believed.
type backlog struct {
	tasks.Document
	neglected bool
	detailed  bool // the steps of one piece of work, full of its own vocabulary
}

// readBacklogs keeps the standing lists, and the plans that are being worked
// from. A plan's boxes are seldom ticked once its work is done.
func (h *History) readBacklogs() error {
	if len(h.Tasks) == 0 {
		return nil
	}
	changed, plans := map[string][]string{}, 0 // by file, the days on which it was
	for _, d := range h.Tasks {
		if changed[d.File] = nil; !d.IsStanding() {
			plans++
		}
	}
	note := func(file, day string) {
		if days, wanted := changed[file]; wanted && !slices.Contains(days, day) {
			changed[file] = append(days, day)
		}
	}
	var worked []string
	days := calendar{location: h.Now.Location()}
	err := h.Trace.Scan(event.Query{Kinds: []event.Kind{event.Commit}, Until: h.Now}, func(e *event.Event) bool {
		day := days.date(e.Time)
		if !e.Machine && (len(worked) == 0 || worked[len(worked)-1] != day) {
			worked = append(worked, day)
		}
		for _, file := range e.Paths {
			note(file, day)
		}
		return true
	})
	for _, a := range h.acts {
		if a.kind == event.Edit {
			note(a.text, a.date)
		}
	}
	for _, d := range h.Tasks {
		idle := 0 // a file that no commit names is new
		if days := changed[d.File]; len(days) > 0 {
			since, _ := slices.BinarySearch(worked, slices.Max(days)+"+")
			idle = len(worked) - since
		}
		nested := strings.Contains(d.File, "/")
		keptUp := !nested || d.Ticked > 0 && len(changed[d.File]) > 1
		fresh := idle <= freshDays && plans <= fewPlans && !isDated(d.File)
		if d.IsStanding() || keptUp && idle <= planDays || fresh {
			h.backlogs = append(h.backlogs, backlog{d, idle > listDays, nested && !d.IsStanding()})
		}
	}
	return err
}

// isDated recognises a name such as "2026-03-10-task-queue.md".
func isDated(file string) bool {
	name := path.Base(file)
	_, err := time.Parse(time.DateOnly, name[:min(len(name), len(time.DateOnly))])
	return err == nil
}
