// Package setup plans the changes to a coding agent's own settings that connect
// it to brainsyncd: hooks, the MCP server and skills. The folder plugin is the
// same three things as a Claude Code plugin.
package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/jsonedit"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// name is that of the program, its MCP server and its plugin.
const name = "brainsyncd"

// Agent says where one agent keeps its settings. All paths are absolute.
type Agent struct {
	Name       event.Source `json:"name"`
	Folder     string       `json:"folder"`
	HooksFile  string       `json:"hooks_file"`
	ServerFile string       `json:"server_file"`
	Skills     string       `json:"skills"`
	Hooks      []Hook       `json:"hooks"`
}

// Hook is an event for which the agent runs `brainsyncd hook`.
type Hook struct {
	Name    string
	Timeout time.Duration
}

// Agents lists every agent that can be set up, as this process's environment
// places them. The caller fills in their Hooks.
func Agents(paths config.Paths) []Agent {
	claudeState := filepath.Join(paths.Home, ".claude.json")
	if filepath.IsAbs(os.Getenv("CLAUDE_CONFIG_DIR")) {
		claudeState = filepath.Join(paths.Claude, ".claude.json")
	}
	geminiSettings := filepath.Join(paths.Gemini, "settings.json")
	return []Agent{{
		Name: event.Claude, Folder: paths.Claude, Skills: filepath.Join(paths.Claude, "skills"),
		HooksFile: filepath.Join(paths.Claude, "settings.json"), ServerFile: claudeState,
	}, {
		Name: event.Codex, Folder: paths.Codex, Skills: filepath.Join(paths.Home, ".agents", "skills"),
		HooksFile: filepath.Join(paths.Codex, "hooks.json"), ServerFile: filepath.Join(paths.Codex, "config.toml"),
	}, {
		Name: event.Gemini, Folder: paths.Gemini, Skills: filepath.Join(filepath.Dir(paths.Gemini), ".agents", "skills"),
		HooksFile: geminiSettings, ServerFile: geminiSettings,
	}}
}

// Found reports whether the agent is installed or has been used.
func (a Agent) Found() bool {
	_, err := exec.LookPath(string(a.Name))
	return err == nil || exists(a.Folder)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// parse is as strict as the agent's own reader.
func (a Agent) parse(text string) (*jsonedit.Document, error) {
	if a.Name == event.Gemini {
		return jsonedit.ParseCommented(text)
	}
	return jsonedit.Parse(text)
}

// read takes a missing file for an empty one.
func read[Parsed any](path string, parse func(string) (Parsed, error)) (parsed Parsed, err error) {
	content, err := markdown.ReadBytes(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return parsed, err
	}
	if bytes.IndexByte(content, 0) >= 0 {
		return parsed, fmt.Errorf("%s %s", path, writer.NotText.Explain())
	}
	if parsed, err = parse(string(content)); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return parsed, err
}

// isProgram recognises the absolute path by which setup names a binary: the
// present one, or an earlier one of ours.
func isProgram(path, binary string) bool {
	return filepath.IsAbs(path) && (path == binary || strings.Contains(filepath.Base(path), name))
}
