package claude

import (
	"cmp"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/source/outcome"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/session"
)

func call(s *session.Session, block *fastjson.Value) {
	id, input := session.String(block, "id"), block.Get("input")
	arg := func(key string) string { return session.String(input, key) }
	switch name := session.String(block, "name"); name {
	case "Bash":
		if c := s.Command(id, arg("command"), ""); c != nil {
			c.Event.Escalated = input.GetBool("dangerouslyDisableSandbox")
		}
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		s.Edit(id, cmp.Or(arg("file_path"), arg("notebook_path")))
	case "Read":
		s.Look(id, arg("file_path"))
	case "Grep", "LS":
		s.Look(id, arg("path"))
	case "Glob":
		s.Glob(id, arg("path"), arg("pattern"))
	case "TodoWrite":
		s.Plan(id, session.Steps(input.GetArray("todos"), "content"))
	case "TaskCreate":
		s.NewTask(id, arg("subject"))
	case "TaskUpdate":
		s.UpdateTask(id, arg("taskId"), arg("status"), arg("subject"))
	case "Skill", "SlashCommand":
		skill, args, _ := strings.Cut(strings.TrimPrefix(cmp.Or(arg("skill"), arg("command")), "/"), " ")
		s.Tool(id, event.ToolSkill, skill, cmp.Or(arg("args"), args))
	case "Task", "Agent":
		s.Tool(id, event.ToolSubagent, cmp.Or(arg("subagent_type"), "general-purpose"), arg("description"))
	case "TaskOutput", "BashOutput":
		// Its result is that of the command in the background.
		if c := s.Find(cmp.Or(arg("task_id"), arg("bash_id"))); c != nil {
			c.Poll = id
		}
	default:
		s.MCP(id, name)
	}
}

func result(s *session.Session, record, block *fastjson.Value) {
	id := session.String(block, "tool_use_id")
	s.Answered = s.Time
	c := s.Find(id)
	if c == nil {
		return
	}
	c.Event.Approved = c.Event.Approved || approvedByHand(record.Get("permissionDecision"))
	text := func() string { return session.Text(block.Get("content")) }
	switch kind := c.Event.Kind; {
	case c.Poll == id:
		polled(s, c, text())
	case block.GetBool("is_error"):
		failed(s, c, text(), record.Exists("toolDenialKind"))
	case kind == event.Command && record.GetBool("toolUseResult", "interrupted"):
		s.End(c, event.Cancelled, "")
	case kind == event.Command:
		ran(s, c, text())
	case kind == event.Plan:
		s.AddTask(c, session.Between(text(), "#", " "))
	case c.Event.Type == event.MissPattern && strings.HasPrefix(text(), "No files found"):
		s.Missed(c, "")
	default:
		s.End(c, event.Passed, "")
	}
}

// approvedByHand tells a person's answer from that of a rule they once made.
func approvedByHand(decision *fastjson.Value) bool {
	return decision != nil && session.String(decision, "decision") == "accept" &&
		strings.HasPrefix(session.String(decision, "source"), "user") && session.String(decision, "reasonType") != "rule"
}

// running takes in a command's progress. Versions that record no decision show an
// approval as a wait: the command began well after its turn had come.
func running(s *session.Session, id string, seconds int) {
	const reaction = 2 * time.Second
	if c := s.Find(id); c != nil && c.Event.Kind == event.Command && seconds > 0 && seconds <= 3 { // later ones drift
		began := s.Time.Add(-time.Duration(seconds) * time.Second)
		c.Event.Approved = began.Sub(c.Event.Time) >= reaction && began.Sub(s.Answered) >= reaction
	}
}

func ran(s *session.Session, c *session.Call, output string) {
	if first, _, _ := strings.Cut(output, "\n"); strings.HasPrefix(first, "Command ") && strings.Contains(first, "background") {
		if job := strings.TrimRight(session.Between(first, "ID: ", " "), ".)"); job != "" {
			s.Runs(c, job, "")
			return
		}
	}
	s.Ran(c, 0, output)
}

func failed(s *session.Session, c *session.Call, text string, denied bool) {
	text = strings.TrimSuffix(strings.TrimPrefix(text, "<tool_use_error>"), "</tool_use_error>")
	switch {
	case denied, lex.StartsWith(text, "The user doesn't want", "Permission to use", "Permission for this", "Claude requested permissions",
		"This command requires approval", "This Bash command contains multiple operations", "PreToolUse:", "Hook PreToolUse"):
		_, reason, _ := strings.Cut(text, "the user said:")
		s.End(c, event.Refused, reason)
	case lex.StartsWith(text, "Sibling tool call errored", "Cancelled", "Interrupted", "[Request interrupted",
		"InputValidationError", "Blocked:", "Tool permission request failed"),
		strings.Contains(text[:min(len(text), 100)], "\n[Request interrupted"):
		s.End(c, event.Cancelled, "")
	case c.Event.Kind == event.Command:
		exit, output := Failure(text)
		s.Ran(c, exit, output)
	case lex.StartsWith(text, "File does not exist", "Path does not exist", "Directory does not exist"):
		s.Missed(c, session.Between(text, "Did you mean ", "?"))
	default:
		s.End(c, event.Failed, "")
	}
}

// Failure splits the error of a command into its status and its output.
func Failure(text string) (exit int, output string) {
	rest, ok := strings.CutPrefix(text, "Exit code ")
	if !ok {
		return 1, text
	}
	status, output, _ := strings.Cut(rest, "\n")
	return max(outcome.ParseExit(status), 1), output
}

// polled takes in a look at a command in the background.
func polled(s *session.Session, c *session.Call, text string) {
	output := session.Between(text, "<output>", "</output>") + session.Between(text, "<stdout>", "</stdout>") +
		session.Between(text, "<stderr>", "</stderr>")
	if !ended(s, c, session.Between(text, "<status>", "<"), session.Between(text, "<exit_code>", "<"), output) {
		s.Runs(c, c.Job, output)
	}
}

// notified takes in the notice that a command in the background has ended.
func notified(s *session.Session, text string) {
	if c := s.Find(session.Between(text, "<task-id>", "<")); c != nil {
		ended(s, c, session.Between(text, "<status>", "<"), strings.TrimRight(session.Between(text, "exit code ", "<"), ")"), "")
	}
}

func ended(s *session.Session, c *session.Call, status, exit, output string) bool {
	switch status {
	case "completed":
		s.Ran(c, outcome.ParseExit(exit), output)
	case "failed":
		s.Ran(c, max(outcome.ParseExit(exit), 1), output)
	case "killed", "stopped":
		s.End(c, event.Cancelled, "")
	default:
		return false
	}
	return true
}
