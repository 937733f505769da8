package engine

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/brainsyncd/brainsyncd/store"
)

// cached returns what compute gave when it last ran for this project with an
// equal stamp, which must cover all that it depends on.
func cached[Value any](j *job, name, stamp string, compute func() (Value, error)) (Value, error) {
	return cachedWhile(j, name, stamp, func(Value) bool { return true }, compute)
}

// cachedWhile is cached for a value that can itself tell whether it still holds.
func cachedWhile[Value any](j *job, name, stamp string, holds func(Value) bool, compute func() (Value, error)) (Value, error) {
	var entry struct {
		Stamp string `json:"stamp"`
		Value Value  `json:"value"`
	}
	table, key := j.data.Table(cacheTable), j.project.ID+"/"+name
	found, err := true, json.Unmarshal(j.unsaved[key], &entry)
	if err != nil {
		found, err = table.Load(key, &entry)
	}
	if err == nil && found && entry.Stamp == stamp && holds(entry.Value) {
		return entry.Value, nil
	}
	value, err := compute()
	if err != nil {
		return value, err
	}
	entry.Stamp, entry.Value = stamp, value
	if j.call.hypothetical() {
		j.unsaved[key], err = json.Marshal(entry)
		return value, err
	}
	return value, table.Save(key, entry)
}

func stampOf(values ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, values...)))
}

// tablePart is the keys of a table that start with a prefix.
type tablePart struct {
	table  store.Table
	prefix string
}

func (t tablePart) Get(key string) ([]byte, error) { return t.table.Get(t.prefix + key) }

func (t tablePart) Each(prefix string, visit func(key string, value []byte) bool) error {
	return t.table.Each(t.prefix+prefix, func(key string, value []byte) bool { return visit(key[len(t.prefix):], value) })
}

func (t tablePart) Write(changes map[string][]byte) error {
	prefixed := make(map[string][]byte, len(changes))
	for key, value := range changes {
		prefixed[t.prefix+key] = value
	}
	return t.table.Write(prefixed)
}
