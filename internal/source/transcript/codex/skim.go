package codex

import (
	"bytes"

	"github.com/brainsyncd/brainsyncd/internal/source/outcome"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/session"
)

// skim spares the parser most of a transcript's bytes: the model's own words,
// and the output of commands that plainly passed. It expects Codex's exact
// layout, and leaves any other to the parser.
func skim(s *session.Session, line []byte) bool {
	_, head, _ := bytes.Cut(line[:min(len(line), 400)], []byte(`"payload":{"type":"`))
	kind, head, _ := bytes.Cut(head, []byte(`"`))
	switch string(kind) {
	case "message", "agent_message", "reasoning", "agent_reasoning", "token_count":
		return isOneRecord(line)
	case "function_call_output":
		_, head, _ = bytes.Cut(head, []byte(`"call_id":"`))
		id, head, _ := bytes.Cut(head, []byte(`","output":"Chunk ID: `))
		header, _, _ := bytes.Cut(head, []byte(`\nOutput:`))
		if !bytes.Contains(header, []byte(`\nProcess exited with code 0\n`)) {
			return false
		}
		if c := s.Find(string(id)); c != nil && outcome.Plain(c.Event.Summary) && isOneRecord(line) {
			s.Ran(c, 0, "")
			return true
		}
	}
	return false
}

func isOneRecord(line []byte) bool { return !bytes.Contains(line[1:], []byte(`{"timestamp"`)) }
