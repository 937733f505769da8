// Package notes holds what a person or an agent adds that no log shows. A note
// is a chain of events in the trace: the first one, its corrections, and
// perhaps a withdrawal.
package notes

import (
	"cmp"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// Kind says what a note is about, and so which files it reaches.
type Kind string

// The kinds.
const (
	Shipped   Kind = "shipped"
	Decision  Kind = "decision"
	Active    Kind = "active"
	Next      Kind = "next"
	Asset     Kind = "asset"
	Fact      Kind = "fact"
	Bug       Kind = "bug"
	Gotcha    Kind = "gotcha"
	Feedback  Kind = "feedback"
	Project   Kind = "project"
	Reference Kind = "reference"
	User      Kind = "user"
)

// Kinds lists every kind.
var Kinds = []Kind{Shipped, Decision, Active, Next, Asset, Fact, Bug, Gotcha, Feedback, Project, Reference, User}

// Note is a note as it stands after its corrections.
type Note struct {
	ID   string    `json:"id"`   // of the first event, so it outlasts corrections
	Time time.Time `json:"time"` // when it was first taken
	Kind Kind      `json:"kind"`
	Text string    `json:"text"`
	Why  string    `json:"why,omitempty"`
	How  string    `json:"how,omitempty"` // how to apply it

	Branch string `json:"branch,omitempty"` // what was checked out
	// Cites lists the paths and commands in the text that existed when it was written.
	Cites []string `json:"cites,omitempty"`

	Corrected time.Time `json:"corrected,omitzero"`
	Withdrawn time.Time `json:"withdrawn,omitzero"`
}

// Changed is when the note got its present text.
func (n Note) Changed() time.Time { return cmp.Or(n.Corrected, n.Time) }

// All returns every note taken until now, withdrawn ones too, oldest first.
func All(trace event.Trace, now time.Time) ([]Note, error) {
	events, err := event.Collect(trace, event.Query{Kinds: []event.Kind{event.Note}, Until: now}, 0)
	var all []Note
	index := map[string]int{}
	for _, e := range events {
		if e.Replaces == "" {
			index[e.ID] = len(all)
			all = append(all, Note{ID: e.ID, Time: e.Time.In(now.Location()), Branch: e.Branch})
			all[len(all)-1].fill(e)
		}
	}
	// A pass of its own, as a correction from another machine may carry an earlier time.
	for _, e := range events {
		i, known := index[e.Replaces]
		switch {
		case !known:
		case e.Summary == "":
			all[i].Withdrawn = e.Time.In(now.Location())
		default:
			all[i].fill(e)
			all[i].Corrected, all[i].Withdrawn = e.Time.In(now.Location()), time.Time{}
		}
	}
	return all, err
}

// Current is All without the withdrawn notes.
func Current(trace event.Trace, now time.Time) ([]Note, error) {
	all, err := All(trace, now)
	return slices.DeleteFunc(all, func(n Note) bool { return !n.Withdrawn.IsZero() }), err
}

func (n *Note) fill(e event.Event) {
	n.Kind, n.Text, n.Why, n.How = Kind(e.Type), e.Summary, e.Detail, ""
	n.Cites = e.Paths
	if len(e.Items) > 0 {
		n.How = e.Items[0]
	}
}
