// Package forget selects what the user wants forgotten, and remembers enough
// of it, in hashes and times alone, to keep it from being read in again.
package forget

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json/jsontext"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// minText keeps a slip from matching most of a trace.
const minText = 4

// Selection is events of one project. All that it sets must hold.
type Selection struct {
	Session string    `json:"session,omitempty"`
	Text    string    `json:"text,omitempty"` // in any field, in any case
	Since   time.Time `json:"since,omitzero"`
	Until   time.Time `json:"until,omitzero"`
}

// Check refuses a selection that cannot be meant.
func (s Selection) Check() error {
	switch {
	case s.Text != "" && utf8.RuneCountInString(s.Text) < minText || !utf8.ValidString(s.Text):
		return errors.New("the text must be UTF-8, and at least 4 characters long")
	case !s.Until.IsZero() && s.Until.Before(s.Since):
		return errors.New("the span ends before it starts")
	}
	return nil
}

// Pattern finds the text. It is nil if there is none.
func (s Selection) Pattern() *regexp.Regexp {
	if s.Text == "" {
		return nil
	}
	return regexp.MustCompile("(?i)" + regexp.QuoteMeta(s.Text))
}

// ByTextAlone reports whether the text is to go wherever it stands.
func (s Selection) ByTextAlone() bool { return s.Text != "" && s == Selection{Text: s.Text} }

// Residue tests what was written from the events for the text, also as a file
// name or Markdown spells it. Unless the text alone was selected, it finds nothing.
func (s Selection) Residue() func(string) bool {
	words := strings.FieldsFunc(s.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	switch {
	case !s.ByTextAlone():
		return func(string) bool { return false }
	case len(words) < 2:
		return s.Pattern().MatchString
	}
	return regexp.MustCompile("(?i)" + regexp.QuoteMeta(s.Text) + "|" + strings.Join(words, `[^\pL\pN]{1,3}`)).MatchString
}

// Matcher tests an event of the span.
func (s Selection) Matcher() func(*event.Event) bool {
	pattern := s.Pattern()
	return func(e *event.Event) bool {
		if s.Session != "" && e.Session != s.Session {
			return false
		}
		if pattern == nil {
			return true
		}
		texts := slices.Concat([]string{e.Summary, e.Detail, e.Type, e.Dir, e.Branch, e.Author}, e.Errors, e.Paths, e.Items)
		return slices.ContainsFunc(texts, pattern.MatchString) || pattern.Match(e.Metadata) || !bytes.Equal(Scrub(e.Metadata, pattern), e.Metadata)
	}
}

// Scrub replaces what pattern finds in the strings of a JSON value. A value
// without a match, or that is not JSON, comes back as it is.
func Scrub(value []byte, pattern *regexp.Regexp) []byte {
	var scrubbed bytes.Buffer
	decoder, encoder := jsontext.NewDecoder(bytes.NewReader(value)), jsontext.NewEncoder(&scrubbed)
	for changed := false; ; {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) && changed {
			return bytes.TrimSpace(scrubbed.Bytes())
		}
		if err != nil {
			return value
		}
		kind, length := decoder.StackIndex(decoder.StackDepth())
		if isName := kind == '{' && length%2 == 1; token.Kind() == '"' && !isName && !isTime(token.String()) && pattern.MatchString(token.String()) {
			token, changed = jsontext.String(pattern.ReplaceAllLiteralString(token.String(), "…")), true
		}
		if encoder.WriteToken(token) != nil {
			return value
		}
	}
}

func isTime(text string) bool {
	_, err := time.Parse(time.RFC3339, text)
	return err == nil
}

// Marks is what is remembered of all that a project has forgotten.
type Marks struct {
	Spans  []Span   `json:"spans,omitempty"`
	Hashes []string `json:"hashes,omitempty"` // of the ids of events and sessions, sorted
}

// Span is a stretch of time, its ends included.
type Span struct {
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until"`
}

// MarksOf returns the marks for a selection, which found the events with the
// given ids. A whole session or span stays out even where it was not read yet.
func MarksOf(s Selection, ids []string, now time.Time) Marks {
	var marks Marks
	switch {
	case s.Session == "" && s.Text == "":
		if s.Until.IsZero() || s.Until.After(now) {
			s.Until = now
		}
		marks.Spans = []Span{{s.Since, s.Until}}
	case s == Selection{Session: s.Session}:
		marks.Hashes = []string{hash(s.Session)}
		fallthrough // a fork holds the same events under another session
	default:
		for _, id := range ids {
			marks.Hashes = append(marks.Hashes, hash(id))
		}
	}
	return Marks{}.With(marks)
}

func hash(id string) string {
	sum := sha256.Sum256([]byte(id))
	return base64.RawStdEncoding.EncodeToString(sum[:9])
}

// With returns the marks of both.
func (m Marks) With(other Marks) Marks {
	m.Hashes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Hashes, other.Hashes))))
	for _, span := range other.Spans {
		if !slices.ContainsFunc(m.Spans, func(known Span) bool { return known.Since.Equal(span.Since) && known.Until.Equal(span.Until) }) {
			m.Spans = append(slices.Clip(m.Spans), span)
		}
	}
	return m
}

// Cover reports whether an event was forgotten.
func (m Marks) Cover(e event.Event) bool {
	marked := func(id string) bool {
		_, found := slices.BinarySearch(m.Hashes, hash(id))
		return found
	}
	return marked(e.ID) || e.Session != "" && marked(e.Session) ||
		slices.ContainsFunc(m.Spans, func(s Span) bool { return !e.Time.Before(s.Since) && !e.Time.After(s.Until) })
}
