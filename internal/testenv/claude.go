package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Session is a Claude Code session in the project at Root.
type Session struct{ Home, Root, ID string }

// Path is the session's transcript.
func (s Session) Path() string {
	return filepath.Join(s.Home, ".claude", "projects", strings.ReplaceAll(s.Root, "/", "-"), s.ID+".jsonl")
}

// Turn returns the records of turn n: a prompt, and a command with its result.
// The command fails if there is a failure to print.
func (s Session) Turn(n int, at time.Time, prompt, command, failure string) string {
	record := func(i int, role, content string) string {
		return fmt.Sprintf(`{"type":%q,"uuid":"%s-%d-%d","sessionId":%q,"cwd":%q,"gitBranch":"main","timestamp":%q,"message":{"role":%[1]q,"content":%[8]s}}`+"\n",
			role, s.ID, n, i, s.ID, s.Root, at.UTC().Add(time.Duration(i)*time.Millisecond).Format(time.RFC3339Nano), content)
	}
	call, output := fmt.Sprintf("toolu_%s_%d", s.ID, n), "ok"
	if failure != "" {
		output = "Exit code 1\n" + failure
	}
	return record(0, "user", fmt.Sprintf("%q", prompt)) +
		record(1, "assistant", fmt.Sprintf(`[{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%q}}]`, call, command)) +
		record(2, "user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":%q,"is_error":%t,"content":%q}]`, call, failure != "", output))
}

// Append adds text to a file, which it creates if need be.
func Append(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		t.Fatal(err)
	}
}
