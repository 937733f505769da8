package digest

import (
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// history is the newest part of a project's commit graph.
type history struct {
	commits map[string]*event.Event
	partial bool // older commits were left unread
}

// readHistory reads limit commits up to now, and all that came later, since
// the way from a tip into the past leads through those.
func readHistory(trace event.Trace, now time.Time, limit int) (history, error) {
	h := history{commits: map[string]*event.Event{}}
	err := trace.Scan(event.Query{Kinds: []event.Kind{event.Commit}, NewestFirst: true}, func(e *event.Event) bool {
		c := *e
		c.Time = c.Time.In(now.Location())
		h.commits[c.ID] = &c
		if !c.Time.After(now) {
			limit--
		}
		h.partial = limit == 0
		return !h.partial
	})
	return h, err
}

// lacks reports whether a trace is known not to hold a commit.
func lacks(trace event.Trace, hash string) bool {
	found, left := false, secondRead
	err := trace.Scan(event.Query{Kinds: []event.Kind{event.Commit}, NewestFirst: true}, func(e *event.Event) bool {
		found, left = e.ID == hash, left-1
		return !found && left > 0
	})
	return err == nil && !found && left > 0
}

// firstParents follows first parents from tip to a commit that is seen or
// unread, and returns the commits newest first.
func (h history) firstParents(tip string, seen map[string]bool) []*event.Event {
	var line []*event.Event
	for c := h.commits[tip]; c != nil && !seen[c.ID] && len(line) < len(h.commits); c = h.commits[c.Items[0]] {
		if line = append(line, c); len(c.Items) == 0 {
			break
		}
	}
	return line
}

// at returns where a tip stood at a past time.
func (h history) at(tip string, t time.Time) string {
	for _, c := range h.firstParents(tip, nil) {
		if !c.Time.After(t) {
			return c.ID
		}
	}
	return ""
}

// claim returns, oldest first, the unseen commits that the tips lead to, and
// marks them seen. whole is false if the walk ran off what was read.
func (h history) claim(tips []string, seen map[string]bool) (found []*event.Event, whole bool) {
	whole = true
	for stack := slices.Clone(tips); len(stack) > 0; {
		hash := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[hash] {
			continue
		}
		c := h.commits[hash]
		if c == nil {
			whole = !h.partial
			continue
		}
		seen[hash] = true
		found = append(found, c)
		stack = append(stack, c.Items...)
	}
	slices.Reverse(found)
	slices.SortStableFunc(found, func(a, b *event.Event) int { return a.Time.Compare(b.Time) })
	return found, whole
}

// byBot leaves out the coding agents that commit under a bot's name: what they
// land is the project's real work.
func byBot(c *event.Event) bool { return c.Machine && !IsAgent(c.Author) }

// IsAgent reports whether a bot's name is that of a coding agent.
func IsAgent(author string) bool {
	return lex.Contains(strings.ToLower(author), "copilot", "claude", "codex", "cursor", "devin", "jules", "gemini", "openhands", "lovable", "gpt-engineer")
}
