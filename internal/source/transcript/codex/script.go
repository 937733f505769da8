package codex

import (
	"strconv"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/session"
)

// cell and a script's number make the Poll of its calls while it still runs.
const cell = "cell "

// completed starts the answer of a script that has run to its end.
const completed = "Script completed"

// script finds the calls in the JavaScript through which newer models use their
// tools. It reads literals, and runs nothing.
func script(s *session.Session, id, source string) {
	if !lex.Contains(source, "tools.exec_command", "tools.write_stdin", "tools.update_plan") {
		return
	}
	tokens := tokenise(source)
	n := 0
	nextID := func() string {
		n++
		return id + "#" + strconv.Itoa(n)
	}
	listed := false
	for i := 0; i < len(tokens); i++ {
		name, args := toolCall(tokens[i:])
		i += len(args)
		switch {
		case name == "update_plan":
			s.Plan(nextID(), plan(args))
		case s.Itemised: // its commands have better records
		case name == "write_stdin":
			poll(s, field(args, "session_id").text, id)
		case name == "exec_command":
			var lines []string
			if cmd := field(args, "cmd"); cmd.kind == literal {
				lines = []string{cmd.text}
			} else if !listed {
				lines, listed = list(tokens[:i-len(args)]), true
			}
			for _, line := range lines {
				scriptCommand(s, nextID(), id, line, args)
			}
		}
	}
}

func scriptCommand(s *session.Session, id, scriptID, line string, args []token) {
	dir := ""
	if workdir := field(args, "workdir"); workdir.kind == literal {
		dir = workdir.text
	}
	if c := s.Command(id, line, dir); c != nil {
		c.Poll, c.Event.Escalated = scriptID, field(args, "sandbox_permissions").text == "require_escalated"
		s.SkillReads(c)
	}
}

func plan(args []token) []session.Step {
	var steps []session.Step
	start := 0
	for i, t := range args {
		if t.is("{") {
			start = i
		} else if t.is("}") {
			if step := field(args[start:i+1], "step"); step.kind == literal {
				steps = append(steps, session.Step{Text: step.text, Status: field(args[start:i+1], "status").text})
			}
			start = i
		}
	}
	return steps
}

// scriptAnswer hands what a script printed to the commands that it ran.
func scriptAnswer(s *session.Session, calls []*session.Call, text string) {
	header, printed, _ := strings.Cut(text, "\nOutput:\n")
	printed = strings.TrimPrefix(printed, "\n")
	running := session.Between(header, "Script running with cell ID ", "\n")
	_, thrown, _ := strings.Cut(printed, "Script error:\n")
	for _, c := range calls {
		switch {
		case running != "":
			c.Poll = cell + running
		case strings.HasPrefix(header, completed) && len(calls) == 1:
			settle(s, c, jsonReply(s, c, printed))
		case len(calls) == 1 && strings.HasPrefix(thrown, "exec_command failed"):
			settle(s, c, parseReply(s, c, thrown))
		default:
			s.Abandon(c) // there is no telling which output is whose
		}
	}
}
