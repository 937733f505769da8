package writer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// ErrNothingToUndo means that the journal has no such change set, or that it
// is undone already.
var ErrNothingToUndo = errors.New("nothing to undo")

// errChangedSince fails the undo of one file.
var errChangedSince = errors.New("it has changed since, and undoing would overwrite that")

// Undo gives each file of a change set the bytes that it had before, with one
// result for each. A file that has changed since fails and stays as it is,
// along with its group, unless only parts were written and those are intact.
// The other files are still restored. The daemon does not write again what was
// undone. [Writer.Journal] finds the last change set.
func (w *Writer) Undo(ctx context.Context, id uint64, dryRun bool) (Report, error) {
	r := w.newRun(ctx, Options{By: User, DryRun: dryRun})
	var scopes []*draft
	for _, entry := range r.ledger.rows(setPrefix(id)) {
		scopes = append(scopes, r.newDraft(w.relocated(entry.Target)))
	}
	defer r.enter(scopes)()

	var drafts []*draft
	for _, entry := range r.ledger.rows(setPrefix(id)) { // again: recovery may have dropped some
		if !entry.Undone {
			drafts = append(drafts, r.reversal(entry))
		}
	}
	if len(drafts) == 0 && *r.ledger.fault == nil {
		return Report{}, fmt.Errorf("change %d is unknown, too old or undone already: %w", id, ErrNothingToUndo)
	}
	for _, d := range drafts {
		if d.group != "" && slices.ContainsFunc(drafts, func(other *draft) bool {
			return other.group == d.group && !other.results[0].Changed() && other.results[0].Outcome != Unchanged
		}) {
			d.abandon(fmt.Errorf("another file of %s cannot be restored", d.group))
		}
	}
	_, err := r.commit(drafts)
	report := Report{ID: id}
	for _, d := range drafts {
		result := d.results[0]
		if result.Outcome == Held { // an undo that was not made is a failure, whatever the cause
			result = Result{Target: result.Target, Outcome: Failed, Error: "it " + result.Reason.Explain()}
		}
		report.Results = append(report.Results, result)
	}
	return report, err
}

// reversal drafts the undoing of one row.
func (r *run) reversal(entry row) *draft {
	d := r.newDraft(r.relocated(entry.Target))
	d.group, d.shared, d.folders, d.hide = entry.Group, entry.Shared, entry.Folders, entry.Hidden
	d.results = []Result{{Target: d.target, Outcome: Updated}}
	if err := d.reverse(entry); err != nil {
		d.abandon(err)
		return d
	}
	switch {
	case d.creates():
		d.results[0].Outcome, d.mode = Created, entry.Mode
	case d.removes():
		d.results[0].Outcome = Removed
	case !d.dirty():
		d.results[0].Outcome = Unchanged
	}

	maps.Copy(d.ledger.changes, entry.Ledger)
	for key, print := range entry.Written {
		rec := d.ledger.record(key)
		if rec.Hash == "" {
			current := r.ledger.record(key)
			rec = record{Target: d.target, Key: current.Key, Group: current.Group}
		}
		rec.Undone, rec.Resumed = print, false
		d.ledger.put(key, rec)
	}
	entry.Undone = true
	d.ledger.put(entry.stored, entry)
	return d
}

func (d *draft) reverse(entry row) error {
	if err := d.load(); err != nil {
		return err
	}
	switch d.before.hash() {
	case entry.Before:
		return nil // someone has put it back already
	case entry.After:
		d.after = entry.revert(d.before)
	default:
		if err := d.reverseParts(entry); err != nil {
			return err
		}
	}
	if d.run.DryRun {
		return nil
	}
	return d.awaitTurn()
}
