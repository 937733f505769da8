// Package config holds the user's settings and says where our files and the
// agents' files live.
package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Variables are the environment variables that move a folder of Paths.
var Variables = []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"}

// Paths are the folders that brainsyncd works with. All are absolute.
type Paths struct {
	Home   string `json:"home"`
	Config string `json:"config"` // the settings file
	Data   string `json:"data"`
	Claude string `json:"claude"`
	Codex  string `json:"codex"`
	Gemini string `json:"gemini"`
}

// FindPaths reads the folders from the environment.
func FindPaths() (Paths, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Paths{}, fmt.Errorf("cannot find the home folder: %w", err)
	}
	home = filepath.Clean(home)
	folder := func(variable, below string) string {
		// The XDG specification has relative paths ignored.
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			return filepath.Clean(dir)
		}
		return filepath.Join(home, below)
	}
	return Paths{
		Home:   home,
		Config: filepath.Join(folder("XDG_CONFIG_HOME", ".config"), "brainsyncd", "config.toml"),
		Data:   filepath.Join(folder("XDG_DATA_HOME", ".local/share"), "brainsyncd"),
		Claude: folder("CLAUDE_CONFIG_DIR", ".claude"),
		Codex:  folder("CODEX_HOME", ".codex"),
		Gemini: filepath.Join(folder("GEMINI_CLI_HOME", ""), ".gemini"),
	}, nil
}

// Store is the trace's file.
func (p Paths) Store() string { return filepath.Join(p.Data, "trace.db") }

// Registry lists the registered projects.
func (p Paths) Registry() string { return filepath.Join(p.Data, "projects.json") }

// Log is the daemon's log.
func (p Paths) Log() string { return filepath.Join(p.Data, "daemon.log") }

// DaemonLock is held for as long as a daemon runs.
func (p Paths) DaemonLock() string { return filepath.Join(p.Data, "daemon.lock") }

// maxSocketPath is the limit of macOS, which is lower than that of Linux.
const maxSocketPath = 103

// Socket is where the daemon listens. It depends on the data folder alone,
// since a service and a shell do not share TMPDIR or XDG_RUNTIME_DIR.
func (p Paths) Socket() string {
	if path := filepath.Join(p.Data, "daemon.sock"); len(path) <= maxSocketPath {
		return path
	}
	sum := sha256.Sum256([]byte(p.Data))
	return fmt.Sprintf("/tmp/brainsyncd-%d/%x.sock", os.Getuid(), sum[:8])
}

// Expand resolves a leading ~ and any $VARIABLE in a path from a settings file.
func (p Paths) Expand(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = "$HOME" + path[1:]
	}
	return os.Expand(path, func(name string) string {
		if name == "HOME" {
			return p.Home
		}
		return cmp.Or(os.Getenv(name), "$"+name)
	})
}
