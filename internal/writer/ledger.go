package writer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// The table's keys. A scope is a project's id, or the root of any other place.
const (
	filePrefix    = "f/" // scope NUL path: a record
	partPrefix    = "k/" // scope NUL path NUL key: a record
	holdPrefix    = "h/" // scope NUL path NUL key: a Hold
	pendingPrefix = "p/" // scope: the steps of a write that has not been confirmed
	journalPrefix = "j/" // see row.key
	lastIDKey     = "last"
)

// IsRecord reports whether a key of the table says which text is ours, which nothing else could tell.
func IsRecord(key string) bool {
	return strings.HasPrefix(key, filePrefix) || strings.HasPrefix(key, partPrefix)
}

func (r *run) scope(t Target) string {
	if t.Place == Project && t.Project != "" {
		return string(t.Place) + ":" + t.Project + "\x00"
	}
	return string(t.Place) + ":" + r.resolvedRoot(t) + "\x00"
}

func (r *run) name(t Target) string { return r.scope(t) + cleanPath(t.Path) }

func cleanPath(name string) string {
	if name = path.Clean(name); name == "." {
		return ""
	}
	return name
}

func (r *run) fileKey(t Target) string             { return filePrefix + r.name(t) }
func (r *run) partKey(t Target, key string) string { return partPrefix + r.name(t) + "\x00" + key }
func (r *run) holdKey(t Target, key string) string { return holdPrefix + r.name(t) + "\x00" + key }

// origin says how a file came to be recorded.
type origin string

const (
	whole     origin = "file"
	seeded    origin = "seed"
	rewritten origin = "rewrite"
)

// record is what we know of a file or a part. It holds none of the text.
type record struct {
	Target  Target   `json:"target"`
	Key     string   `json:"key,omitempty"`
	Hash    string   `json:"hash,omitempty"`    // fingerprint as last written; "" if never
	Earlier []string `json:"earlier,omitempty"` // those before it, which git may bring back
	Undone  string   `json:"undone,omitempty"`  // fingerprint of what the user undid
	Resumed bool     `json:"resumed,omitempty"` // the user gave it back to us

	Size   int    `json:"size,omitempty"`   // of a part, so that its hash can be searched for
	Closer string `json:"closer,omitempty"` // what ended the file's last line or fence for it
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	Once   bool   `json:"once,omitempty"`

	Origin      origin `json:"origin,omitempty"`
	Seed        string `json:"seed,omitempty"` // see seedPrint; of a rewritten output, undatedPrint
	Main        bool   `json:"main,omitempty"`
	Group       string `json:"group,omitempty"`
	Folders     int    `json:"folders,omitempty"`     // how many were made above the file
	Gone        bool   `json:"gone,omitempty"`        // seen deleted on its own
	Unversioned bool   `json:"unversioned,omitempty"` // made outside any repository, so not hidden yet

	// Noticed is when it was first seen gone, until a later look confirms that it went on its own.
	Noticed time.Time `json:"noticed,omitzero"`
}

const maxEarlier = 8

func (r record) matches(print string) bool {
	return print == r.Hash || slices.Contains(r.Earlier, print)
}

// wrote notes that the text with this fingerprint is ours.
func (r *record) wrote(owner Target, print string) {
	// Elsewhere an older text comes from another machine, and taking it back would start a fight.
	if owner.Place == Project && r.Hash != "" && !r.matches(print) {
		r.Earlier = slices.Concat([]string{r.Hash}, r.Earlier[:min(len(r.Earlier), maxEarlier-1)])
	}
	r.Target, r.Hash, r.Undone, r.Resumed, r.Gone = owner, print, "", false, false
}

// ledger is a set of changes on top of the table, or of another ledger.
type ledger struct {
	table   Table
	parent  *ledger
	changes map[string][]byte
	fault   *error // the first failure to read; after it, nothing may be written
}

func newLedger(table Table) *ledger {
	return &ledger{table: table, changes: map[string][]byte{}, fault: new(error)}
}

func (l *ledger) branch() *ledger {
	return &ledger{table: l.table, parent: l, changes: map[string][]byte{}, fault: l.fault}
}

func (l *ledger) fail(err error) {
	if err != nil && *l.fault == nil {
		*l.fault = fmt.Errorf("the record of written files: %w", err)
	}
}

func (l *ledger) raw(key string) []byte {
	if value, changed := l.changes[key]; changed {
		return value
	}
	if l.parent != nil {
		return l.parent.raw(key)
	}
	value, err := l.table.Get(key)
	l.fail(err)
	return value
}

func decode[T any](l *ledger, value []byte) (decoded T) {
	if value != nil {
		l.fail(json.Unmarshal(value, &decoded))
	}
	return decoded
}

func (l *ledger) record(key string) record { return decode[record](l, l.raw(key)) }

func (l *ledger) encode(value any) []byte {
	encoded, err := json.Marshal(value)
	l.fail(err)
	return encoded
}

func (l *ledger) put(key string, value any) { l.set(key, l.encode(value)) }
func (l *ledger) delete(key string)         { l.set(key, nil) }

// set changes a key only if that makes a difference, so that a pass with
// nothing new has nothing to write.
func (l *ledger) set(key string, value []byte) {
	if !bytes.Equal(l.raw(key), value) {
		l.changes[key] = value
	}
}

// all returns the values under a prefix, by key. It is for the top ledger.
func (l *ledger) all(prefix string) map[string][]byte {
	values := map[string][]byte{}
	l.fail(l.table.Each(prefix, func(key string, value []byte) bool {
		values[key] = bytes.Clone(value)
		return true
	}))
	for key, value := range l.changes {
		if strings.HasPrefix(key, prefix) {
			values[key] = value
		}
	}
	maps.DeleteFunc(values, func(_ string, value []byte) bool { return value == nil })
	return values
}

// flush writes the changes, if there are any.
func (l *ledger) flush() error {
	if *l.fault == nil && len(l.changes) > 0 {
		l.fail(l.table.Write(l.changes))
		l.changes = map[string][]byte{}
	}
	return *l.fault
}

// records lists what is recorded under a key prefix at or below a target's
// path, in order of key, with the target's root in place of the stored one.
func (r *run) records(prefix string, at Target) []record {
	var records []record
	values := r.ledger.all(prefix + r.name(at))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if rec := decode[record](r.ledger, values[key]); within(at.Path, rec.Target.Path) {
			rec.Target.Root = at.Root
			records = append(records, rec)
		}
	}
	return records
}

func within(folder, name string) bool {
	folder, name = cleanPath(folder), cleanPath(name)
	return folder == "" || name == folder || strings.HasPrefix(name, folder+"/")
}
