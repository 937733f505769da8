// Package archive is the format of export and import: JSON Lines, of which the
// first gives the version and each other holds a project, an event or a decision.
package archive

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// Version is that of the format which this program writes.
const Version = 1

const (
	maxLineSize = 16 << 20
	maxNameSize = 500 // of an id or a key
)

// Line is one line of an archive.
type Line struct {
	Version int `json:"brainsyncd_export,omitempty"`

	Project    *project.Project `json:"project,omitempty"`
	Registered bool             `json:"registered,omitempty"`

	// Of is the id of the project that an event or a decision belongs to, which
	// an earlier line gave. A decision about the vault has none.
	Of       string          `json:"of,omitempty"`
	Event    *event.Event    `json:"event,omitempty"`
	Decision string          `json:"decision,omitempty"`
	Value    json.RawMessage `json:"value,omitempty"`

	Size int `json:"-"` // in the file that it was read from
}

// Read yields an archive's lines after the first, checked and with secrets
// removed. It ends at the first error, which names the line.
func Read(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
		lines.Buffer(nil, maxLineSize)
		lines.Split(scanLinesOnce())
		state := reader{projects: map[string]bool{}}
		number := 1
		for ; lines.Scan(); number++ {
			if len(bytes.TrimSpace(lines.Bytes())) == 0 {
				continue
			}
			line, err := state.decode(lines.Bytes())
			if err != nil {
				yield(line, fmt.Errorf("line %d: %w", number, err))
				return
			}
			if line.Version == 0 && !yield(line, nil) {
				return
			}
		}
		switch err := lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			yield(Line{}, fmt.Errorf("line %d is longer than the limit of %d MB", number, maxLineSize>>20))
		case err != nil:
			yield(Line{}, err)
		case !state.started:
			yield(Line{}, errors.New("it is empty"))
		}
	}
}

// scanLinesOnce is bufio.ScanLines, which would search a long line from its
// start again after each read.
func scanLinesOnce() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

type reader struct {
	started  bool
	projects map[string]bool
}

func (r *reader) decode(text []byte) (Line, error) {
	line := Line{Size: len(text)}
	switch err := json.Unmarshal(text, &line); {
	case !r.started && (err != nil || line.Version < 1):
		return line, errors.New("this is not how the output of `brainsyncd export` starts")
	case err != nil:
		return line, err
	case line.Version > Version:
		return line, fmt.Errorf("the export has version %d and this brainsyncd reads up to version %d; upgrade brainsyncd", line.Version, Version)
	case line.Version > 0:
		r.started = true
	case line.Project != nil:
		r.projects[line.Project.ID] = true
		return line, line.Project.Check()
	case (line.Of != "" || line.Event != nil) && !r.projects[line.Of]:
		return line, fmt.Errorf("no earlier line gives the project %q", line.Of)
	case line.Event != nil:
		return line, clean(line.Event)
	case line.Decision == "" || len(line.Decision) > maxNameSize || line.Value == nil:
		return line, errors.New("it holds no project, event or decision")
	case line.Of == "":
		line.Value = redact.JSON(line.Value) // a candidate's wording; a project's decisions hold keys and hashes
	}
	return line, nil
}

// clean treats an archive as any other source: it may have been written by hand.
func clean(e *event.Event) error {
	if e.ID == "" || len(e.ID) > maxNameSize || e.Time.IsZero() || e.Count < 0 || !slices.Contains(event.Kinds, e.Kind) {
		return errors.New("an event needs an id, a time and a known kind")
	}
	for _, text := range []*string{&e.Summary, &e.Detail, &e.Type, &e.Dir, &e.Branch, &e.Author} {
		*text = redact.String(*text)
	}
	for _, texts := range [][]string{e.Errors, e.Items, e.Paths} {
		for i := range texts {
			texts[i] = redact.String(texts[i])
		}
	}
	if e.Metadata != nil {
		e.Metadata = redact.JSON(e.Metadata)
	}
	return nil
}
