package store

import (
	"fmt"
	"runtime/debug"

	bolt "go.etcd.io/bbolt"
)

func (s *Store) damaged(cause any) error {
	s.broken.Store(true)
	return fmt.Errorf("%w: %s: %v", ErrDamaged, s.path, cause)
}

// guard turns the panics and memory faults by which bbolt reports a truncated
// or zeroed page into ErrDamaged. No caller's code runs inside it.
func (s *Store) guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = s.damaged(cause)
		}
	}()
	return use()
}

func (s *Store) view(read func(*bolt.Tx) error) error {
	s.swapping.RLock()
	defer s.swapping.RUnlock()
	return s.transact(false, read)
}

// transact is bbolt's View and Update, for a file that may be overwritten while
// it is open. If its first pages are gone, Begin panics with bbolt's own lock
// held, and any further call would wait for ever.
func (s *Store) transact(writable bool, use func(*bolt.Tx) error) error {
	return s.guard(func() error {
		tx, err := s.begin(writable)
		if err != nil {
			return err
		}
		defer func() {
			if !s.wedged.Load() {
				_ = tx.Rollback() // after a commit there is nothing to roll back
			}
		}()
		if err := use(tx); err != nil || !writable {
			return err
		}
		return tx.Commit()
	})
}

func (s *Store) begin(writable bool) (*bolt.Tx, error) {
	s.beginning.Lock()
	defer s.beginning.Unlock()
	if s.wedged.Load() {
		return nil, s.damaged("its first pages are gone")
	}
	returned := false
	defer func() { s.wedged.Store(!returned) }()
	tx, err := s.db.Begin(writable)
	returned = true
	return tx, err
}
