package skills

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
)

func (l Ledger) lastChange(name string) Verb {
	for _, c := range slices.Backward(l.History) {
		if c.Name == name {
			return c.What
		}
	}
	return ""
}

// Log renders the history as the log file that a project's settings may ask
// for. It is "" if no change is of that level or above.
func (l Ledger) Log(level string) string {
	levels := map[Verb]string{Updated: "DEBUG", Verb(Edited): "WARNING", Verb(Deleted): "WARNING", Failed: "ERROR"}
	var log strings.Builder
	for _, c := range l.History {
		own := cmp.Or(levels[c.What], "INFO")
		if order := settings.LogLevels(); slices.Index(order, own) >= slices.Index(order, level) {
			fmt.Fprintf(&log, "%s %s %s\n", c.Time.Format(time.DateTime), own, c)
		}
	}
	return log.String()
}

func (c Change) String() string {
	if c.Why == "" {
		return fmt.Sprintf("%s %s", c.Name, c.What)
	}
	return fmt.Sprintf("%s %s: %s", c.Name, c.What, c.Why)
}

// Events returns the bookkeeping event of each skill that was made.
func Events(changes []Change) []event.Event {
	var events []event.Event
	for _, c := range changes {
		if c.What == Made {
			events = append(events, event.Event{
				ID: fmt.Sprintf("skill:%s:%d", c.Name, c.Time.Unix()), Time: c.Time.Truncate(time.Microsecond),
				Source: event.Self, Kind: event.Custom, Type: "skill_auto_generated", Summary: c.String(),
			})
		}
	}
	return events
}
