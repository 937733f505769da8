package store

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

const (
	asideSuffix  = ".damaged-"
	salvageBatch = 4000
)

// The tables that describe the trace as one file holds it, and can be made
// again. A repair leaves them empty.
const (
	Cache  = "cache"
	Search = "search"
)

var derived = []string{Cache, Search}

// Repair does nothing unless damage has been seen. Then it sets the file aside
// and builds another from the backup, from what the damaged one still yields,
// and from the list of recent notes and decisions. The cursors are the
// backup's, so the sources are read again from there.
func (s *Store) Repair() (repaired bool, err error) {
	if !s.broken.Load() || !s.backedUp {
		return false, nil
	}
	s.committing.Lock()
	defer s.committing.Unlock()
	if !s.broken.Load() {
		return true, nil // by another goroutine, meanwhile
	}
	if s.db == nil {
		// bbolt's lock went with its failure to open the file.
		lock := flock.New(s.path)
		if mine, err := lock.TryLock(); err != nil || !mine || !s.stillUnreadable(lock) {
			return false, errors.Join(cmp.Or(err, ErrBusy), lock.Close())
		}
		defer lock.Close()
	}
	next, err := s.rebuild()
	if err == nil {
		aside := s.path + asideSuffix + time.Now().Format("20060102-150405.000")
		if err = os.Link(s.path, aside); err == nil {
			return true, s.becomeNext(next)
		}
		err = errors.Join(err, next.Close())
	}
	return false, fmt.Errorf("%w: %s, and repairing it failed: %w", ErrDamaged, s.path, err)
}

// stillUnreadable reports whether the locked file is the one that failed to
// open, and not one that another process has repaired since.
func (s *Store) stillUnreadable(lock *flock.Flock) bool {
	locked, err := lock.Stat()
	current, pathErr := os.Stat(s.path)
	return err == nil && pathErr == nil && os.SameFile(locked, current) && os.SameFile(current, s.found)
}

// SetAside lists the damaged files that repairs have kept.
func (s *Store) SetAside() []string {
	dir, name := filepath.Split(s.path)
	entries, _ := os.ReadDir(dir)
	var aside []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), name+asideSuffix) {
			aside = append(aside, filepath.Join(dir, entry.Name()))
		}
	}
	return aside
}

func (s *Store) rebuild() (*Store, error) {
	next, err := s.startNext(s.copyBackup)
	if err == nil {
		if err = next.Verify(); err != nil {
			_ = next.Close()
		}
	}
	if errors.Is(err, ErrDamaged) {
		next, err = s.startNext(func(string) error { return nil }) // the backup is no better
	}
	if err != nil {
		return nil, err
	}
	if s.db != nil {
		err = s.salvage(next)
	}
	for _, table := range derived {
		err = cmp.Or(err, next.Table(table).Delete(""))
	}
	if err = cmp.Or(err, s.replayRecent(next)); err != nil {
		return nil, errors.Join(err, next.Close())
	}
	return next, nil
}

func (s *Store) copyBackup(to string) error {
	backup, err := os.Open(s.backupPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer backup.Close()
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, backup)
	return cmp.Or(err, file.Sync(), file.Close())
}

// salvage copies what can be read. Only a failure to write is an error.
func (s *Store) salvage(into *Store) error {
	for _, project := range s.namesIn(projectsBucket) {
		if err := s.salvageEvents(project, into); err != nil {
			return err
		}
	}
	for _, name := range s.namesIn(tablesBucket) {
		if name == cursorsTable || slices.Contains(derived, name) {
			continue
		}
		rows := map[string][]byte{}
		whole := s.Table(name).Each("", func(key string, value []byte) bool {
			rows[key] = value
			return true
		}) == nil
		// A whole table is newer than the backup's, also in what it no longer holds.
		if whole {
			if err := into.Table(name).Delete(""); err != nil {
				return err
			}
		}
		if err := into.Table(name).Write(rows); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) namesIn(top []byte) (names []string) {
	_ = s.view(func(tx *bolt.Tx) error { // those before the damage will do
		if parent := tx.Bucket(top); parent != nil {
			return parent.ForEachBucket(func(name []byte) error {
				names = append(names, string(name))
				return nil
			})
		}
		return nil
	})
	return names
}

// salvageEvents reads serial by serial, so that damage costs only its own blocks.
func (s *Store) salvageEvents(project string, into *Store) error {
	trace := s.Trace(project)
	last, _ := trace.LastSerial()
	var batch event.Batch
	for serial := uint64(1); serial <= min(last, maxSerial); serial++ {
		if e, ok, _ := trace.At(serial); ok {
			batch.Add(project, e)
		}
		if len(batch.Events[project]) == salvageBatch {
			if err := into.Commit(batch); err != nil {
				return err
			}
			batch = event.Batch{}
		}
	}
	return into.Commit(batch)
}
