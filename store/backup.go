package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// The backup is a copy of the file, and a list of what the user has recorded,
// noted or decided since, and of which files are ours: that, no source could give again.

// Decisions is the table for what the user decided. Each change to it is backed up at once.
const Decisions = "decisions"

func (s *Store) backupPath() string { return s.path + ".backup" }
func (s *Store) recentPath() string { return s.path + ".recent" }

// recent is one line of that list.
type recent struct {
	Project   string            `json:"project,omitempty"`
	Event     *event.Event      `json:"event,omitempty"`
	Decisions map[string][]byte `json:"decisions,omitempty"`
	Table     string            `json:"table,omitempty"`
	Rows      map[string][]byte `json:"rows,omitempty"`
}

// keepRecent adds to the list. The store has the same already, durably, so
// this needs no fsync and its failure fails no write. The caller holds s.committing.
func (s *Store) keepRecent(entries []recent) {
	if !s.backedUp || len(entries) == 0 {
		return
	}
	lines := []byte("\n") // ends any line that a crash tore
	for _, entry := range entries {
		if line, err := json.Marshal(entry); err == nil {
			lines = append(append(lines, line...), '\n')
		}
	}
	if file, err := os.OpenFile(s.recentPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = file.Write(lines)
		_ = file.Close()
	}
}

// replayRecent applies the list to another store.
func (s *Store) replayRecent(into *Store) error {
	lines, _ := os.ReadFile(s.recentPath()) // there may be none
	var events event.Batch
	tables := map[string]map[string][]byte{}
	for line := range bytes.Lines(lines) {
		var entry recent
		if json.Unmarshal(line, &entry) != nil {
			continue
		}
		if entry.Event != nil {
			events.Add(entry.Project, *entry.Event)
		}
		name := cmp.Or(entry.Table, Decisions)
		if tables[name] == nil {
			tables[name] = map[string][]byte{}
		}
		maps.Copy(tables[name], entry.Decisions)
		maps.Copy(tables[name], entry.Rows)
	}
	err := into.Commit(events)
	for name, rows := range tables {
		err = cmp.Or(err, into.Table(name).Write(rows))
	}
	return err
}

// BackupDue reports whether the store has been written to, and its backup is
// missing or not of the last span of time: one that a wrong clock dated ahead is due too.
func (s *Store) BackupDue(now time.Time, span time.Duration) bool {
	if !s.written.Load() {
		return false
	}
	backup, err := os.Stat(s.backupPath())
	return err != nil || now.Sub(backup.ModTime()).Abs() > span
}

// Backup replaces the backup, and dates it now. A damaged store leaves it as it was.
func (s *Store) Backup(now time.Time) error {
	s.committing.Lock()
	defer s.committing.Unlock()
	if err := s.Verify(); err != nil {
		return err
	}
	temp := s.backupPath() + ".next"
	defer os.Remove(temp)
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	err = s.view(func(tx *bolt.Tx) error {
		_, err := tx.WriteTo(file)
		return err
	})
	if err := cmp.Or(err, file.Sync(), file.Close(), os.Chtimes(temp, now, now)); err != nil {
		return err
	}
	if err := os.Rename(temp, s.backupPath()); err != nil {
		return err
	}
	s.written.Store(false)
	return removeIfThere(s.recentPath())
}
