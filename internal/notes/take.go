package notes

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// Limits on what one call may hold.
const (
	MaxText  = 2000 // characters in each of text, why and how
	maxNotes = 1000
	maxInput = 8 << 20
)

// Draft is a note to take, or a change to one that was taken.
type Draft struct {
	// ID is made by the caller with NewID, so that a retry is stored once.
	ID   string `json:"id,omitempty"`
	Kind Kind   `json:"kind,omitempty"`
	Text string `json:"text,omitempty"`
	Why  string `json:"why,omitempty"`
	How  string `json:"how,omitempty"`

	// Corrects names the note to change. What the draft leaves empty stays as it was.
	Corrects  string `json:"corrects,omitempty"`
	Withdraws string `json:"withdraws,omitempty"`
}

// NewID returns an id that is short enough to type.
func NewID() string { return "n" + strings.ToLower(rand.Text()[:9]) }

// ReadDrafts reads JSON: an array of drafts, one draft, or one after another.
func ReadDrafts(r io.Reader) ([]Draft, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxInput+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxInput {
		return nil, errors.New("the notes are larger than the limit of 8 MiB")
	}
	data = bytes.TrimSpace([]byte(markdown.Decode(data)))
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	var drafts []Draft
	for decoder.InputOffset() < int64(len(data)) {
		list := make([]Draft, 1)
		var into any = &list[0]
		if data[0] == '[' {
			list, into = nil, &list
		}
		if err := decoder.Decode(into); err != nil {
			return nil, fmt.Errorf(`cannot read the notes: %w; write them as [{"kind": "decision", "text": "...", "why": "..."}]`, err)
		}
		drafts = append(drafts, list...)
	}
	return drafts, nil
}

// Events checks drafts against the notes that exist, and turns them into
// redacted events. If one draft is wrong there are none.
func Events(drafts []Draft, existing []Note, branch string, now time.Time) ([]event.Event, error) {
	if len(drafts) > maxNotes {
		return nil, fmt.Errorf("%d notes are more than the limit of %d at a time", len(drafts), maxNotes)
	}
	var events []event.Event
	for i, d := range drafts {
		e, err := d.event(existing)
		if err != nil && len(drafts) > 1 {
			err = fmt.Errorf("note %d: %w", i+1, err)
		}
		if err != nil {
			return nil, err
		}
		// The notes of one call keep their order, and none lies after now.
		e.Time, e.Branch = now.Add(time.Duration(i+1-len(drafts))*time.Microsecond), branch
		events = append(events, e)
	}
	return events, nil
}

func (d Draft) event(existing []Note) (event.Event, error) {
	e := event.Event{ID: cmp.Or(d.ID, NewID()), Source: event.User, Kind: event.Note}
	for _, field := range []*string{&d.Text, &d.Why, &d.How} {
		if utf8.RuneCountInString(*field) > MaxText {
			return e, fmt.Errorf("the text is longer than the limit of %d characters; put it in a file and note that as an asset", MaxText)
		}
		*field = redact.String(markdown.OneLine(redact.String(*field)))
	}
	d.Kind = Kind(strings.ToLower(strings.TrimSpace(string(d.Kind))))
	if id := cmp.Or(d.Corrects, d.Withdraws); id != "" {
		i := slices.IndexFunc(existing, func(n Note) bool { return n.ID == id })
		if i < 0 {
			return e, fmt.Errorf("this project has no note %q; `brainsyncd note list` shows the ids", id)
		}
		old := existing[i]
		e.Replaces, e.Type = id, string(old.Kind)
		switch changes := d.Text+d.Why+d.How+string(d.Kind) != ""; {
		case d.Withdraws != "" && d.Corrects != "":
			return e, errors.New("a note can be corrected or withdrawn, not both")
		case d.Withdraws != "":
			return e, nil
		case !changes:
			return e, errors.New("a correction needs a new text, why, how or kind")
		}
		d.Kind, d.Text, d.Why, d.How = cmp.Or(d.Kind, old.Kind), cmp.Or(d.Text, old.Text), cmp.Or(d.Why, old.Why), cmp.Or(d.How, old.How)
	}
	if err := d.Kind.Check(); err != nil {
		return e, err
	}
	if d.Text == "" {
		return e, errors.New("a note needs a text")
	}
	e.Type, e.Summary, e.Detail = string(d.Kind), d.Text, d.Why
	if d.How != "" {
		e.Items = []string{d.How}
	}
	return e, nil
}

// Check returns an error that lists the kinds if k is none of them.
func (k Kind) Check() error {
	if slices.Contains(Kinds, k) {
		return nil
	}
	var names []string
	for _, kind := range Kinds {
		names = append(names, string(kind))
	}
	return fmt.Errorf("%q is no kind of note; the kinds are %s", k, strings.Join(names, ", "))
}
