package engine

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript"
)

const (
	backupEvery = 24 * time.Hour
	// retractBatch bounds the memory that one commit of a large deletion takes.
	retractBatch = 4000
)

// repair mends the store if damage has shown, and reports whether it did.
func (e *Engine) repair() bool {
	repaired, err := e.store.Repair()
	if err != nil {
		e.log.Error("cannot repair the store", "cause", err)
	}
	if repaired {
		e.log.Warn("repaired the store", "set_aside", e.store.SetAside())
		e.VaultChanged()
		if e.host != nil {
			e.host.ProjectsChanged() // has the sources read again
		}
	}
	return repaired
}

func (e *Engine) backUpIfDue() error {
	if now := e.clock(); e.store.BackupDue(now, backupEvery) {
		return e.store.Backup(now)
	}
	return nil
}

func (j *job) backUp() error {
	if j.call.DryRun {
		return nil
	}
	return j.backUpIfDue()
}

// retain drops old file changes and undo entries, and the cursors of
// transcripts that are gone, then gives the space back if it is much.
func (j *job) retain() error {
	before := j.now.AddDate(0, 0, -j.settings.RetainDays)
	projects, err := j.knownProjects()
	for _, p := range projects {
		old, scanErr := idsOf(j.store.Trace(p.ID), event.Query{Kinds: []event.Kind{event.Change}, Until: before}, nil)
		err = errors.Join(err, scanErr, j.retract(p.ID, old))
	}
	if err := errors.Join(err, j.writer.Prune(before), j.pruneCursors()); err != nil {
		return err
	}
	if wasteful, err := j.store.Wasteful(); err != nil || !wasteful {
		return err
	}
	return j.store.Compact()
}

func (j *job) pruneCursors() error {
	gone := map[string][]byte{}
	err := j.store.Cursors().Each(transcript.CursorPrefix, func(key string, _ []byte) bool {
		if project.IsMissing(strings.TrimPrefix(key, transcript.CursorPrefix)) {
			gone[key] = nil
		}
		return true
	})
	return errors.Join(err, j.store.Cursors().Write(gone))
}

// idsOf lists the events that a query finds and match, if given, accepts.
func idsOf(trace event.Trace, q event.Query, match func(*event.Event) bool) (ids []string, err error) {
	err = trace.Scan(q, func(e *event.Event) bool {
		if match == nil || match(e) {
			ids = append(ids, strings.Clone(e.ID))
		}
		return true
	})
	return ids, err
}

func (e *Engine) retract(projectID string, ids []string) error {
	for some := range slices.Chunk(ids, retractBatch) {
		if err := e.store.Commit(event.Batch{Retract: map[string][]string{projectID: some}}); err != nil {
			return err
		}
	}
	return nil
}
