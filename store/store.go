// Package store keeps the trace, and the tables that go with it, in one bbolt
// file. docs/architecture.md describes the layout.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"sync"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Format is the version of the file's layout that this program writes.
const Format = 1

// growthStep replaces bbolt's 16 MB, which is more than most whole traces.
const growthStep = 64 << 10

var (
	// ErrBusy means that another process has the store open.
	ErrBusy = errors.New("the store is in use by another process")
	// ErrDamaged means that the file's bytes are not those that were written.
	ErrDamaged = errors.New("the store is damaged")
)

var (
	metaBucket     = []byte("meta")
	projectsBucket = []byte("projects")
	tablesBucket   = []byte("tables")
	formatKey      = []byte("format")
)

// Store is an open trace file. It is safe for concurrent use.
type Store struct {
	db   *bolt.DB
	path string

	committing sync.Mutex // held by whoever commits the queue
	queueMu    sync.Mutex
	queue      []*write
}

// Open opens the store at path, creating it if need be. It does not wait:
// while another process has the file, the error is ErrBusy.
func Open(path string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return open(path, false)
}

// OpenScratch opens an empty store that leaves nothing behind, even if the
// process is killed.
func OpenScratch() (*Store, error) {
	file, err := os.CreateTemp("", "brainsyncd-*.db")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	return open(file.Name(), true)
}

func open(path string, scratch bool) (*Store, error) {
	s := &Store{path: path}
	var file *os.File
	err := s.guard(func() (err error) {
		s.db, err = bolt.Open(path, 0o600, &bolt.Options{
			Timeout: 1, NoSync: scratch, NoGrowSync: scratch, NoStatistics: true,
			OpenFile: func(name string, flag int, mode os.FileMode) (*os.File, error) {
				file, err = os.OpenFile(name, flag, mode)
				return file, err
			},
		})
		return err
	})
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, ErrBusy
	case errors.Is(err, bolterrors.ErrInvalid), errors.Is(err, bolterrors.ErrChecksum), errors.Is(err, bolterrors.ErrVersionMismatch):
		return nil, s.damaged(err)
	case errors.Is(err, ErrDamaged):
		_ = file.Close() // bbolt panicked with the file open
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	s.db.AllocSize = growthStep
	if err := s.checkFormat(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) checkFormat() error {
	var stored string
	err := s.view(func(tx *bolt.Tx) error {
		if meta := tx.Bucket(metaBucket); meta != nil {
			stored = string(meta.Get(formatKey))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if stored == "" {
		return s.update(func(tx *bolt.Tx) error {
			meta, err := tx.CreateBucketIfNotExists(metaBucket)
			if err != nil {
				return err
			}
			return meta.Put(formatKey, []byte(strconv.Itoa(Format)))
		})
	}
	switch format, err := strconv.Atoi(stored); {
	case err != nil:
		return s.damaged("its format number is unreadable")
	case format > Format:
		return fmt.Errorf("%s has format %d and this brainsyncd reads up to format %d; upgrade brainsyncd", s.path, format, Format)
	}
	return nil
}

// Close releases the file.
func (s *Store) Close() error { return s.db.Close() }

func (s *Store) damaged(cause any) error {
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
	return s.guard(func() error { return s.db.View(read) })
}

// bucket walks down from the root, and returns nil if a name is missing.
func bucket(tx *bolt.Tx, names ...[]byte) *bolt.Bucket {
	b := tx.Bucket(names[0])
	for _, name := range names[1:] {
		if b == nil {
			break
		}
		b = b.Bucket(name)
	}
	return b
}

// ensureBucket is bucket for a writer: it creates what is missing.
func ensureBucket(tx *bolt.Tx, names ...[]byte) (*bolt.Bucket, error) {
	b, err := tx.CreateBucketIfNotExists(names[0])
	for _, name := range names[1:] {
		if err != nil {
			break
		}
		b, err = b.CreateBucketIfNotExists(name)
	}
	return b, err
}
