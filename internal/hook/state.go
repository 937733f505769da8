package hook

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// The bounds on a folder with a file for each session, and on one such file.
const (
	maxSessions = 200
	sessionLife = 30 * 24 * time.Hour
	maxTold     = 100
)

// state is what one run of the hook leaves for the next in the same session.
type state struct {
	Seen    time.Time `json:"seen"`            // the last run
	Briefed time.Time `json:"briefed"`         // when the saved brief that it last heard from had changed
	Calls   int       `json:"calls,omitempty"` // tool calls since it was told the time
	Told    []string  `json:"told,omitempty"`  // keys of the fixes that it was given

	// For an agent that does not announce a compaction: how much of the
	// transcript has been looked through, and the key of the last summary in it.
	Read    int64  `json:"read,omitempty"`
	Summary string `json:"summary,omitempty"`
}

// key makes a short file name of any text.
func key(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// withState lets change see and alter a session's state. Parallel tool calls
// take turns. Losing the state costs no more than a repeated line, so it is
// written in place and not synced.
func withState(dir, session string, change func(*state)) error {
	file, err := openIn(dir, key(session))
	if err != nil {
		return err
	}
	defer file.Close()
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	var s state
	_ = json.NewDecoder(io.LimitReader(file, 16<<10)).Decode(&s) // a new or damaged file starts afresh
	change(&s)
	s.Told = s.Told[max(0, len(s.Told)-maxTold):]
	content, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return overwrite(file, content)
}

func overwrite(file *os.File, content []byte) error {
	if _, err := file.WriteAt(content, 0); err != nil {
		return err
	}
	return file.Truncate(int64(len(content)))
}

// openIn opens a session's file, and makes room for it if it is new.
func openIn(dir, name string) (*os.File, error) {
	path := filepath.Join(dir, name)
	if file, err := os.OpenFile(path, os.O_RDWR, 0); err == nil {
		return file, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if entries, _ := os.ReadDir(dir); len(entries) >= maxSessions {
		prune(dir, maxSessions*3/4)
	}
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
}

// prune removes the files that have expired, and all but the newest few.
func prune(dir string, keep int) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, info := range files {
		if i >= keep || time.Since(info.ModTime()) > sessionLife {
			_ = os.Remove(filepath.Join(dir, info.Name())) // another hook may have been first
		}
	}
}
