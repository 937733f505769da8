package hook

import (
	"bytes"
	"errors"
	"io"

	"github.com/valyala/fastjson"

	"github.com/brainsyncd/brainsyncd/internal/source/outcome"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/claude"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/gemini"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/session"
)

const (
	usualInput = 32 << 10
	// maxInput is what can be read in time. Agents cut a command's output far
	// below it; only an image comes near.
	maxInput = 4 << 20
)

// input is what an agent sends.
type input struct {
	event      string
	session    string
	subagent   string
	cwd        string
	transcript string
	run        *outcome.Run // if the event is the end of a shell command
}

// readInput returns as soon as it has one object, whether or not r ends there.
func readInput(r io.Reader) (input, error) {
	data := make([]byte, 0, usualInput)
	for len(data) < maxInput {
		if len(data) == cap(data) {
			data = append(make([]byte, 0, maxInput), data...)
		}
		n, err := r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		if bytes.HasSuffix(bytes.TrimRight(data[len(data)-n:], " \t\r\n"), []byte("}")) {
			if object, err := fastjson.ParseBytes(bytes.TrimPrefix(data, []byte("\ufeff"))); err == nil {
				return inputOf(object), nil
			}
		}
		if err != nil {
			return input{}, err
		}
	}
	_, _ = io.Copy(io.Discard, r) // an agent takes a closed pipe for a failure
	return input{}, errors.New("the input is too large")
}

func inputOf(object *fastjson.Value) input {
	field := func(name string) string { return session.String(object, name) }
	return input{
		event: field("hook_event_name"), session: field("session_id"), subagent: field("agent_id"),
		cwd: field("cwd"), transcript: field("transcript_path"), run: runOf(object),
	}
}

// runOf reads a shell command's result, which each agent gives in a shape of its own.
func runOf(object *fastjson.Value) *outcome.Run {
	tool, response := session.String(object, "tool_name"), object.Get("tool_response")
	run := outcome.Run{Command: session.String(object, "tool_input", "command")}
	switch {
	case tool == "run_shell_command":
		run.Exit, run.Output = gemini.Unwrap(session.Text(response.Get("llmContent")))
		if response.Exists("error", "message") {
			run.Exit = max(run.Exit, 1)
		}
	case tool != "Bash" || object.GetBool("is_interrupt") || response.GetBool("interrupted"):
		return nil
	case response == nil: // Claude Code's failure
		run.Exit, run.Output = claude.Failure(session.String(object, "error"))
	case response.Type() == fastjson.TypeString: // Codex, which gives no status
		run.Exit, run.Output = outcome.NoExit, session.String(response)
	default: // Claude Code's success, or a failure behind a pipe
		run.Output = session.String(response, "stdout") + "\n" + session.String(response, "stderr")
	}
	return &run
}
