// Package rpc carries requests to the engine: over the daemon's private socket
// or, when no daemon runs, within the calling process.
//
// A connection holds one request, a line of JSON, and its replies: one that
// accepts it, any number of progress reports, and the answer.
package rpc

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/brainsyncd/brainsyncd/internal/engine"
)

// maxRequestSize bounds what one client can make the daemon hold.
const maxRequestSize = 64 << 20

type request struct {
	Op      string          `json:"op"`
	Call    engine.Call     `json:"call"`
	Request json.RawMessage `json:"request"`
}

type reply[Result any] struct {
	Progress *engine.Progress `json:"progress,omitempty"`
	Done     bool             `json:"done,omitempty"`
	Result   Result           `json:"result,omitempty"`
	Error    *engine.Error    `json:"error,omitempty"`
	// Bytes is the length of a result that follows this line as it is: a code map can be very large.
	Bytes int `json:"bytes,omitempty"`
}

// errForeignFolder means that someone else could answer at the socket's path,
// which lies under /tmp when the data folder's own path is too long.
var errForeignFolder = errors.New("is not a folder of this user's")

func checkSocketFolder(socket string) error {
	dir := filepath.Dir(socket)
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() {
		return fmt.Errorf("%s %w", dir, errForeignFolder)
	}
	return nil
}
