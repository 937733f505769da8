package cortex

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// The parts of a work log that a writer of one needs too.
const (
	SessionHeading = "# Agent Work Log - Session "
	// ExportedAgent ends the agent's name in the sessions that we export.
	ExportedAgent = " (brainsyncd)"
)

// parseLog makes a Session event of each block. What comes before the first
// heading is the remnant of a block that was cut off.
func parseLog(data []byte) ([]event.Event, error) {
	var events []event.Event
	seen := ids{}
	for _, block := range strings.Split("\n"+string(data), "\n"+SessionHeading)[1:] {
		e, stamp := parseSession(block)
		if !e.Time.IsZero() && e.Summary != "" && !strings.HasSuffix(e.Author, ExportedAgent) {
			e.ID = seen.next(stamp, e.Summary)
			events = append(events, e)
		}
	}
	if len(events) == 0 && strings.Contains(string(data), "**Timestamp**") && !strings.Contains(string(data), ExportedAgent) {
		return nil, fmt.Errorf("no session could be read: each must start with a line such as %q", SessionHeading+"2025-10-26-09:05")
	}
	return events, nil
}

func parseSession(block string) (e event.Event, stamp string) {
	e.Source, e.Kind = event.Cortex, event.Session
	stamp, block, _ = strings.Cut(block, "\n")
	var section, lastCommit, status string
	for line := range strings.Lines(block) {
		if strings.HasPrefix(line, "#") {
			section = strings.Trim(line, "# \r\n")
		}
		label, value, ok := strings.Cut(strings.TrimPrefix(line, "- **"), "**:")
		if !ok {
			continue
		}
		value = redact.String(strings.TrimSpace(value))
		switch {
		case section == "Changed Files":
			names, _, _ := strings.Cut(value, " (and ")
			e.Paths = append(e.Paths, strings.Split(names, ", ")...)
		case section == "Problems Solved This Session":
			e.Items = append(e.Items, value)
		case label == "Timestamp" && !parseTime(value).IsZero():
			stamp = value
		case label == "Agent":
			e.Author = value
		case label == "Branch" && value != "unknown":
			e.Branch = redact.String(value)
		case label == "Git Status":
			status = value
		case label == "Last Commit" && value != "No recent commits":
			lastCommit = value
		}
	}
	e.Time, e.Summary, e.Detail = parseTime(stamp), cmp.Or(lastCommit, strings.Join(e.Items, "; "), status), status
	return e, strings.TrimSpace(stamp)
}
