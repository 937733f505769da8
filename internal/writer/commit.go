package writer

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// step is a write that is under way. It is stored before the file is touched,
// so that after a crash the next call can tell what happened.
type step struct {
	revision
	Ledger map[string][]byte `json:"ledger"`         // what to record if the write was made
	Row    string            `json:"row,omitempty"`  // the journal key to drop if it was not
	Size   int               `json:"size,omitempty"` // of the file, before Tail was appended in place
	Tail   []byte            `json:"tail,omitempty"`
}

// commit journals the changed drafts, writes them and records the outcome, in
// two writes to the table at most. It returns the change set's id.
func (r *run) commit(drafts []*draft) (uint64, error) {
	changed := slices.DeleteFunc(slices.Clone(drafts), func(d *draft) bool { return !d.dirty() })
	if r.DryRun {
		for _, d := range changed {
			d.results[max(0, slices.IndexFunc(d.results, Result.Changed))].Diff = d.diff()
		}
		return 0, *r.ledger.fault
	}
	id, rows, err := r.announce(changed)
	if err != nil {
		for _, d := range changed {
			d.abandon(err)
		}
		return 0, err
	}
	r.hide(changed)
	wrote := false
	for _, d := range changed {
		r.reached()
		if d.carryOut(); d.dirty() {
			wrote = true
		} else if row, journalled := rows[d]; journalled {
			r.ledger.delete(row)
		}
		r.ledger.delete(pendingPrefix + r.scope(d.target))
	}
	if !wrote {
		id = 0
	}
	for _, d := range changed {
		if !d.after.exists {
			d.site.removeFolders(d.folders)
		}
	}
	for _, d := range drafts {
		maps.Copy(r.ledger.changes, d.ledger.changes)
		d.noteHolds()
	}
	r.reached()
	return id, errors.Join(r.tidyTrees(drafts, len(changed) > 0), r.ledger.flush())
}

func (d *draft) carryOut() {
	if !d.dirty() {
		return
	}
	err := d.write()
	if err == nil {
		return
	}
	// Two targets may be one file behind a symlink.
	if now, _, readErr := d.site.read(); readErr != nil || now != d.after {
		d.abandon(err)
	}
}

func (r *run) tidyTrees(drafts []*draft, changed bool) error {
	var errs []error
	for _, tree := range r.trees {
		touched := slices.Clone(r.cleaned)
		for _, d := range drafts {
			touched = append(touched, d.target)
		}
		touched = slices.DeleteFunc(touched, func(t Target) bool { return r.scope(t) != r.scope(tree) })
		errs = append(errs, r.tidy(tree, touched, changed))
	}
	return errors.Join(errs...)
}

// announce stores the journal rows and the steps of the changed drafts.
func (r *run) announce(changed []*draft) (id uint64, rows map[*draft]string, err error) {
	if len(changed) == 0 {
		return 0, nil, *r.ledger.fault
	}
	r.journal.Lock()
	defer r.journal.Unlock()
	rows = map[*draft]string{}
	steps := map[string][]step{}
	for i, d := range changed {
		s := step{revision: d.revision(), Ledger: d.ledger.changes}
		if d.appends() {
			s.Size, s.Tail = len(d.before.data), []byte(d.after.data[len(d.before.data):])
		}
		if len(d.edits) > 0 { // an undo has none, and is not itself journalled
			if id == 0 {
				id = decode[uint64](r.ledger, r.ledger.raw(lastIDKey)) + 1
				r.ledger.put(lastIDKey, id)
			}
			entry := d.row(id, s.revision)
			s.Row = entry.key(i)
			rows[d] = s.Row
			r.ledger.put(s.Row, entry)
		}
		steps[r.scope(d.target)] = append(steps[r.scope(d.target)], s)
	}
	for scope, list := range steps {
		r.ledger.put(pendingPrefix+scope, list)
	}
	err = r.ledger.flush()
	r.reached()
	return id, rows, err
}

// recover finishes the bookkeeping of a call that was cut short in a scope.
func (r *run) recover(tree Target) {
	key := pendingPrefix + r.scope(tree)
	steps := decode[[]step](r.ledger, r.ledger.raw(key))
	if len(steps) == 0 {
		return
	}
	// What has happened is a fact, also to a dry run, and not subject to its options.
	repair := r.newRun(r.ctx, Options{})
	var touched []Target
	for _, s := range steps {
		s.Target.Root = tree.Root
		touched = append(touched, s.Target)
		if repair.settle(s) {
			maps.Copy(repair.ledger.changes, s.Ledger)
		} else if s.Row != "" {
			repair.ledger.delete(s.Row)
		}
	}
	if tree.Place == Project {
		_ = repair.tidy(tree, touched, true) // the caller's own tidying reports a lasting fault
	}
	repair.ledger.delete(key)
	r.ledger.fail(repair.ledger.flush())
}

// recoverAll also reaches the scopes in which nothing is written any more.
// What it cannot finish waits for the next call there.
func (w *Writer) recoverAll() {
	r := w.newRun(context.Background(), Options{})
	var scopes []*draft
	for _, value := range r.ledger.all(pendingPrefix) {
		for _, s := range decode[[]step](r.ledger, value) {
			scopes = append(scopes, r.newDraft(w.relocated(s.Target)))
		}
	}
	r.enter(scopes)()
}

// settle clears up after a step, and reports whether its write was made.
func (r *run) settle(s step) bool {
	found, err := r.locate(s.Target)
	if err != nil {
		return false
	}
	_ = os.Remove(filepath.Join(found.root, found.temp()))
	now, _, err := found.read()
	if err == nil && !now.exists {
		found.removeFolders(s.Folders)
	}
	switch {
	case err != nil, now.hash() == s.Before:
		return false
	case now.hash() == s.After:
		return true
	case s.Before == nothing || s.After == nothing:
		return s.Before == nothing
	case len(now.data) > s.Size && sum(now.data[:s.Size]) == s.Before && strings.HasPrefix(string(s.Tail), now.data[s.Size:]):
		r.ledger.fail(os.Truncate(found.abs(), int64(s.Size))) // a torn append
		return false
	}
	// Someone has written the file since: look for our lines in it.
	return !slices.ContainsFunc(s.Hunks, func(h hunk) bool {
		added, dropped := strings.TrimSpace(plain(string(h.New))), strings.TrimSpace(plain(string(h.Old)))
		return !strings.Contains(plain(now.data), added) || added == "" && dropped != "" && strings.Contains(plain(now.data), dropped)
	})
}
