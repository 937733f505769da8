// Package store keeps the trace, and the tables that go with it, in one bbolt
// file, with a backup beside it. docs/architecture.md describes the layout.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"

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
	// ErrDamaged means that the file's bytes are not those that were written. See Store.Repair.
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
	path     string
	backedUp bool // false for a scratch store, and for one that is being built or salvaged

	swapping sync.RWMutex // held to put another file in place; transactions share it
	db       *bolt.DB     // nil if the file was too damaged to open
	found    os.FileInfo  // the file that Open saw
	broken   atomic.Bool  // damage has been seen
	written  atomic.Bool  // since it was opened or backed up
	commits  atomic.Uint64

	refusal atomic.Pointer[error] // why the last write failed, if the system refused it

	beginning sync.Mutex
	wedged    atomic.Bool // see transact

	resident atomic.Int64 // records read or written since the last Release

	committing sync.Mutex // held by whoever commits the queue
	queueMu    sync.Mutex
	queue      []*write
}

// Open opens the store at path, creating it if need be and repairing it if it
// is damaged. It does not wait: while another process has the file, the error
// is ErrBusy.
func Open(path string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	s := &Store{path: path, backedUp: true}
	s.found, _ = os.Stat(path)
	if !s.emptied() {
		if err := s.open(bolt.Options{}); !errors.Is(err, ErrDamaged) {
			return s, err
		}
	}
	s.broken.Store(true)
	if _, err := s.Repair(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// emptied reports whether the file was cut to nothing, which bbolt would take for a new store.
func (s *Store) emptied() bool {
	if s.found == nil || s.found.Size() > 0 {
		return false
	}
	_, err := os.Stat(s.backupPath())
	return err == nil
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
	s := &Store{path: file.Name()}
	return s, s.open(bolt.Options{NoSync: true, NoGrowSync: true})
}

// open sets s.db. After ErrDamaged that may still be open, for what can be salvaged.
func (s *Store) open(options bolt.Options) error {
	var file *os.File
	options.Timeout, options.NoStatistics = 1, true
	options.OpenFile = func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
		file, err = os.OpenFile(name, flag, mode)
		return file, err
	}
	err := s.guard(func() (err error) {
		s.db, err = bolt.Open(s.path, 0o600, &options)
		return err
	})
	_, system := errors.AsType[*os.PathError](err)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return ErrBusy
	case errors.Is(err, ErrDamaged):
		release(file) // bbolt panicked with the file locked
		return err
	case errors.Is(err, bolterrors.ErrInvalid), errors.Is(err, bolterrors.ErrChecksum), errors.Is(err, bolterrors.ErrVersionMismatch),
		err != nil && !system && tooShort(s.path):
		return s.damaged(err)
	case err != nil:
		return fmt.Errorf("open %s: %w", s.path, err)
	case !isAt(file, s.path):
		// Its last holder put another file in its place just as we opened it.
		return errors.Join(ErrBusy, s.Close())
	}
	s.db.AllocSize = growthStep
	if err = s.checkFormat(); err != nil && !errors.Is(err, ErrDamaged) {
		return errors.Join(err, s.Close())
	}
	return err
}

// release unlocks explicitly, because a mapping keeps a closed file's lock alive.
func release(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	_ = file.Close()
}

// tooShort reports whether a file lacks some of the four pages that every store starts with.
func tooShort(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() < int64(4*os.Getpagesize())
}

func isAt(file *os.File, path string) bool {
	opened, err := file.Stat()
	current, pathErr := os.Stat(path)
	return err == nil && pathErr == nil && os.SameFile(opened, current)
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

// Release hands back the mapped pages that a large read or write left resident.
func (s *Store) Release() {
	_ = s.view(func(tx *bolt.Tx) error { // the next request meets the same fault
		s.releaseIn(tx)
		return nil
	})
}

// Close releases the file.
func (s *Store) Close() error {
	switch db := s.db; {
	case db == nil:
		return nil
	case s.broken.Load():
		go db.Close() // a panic in a write may have left bbolt's own lock held for ever
		return nil
	default:
		return db.Close()
	}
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

// lastAt is Cursor.Last, which never returns if this transaction has emptied
// every page of a bucket that has several.
func lastAt(cursor *bolt.Cursor) (key, value []byte) {
	if first, _ := cursor.First(); first == nil {
		return nil, nil
	}
	return cursor.Last()
}
