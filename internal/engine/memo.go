package engine

import (
	"sync"

	"github.com/brainsyncd/brainsyncd/store"
)

// memo keeps what was read from the store, by project, until the store next
// changes. The dashboard asks about every project every few seconds.
type memo[Value any] struct {
	mu      sync.Mutex
	commits uint64
	values  map[string]Value
}

func (m *memo[Value]) get(from *store.Store, id string, read func() (Value, error)) (Value, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if commits := from.Commits(); m.values == nil || commits != m.commits {
		m.commits, m.values = commits, map[string]Value{}
	}
	if value, ok := m.values[id]; ok {
		return value, nil
	}
	value, err := read()
	if err == nil {
		m.values[id] = value
	}
	return value, err
}
