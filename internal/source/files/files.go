// Package files turns changes to a project's files into events.
//
// It compares the stats of the files that git calls uncommitted, or of all
// files in a plain folder, with those of the last scan. So it needs no hint to
// be right, and what happened while the daemon was down is found at the next.
package files

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

const maxPaths = 20

// Scan records one Change event for all that changed since the last scan, and
// reports whether there was any. The first scan only takes note of what is
// there. Ignored files, and those for which ours is true, never count; ours
// may be nil. status gives the root's git status. With nothing changed, nothing
// is committed.
func Scan(ctx context.Context, p project.Project, sink event.Sink, status func() (git.Status, error), ours func(rel string) bool, now time.Time) (changed bool, err error) {
	if ours == nil {
		ours = func(string) bool { return false }
	}
	// An empty root is what an unmounted disk leaves behind.
	if empty, err := isEmpty(p.Root); err != nil {
		return false, err
	} else if empty {
		return false, startEmpty(p, sink, now)
	}
	// The cursor keeps names as they are, so one that holds a secret is left out.
	tree, err := readTree(ctx, p, status, func(rel string) bool { return ours(rel) || redact.String(rel) != rel })
	if err != nil {
		return false, err
	}
	saved, err := loadCursor(sink, p.ID)
	if err != nil {
		return false, err
	}
	before, after, err := saved.differing(tree.files)
	if err != nil {
		return false, err
	}
	var changes map[string]change
	if saved.Root == p.Root && saved.InGit == tree.inGit {
		maps.DeleteFunc(before, func(rel string, _ stamp) bool { return ours(rel) })
		if changes, err = tree.compare(ctx, before, after); err != nil {
			return false, err
		}
	}
	since := saved.Time
	batch, err := saved.advance(p.Root, tree, now)
	if err != nil || len(batch.Cursors) == 0 {
		return false, err
	}
	if len(changes) > 0 {
		batch.Add(p.ID, describe(changes, tree.branch, since, now))
	}
	if err := sink.Commit(batch); err != nil {
		return false, err
	}
	return len(changes) > 0, nil
}

// startEmpty takes an empty folder as the baseline if there is none yet.
func startEmpty(p project.Project, sink event.Sink, now time.Time) error {
	saved, err := loadCursor(sink, p.ID)
	if err != nil || saved.Root != "" {
		return err
	}
	batch, err := saved.advance(p.Root, tree{}, now)
	if err != nil {
		return err
	}
	return sink.Commit(batch)
}

// describe dates the event by its newest file, so that work done while the
// daemon was down lands on its own day.
func describe(changes map[string]change, branch string, since, now time.Time) event.Event {
	paths := slices.Sorted(maps.Keys(changes))
	id := sha256.New()
	fmt.Fprintln(id, since.UnixNano()) // the same file may be deleted, restored and deleted again
	var newest int64
	for _, rel := range paths {
		fmt.Fprintln(id, rel, changes[rel])
		newest = max(newest, changes[rel].to.modified)
	}
	e := event.Event{
		ID: fmt.Sprintf("change-%x", id.Sum(nil)[:12]), Time: time.Unix(0, newest), Source: event.Files, Kind: event.Change,
		Summary: paths[0], Branch: redact.String(branch), Count: len(paths), Paths: slices.Clone(paths[:min(len(paths), maxPaths)]),
	}
	if e.Time.Before(since) || e.Time.After(now) {
		e.Time = now // deleted, moved, or stamped by another clock
	}
	if len(paths) > 1 {
		e.Summary += fmt.Sprintf(" and %d more", len(paths)-1)
	}
	return e
}
