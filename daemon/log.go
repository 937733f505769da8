package daemon

import (
	"io"
	"log/slog"
	"os"
)

// maxLogSize bounds the log, and the one earlier log that is kept.
const maxLogSize = 2 << 20

func newLogger(file, echo io.Writer, level slog.Leveler) *slog.Logger {
	if echo != nil {
		file = io.MultiWriter(echo, file)
	}
	return slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: level}))
}

// rotatingFile appends to a log, which it moves to path.1 when full. The slog
// handler serialises the calls.
type rotatingFile struct {
	path  string
	limit int64
	file  *os.File
}

func (r *rotatingFile) Write(line []byte) (int, error) {
	if info, err := os.Stat(r.path); err != nil || info.Size()+int64(len(line)) > r.limit {
		_ = r.Close()
		_ = os.Rename(r.path, r.path+".1") // there may be nothing to move
	}
	if r.file == nil {
		file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return 0, err
		}
		r.file = file
	}
	return r.file.Write(line)
}

func (r *rotatingFile) Close() error {
	file := r.file
	if r.file = nil; file == nil {
		return nil
	}
	return file.Close()
}
