// Package writertest gives planners' tests a real writer with its state in memory.
package writertest

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// New returns a writer that does not wait for files to rest.
func New(paths config.Paths) (*writer.Writer, *Table) {
	table := &Table{Values: map[string][]byte{}}
	w := writer.New(table, paths)
	w.Rest = 0
	return w, table
}

// Table is a [writer.Table] in memory.
type Table struct {
	mutex  sync.Mutex
	Values map[string][]byte
	Writes int // calls of Write
}

// Get implements [writer.Table].
func (t *Table) Get(key string) ([]byte, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.Values[key], nil
}

// Each implements [writer.Table].
func (t *Table) Each(prefix string, visit func(key string, value []byte) bool) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, key := range slices.Sorted(maps.Keys(t.Values)) {
		if strings.HasPrefix(key, prefix) && !visit(key, t.Values[key]) {
			break
		}
	}
	return nil
}

// Write implements [writer.Table].
func (t *Table) Write(changes map[string][]byte) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.Writes++
	for key, value := range changes {
		if t.Values[key] = value; value == nil {
			delete(t.Values, key)
		}
	}
	return nil
}
