package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// Table is a named, ordered map for state that is not an event.
type Table struct {
	store    *Store
	name     []byte
	precious func(key string) bool
}

// Table returns the table of that name, which is empty until written to.
func (s *Store) Table(name string) Table { return Table{store: s, name: []byte(name)} }

// BackingUp returns the table with the keys that precious accepts backed up at once, like Decisions.
func (t Table) BackingUp(precious func(key string) bool) Table {
	t.precious = precious
	return t
}

// Get returns the value under key, or nil.
func (t Table) Get(key string) (value []byte, err error) {
	err = t.view(func(table *bolt.Bucket) error {
		if sealed := table.Get([]byte(key)); sealed != nil {
			value, err = t.copyOf([]byte(key), sealed)
		}
		return err
	})
	return value, err
}

// view reads the table, unless it has never been written to.
func (t Table) view(read func(*bolt.Bucket) error) error {
	return t.store.view(func(tx *bolt.Tx) error {
		if table := bucket(tx, tablesBucket, t.name); table != nil {
			return read(table)
		}
		return nil
	})
}

func (t Table) copyOf(key, sealed []byte) ([]byte, error) {
	value, err := t.store.unseal(key, sealed)
	return bytes.Clone(value), err
}

// Each visits the keys that start with prefix, in ascending order, until visit
// returns false. visit may keep the value, and may write to the store.
func (t Table) Each(prefix string, visit func(key string, value []byte) bool) error {
	type pair struct {
		key   string
		value []byte
	}
	var pairs []pair
	for from, limit := prefix, firstPortion; ; limit = min(4*limit, lastPortion) {
		pairs = pairs[:0]
		err := t.view(func(table *bolt.Bucket) error {
			cursor := table.Cursor()
			for k, sealed := cursor.Seek([]byte(from)); k != nil && bytes.HasPrefix(k, []byte(prefix)) && len(pairs) < limit; k, sealed = cursor.Next() {
				value, err := t.copyOf(k, sealed)
				if err != nil {
					return err
				}
				pairs = append(pairs, pair{string(k), value})
			}
			return nil
		})
		if err != nil {
			return err
		}
		t.store.touched(len(pairs))
		for _, p := range pairs {
			if !visit(p.key, p.value) {
				return nil
			}
		}
		if len(pairs) < limit {
			return nil
		}
		from = pairs[limit-1].key + "\x00"
	}
}

// Ceiling returns the first entry whose key is key or above. Its key is "" if there is none.
func (t Table) Ceiling(key string) (found string, value []byte, err error) {
	err = t.view(func(table *bolt.Bucket) error {
		if k, sealed := table.Cursor().Seek([]byte(key)); k != nil {
			found = string(k)
			value, err = t.copyOf(k, sealed)
		}
		return err
	})
	return found, value, err
}

// Keys lists the keys that start with prefix, in ascending order.
func (t Table) Keys(prefix string) (keys []string, err error) {
	err = t.Each(prefix, func(key string, _ []byte) bool {
		keys = append(keys, key)
		return true
	})
	return keys, err
}

// Write applies all changes or none, durably. A nil value deletes its key.
// Changes that are already in place cost no write.
func (t Table) Write(changes map[string][]byte) error {
	var backUp []recent
	if string(t.name) == Decisions {
		backUp = []recent{{Decisions: changes}}
	} else if t.precious != nil {
		rows := maps.Clone(changes)
		if maps.DeleteFunc(rows, func(key string, _ []byte) bool { return !t.precious(key) }); len(rows) > 0 {
			backUp = []recent{{Table: string(t.name), Rows: rows}}
		}
	}
	defer t.store.touched(len(changes))
	return t.store.update(func(tx *bolt.Tx) error { return unchangedUnless(t.write(tx, changes)) }, backUp...)
}

// Delete removes the keys that start with prefix.
func (t Table) Delete(prefix string) error {
	keys, err := t.Keys(prefix)
	if err != nil {
		return err
	}
	gone := make(map[string][]byte, len(keys))
	for _, key := range keys {
		gone[key] = nil
	}
	return t.Write(gone)
}

func (t Table) write(tx *bolt.Tx, changes map[string][]byte) (changed bool, err error) {
	table, err := ensureBucket(tx, tablesBucket, t.name)
	if err != nil {
		return false, err
	}
	table.FillPercent = appendFill
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		key := []byte(name)
		var sealed []byte
		if changes[name] != nil {
			sealed = seal(key, changes[name])
		}
		switch {
		case bytes.Equal(table.Get(key), sealed):
			continue
		case sealed == nil:
			err = table.Delete(key)
		default:
			err = table.Put(key, sealed)
		}
		if err != nil {
			return false, err
		}
		changed = true
	}
	return changed, nil
}

// Load decodes the JSON under key into value, and reports whether there was any.
func (t Table) Load(key string, value any) (bool, error) {
	data, err := t.Get(key)
	if data == nil || err != nil {
		return false, err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return false, fmt.Errorf("%s: %s %q: %w", t.store.path, t.name, key, err)
	}
	return true, nil
}

// Save stores value as JSON under key.
func (t Table) Save(key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return t.Write(map[string][]byte{key: data})
}
