package hook_test

import (
	"fmt"
	"testing"
	"time"
)

const (
	complaint = "STATION_DB is required"
	command   = `"tool_input":{"command":"npm test"}`
)

// learned makes a project in which a failure was once cured.
func (w *world) learned(private bool) string {
	dir := w.repo(nil)
	w.session(w.paths.Claude, dir, "past", time.Now().Add(-time.Hour), "run the tests for acme",
		step{"npm test", complaint}, step{"STATION_DB=data/acme.db npm test", ""})
	return w.add(dir, "tidepool", private)
}

func (w *world) fail(dir string, members ...string) string {
	w.Helper()
	return w.send(dir, "PostToolUseFailure", append(members, `"tool_name":"Bash"`, command, fmt.Sprintf(`"error":%q`, "Exit code 1\n"+complaint))...)
}

func TestEachAgentsResultIsRead(t *testing.T) {
	w := newWorld(t)
	dir := w.learned(false)
	for name, c := range map[string]struct {
		event, members, output string
		taught                 bool
	}{
		"claude, failed":      {"PostToolUseFailure", `"tool_name":"Bash",` + command + `,"error":%q`, "Exit code 1\n" + complaint, true},
		"claude, interrupted": {"PostToolUseFailure", `"tool_name":"Bash",` + command + `,"error":%q,"is_interrupt":true`, complaint, false},
		"claude, piped": {
			"PostToolUse", `"tool_name":"Bash","tool_input":{"command":"npm test 2>&1 | tail"},"tool_response":{"stdout":%q,"stderr":""}`,
			complaint, true,
		},
		"claude, passed":  {"PostToolUse", `"tool_name":"Bash",` + command + `,"tool_response":{"stdout":%q,"stderr":""}`, complaint, false},
		"claude, shown":   {"PostToolUse", `"tool_name":"Bash","tool_input":{"command":"cat log | tail"},"tool_response":{"stdout":%q}`, complaint, false},
		"another tool":    {"PostToolUseFailure", `"tool_name":"Read",` + command + `,"error":%q`, complaint, false},
		"another failure": {"PostToolUseFailure", `"tool_name":"Bash",` + command + `,"error":%q`, "Exit code 127\nbash: npm: command not found", false},
		"codex":           {"PostToolUse", `"tool_name":"Bash",` + command + `,"tool_response":%q`, complaint + "\n", true},
		"codex, shown":    {"PostToolUse", `"tool_name":"Bash","tool_input":{"command":"cat log"},"tool_response":%q`, complaint + "\n", false},
		"gemini": {
			"AfterTool", `"tool_name":"run_shell_command",` + command + `,"tool_response":{"llmContent":%q}`,
			"<untrusted_context>\nOutput: " + complaint + "\nExit Code: 1\nProcess Group PGID: 7\n</untrusted_context>", true,
		},
		"gemini, passed": {
			"AfterTool", `"tool_name":"run_shell_command",` + command + `,"tool_response":{"llmContent":%q}`,
			"Output: " + complaint + "\nProcess Group PGID: 7", false,
		},
	} {
		if text := w.send(dir, c.event, fmt.Sprintf(`"session_id":%q`, name), fmt.Sprintf(c.members, c.output)); (text != "") != c.taught {
			t.Errorf("%s: got %q", name, text)
		}
	}
}

func TestAFixIsGivenOnceToEachContext(t *testing.T) {
	w := newWorld(t)
	dir := w.learned(false)
	w.says(w.fail(dir), "in this project", "Set `STATION_DB=data/acme.db`.")
	w.silent(w.fail(dir))
	w.send(dir, "SessionStart", `"source":"resume"`)
	w.silent(w.fail(dir))
	w.says(w.fail(dir, `"agent_id":"helper"`), "STATION_DB=")
	w.silent(w.fail(dir, `"agent_id":"helper"`))
	w.says(w.fail(dir, `"session_id":"next"`), "STATION_DB=")
}

func TestOnlyTheGeneralFixTravelsAndNeverToOrFromAPrivateProject(t *testing.T) {
	w := newWorld(t)
	source := w.learned(true)
	open, private := w.add(w.repo(nil), "open", false), w.add(w.repo(nil), "private", true)
	w.silent(w.fail(open))
	w.says(w.fail(source, `"session_id":"own"`), "data/acme.db")

	w.add(source, "tidepool", false)
	w.silent(w.fail(private))
	w.says(w.fail(open), "another of the user's projects", "Set `STATION_DB=<path>`.", "!acme", "!tidepool", "!"+source)
}
