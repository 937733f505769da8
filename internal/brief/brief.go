// Package brief words what an agent is told of a project: at the start of a
// session, again when its sense of time may have slipped, and when a command
// fails in a way that has been cured before.
//
// It states facts and gives no orders, since agents rightly distrust orders
// that do not come from their user.
package brief

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/checkpoint"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// The most tokens that each kind of text may take.
const (
	MaxTokens       = 600
	maxAnchorTokens = 200
)

// Brief is all that can be prepared ahead of a session. It does not hold the
// time: with nothing new, it is the same.
type Brief struct {
	Project  string `json:"project"`
	Checkout string `json:"checkout,omitempty"` // the root or worktree that was looked at
	Lines    []Line `json:"lines,omitempty"`
}

// Line is one fact.
type Line struct {
	Heading string `json:"heading,omitempty"` // of the list that it is an item of
	Text    string `json:"text"`
	Rank    int    `json:"rank"` // where not all lines fit, the lowest stay

	State    bool   `json:"state,omitempty"`    // worth repeating in the course of a session
	Checkout bool   `json:"checkout,omitempty"` // true of Brief.Checkout only
	Session  string `json:"session,omitempty"`  // the session that it tells of
}

// Moment is when, where and to whom a brief is given.
type Moment struct {
	Now      time.Time
	Checkout string
	Session  string
	// Saved is when the brief last changed, if nothing is keeping it current.
	Saved time.Time
}

// Opening is the brief for the start of a session.
func (b Brief) Opening(m Moment) string {
	head := "Project: " + b.Project + ". " + m.clock()
	if len(b.Lines) > 0 {
		head += m.age()
	}
	return fit(head, b.linesFor(m), MaxTokens)
}

// Anchor restates the time and the state. paused is when the session was last
// active, if that was long ago.
func (b Brief) Anchor(m Moment, paused time.Time) string {
	head := m.clock()
	if !paused.IsZero() {
		head += fmt.Sprintf(" This session was last active %s ago, on %s.", checkpoint.Interval(m.Now.Sub(paused)), paused.In(m.Now.Location()).Format(markdown.Minute))
	}
	// Another session's task would lead this one astray.
	lines := slices.DeleteFunc(b.linesFor(m), func(l Line) bool { return !l.State || l.Session != "" && l.Session != m.Session })
	if len(lines) > 0 {
		head += m.age()
	}
	return fit(head, lines, maxAnchorTokens)
}

func (b Brief) linesFor(m Moment) []Line {
	return slices.DeleteFunc(slices.Clone(b.Lines), func(l Line) bool {
		return l.Checkout && m.Checkout != b.Checkout || !l.State && l.Session != "" && l.Session == m.Session
	})
}

func (m Moment) clock() string {
	return "Now, by the system clock: " + m.Now.Format(markdown.Minute+" MST (Monday)") + "."
}

func (m Moment) age() string {
	if m.Saved.IsZero() {
		return ""
	}
	return " The rest is as of " + m.Saved.In(m.Now.Location()).Format(markdown.Minute) + "; the daemon is not answering."
}

// fit keeps the lines of the lowest ranks that the budget has room for, in their order.
func fit(head string, lines []Line, budget int) string {
	order := make([]int, len(lines))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return lines[a].Rank - lines[b].Rank })
	budget -= Tokens(Mark(head))
	kept, headed, cut := make([]bool, len(lines)), map[string]bool{"": true}, map[string]bool{}
	for _, i := range order {
		l := lines[i]
		cost := Tokens("\n- " + inert(l.Text))
		if !headed[l.Heading] {
			cost += Tokens("\n" + l.Heading + ":")
		}
		// A list that skipped an item would misstate what comes first.
		if cut[l.Heading] = l.Heading != "" && (cut[l.Heading] || cost > budget); cost <= budget && !cut[l.Heading] {
			kept[i], headed[l.Heading], budget = true, true, budget-cost
		}
	}
	text, heading := []string{head}, ""
	for i, l := range lines {
		switch {
		case !kept[i]:
			continue
		case l.Heading == "":
			text = append(text, l.Text)
		case l.Heading != heading:
			text = append(text, l.Heading+":", "- "+l.Text)
		default:
			text = append(text, "- "+l.Text)
		}
		heading = l.Heading
	}
	return Mark(strings.Join(text, "\n"))
}

// Mark wraps text in the element that the transcript readers pass over.
func Mark(text string) string { return "<brainsyncd>\n" + inert(text) + "\n</brainsyncd>" }

// inert keeps quoted text from closing our element, or one that the agent puts around it.
func inert(text string) string { return strings.ReplaceAll(text, "</", `<\/`) }
