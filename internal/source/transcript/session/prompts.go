package session

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// injected are the elements in which agents, editors and hooks add to what the
// person typed.
var injected = [...]string{
	"system-reminder", "system_instruction", "system-instruction", "ide_opened_file", "ide_selection", "ide_diagnostics",
	"hook_context", "session_context", "state_snapshot", "session-start-hook", "user-prompt-submit-hook",
	"local-command-stdout", "local-command-stderr", "local-command-caveat", "bash-input", "bash-stdout", "bash-stderr",
	"teammate-message", "environment_context", "user_instructions",
	"turn_aborted", "subagent_notification", "user_shell_command", "brainsyncd",
}

// strip removes the injected elements of a text.
func strip(text string) string {
	var out strings.Builder
	var unclosed [len(injected)]bool
	for {
		at := strings.IndexByte(text, '<')
		if at < 0 {
			return strings.TrimSpace(out.String() + text)
		}
		out.WriteString(text[:at])
		text = text[at+1:]
		i := slices.IndexFunc(injected[:], func(name string) bool {
			return strings.HasPrefix(text, name) && len(text) > len(name) && strings.IndexByte("> \n", text[len(name)]) >= 0
		})
		if i >= 0 && !unclosed[i] {
			if _, rest, closed := strings.Cut(text, "</"+injected[i]+">"); closed {
				text = rest
				continue
			}
			if out.Len() == 0 {
				return "" // cut off; within a sentence it is only mentioned
			}
			unclosed[i] = true
		}
		out.WriteByte('<')
	}
}

// isObserver recognises the instructions of a tool that has a model watch or
// sum up other sessions.
func (s *Session) isObserver(text string) bool {
	head := text[:min(len(text), 400)]
	return lex.StartsWith(head, "<observed_from_primary_session>", "You are a Claude-Mem", "Hello memory agent") ||
		s.Headless && (lex.StartsWith(head, "You are a", "You are the ") || lex.Contains(head, "observations.jsonl", "<transcript>"))
}

func (s *Session) newPrompt(id, text string) *Call {
	c := s.newCall(s.here(), event.Prompt, id)
	if c == nil || c.Event.Machine {
		return nil
	}
	if text = strip(text); text == "" {
		return nil
	}
	if s.isObserver(text) {
		s.Machine = true
		return nil
	}
	c.Event.Summary = redact.Clip(text, maxPrompt)
	return c
}

// Prompt emits what the person typed.
func (s *Session) Prompt(id, text string) {
	if c := s.newPrompt(id, text); c != nil {
		s.Unqueue(text)
		s.emit(c.Site, c.Event)
	}
}

// Queue notes a prompt typed while the agent worked. It waits like a call,
// since it may yet come as a Prompt.
func (s *Session) Queue(text string) {
	c := s.newPrompt(Key(s.Time.String(), text), text)
	if c != nil && !slices.ContainsFunc(s.Pending, func(o *Call) bool { return o.Event.MidTurn && o.Event.Summary == c.Event.Summary }) {
		c.Event.MidTurn = true
		s.await(c)
	}
}

// Unqueue withdraws the queued prompts that text holds.
func (s *Session) Unqueue(text string) {
	var lines string
	s.Pending = slices.DeleteFunc(s.Pending, func(c *Call) bool {
		if !c.Event.MidTurn {
			return false
		}
		if lines == "" {
			lines = "\n" + redact.Clip(strip(text), maxPrompt) + "\n"
		}
		held := strings.Contains(lines, "\n"+c.Event.Summary+"\n")
		if held && c.Shown {
			s.retract(c.Site.Project, c.Event.ID)
		}
		return held
	})
}
