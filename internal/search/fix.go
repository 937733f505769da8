package search

import (
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/shell"
)

// How far past a failure its fix is looked for.
const (
	maxFixEvents = 150
	maxFixTime   = 2 * time.Hour
)

// Fix is what a session did between a failure and the next time that the same step passed.
type Fix struct {
	Edited  []string  `json:"edited,omitempty"`
	Ran     []string  `json:"ran,omitempty"` // other commands that worked, without the looking around
	Command string    `json:"command"`       // the one that passed
	Time    time.Time `json:"time"`
}

// FixOf returns how a failed command came to pass, or nil if the trace does not show that.
func FixOf(trace event.Trace, failure *event.Event) (*Fix, error) {
	if failure.Kind != event.Command || !failure.Failed() || failure.Session == "" {
		return nil, nil
	}
	failed := stepsOf(failure.Summary)
	var fix Fix
	seen := 0
	after := event.Query{Kinds: []event.Kind{event.Command, event.Edit}, Since: failure.Time, Until: failure.Time.Add(maxFixTime)}
	err := trace.Scan(after, func(e *event.Event) bool {
		switch {
		case e.Session != failure.Session || e.Outcome != event.Passed:
		case e.Kind == event.Edit:
			fix.Edited = appendNew(fix.Edited, e.Summary)
		default:
			steps := stepsOf(e.Summary)
			if len(failed) > 0 && slices.Contains(steps, failed[len(failed)-1]) {
				fix.Command, fix.Time = e.Summary, e.Time
			} else if len(steps) > 0 {
				fix.Ran = appendNew(fix.Ran, e.Summary)
			}
		}
		seen++
		return fix.Command == "" && seen < maxFixEvents
	})
	if fix.Command == "" {
		return nil, err
	}
	return &fix, err
}

func stepsOf(line string) []string {
	var names []string
	for _, step := range shell.Parse(line) {
		if step.Role != shell.Look {
			names = append(names, step.Name)
		}
	}
	return names
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Describe says the fix in one line.
func (f *Fix) Describe() string {
	const width, most = 80, 3
	var done []string
	if len(f.Edited) > 0 {
		done = append(done, "edited "+markdown.FirstFew(f.Edited, most))
	}
	for _, command := range f.Ran[max(0, len(f.Ran)-2):] {
		done = append(done, "ran "+markdown.Code(markdown.Clip(command, width)))
	}
	return "Then: " + strings.Join(append(done, markdown.Code(markdown.Clip(f.Command, width))+" passed"), "; ")
}
