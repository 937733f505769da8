package audit

import (
	"fmt"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

const (
	// That nothing called an item counts once Claude Code has had enoughSessions,
	// on enoughDays, within sessionDays.
	enoughSessions = 10
	enoughDays     = 3
	sessionDays    = 30
	// A call within callDays outweighs any number of sessions without one.
	callDays = 90
	// maxOlderCalls bounds the reading of what lies before that.
	maxOlderCalls = 2000
)

const tooFewSessions = "too few recent sessions to tell"

// usage is what one project's trace shows.
type usage struct {
	calls map[tool]calls
	// since is when the last enoughSessions began; zero if there are too few.
	since time.Time
}

type tool struct{ kind, name string }

type calls struct {
	recent int // within callDays
	last   time.Time
}

func (c calls) plus(other calls) calls {
	if c.recent += other.recent; other.last.After(c.last) {
		c.last = other.last
	}
	return c
}

// toolName spells a server as its tools' names do.
func toolName(server string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, server)
}

func (a *auditor) readCalls(trace event.Trace) map[tool]calls {
	all, from, older := map[tool]calls{}, a.Now.AddDate(0, 0, -callDays), 0
	a.fault(trace.Scan(event.Query{Kinds: []event.Kind{event.Tool}, Until: a.Now, NewestFirst: true}, func(e *event.Event) bool {
		call, called := calls{1, e.Time}, tool{e.Type, e.Summary}
		if e.Time.Before(from) {
			call.recent, older = 0, older+1
		}
		if e.Type == event.ToolMCP {
			called.name = toolName(called.name)
		}
		all[called] = all[called].plus(call)
		return older < maxOlderCalls
	}))
	return all
}

// readUsage counts Claude Code's sessions alone, as only it loads what is audited.
func (a *auditor) readUsage(trace event.Trace) usage {
	u := usage{calls: a.readCalls(trace)}
	sessions, days := map[string]bool{}, map[string]bool{}
	prompts := event.Query{Kinds: []event.Kind{event.Prompt}, Since: a.Now.AddDate(0, 0, -sessionDays), Until: a.Now, NewestFirst: true}
	a.fault(trace.Scan(prompts, func(e *event.Event) bool {
		if e.Source == event.Claude && !e.Machine {
			sessions[e.Session], days[a.day(e.Time)] = true, true
		}
		if len(sessions) >= enoughSessions && len(days) >= enoughDays {
			u.since = e.Time
		}
		return u.since.IsZero()
	}))
	return u
}

func (a *auditor) readOthers() (others []usage) {
	for _, trace := range a.Others {
		others = append(others, usage{calls: a.readCalls(trace)})
	}
	return others
}

func (a *auditor) day(t time.Time) string { return t.In(a.Now.Location()).Format(time.DateOnly) }

// byUse gives the verdict that the trace supports, or none.
func (a *auditor) byUse(c calls, absenceCounts bool) (Verdict, string) {
	absenceCounts = absenceCounts && !a.usage().since.IsZero()
	switch {
	case c.recent > 0:
		return Used, fmt.Sprintf("%s here, the last on %s", markdown.Count(c.recent, "call"), a.day(c.last))
	case absenceCounts && c.last.IsZero():
		return Unused, fmt.Sprintf("no call in %d or more sessions since %s", enoughSessions, a.day(a.usage().since))
	case absenceCounts:
		return Unused, "no call here since " + a.day(c.last)
	case !c.last.IsZero():
		return Used, "last called here on " + a.day(c.last)
	default:
		return "", ""
	}
}
