package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/engine"
)

const (
	// clientTimeout drops a client that stops sending or reading.
	clientTimeout = 30 * time.Second
	acceptRetry   = 100 * time.Millisecond
)

// Listen opens the socket for its owner alone. The caller must hold the daemon
// lock, since a socket file that is already there is taken for a stale one.
func Listen(socket string) (net.Listener, error) {
	dir := filepath.Dir(socket)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := checkSocketFolder(socket); err != nil {
		return nil, err
	}
	if err := os.Chmod(dir, 0o700); err != nil {
		return nil, err
	}
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	return listener, os.Chmod(socket, 0o600)
}

// Serve answers requests until ctx ends, then waits for those under way.
// Each is run by work, which may end ctx first and so refuse it.
func Serve(ctx context.Context, listener net.Listener, e *engine.Engine, work func(func())) {
	var requests sync.WaitGroup
	defer requests.Wait()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	for {
		conn, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(acceptRetry) // out of descriptors, for now
		default:
			requests.Go(func() { work(func() { answer(ctx, conn, e) }) })
		}
	}
}

func answer(ctx context.Context, conn net.Conn, e *engine.Engine) {
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(clientTimeout))
	unblock := context.AfterFunc(ctx, func() { _ = conn.SetReadDeadline(time.Now()) })
	var asked request
	err := json.NewDecoder(io.LimitReader(conn, maxRequestSize)).Decode(&asked)
	if !unblock() || err != nil {
		return // not accepted, so the client tries again
	}
	var sending sync.Mutex
	send := func(r reply[any]) {
		sending.Lock()
		defer sending.Unlock()
		_ = conn.SetWriteDeadline(time.Now().Add(clientTimeout))
		encoded, err := json.Marshal(r)
		if err != nil {
			encoded, _ = json.Marshal(reply[any]{Done: true, Error: engine.Classify(err)})
		}
		if _, err := conn.Write(append(encoded, '\n')); err != nil {
			_ = conn.Close() // or a suspended client would hold the work up at each report
		}
	}
	send(reply[any]{})
	asked.Call.Progress = func(p engine.Progress) { send(reply[any]{Progress: &p}) }
	if result, err := e.Handle(ctx, asked.Op, asked.Call, asked.Request); err != nil {
		send(reply[any]{Done: true, Error: engine.Classify(err)})
	} else if raw, ok := result.([]byte); ok {
		send(reply[any]{Done: true, Bytes: len(raw)})
		_, _ = conn.Write(raw)
	} else {
		send(reply[any]{Done: true, Result: result})
	}
}
