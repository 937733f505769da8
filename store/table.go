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
	store *Store
	name  []byte
}

// Table returns the table of that name, which is empty until written to.
func (s *Store) Table(name string) Table { return Table{s, []byte(name)} }

// Get returns the value under key, or nil.
func (t Table) Get(key string) (value []byte, err error) {
	err = t.store.view(func(tx *bolt.Tx) error {
		table := bucket(tx, tablesBucket, t.name)
		if table == nil {
			return nil
		}
		if sealed := table.Get([]byte(key)); sealed != nil {
			value, err = t.store.unseal([]byte(key), sealed)
			value = bytes.Clone(value)
		}
		return err
	})
	return value, err
}

// Each visits the keys that start with prefix, in ascending order, until visit
// returns false. visit may keep the value, and may write to the store.
func (t Table) Each(prefix string, visit func(key string, value []byte) bool) error {
	type pair struct {
		key   string
		value []byte
	}
	var pairs []pair
	for from, limit := prefix, firstChunk; ; limit = min(4*limit, lastChunk) {
		pairs = pairs[:0]
		err := t.store.view(func(tx *bolt.Tx) error {
			table := bucket(tx, tablesBucket, t.name)
			if table == nil {
				return nil
			}
			cursor := table.Cursor()
			for k, sealed := cursor.Seek([]byte(from)); k != nil && bytes.HasPrefix(k, []byte(prefix)) && len(pairs) < limit; k, sealed = cursor.Next() {
				value, err := t.store.unseal(k, sealed)
				if err != nil {
					return err
				}
				pairs = append(pairs, pair{string(k), bytes.Clone(value)})
			}
			return nil
		})
		if err != nil {
			return err
		}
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

// Write applies all changes or none, durably. A nil value deletes its key.
// Changes that are already in place cost no write.
func (t Table) Write(changes map[string][]byte) error {
	return t.store.update(func(tx *bolt.Tx) error { return unchangedUnless(t.write(tx, changes)) })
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
