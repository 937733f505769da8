package writer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"
)

// Hold is a file, or a part of one, that we have stopped updating.
type Hold struct {
	Target  Target    `json:"target"`
	Project string    `json:"project,omitempty"` // that of the target, or else of the pass
	Key     string    `json:"key,omitempty"`
	Group   string    `json:"group,omitempty"`
	Reason  Reason    `json:"reason"`
	Since   time.Time `json:"since"`
}

// noteHolds keeps the list of holds in step with the results.
func (d *draft) noteHolds() {
	r := d.run
	for i, edit := range d.edits {
		result := d.results[i]
		key := r.holdKey(d.target, result.Key)
		switch {
		case result.Outcome == Failed || result.Reason == Busy:
		case result.Outcome != Held || !worthListing(edit.Change):
			r.ledger.delete(key)
		case decode[Hold](r.ledger, r.ledger.raw(key)).Reason != result.Reason:
			r.ledger.put(key, Hold{edit.Target, cmp.Or(edit.Target.Project, r.Project), result.Key, d.group, result.Reason, r.Now()})
		}
	}
}

// worthListing is false for what would not be updated anyway.
func worthListing(change Change) bool {
	switch change := change.(type) {
	case File:
		return change.Content != ""
	case Part:
		return change.Text != "" && !change.Once && !change.Passing
	case Rewrite:
		return true
	}
	return false
}

// Holds lists what the latest passes wanted to write and left alone, once for
// each file and reason. A group is listed as its folder.
func (w *Writer) Holds() ([]Hold, error) {
	l := newLedger(w.table)
	values := l.all(holdPrefix)
	var holds []Hold
	for _, key := range slices.Sorted(maps.Keys(values)) {
		hold := decode[Hold](l, values[key])
		if hold.Target = w.relocated(hold.Target); hold.Group != "" {
			hold.Target.Path = hold.Group
		}
		holds = append(holds, hold)
	}
	return slices.CompactFunc(holds, func(a, b Hold) bool { return a.Target == b.Target && a.Reason == b.Reason }), *l.fault
}

// Resume gives a file, or all below a folder, back to the writer: the next
// Apply writes what was deleted or undone, and overwrites what was edited or
// foreign. It changes no file itself, and returns those concerned.
func (w *Writer) Resume(ctx context.Context, at Target, dryRun bool) ([]Target, error) {
	r := w.newRun(ctx, Options{By: User})
	defer r.enter([]*draft{r.newDraft(at)})()
	if group := r.ledger.record(r.fileKey(at)).Group; group != "" {
		at.Path = group
	}
	resumed := map[string]Target{}
	resume := func(t Target, part string) {
		key := r.fileKey(t)
		if part != "" {
			key = r.partKey(t, part)
		}
		rec := r.ledger.record(key)
		rec.Target, rec.Key, rec.Undone = t, part, ""
		rec.Resumed = !r.isIntact(rec)
		r.ledger.put(key, rec)
		resumed[t.Path] = t
	}
	for _, rec := range slices.Concat(r.records(filePrefix, at), r.records(partPrefix, at)) {
		if rec.Origin != seeded && !rec.Once && (rec.Undone != "" || rec.Hash != "" && !r.isIntact(rec)) {
			resume(rec.Target, rec.Key)
		}
	}
	for key, value := range r.ledger.all(holdPrefix + r.name(at)) {
		if hold := decode[Hold](r.ledger, value); within(at.Path, hold.Target.Path) && hold.Reason.Resumable() {
			hold.Target.Root = at.Root
			resume(hold.Target, hold.Key)
			r.ledger.delete(key)
		}
	}
	var targets []Target
	for _, path := range slices.Sorted(maps.Keys(resumed)) {
		targets = append(targets, resumed[path])
	}
	if dryRun {
		return targets, *r.ledger.fault
	}
	return targets, r.ledger.flush()
}
