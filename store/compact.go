package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

const (
	// compactStep bounds the memory that a compaction takes.
	compactStep = 4 << 20
	minWaste    = 1 << 20
)

// Compact rewrites the file with only what it still holds. bbolt otherwise
// keeps both the space and the bytes of what was deleted.
func (s *Store) Compact() error {
	s.committing.Lock()
	defer s.committing.Unlock()
	if err := s.Verify(); err != nil {
		return err
	}
	next, err := s.startNext(func(path string) error {
		db, err := bolt.Open(path, 0o600, &bolt.Options{NoSync: true, NoGrowSync: true})
		if err != nil {
			return err
		}
		db.AllocSize = growthStep
		return cmp.Or(s.guard(func() error { return bolt.Compact(db, s.db, compactStep) }), db.Sync(), db.Close())
	})
	if err != nil {
		return err
	}
	return s.becomeNext(next)
}

// Wasteful reports whether a third of the file, and over a megabyte, is unused.
func (s *Store) Wasteful() (wasteful bool, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		used := int64(0)
		err := tx.ForEach(func(_ []byte, top *bolt.Bucket) error {
			stats := top.Stats()
			used += int64(stats.LeafInuse + stats.BranchAlloc)
			return nil
		})
		wasteful = tx.Size()-used > max(minWaste, tx.Size()/3)
		return err
	})
	return wasteful, err
}

// startNext has fill make the file that is to replace the store's, and opens it.
func (s *Store) startNext(fill func(path string) error) (*Store, error) {
	next := &Store{path: s.path + ".next"}
	if err := removeIfThere(next.path); err != nil {
		return nil, err
	}
	err := fill(next.path)
	if err == nil {
		err = next.open(bolt.Options{})
	}
	if err != nil {
		return nil, errors.Join(err, next.Close(), removeIfThere(next.path))
	}
	return next, nil
}

// becomeNext puts the next file in place. It is locked all the while, so no
// other process gets in between. The caller holds s.committing.
func (s *Store) becomeNext(next *Store) error {
	defer s.commits.Add(1)
	s.swapping.Lock()
	defer s.swapping.Unlock()
	if err := os.Rename(next.path, s.path); err != nil {
		return errors.Join(err, next.Close())
	}
	closeErr := s.Close()
	s.db = next.db
	s.broken.Store(false)
	s.wedged.Store(false)
	s.written.Store(true)
	// Until the rename is durable, a power cut would take later commits with it.
	dir, err := os.Open(filepath.Dir(s.path))
	if err != nil {
		return err
	}
	return cmp.Or(dir.Sync(), dir.Close(), closeErr)
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
