package rpc

import (
	"bufio"
	"context"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/store"
)

const (
	// patience is how long a request waits for its turn, behind another
	// command's first read of a long history, say.
	patience = 2 * time.Minute
	retry    = 3 * time.Millisecond
)

// ErrNoDaemon means that no daemon took the request, so nothing was done.
var ErrNoDaemon = errors.New("the daemon is not running")

var errDaemonLeft = errors.New("the daemon stopped before it answered; run the command again")

// Do runs an operation in the daemon or, if there is none, in this process,
// holding the store for that one request.
func Do[Request, Result any](ctx context.Context, paths config.Paths, op engine.Op[Request, Result], call engine.Call, request Request) (Result, error) {
	for giveUp := time.Now().Add(patience); ; time.Sleep(retry) {
		result, err := AskDaemon(ctx, paths, op, call, request)
		if errors.Is(err, ErrNoDaemon) || errors.Is(err, errDaemonLeft) && op.Repeatable {
			result, err = runHere(ctx, paths, op, call, request)
		}
		switch {
		case !errors.Is(err, store.ErrBusy):
			return result, err
		case ctx.Err() != nil:
			return result, ctx.Err()
		case time.Now().After(giveUp):
			return result, fmt.Errorf("%s: %w, and has been for %v", paths.Store(), err, patience)
		}
	}
}

func runHere[Request, Result any](ctx context.Context, paths config.Paths, op engine.Op[Request, Result], call engine.Call, request Request) (result Result, err error) {
	e, err := engine.Open(engine.Options{Paths: paths})
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	return op.Run(e, ctx, call, request)
}

// AskDaemon runs an operation in the daemon only. It returns when ctx ends,
// whatever the daemon does.
func AskDaemon[Request, Result any](ctx context.Context, paths config.Paths, op engine.Op[Request, Result], call engine.Call, asked Request) (Result, error) {
	var none Result
	conn, err := dial(paths.Socket())
	if err != nil {
		return none, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	encoded, err := json.Marshal(asked)
	if err != nil {
		return none, err
	}
	if len(encoded) > maxRequestSize/2 {
		return none, engine.Usagef("the request is %d MB; the limit is %d MB", len(encoded)>>20, maxRequestSize>>21)
	}
	_ = conn.SetDeadline(time.Now().Add(patience))
	_ = json.NewEncoder(conn).Encode(request{op.Name, call, encoded}) // a failure shows as a missing acceptance
	replies := bufio.NewReaderSize(conn, 32<<10)
	for broken := ErrNoDaemon; ; broken = errDaemonLeft {
		var r reply[Result]
		if err := readLine(replies, &r); err != nil {
			return none, explain(ctx, err, broken)
		}
		_ = conn.SetDeadline(time.Time{})
		switch {
		case r.Error != nil:
			return none, r.Error
		case r.Done:
			if raw, ok := any(&r.Result).(*[]byte); ok {
				*raw = make([]byte, r.Bytes)
				if _, err := io.ReadFull(replies, *raw); err != nil {
					return none, explain(ctx, err, errDaemonLeft)
				}
			}
			return r.Result, nil
		case r.Progress != nil && call.Progress != nil:
			call.Progress(*r.Progress)
		}
	}
}

// readLine decodes in one pass, where encoding/json checks the whole line first.
func readLine(from *bufio.Reader, into any) error {
	line, err := from.ReadBytes('\n')
	if err != nil {
		return err
	}
	return jsonv2.Unmarshal(line, into, json.DefaultOptionsV1(), json.ReportErrorsWithLegacySemantics(false))
}

func dial(socket string) (net.Conn, error) {
	if err := checkSocketFolder(socket); errors.Is(err, errForeignFolder) {
		return nil, err
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return nil, ErrNoDaemon
	}
	return conn, nil
}

func explain(ctx context.Context, err, broken error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return errors.New("the daemon does not answer; run `brainsyncd restart`")
	}
	if _, ok := errors.AsType[*jsonv2.SemanticError](err); ok {
		return fmt.Errorf("the running daemon is another version (%w); run `brainsyncd restart`", err)
	}
	return broken
}
