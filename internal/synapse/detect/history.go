package detect

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// minedDays is how much history is mined. It is counted back from the last
// day of work, so that findings stand still while a project rests.
const minedDays = 90

// History is an Input, read once for all detectors.
type History struct {
	Input
	Counts Counts

	acts     group // prompts, commands, edits and misses, oldest first
	prompts  group
	commands group
	troubles []*trouble
	backlogs []backlog
}

// Read scans the trace.
func Read(in Input) (*History, error) {
	h := &History{Input: in}
	if !in.Settings.Sources.CortexMemory {
		return h, h.readBacklogs()
	}
	if err := h.readRecorded(); err != nil {
		return nil, err
	}
	if err := h.readActs(); err != nil {
		return nil, err
	}
	h.link()
	h.troubles = findTroubles(h.commands)
	return h, h.readBacklogs()
}

// Work is the evidence of all mined activity.
func (h *History) Work() finding.Evidence {
	e := h.acts.evidence()
	e.Daily = nil
	return e
}

func (h *History) span() int { return max(minedDays, h.Settings.Analysis.WindowDays) }

// WindowStart is the time before which an event lies outside the window.
func (h *History) WindowStart() time.Time {
	return h.Now.AddDate(0, 0, -h.Settings.Analysis.WindowDays)
}

// parse returns a line's steps, or none if it runs something of ours.
func (h *History) parse(dir, line string) []shell.Step {
	if h.Root != "" && strings.Contains(line, h.Root) {
		up := "."
		if dir != "" {
			up = path.Clean(strings.Repeat("../", strings.Count(dir, "/")+1))
		}
		line = strings.NewReplacer(h.Root+"/", up+"/", h.Root+" ", up+" ", h.Root+`"`, up+`"`, h.Root+";", up+";", h.Root+"\n", up+"\n").Replace(line)
	}
	steps := shell.Parse(line)
	for i := range steps {
		step := &steps[i]
		if step.Program == "brainsyncd" || slices.ContainsFunc(step.Words, isOurs) {
			return nil
		}
		if !path.IsAbs(step.Dir) && !strings.HasPrefix(step.Dir, "~") {
			if step.Dir = path.Join(dir, step.Dir); step.Dir == "." {
				step.Dir = ""
			}
		}
		if strings.Contains(step.Dir, "/skills/") && strings.Contains(step.Name, "main.py") {
			return nil
		}
	}
	return steps
}

// isOurs reports whether a word names a generated skill's script or the report.
func isOurs(word string) bool {
	return strings.Contains(word, "skills/") && strings.Contains(word, "/scripts/main.py") ||
		strings.Contains(word, "Synapse_RECOMMENDATIONS")
}

func quotesUs(prompt string) bool {
	return lex.Contains(prompt, "Synapse Skill Recommendations", "Synapse_RECOMMENDATIONS", "by Synapse", "What to do:**", "brainsyncd:")
}

// link chains each session's acts and numbers its turns.
func (h *History) link() {
	last := map[int]*act{}
	for i, a := range h.acts {
		a.turn = i
		if previous := last[a.session]; previous != nil {
			previous.next = a
			if a.kind != event.Prompt {
				a.turn = previous.turn
			}
		}
		last[a.session] = a
		switch a.kind {
		case event.Prompt:
			h.prompts = append(h.prompts, a)
		case event.Command:
			h.commands = append(h.commands, a)
		}
	}
}

// outside reports whether a path, given from the root, leaves the project or
// depends on a variable.
func outside(name string) bool {
	return path.IsAbs(name) || strings.HasPrefix(name, "..") || strings.ContainsAny(name, "~$")
}

// calendar names the local day of times that mostly come in order, with zone
// arithmetic only when the day changes.
type calendar struct {
	location   *time.Location
	start, end int64 // of the day last named, in seconds
	name       string
}

func (c *calendar) date(t time.Time) string {
	if at := t.Unix(); at < c.start || at >= c.end {
		t = t.In(c.location)
		midnight := time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, c.location)
		c.start, c.end, c.name = midnight.Unix(), midnight.AddDate(0, 0, 1).Unix(), t.Format(time.DateOnly)
	}
	return c.name
}
