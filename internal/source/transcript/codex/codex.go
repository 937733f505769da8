// Package codex reads the transcripts of Codex.
package codex

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/source/outcome"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/session"
)

// Format describes Codex's transcripts.
func Format() session.Format {
	return session.Format{
		Source: event.Codex,
		Roots: func(p config.Paths) []string {
			return []string{filepath.Join(p.Codex, "sessions"), filepath.Join(p.Codex, "archived_sessions")}
		},
		Holds:   func(rel string) bool { return strings.HasSuffix(strings.TrimSuffix(rel, ".zst"), ".jsonl") },
		DirKeys: []string{"cwd", "workdir"},
		Skim:    skim,
		Read:    read,
	}
}

func read(s *session.Session, record *fastjson.Value) {
	s.SetTime(record.GetStringBytes("timestamp"))
	payload := record.Get("payload")
	switch string(record.GetStringBytes("type")) {
	case "session_meta":
		meta(s, payload)
	case "turn_context":
		s.Move(payload.GetStringBytes("cwd"))
		turn(s, payload)
	case "response_item":
		responseItem(s, payload)
	case "event_msg":
		message(s, payload)
	}
}

// meta starts a session. A second one is a resumption, or starts a fork's copy
// of its parent.
func meta(s *session.Session, payload *fastjson.Value) {
	id := session.String(payload, "id")
	if s.ID == "" {
		s.ID = id
		s.Machine = payload.Exists("source", "subagent") || payload.Exists("source", "internal") ||
			cmp.Or(session.String(payload, "thread_source"), "user") != "user"
		s.Headless = session.String(payload, "source") == "exec"
		s.Itemised = session.String(payload, "history_mode") == "paginated"
	}
	if s.Turn == "" {
		s.Thread = id
	}
	s.Move(payload.GetStringBytes("cwd"))
	s.Branch = cmp.Or(redact.String(session.String(payload, "git", "branch")), s.Branch)
}

func turn(s *session.Session, payload *fastjson.Value) {
	const uuidSize = 36 // early versions count their turns from 0
	if id := payload.GetStringBytes("turn_id"); len(id) == uuidSize {
		s.Turn = string(id)
	}
}

func message(s *session.Session, payload *fastjson.Value) {
	switch string(payload.GetStringBytes("type")) {
	case "task_started":
		turn(s, payload)
	case "user_message":
		if kind := session.String(payload, "kind"); kind == "" || kind == "plain" {
			prompt(s, session.String(payload, "message"))
		}
	case "exec_command_end":
		executed(s, session.String(payload, "call_id"), payload)
	case "patch_apply_end":
		patched(s, session.String(payload, "call_id"), payload)
	case "mcp_tool_call_end":
		usedMCP(s, session.String(payload, "call_id"), payload.Get("invocation"), payload.Exists("result", "Err"))
	case "entered_review_mode":
		review(s, payload)
	case "exited_review_mode", "task_complete":
		s.Reviewing = false
	case "turn_aborted":
		s.Reviewing = false
		for _, c := range slices.Clone(s.Pending) {
			if c.Job == "" {
				s.End(c, event.Cancelled, "")
			}
		}
	case "item_completed":
		turn(s, payload)
		item(s, payload.Get("item"))
	}
}

func item(s *session.Session, item *fastjson.Value) {
	switch id := session.String(item, "id"); session.String(item, "type") {
	case "UserMessage":
		prompt(s, session.Text(item.Get("content")))
	case "CommandExecution":
		executed(s, id, item)
	case "FileChange":
		patched(s, id, item)
	case "McpToolCall":
		usedMCP(s, id, item, session.String(item, "status") == "failed")
	case "EnteredReviewMode":
		review(s, item)
	case "ExitedReviewMode":
		s.Reviewing = false
	}
}

// prompt names a prompt by its turn, or by those before it: a fork's copy has
// new timestamps.
func prompt(s *session.Session, text string) {
	if _, request, ok := strings.Cut(text, "## My request for Codex:"); ok {
		text = request // what precedes it is the editor's
	}
	id := session.Key(cmp.Or(s.Turn, s.Thread), text)
	if s.Turn == "" || s.Turn == s.Thread {
		s.Turn, s.Thread = id, id
	}
	s.Prompt(id, text)
}

// review notes /review. Until it ends, the prompts are those Codex gives itself.
func review(s *session.Session, payload *fastjson.Value) {
	turn(s, payload)
	id := session.Key("review", cmp.Or(s.Turn, s.Thread))
	s.End(s.Tool(id, event.ToolSkill, "review", session.String(payload, "user_facing_hint")), event.Passed, "")
	s.Reviewing = true
}

// executed takes in Codex's own account of a command, which may be the only one.
func executed(s *session.Session, id string, run *fastjson.Value) {
	c := s.Find(id)
	if c == nil {
		dir := session.String(run, "cwd")
		if u, err := url.Parse(dir); err == nil && u.Scheme == "file" {
			dir = u.Path
		}
		c = s.Command(id, commandLine(run.Get("command")), dir)
		s.SkillReads(c)
	}
	status, exit := session.String(run, "status"), run.GetInt("exit_code")
	switch {
	case status == "declined":
		s.End(c, event.Refused, "")
		return
	case exit < 0, exit == 0 && status == "failed":
		exit = 1
	case run.Get("exit_code") == nil:
		exit = outcome.NoExit
	}
	if c == nil || exit == 0 && outcome.Plain(c.Event.Summary) { // its output does not matter
		s.Ran(c, exit, "")
		return
	}
	output := session.View(run, "aggregated_output")
	if output == "" {
		output = session.View(run, "stdout") + session.View(run, "stderr")
	}
	s.Ran(c, exit, output)
}

func patched(s *session.Session, id string, patch *fastjson.Value) {
	c := s.Find(id)
	if c == nil {
		var names []string
		patch.GetObject("changes").Visit(func(name []byte, change *fastjson.Value) {
			names = append(names, string(name), session.String(change, "move_path"))
		})
		c = s.Edit(id, names...)
	}
	switch status := session.String(patch, "status"); {
	case status == "declined":
		s.End(c, event.Refused, "")
	case status == "completed" || patch.GetBool("success"):
		s.End(c, event.Passed, "")
	default:
		s.End(c, event.Failed, "")
	}
}

func usedMCP(s *session.Session, id string, call *fastjson.Value, failed bool) {
	result := event.Passed
	if failed {
		result = event.Failed
	}
	s.End(s.Tool(id, event.ToolMCP, session.String(call, "server"), session.String(call, "tool")), result, "")
}

// commandLine gives a command, be it a string or a list of words, as a shell line.
func commandLine(command *fastjson.Value) string {
	var words []string
	for _, word := range command.GetArray() {
		words = append(words, session.String(word))
	}
	if words == nil {
		return session.String(command)
	}
	if len(words) == 3 && strings.HasSuffix(path.Base(words[0]), "sh") && (words[1] == "-lc" || words[1] == "-c") {
		return words[2]
	}
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n\"'`$&|;<>()*?[]{}#~!\\") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
