package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/vault/mode"
	"github.com/brainsyncd/brainsyncd/store"
)

// Call is what every request carries.
type Call struct {
	Dir    string    `json:"dir"`            // absolute
	AsOf   time.Time `json:"as_of,omitzero"` // act as of then, not now
	DryRun bool      `json:"dry_run,omitempty"`
	Track  bool      `json:"track,omitempty"` // do not hide what is written from git

	// Progress, if set, is told how a long read goes.
	Progress func(Progress) `json:"-"`
}

// hypothetical reports whether what the call derives must not be kept as the present state.
func (c Call) hypothetical() bool { return c.DryRun || !c.AsOf.IsZero() }

// horizon returns the earlier of a limit and AsOf. The zero time is no limit.
func (c Call) horizon(until time.Time) time.Time {
	if until.IsZero() || !c.AsOf.IsZero() && c.AsOf.Before(until) {
		return c.AsOf
	}
	return until
}

// Progress says how much of a long read is done.
type Progress struct {
	What  string `json:"what"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
}

// None is the request or the result of an operation that needs none.
type None struct{}

// Op names an engine method, so that a client can call it through the
// daemon's socket or in its own process alike.
type Op[Request, Result any] struct {
	Name string
	Run  func(*Engine, context.Context, Call, Request) (Result, error)
	// Repeatable operations may be sent again if the daemon dies before it answers.
	Repeatable bool
}

type handler func(*Engine, context.Context, Call, json.RawMessage) (any, error)

var handlers = map[string]handler{}

func define[Request, Result any](name string, method func(*Engine, context.Context, Call, Request) (Result, error)) Op[Request, Result] {
	run := func(e *Engine, ctx context.Context, call Call, request Request) (Result, error) {
		result, err := method(e, ctx, call, request)
		if e.repair() && errors.Is(err, store.ErrDamaged) {
			return method(e, ctx, call, request)
		}
		return result, err
	}
	handlers[name] = func(e *Engine, ctx context.Context, call Call, encoded json.RawMessage) (any, error) {
		var request Request
		if err := json.Unmarshal(encoded, &request); err != nil {
			return nil, err
		}
		return run(e, ctx, call, request)
	}
	return Op[Request, Result]{Name: name, Run: run}
}

func (op Op[Request, Result]) repeatable() Op[Request, Result] {
	op.Repeatable = true
	return op
}

// Handle runs the named operation on a JSON request.
func (e *Engine) Handle(ctx context.Context, name string, call Call, request json.RawMessage) (result any, err error) {
	run, ok := handlers[name]
	if !ok {
		return nil, fmt.Errorf("the running daemon is another version and does not know %q; run `brainsyncd restart`", name)
	}
	defer e.survive(&err)
	return run(e, ctx, call, request)
}

// Error is a failure as a client sees it, whichever way the request went.
type Error struct {
	Message string `json:"message"`
	Usage   bool   `json:"usage,omitempty"`    // the request was wrong, not the world
	Plain   bool   `json:"verbatim,omitempty"` // to be shown with no prefix
}

func (e *Error) Error() string { return e.Message }

// Usagef makes an error for a request that cannot be right.
func Usagef(format string, args ...any) error {
	return &Error{Message: fmt.Sprintf(format, args...), Usage: true}
}

// Classify reduces any error to what a client needs of it.
func Classify(err error) *Error {
	classified := &Error{Message: err.Error()}
	if known, ok := errors.AsType[*Error](err); ok {
		classified.Usage, classified.Plain = known.Usage, known.Plain
	}
	if _, ok := errors.AsType[*mode.Refusal](err); ok {
		classified.Plain = true
	}
	return classified
}
