package cortex

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// TimeLayout is that of an event's time: local and without a zone, since one
// zoned time makes the original find no pattern at all.
const TimeLayout = "2006-01-02T15:04:05.000000"

// Status is the content of the status file.
type Status struct {
	Events []Record                  `json:"custom_events"`
	Other  map[string]jsontext.Value `json:",embed"`
}

// Record is an event as the status file holds it. Python checks none of the
// values, so each may be any JSON.
type Record struct {
	Type        jsontext.Value `json:"type,omitzero"`
	Description jsontext.Value `json:"description,omitzero"`
	Timestamp   jsontext.Value `json:"timestamp,omitzero"`
	Metadata    jsontext.Value `json:"metadata,omitzero"`
	// Exported is the event's id in the trace, if we wrote the record.
	Exported string         `json:"brainsyncd_id,omitzero"`
	Other    jsontext.Value `json:",embed"`
}

// notFinite matches strings, to pass over them, and the numbers that Python
// writes although JSON has none for them.
var notFinite = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?Infinity|NaN`) })

// DecodeStatus parses a status file, which may be empty.
func DecodeStatus(data []byte) (Status, error) {
	var status Status
	if len(bytes.TrimSpace(data)) == 0 {
		return status, nil
	}
	lenient := json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if json.Unmarshal(data, &status, lenient) == nil {
		return status, nil
	}
	data = notFinite().ReplaceAllFunc(data, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return []byte("null")
	})
	status = Status{}
	err := json.Unmarshal(data, &status, lenient)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))
		return status, fmt.Errorf("line %d: not valid JSON: %w", line, syntax.Err)
	}
	if err != nil {
		return status, errors.New("not an object whose custom_events is a list of objects")
	}
	return status, nil
}

// ToEvents returns the event of each record, in order. That of a record
// without a type or a readable time has no ID.
func (s Status) ToEvents() []event.Event {
	events, seen, types := make([]event.Event, len(s.Events)), make(ids, len(s.Events)), map[string]bool{}
	redacted := map[string][]byte{} // metadata repeats, and is the dearest part to redact
	for i, r := range s.Events {
		e, stamp := &events[i], text(r.Timestamp)
		e.Source, e.Kind, e.Time = event.Cortex, event.Custom, parseTime(stamp)
		e.Type, e.Summary = redact.String(text(r.Type)), redact.String(text(r.Description))
		if len(r.Metadata) > len("{}") && r.Metadata.Kind() != 'n' {
			if e.Metadata = redacted[string(r.Metadata)]; e.Metadata == nil {
				e.Metadata = redact.JSON([]byte(r.Metadata))
				if len(redacted) < 4096 {
					redacted[string(r.Metadata)] = e.Metadata
				}
			}
		}
		// A skill can only have been made for a type that occurred before it ran.
		pattern, isRun := strings.CutSuffix(e.Type, "_execution")
		if IsBookkeeping(e.Type, e.Summary) || isRun && pattern != "test" && types[pattern] {
			e.Source = event.Self
		}
		types[e.Type] = true
		if e.Type != "" && !e.Time.IsZero() {
			if e.ID = r.Exported; e.ID == "" {
				e.ID = seen.next(e.Type, e.Summary, stamp, string(e.Metadata))
			}
		}
	}
	return events
}

// parseStatus returns the events up to a break in the file, too.
func parseStatus(data []byte) ([]event.Event, error) {
	status, err := DecodeStatus(data)
	if err != nil && len(status.Events) > 0 {
		status.Events = status.Events[:len(status.Events)-1] // it may be incomplete
	}
	all := status.ToEvents()
	events := all[:0]
	for i, e := range all {
		switch {
		case e.ID == "":
			err = cmp.Or(err, fmt.Errorf("event %d is left out: it needs a type and a timestamp such as 2025-10-26T09:06:02", i+1))
		case strings.HasPrefix(e.ID, idPrefix): // any other id is that of an event that we exported
			events = append(events, e)
		}
	}
	return events, err
}

func text(value jsontext.Value) string {
	switch value.Kind() {
	case '"':
		unquoted, _ := jsontext.AppendUnquote(nil, value) // invalid UTF-8 is replaced
		return string(unquoted)
	case 0, 'n':
		return ""
	default:
		return string(redact.JSON([]byte(value)))
	}
}

// parseTime reads a time as local unless it names a zone. It returns the zero
// time if it cannot.
func parseTime(stamp string) time.Time {
	stamp = strings.Replace(strings.TrimSpace(stamp), " ", "T", 1)
	for _, layout := range []string{"2006-01-02T15:04:05", time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04", "2006-01-02-15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, stamp, time.Local); err == nil && t.Year() > 1970 && t.Year() < 2200 {
			return t
		}
	}
	return time.Time{}
}
