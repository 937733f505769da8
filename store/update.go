package store

import (
	"errors"
	"fmt"
	"io/fs"

	bolt "go.etcd.io/bbolt"
)

// errUnchanged is how a write says that it found nothing to do. A transaction
// in which all say so is rolled back, and no byte reaches the disk.
var errUnchanged = errors.New("unchanged")

type write struct {
	apply  func(*bolt.Tx) error
	recent []recent // for the backup, if it changes anything

	changed bool
	err     error
}

// update applies one write and returns once it is on disk. Writes that arrive
// during a commit share the next one, and so its fsync. apply may run twice.
func (s *Store) update(apply func(*bolt.Tx) error, backUp ...recent) error {
	mine := &write{apply: apply, recent: backUp}
	s.queueMu.Lock()
	s.queue = append(s.queue, mine)
	s.queueMu.Unlock()

	s.committing.Lock()
	defer s.committing.Unlock()
	s.queueMu.Lock()
	group := s.queue
	s.queue = nil
	s.queueMu.Unlock()

	switch {
	case len(group) == 1:
		group[0].err = s.commit(group)
	case len(group) > 1 && s.commit(group) != nil:
		// One bad write must not fail its neighbours.
		for i, w := range group {
			w.err = s.commit(group[i : i+1])
		}
	}
	return mine.err
}

func (s *Store) commit(group []*write) error {
	if s.broken.Load() {
		return s.damaged("it takes no more writes until it is repaired")
	}
	applied := false
	err := s.transact(true, func(tx *bolt.Tx) error {
		result := errUnchanged
		for _, w := range group {
			err := w.apply(tx)
			if w.changed = err == nil; w.changed {
				result = nil
			} else if !errors.Is(err, errUnchanged) {
				return err
			}
		}
		applied = true
		return result
	})
	switch {
	case errors.Is(err, errUnchanged):
		return nil
	case errors.Is(err, ErrDamaged):
		return err
	case err != nil:
		if _, named := errors.AsType[*fs.PathError](err); !named {
			err = fmt.Errorf("write %s: %w", s.path, err)
		}
		if applied {
			s.refusal.Store(&err)
		}
		return err
	}
	s.refusal.Store(nil)
	s.written.Store(true)
	s.commits.Add(1)
	for _, w := range group {
		if w.changed {
			s.keepRecent(w.recent)
		}
	}
	return nil
}

// Commits is a number that grows whenever what the store holds may have changed.
func (s *Store) Commits() uint64 { return s.commits.Load() }

// unchangedUnless is the result of a write that did or did not change something.
func unchangedUnless(changed bool, err error) error {
	if err == nil && !changed {
		return errUnchanged
	}
	return err
}
