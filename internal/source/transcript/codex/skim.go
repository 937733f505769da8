package codex

import (
	"bytes"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/source/outcome"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/session"
)

// skim spares the parser most of a transcript's bytes: the model's own words,
// the output of commands that plainly passed, and the second account of one that
// has ended. It expects Codex's exact layout, and leaves any other to the parser.
func skim(s *session.Session, line []byte) bool {
	envelope, head, _ := bytes.Cut(line[:min(len(line), 400)], []byte(`"payload":{`))
	kind, head := leading(head, `"type":"`)
	switch string(kind) {
	case "message", "agent_message", "reasoning", "agent_reasoning", "token_count":
		return isOneRecord(line)
	case "function_call_output", "custom_tool_call_output":
		if own, rest := leading(head, `,"id":"`); own != nil {
			head = rest
		}
		id, head := leading(head, `,"call_id":"`)
		return id != nil && skimAnswer(s, string(id), head, line)
	case "exec_command_end":
		id, _ := leading(head, `,"call_id":"`)
		stamp, _ := leading(envelope, `{"timestamp":"`)
		s.SetTime(stamp)
		// This account has the output uncut, which may name more paths that were missed.
		return s.Settled(string(id)) && !bytes.Contains(line, []byte(outcome.NoSuchFile)) && isOneRecord(line)
	}
	return bytes.HasSuffix(envelope, []byte(`"type":"compacted",`)) && isOneRecord(line)
}

func skimAnswer(s *session.Session, id string, head, line []byte) bool {
	c := s.Find(id)
	if c == nil {
		return isOneRecord(line)
	}
	head, framed := bytes.CutPrefix(head, []byte(`,"output":"Chunk ID: `))
	header, _, _ := bytes.Cut(head, []byte(`\nOutput:`))
	if !framed || !bytes.Contains(header, []byte(`\nProcess exited with code 0\n`)) || !outcome.Plain(c.Event.Summary) || !isOneRecord(line) {
		return false
	}
	s.End(c, event.Passed, "")
	return true
}

// leading returns the string that follows open at the start of text, and the
// rest. Both are nil if there is none, or it has escapes.
func leading(text []byte, open string) (value, rest []byte) {
	text, opened := bytes.CutPrefix(text, []byte(open))
	value, rest, closed := bytes.Cut(text, []byte(`"`))
	if !opened || !closed || bytes.IndexByte(value, '\\') >= 0 {
		return nil, nil
	}
	return value, rest
}

func isOneRecord(line []byte) bool { return !bytes.Contains(line[1:], []byte(`{"timestamp"`)) }
