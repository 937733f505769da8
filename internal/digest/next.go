package digest

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
)

const (
	maxNext = 3 // tasks taken from files
	maxTask = 140
)

// next lists what was noted as next, then the first open tasks of the first
// file. It stops at a heading, since the one after may be "Later" or "Ideas".
func (b *builder) next() {
	for _, n := range slices.Backward(b.notes[notes.Next]) {
		if !b.delivered(n) {
			b.Next = append(b.Next, Task{Text: n.Text, Note: n.ID, Time: n.Time})
		}
	}
	documents := slices.DeleteFunc(slices.Clone(b.in.Tasks), func(d tasks.Document) bool { return b.changedLater(d.File) || !isPlan(d) })
	// Boxes say what is still open; wording only says what was once wanted.
	slices.SortStableFunc(documents, func(a, b tasks.Document) int { return rank(a) - rank(b) })
	taken := false
	for _, d := range documents {
		open := slices.Concat(d.Started, d.Open)
		backlog := Backlog{File: d.File, Open: len(open)}
		if d.Boxes { // wording misses too much for a tally
			backlog.Done = d.Ticked
		}
		if !taken && len(open) > 0 {
			taken = true
			open = b.take(open, len(d.Started))
		}
		backlog.More = len(open)
		if len(open) > 0 && !slices.ContainsFunc(open, func(t tasks.Task) bool { return t.Section != open[0].Section }) {
			backlog.Section = plain(unlinked(open[0].Section))
		}
		b.Backlog = append(b.Backlog, backlog)
	}
}

// take moves the first tasks to Next and returns the others.
func (b *builder) take(open []tasks.Task, started int) []tasks.Task {
	n := 0
	for ; n < min(len(open), maxNext) && (n <= started || open[n].Section == open[n-1].Section); n++ {
		t := open[n]
		text := markdown.Clip(plain(unlinked(t.Text)), maxTask)
		if !slices.ContainsFunc(b.Next, func(noted Task) bool { return strings.EqualFold(noted.Text, text) }) {
			b.Next = append(b.Next, Task{Text: text, File: t.File, Line: t.Line})
		}
	}
	return open[n:]
}

// ticketName matches "task-12 - Add export.md", whose boxes mean nothing without its title.
var ticketName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|/)\pL+-\d[\d.]* [^/]*$`) })

// isPlan leaves out a ticket, and a list without boxes that lies deep in the
// tree: it is more often a note on one component than the project's plan.
func isPlan(d tasks.Document) bool {
	return (d.Boxes || strings.Count(d.File, "/") < 2) && !ticketName().MatchString(d.File)
}

func rank(d tasks.Document) int {
	if d.Boxes {
		return 2 * strings.Count(d.File, "/")
	}
	return 2*strings.Count(d.File, "/") + 3
}
