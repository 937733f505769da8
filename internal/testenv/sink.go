package testenv

import (
	"maps"
	"slices"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// Sink is an event.Sink held in memory. The zero Sink is empty and ready.
type Sink struct {
	Commits int // how many batches it was given

	mu      sync.Mutex
	events  map[[2]string]event.Event // by project and id
	cursors map[string][]byte
}

// Cursor implements event.Sink.
func (s *Sink) Cursor(key string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cursors[key], nil
}

// Commit implements event.Sink.
func (s *Sink) Commit(b event.Batch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.events == nil {
		s.events, s.cursors = map[[2]string]event.Event{}, map[string][]byte{}
	}
	s.Commits++
	for project, events := range b.Events {
		for _, e := range events {
			old, known := s.events[[2]string{project, e.ID}]
			tie := (old.Outcome == "") == (e.Outcome == "")
			if !known || tie && e.Time.Before(old.Time) || !tie && e.Outcome != "" {
				s.events[[2]string{project, e.ID}] = e
			}
		}
	}
	for project, ids := range b.Retract {
		for _, id := range ids {
			delete(s.events, [2]string{project, id})
		}
	}
	maps.Copy(s.cursors, b.Cursors)
	return nil
}

// Trace returns a project's events as they are now.
func (s *Sink) Trace(project string) event.List {
	s.mu.Lock()
	defer s.mu.Unlock()
	events := maps.Clone(s.events)
	maps.DeleteFunc(events, func(key [2]string, _ event.Event) bool { return key[0] != project })
	return slices.Collect(maps.Values(events))
}
