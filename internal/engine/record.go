package engine

import (
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/source/cortex"
)

// The limits of one recorded event.
const (
	maxRecordType = 100
	maxRecordSize = 64 << 10 // text and metadata together
)

// RecordRequest is one event of the user's own.
type RecordRequest struct {
	// ID and Time come from the client, so that a retry is stored once.
	ID       string          `json:"id"`
	Time     time.Time       `json:"time"`
	Type     string          `json:"type"`
	Text     string          `json:"text"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
}

// Record is the operation of Engine.Record.
var Record = define("record", (*Engine).Record).repeatable()

// Record stores an event, and returns it as stored once it is on disk.
func (e *Engine) Record(ctx context.Context, call Call, request RecordRequest) (event.Event, error) {
	if err := request.check(); err != nil {
		return event.Event{}, err
	}
	at, err := e.registered(ctx, call.Dir)
	if err != nil {
		return event.Event{}, err
	}
	recorded := event.Event{
		ID: request.ID, Time: request.Time.Truncate(time.Microsecond).Local(), Source: event.User, Kind: event.Custom, Dir: at.Rel,
		Type: redact.String(strings.TrimSpace(request.Type)), Summary: redact.String(request.Text),
	}
	if cortex.IsBookkeeping(recorded.Type, recorded.Summary) {
		recorded.Source = event.Self
	}
	if request.Metadata != nil {
		recorded.Metadata = redact.JSON(request.Metadata)
	}
	if call.DryRun {
		return recorded, nil
	}
	return recorded, e.sink().add(at.Project.ID, recorded)
}

func (r RecordRequest) check() error {
	var object map[string]json.RawMessage
	switch size := len(r.Text) + len(r.Metadata); {
	case strings.TrimSpace(r.Type) == "" || utf8.RuneCountInString(r.Type) > maxRecordType:
		return Usagef("the type must be a name of 1 to %d characters, such as api_call", maxRecordType)
	case size > maxRecordSize:
		return Usagef("the text and metadata are %d bytes; the limit is %d", size, maxRecordSize)
	case r.Metadata != nil && json.Unmarshal(r.Metadata, &object) != nil:
		return Usagef("the metadata must be a JSON object")
	}
	return nil
}
