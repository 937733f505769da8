package transcript

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/valyala/fastjson"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/session"
)

// The endings of files that cannot be read from the middle.
const (
	compressed = ".zst"
	document   = ".json"
)

// maxWindow bounds the memory that a compressed file can ask for.
const maxWindow = 32 << 20

// checkEvery is how many bytes are read between looks at the batch's size.
const checkEvery = 1 << 20

// reader is the reading of one file.
type reader struct {
	*scanner
	file
	session   session.Session
	handle    *os.File
	resumable bool
	offset    int64
	records   int
	bad, huge int
	forgotten bool  // this read met an event that the user has forgotten
	fatal     error // of the sink or the context, which ends the whole scan
}

// read takes in what is new in one file, and adds its cursor to the batch.
func (s *scanner) read(ctx context.Context, f file) error {
	handle, err := os.Open(f.path())
	if err != nil {
		s.fault(f.path(), err)
		return nil
	}
	defer handle.Close()
	info, err := handle.Stat()
	if err != nil {
		s.fault(f.path(), err)
		return nil
	}
	r := &reader{scanner: s, file: f, handle: handle}
	if err := r.resume(info.Size()); err != nil {
		return err
	}
	err = r.readAll(ctx)
	if r.fatal != nil {
		return r.fatal
	}
	s.result.Skipped += r.bad + r.huge
	s.fault(f.path(), errors.Join(err, r.complaint()))
	r.session.Pause()
	if _, unreadable := errors.AsType[*os.PathError](err); unreadable {
		return r.save(stamp{}) // try again; a damaged file, though, rests until it changes
	}
	return r.save(stampOf(info))
}

// resume goes on from the file's cursor if that still holds.
func (r *reader) resume(size int64) error {
	cursor, err := r.Sink.Cursor(CursorPrefix + r.path())
	if err != nil {
		return err
	}
	at := decodePosition(cursor)
	r.resumable = !strings.HasSuffix(r.rel, compressed) && !strings.HasSuffix(r.rel, document)
	r.session = session.Session{Source: r.format.Source, Projects: r.Projects, Batch: &r.batch, Again: r.places.uncovered(at)}
	if !r.session.Again && at.Offset > 0 && at.Offset <= size && at.Check == check(r.handle, at.Offset) {
		if state, ok := decodeState(cursor); ok {
			r.session.State, r.session.Seen, r.offset = state, at.Seen, at.Offset
			return nil
		}
	}
	if r.format.Open != nil {
		r.format.Open(&r.session, r.root, r.rel)
	}
	return nil
}

func (r *reader) save(whole stamp) error {
	at := position{Stamp: whole, Seen: r.session.Seen, Covered: r.places.covering(r.session.Seen)}
	var state session.State
	if r.resumable {
		at.Offset, at.Check, state = r.offset, check(r.handle, r.offset), r.session.State
	}
	if r.forgotten = r.forgotten || r.metForgotten(); r.forgotten {
		state.Pending, state.Tasks = nil, nil // they would keep its text
	}
	cursor, err := encodeCursor(at, state)
	r.batch.SetCursor(CursorPrefix+r.path(), cursor)
	return err
}

func (r *reader) metForgotten() bool {
	for project, forgotten := range r.Forgotten {
		if slices.ContainsFunc(r.batch.Events[project], func(e event.Event) bool { return e.Session == r.session.ID && forgotten(e) }) {
			return true
		}
	}
	return false
}

func (r *reader) readAll(ctx context.Context) error {
	var source io.Reader = r.handle
	if _, err := r.handle.Seek(r.offset, io.SeekStart); err != nil {
		return err
	}
	if strings.HasSuffix(r.rel, compressed) {
		unpacked, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return err
		}
		defer unpacked.Close()
		source = unpacked
	}
	records := r.lines.all(source)
	if strings.HasSuffix(r.rel, document) {
		records = documentRecords(source)
	}
	start, done, checked := r.offset, r.done, r.offset
	for rec, err := range records {
		if err != nil {
			return err
		}
		r.take(rec)
		if r.offset += rec.size; r.offset-checked >= checkEvery {
			checked = r.offset
			r.advance(done + min(r.offset-start, r.file.unread))
			if r.fatal = r.checkpoint(ctx); r.fatal != nil {
				break
			}
		}
	}
	return nil
}

// checkpoint commits in the middle of a file if the batch is full.
func (r *reader) checkpoint(ctx context.Context) error {
	if err := ctx.Err(); err != nil || !r.full() {
		return err
	}
	if err := r.save(stamp{}); err != nil {
		return err
	}
	return r.commit()
}

func (r *reader) take(rec record) {
	switch {
	case rec.huge:
		r.huge++
	case len(rec.text) == 0:
	case r.format.Skim != nil && r.format.Skim(&r.session, rec.text), r.staysOutside(rec.text):
		r.records++
	default:
		parser := &r.lines.parser
		for parser.InitBytes(rec.text); parser.Next(); r.records++ {
			if value := parser.Value(); value.Type() == fastjson.TypeObject {
				r.format.Read(&r.session, value)
			}
		}
		if parser.Error() != nil {
			r.bad++
		}
	}
}

// staysOutside reports, without parsing it, that a line belongs to no project:
// the session is in none, and the line names no other folder.
func (r *reader) staysOutside(line []byte) bool {
	s := &r.session
	if s.Cwd == "" || len(s.Pending) > 0 || s.Inside() {
		return false
	}
	for _, key := range r.format.DirKeys {
		for rest := line; ; {
			var found bool
			if _, rest, found = bytes.Cut(rest, []byte(key)); !found {
				break
			}
			value, isKey := bytes.CutPrefix(bytes.TrimLeft(rest, `\" `), []byte(":"))
			after, same := bytes.CutPrefix(bytes.TrimLeft(value, `\" `), []byte(s.Cwd))
			if isKey && (!same || len(after) == 0 || after[0] != '"' && after[0] != '\\') {
				return false
			}
		}
	}
	return true
}

// complaint says what of the file was left out, if that is worth the user's
// notice. A torn line here and there is not.
func (r *reader) complaint() error {
	switch {
	case r.huge > 0:
		return fmt.Errorf("skipped %d of its records for being over %d MiB or %d values", r.huge, maxLine>>20, maxValues)
	case r.session.Undated > 0:
		return fmt.Errorf("skipped %d of its events for lack of an RFC 3339 timestamp", r.session.Undated)
	case r.bad > r.records:
		return fmt.Errorf("skipped %d of its lines for not being JSON in UTF-8", r.bad)
	}
	return nil
}
