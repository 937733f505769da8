// Package cortex reads the files in which the original Cortex keeps a
// project's events and sessions.
package cortex

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

// The files, all in a project's root.
const (
	StatusFile  = ".cortex_status.json"
	LogFile     = ".cortex_log.md"
	HandoffFile = ".cortex_handoff.md"
)

const (
	maxFileSize = 512 << 20
	batchSize   = 20_000
	idPrefix    = "cortex:"
)

// cursor is what the last read of one file found.
type cursor struct {
	Stamp  string `json:"stamp"`
	Count  int    `json:"count"`
	Digest string `json:"digest"` // of the ids of those Count events
	Fault  string `json:"fault,omitempty"`
}

// Scan adds what the project's Cortex files hold to its trace, and reports
// whether they held anything new. A file that has not changed is not opened.
// An error names the file; every event that could be read is stored all the same.
func Scan(ctx context.Context, p project.Project, sink event.Sink) (changed bool, err error) {
	var faults []error
	for _, place := range p.Places() {
		for _, file := range []struct {
			name  string
			parse func([]byte) ([]event.Event, error)
		}{{StatusFile, parseStatus}, {LogFile, parseLog}} {
			fresh, err := scanFile(ctx, p.ID, filepath.Join(place, file.name), file.parse, sink)
			changed, faults = changed || fresh, append(faults, err)
		}
	}
	return changed, errors.Join(faults...)
}

func scanFile(ctx context.Context, projectID, path string, parse func([]byte) ([]event.Event, error), sink event.Sink) (bool, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	case !info.Mode().IsRegular() || info.Size() > maxFileSize:
		return false, fmt.Errorf("%s: not a regular file of at most %d MiB", path, maxFileSize>>20)
	}
	key := "cortex/" + projectID + "/" + path
	saved, err := sink.Cursor(key)
	if err != nil {
		return false, err
	}
	var old cursor
	if json.Unmarshal(saved, &old) != nil {
		old = cursor{} // reading everything again is harmless
	}
	stamp := fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	if stamp == old.Stamp {
		return false, old.fault(path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return false, err
	}
	events, fault := parse(decode(data))
	next := cursor{Stamp: stamp, Count: len(events), Digest: digest(events)}
	if fault != nil {
		next.Fault = fault.Error()
	}
	if old.Count <= len(events) && digest(events[:old.Count]) == old.Digest {
		events = events[old.Count:]
	}
	if err := commit(ctx, sink, projectID, events, key, next); err != nil {
		return false, err
	}
	return len(events) > 0, next.fault(path)
}

func (c cursor) fault(path string) error {
	if c.Fault == "" {
		return nil
	}
	return fmt.Errorf("%s: %s", path, c.Fault)
}

func decode(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // replaces what is malformed
	return text
}

// commit stores the cursor with the last of the events.
func commit(ctx context.Context, sink event.Sink, projectID string, events []event.Event, key string, next cursor) error {
	for ; len(events) > batchSize; events = events[batchSize:] {
		if err := errors.Join(ctx.Err(), sink.Commit(event.Batch{Events: map[string][]event.Event{projectID: events[:batchSize]}})); err != nil {
			return err
		}
	}
	encoded, err := json.Marshal(next)
	if err != nil {
		return err
	}
	var batch event.Batch
	batch.SetCursor(key, encoded)
	if len(events) > 0 {
		batch.Add(projectID, events...)
	}
	return sink.Commit(batch)
}

func digest(events []event.Event) string {
	h := sha256.New()
	for i := range events {
		_, _ = io.WriteString(h, events[i].ID) // a hash does not fail
	}
	return hex.EncodeToString(h.Sum(nil))
}

// ids gives events their ids by content, since the files have none and their
// lists slide. Equal events are numbered, so that all of them are kept.
type ids map[[12]byte]int

func (seen ids) next(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	key := [12]byte(sum[:12])
	id := idPrefix + hex.EncodeToString(key[:])
	if seen[key]++; seen[key] > 1 {
		id += "-" + strconv.Itoa(seen[key])
	}
	return id
}

// IsBookkeeping reports whether a recorded event tells of Cortex, Synapse or a
// generated skill, and not of the project's work. A generated skill records its
// runs as <pattern>_execution, but other such types, test_execution for one, are real.
func IsBookkeeping(eventType, description string) bool {
	pattern, isRun := strings.CutSuffix(eventType, "_execution")
	if !isRun {
		return slices.Contains([]string{"session_traced", "skill_auto_generated", "skill_generated", event.SkillRun}, eventType)
	}
	const patterns = " skill api_call data_processing file_operation database_query test_execution deployment error " +
		"api testing documentation database performance security frontend backend unknown "
	return strings.Contains(patterns, " "+pattern+" ") || strings.HasSuffix(description, " executed automatically")
}
