package store

import (
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// A rewritten git history does this: within one transaction every page of the
// log and of each index is emptied, and then written to.
func TestEveryEventIsReplacedAtOnce(t *testing.T) {
	const count = 3000
	s := openTemp(t)
	batch := event.Batch{Retract: map[string][]string{}}
	var old []event.Event
	for n := range count {
		old = append(old, numbered(n))
		batch.Retract["p"] = append(batch.Retract["p"], old[n].ID)
		batch.Add("p", numbered(count+n))
	}
	add(s, old...)
	must(0, s.Commit(batch))
	if got := all(s); len(got) != count || got[0].ID != numbered(count).ID {
		t.Fatalf("%d events after all were retracted", len(got))
	}

	better := all(s)
	for i := range better {
		better[i].Outcome = event.Passed
	}
	add(s, better...)
	if got := all(s); len(got) != count || got[0].Outcome != event.Passed {
		t.Fatalf("%d events after each got a better copy", len(got))
	}
	must(0, s.Verify())
}
