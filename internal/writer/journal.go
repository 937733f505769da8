package writer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// row is one file of a change set in the journal.
type row struct {
	revision
	ID      uint64    `json:"id"`
	Time    time.Time `json:"time"`
	By      Actor     `json:"by"`
	Label   string    `json:"label,omitempty"`
	Project string    `json:"project,omitempty"`
	Group   string    `json:"group,omitempty"`
	Shared  bool      `json:"shared,omitempty"`
	Hidden  bool      `json:"hidden,omitempty"` // it had an exclude line before
	Undone  bool      `json:"undone,omitempty"`

	Ledger  map[string][]byte `json:"ledger,omitempty"`  // the records as they were before
	Written map[string]string `json:"written,omitempty"` // as in draft
	Parts   []partChange      `json:"parts,omitempty"`

	stored string // its key
}

// setPrefix counts down, so that the newest set comes first.
func setPrefix(id uint64) string { return fmt.Sprintf("%s%016x/", journalPrefix, math.MaxUint64-id) }

// key ends in the project, so that a listing can skip rows without decoding them.
func (r row) key(position int) string {
	return fmt.Sprintf("%s%06d/%s", setPrefix(r.ID), position, r.Project)
}

func (d *draft) row(id uint64, rev revision) row {
	r := d.run
	entry := row{
		revision: rev, ID: id, Time: r.Now(), By: r.By, Label: r.Label, Project: cmp.Or(r.Project, d.target.Project),
		Group: d.group, Shared: d.shared, Ledger: map[string][]byte{}, Written: d.written, Parts: d.parts,
	}
	if r.Asked {
		entry.By = User
	}
	if d.target.Place == Project && d.before.exists {
		p := r.repoOf(d.site)
		entry.Hidden = p != nil && p.hides(d.site)
	}
	for key := range d.ledger.changes {
		entry.Ledger[key] = r.ledger.raw(key)
	}
	return entry
}

// ChangeSet is what one Apply changed.
type ChangeSet struct {
	ID    uint64       `json:"id"`
	Time  time.Time    `json:"time"`
	By    Actor        `json:"by"`
	Label string       `json:"label,omitempty"`
	Files []FileChange `json:"files"`
}

// FileChange is one file of a change set.
type FileChange struct {
	Target  Target  `json:"target"`
	Project string  `json:"project,omitempty"`
	Outcome Outcome `json:"outcome"`
	Undone  bool    `json:"undone,omitempty"`
	Diff    string  `json:"diff"`
}

// Undone reports whether all of the set has been undone.
func (c ChangeSet) Undone() bool {
	return !slices.ContainsFunc(c.Files, func(f FileChange) bool { return !f.Undone })
}

func (r row) describe() FileChange {
	return FileChange{Target: r.Target, Project: r.Project, Outcome: r.outcome(), Undone: r.Undone, Diff: r.diff()}
}

// Filter selects change sets. The zero value selects all.
type Filter struct {
	Project  string // only those that concern this project id
	General  bool   // only commands' sets that concern no project, besides those of Project
	Before   uint64 // only those with a lower id, for paging
	Standing bool   // only those that are not wholly undone
	Limit    int
}

// Journal lists change sets, the newest first.
func (w *Writer) Journal(filter Filter) ([]ChangeSet, error) {
	l := newLedger(w.table)
	concerns := func(key string, value []byte) bool {
		if strings.HasSuffix(key, "/") {
			return filter.General && decode[row](l, value).By == User
		}
		return strings.HasSuffix(key, "/"+filter.Project)
	}
	// Rows are read afterwards, since a table may not allow one read inside another.
	var prefixes []string
	l.fail(w.table.Each(journalPrefix, func(key string, value []byte) bool {
		prefix := key[:len(setPrefix(0))]
		switch {
		case len(prefixes) > 0 && prefixes[len(prefixes)-1] == prefix:
		case filter.Before > 0 && prefix <= setPrefix(filter.Before):
		case (filter.Project != "" || filter.General) && !concerns(key, value):
		case filter.Standing && decode[row](l, value).Undone:
		default:
			prefixes = append(prefixes, prefix)
		}
		return filter.Limit <= 0 || len(prefixes) < filter.Limit
	}))
	var sets []ChangeSet
	for _, prefix := range prefixes {
		var set ChangeSet
		for _, r := range l.rows(prefix) {
			r.Target = w.relocated(r.Target)
			set = ChangeSet{r.ID, r.Time, r.By, r.Label, append(set.Files, r.describe())}
		}
		if set.ID != 0 {
			sets = append(sets, set)
		}
	}
	return sets, *l.fault
}

func (l *ledger) rows(prefix string) []row {
	var rows []row
	l.fail(l.table.Each(prefix, func(key string, value []byte) bool {
		r := decode[row](l, value)
		r.stored = key
		rows = append(rows, r)
		return true
	}))
	return rows
}

// Forget drops from the journal each file's change that match accepts, and
// says how many. They can no longer be undone. match must not use the Table.
func (w *Writer) Forget(match func(at time.Time, change FileChange) bool) (int, error) {
	return w.dropRows(func(r row) bool {
		change := r.describe()
		for _, part := range r.Parts {
			change.Diff += string(part.Former) // the row holds its unchanged lines too
		}
		return match(r.Time, change)
	})
}

func (w *Writer) dropRows(match func(row) bool) (int, error) {
	w.recoverAll() // an unconfirmed step holds the same text as its row
	l := newLedger(w.table)
	l.fail(w.table.Each(journalPrefix, func(key string, value []byte) bool {
		if match(decode[row](l, value)) {
			l.changes[key] = nil
		}
		return true
	}))
	return len(l.changes), l.flush()
}

// Prune drops the change sets and the holds that are older than a time. A hold
// that still matters comes back with the next pass.
func (w *Writer) Prune(before time.Time) error {
	if _, err := w.dropRows(func(r row) bool { return r.Time.Before(before) }); err != nil {
		return err
	}
	l := newLedger(w.table)
	for key, value := range l.all(holdPrefix) {
		if decode[Hold](l, value).Since.Before(before) {
			l.delete(key)
		}
	}
	return l.flush()
}
