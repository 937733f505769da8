// Package transcript finds the transcripts of coding agents and reads what is
// new in them into the trace. One package below it knows each agent's format.
package transcript

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/claude"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/codex"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/gemini"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/session"
)

func formats() []session.Format {
	return []session.Format{claude.Format(), codex.Format(), gemini.Format()}
}

// Roots lists the folders that hold transcripts, whether they exist or not.
func Roots(paths config.Paths) []string {
	var roots []string
	for _, format := range formats() {
		roots = append(roots, format.Roots(paths)...)
	}
	return roots
}

// Options say what to scan and where the events go.
type Options struct {
	Paths config.Paths
	// Projects must be all that are registered: a file's cursor moves past the
	// records of any other, and it is read again when they come back.
	Projects project.Set
	Sink     event.Sink
	// Forgotten tells, by project id, the events that the Sink will refuse.
	Forgotten map[string]func(event.Event) bool
	// Only limits the scan to these files and folders. Nil means all.
	Only []string
	// Progress, if set, is told how many of the bytes to be read have been.
	Progress func(done, total int64)
}

// Result is what a scan did.
type Result struct {
	Projects []string // the ids of those that got events, sorted
	Faults   []Fault
	Files    int // how many had something to read
	Skipped  int // lines that were no JSON, or too large
}

// Fault is a file or folder that could not be read, or not all of it.
type Fault struct {
	Path string
	Err  error
}

func (f Fault) Error() string { return f.Path + ": " + f.Err.Error() }

// A commit costs an fsync, and a batch costs memory.
const (
	batchEvents  = 4000
	batchCursors = 2000
)

// file is a transcript with something to read.
type file struct {
	format    *session.Format
	root, rel string
	unread    int64
}

func (f file) path() string { return filepath.Join(f.root, f.rel) }

type scanner struct {
	Options
	places      places
	batch       event.Batch
	lines       lineReader
	touched     map[string]bool
	result      Result
	done, total int64
}

// Scan reads what is new. It fails only if the sink does or ctx ends; what is
// wrong with a file goes into the result. Scans must not overlap.
func Scan(ctx context.Context, opts Options) (Result, error) {
	s := &scanner{Options: opts, places: placesOf(opts.Projects), touched: map[string]bool{}}
	err := s.scan(ctx)
	s.result.Projects = slices.Sorted(maps.Keys(s.touched))
	return s.result, err
}

func (s *scanner) scan(ctx context.Context) error {
	if len(s.Projects) == 0 {
		return nil
	}
	files, err := s.discover(ctx)
	if err != nil {
		return err
	}
	s.result.Files = len(files)
	for _, f := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		before := s.done
		if err := s.read(ctx, f); err != nil {
			return err
		}
		s.advance(before + f.unread)
		if s.full() {
			if err := s.commit(); err != nil {
				return err
			}
		}
	}
	return s.commit()
}

// discover lists the files that have changed or concern a new project.
func (s *scanner) discover(ctx context.Context) ([]file, error) {
	var files []file
	for _, format := range formats() {
		for _, root := range format.Roots(s.Paths) {
			for _, start := range s.starts(root) {
				if err := s.walk(ctx, file{format: &format, root: root, rel: start}, &files); err != nil {
					return nil, err
				}
			}
		}
	}
	return files, nil
}

func (s *scanner) walk(ctx context.Context, start file, files *[]file) error {
	return fs.WalkDir(os.DirFS(start.root), start.rel, func(rel string, entry fs.DirEntry, err error) error {
		f := file{format: start.format, root: start.root, rel: rel}
		switch {
		case err != nil || entry.IsDir():
			s.fault(f.path(), err)
			return ctx.Err()
		case f.format.Holds(rel):
			if f.unread, err = s.unread(f.path()); f.unread > 0 {
				*files = append(*files, f)
				s.total += f.unread
			}
			return err
		case entry.Type() == fs.ModeSymlink && !strings.Contains(rel, "/"):
			// People link a project's folder to synced storage. Deeper links could loop.
			return s.walk(ctx, f, files)
		}
		return nil
	})
}

// starts lists where below a root to look, none of them inside another.
func (s *scanner) starts(root string) []string {
	if s.Only == nil {
		return []string{"."}
	}
	resolved, _ := filepath.EvalSymlinks(root) // a watcher may report either spelling
	wanted := map[string]bool{}
	for _, path := range s.Only {
		if _, above := project.Below(filepath.Clean(path), root); above {
			return []string{"."}
		}
		rel, ok := project.Below(root, path)
		if !ok && resolved != "" {
			rel, ok = project.Below(resolved, path)
		}
		if ok {
			wanted[filepath.Clean(rel)] = true
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(wanted)), func(rel string) bool {
		for rel != "." {
			if rel = filepath.Dir(rel); wanted[rel] {
				return true
			}
		}
		return false
	})
}

// unread says about how many bytes of a file are to be read.
func (s *scanner) unread(path string) (int64, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		s.fault(path, err)
		return 0, nil
	}
	stored, err := s.Sink.Cursor(CursorPrefix + path)
	if err != nil {
		return 0, err
	}
	switch at := decodePosition(stored); {
	case s.places.uncovered(at):
		return info.Size(), nil
	case at.Stamp == stampOf(info):
		return 0, nil
	case strings.HasSuffix(path, compressed) && exists(strings.TrimSuffix(path, compressed)):
		return 0, nil // the plain file is the one that grows
	case at.Offset < info.Size():
		return info.Size() - at.Offset, nil
	default:
		return info.Size(), nil
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// fault notes an error. Agents delete old transcripts, so a file that is gone is none.
func (s *scanner) fault(path string, err error) {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	s.result.Faults = append(s.result.Faults, Fault{path, err})
}

func (s *scanner) advance(done int64) {
	if s.done = done; s.Progress != nil {
		s.Progress(done, s.total)
	}
}

func (s *scanner) full() bool {
	n := 0
	for _, events := range s.batch.Events {
		n += len(events)
	}
	return n >= batchEvents || len(s.batch.Cursors) >= batchCursors
}

func (s *scanner) commit() error {
	if s.batch.Cursors == nil && s.batch.Events == nil {
		return nil
	}
	if err := s.Sink.Commit(s.batch); err != nil {
		return err
	}
	for id := range s.batch.Events {
		s.touched[id] = true
	}
	for id := range s.batch.Retract {
		s.touched[id] = true
	}
	s.batch = event.Batch{}
	return nil
}
