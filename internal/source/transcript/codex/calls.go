package codex

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/source/outcome"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/session"
)

func responseItem(s *session.Session, payload *fastjson.Value) {
	id := func() string { return session.String(payload, "call_id") }
	switch string(payload.GetStringBytes("type")) {
	case "function_call":
		// Arguments that do not parse were refused by Codex as well.
		if args, err := s.Nested.ParseBytes(payload.GetStringBytes("arguments")); err == nil {
			functionCall(s, id(), session.String(payload, "namespace"), session.String(payload, "name"), args)
		}
	case "local_shell_call":
		command(s, cmp.Or(id(), session.String(payload, "id")), payload.Get("action"))
	case "custom_tool_call":
		switch session.View(payload, "name") {
		case "apply_patch":
			patch(s, id(), session.View(payload, "input"), "")
		case "exec":
			script(s, id(), session.String(payload, "input"))
		}
	case "function_call_output", "custom_tool_call_output":
		answer(s, id(), payload.Get("output"))
	}
}

func functionCall(s *session.Session, id, namespace, name string, args *fastjson.Value) {
	switch name {
	case "shell", "shell_command", "exec_command", "container.exec":
		command(s, id, args)
	case "apply_patch":
		patch(s, id, session.String(args, "input"), "")
	case "write_stdin":
		poll(s, strconv.Itoa(args.GetInt("session_id")), id)
	case "wait":
		for _, c := range polledBy(s, cell+session.String(args, "cell_id")) {
			c.Poll = id
		}
	case "update_plan":
		s.Plan(id, session.Steps(args.GetArray("plan"), "step"))
	case "spawn_agent":
		s.Tool(id, event.ToolSubagent, cmp.Or(session.String(args, "agent_type"), "default"), "")
	default:
		if namespace != "" {
			name = strings.TrimSuffix(namespace, "__") + "__" + name
		}
		s.MCP(id, name)
	}
}

func command(s *session.Session, id string, args *fastjson.Value) {
	line := cmp.Or(commandLine(args.Get("cmd")), commandLine(args.Get("command")))
	dir := cmp.Or(session.String(args, "workdir"), session.String(args, "working_directory"))
	if strings.HasPrefix(line, "apply_patch ") {
		patch(s, id, line, dir)
	} else if c := s.Command(id, line, dir); c != nil {
		c.Event.Escalated = session.String(args, "sandbox_permissions") == "require_escalated" || args.GetBool("with_escalated_permissions")
		s.SkillReads(c)
	}
}

func patch(s *session.Session, id, text, dir string) {
	var names []string
	for line := range strings.Lines(text) {
		if line[0] != '*' {
			continue
		}
		action, name, _ := strings.Cut(line, ": ")
		if slices.Contains([]string{"*** Add File", "*** Update File", "*** Delete File", "*** Move to"}, action) {
			if name = strings.TrimSpace(name); !path.IsAbs(name) {
				name = path.Join(dir, name)
			}
			names = append(names, name)
		}
	}
	s.Edit(id, names...)
}

// poll has the answer to a call go to the command that runs as a job.
func poll(s *session.Session, job, id string) {
	if c := s.Find(job); c != nil {
		c.Poll = id
	}
}

func polledBy(s *session.Session, id string) []*session.Call {
	var calls []*session.Call
	for _, c := range s.Pending {
		if id != "" && (c.Poll == id || c.Event.ID == id) {
			calls = append(calls, c)
		}
	}
	return calls
}

func answer(s *session.Session, id string, output *fastjson.Value) {
	calls := polledBy(s, id)
	if len(calls) == 0 {
		return
	}
	if parts := output.GetArray(); len(parts) == len(calls)+1 && bytes.HasPrefix(parts[0].GetStringBytes("text"), []byte(completed)) {
		for i, c := range calls { // a script printed one reply for each
			settle(s, c, jsonReply(s, c, session.View(parts[i+1], "text")))
		}
		return
	}
	text := session.View(output)
	if text == "" {
		text = session.Text(output)
	}
	if strings.HasPrefix(text, "Script ") {
		scriptAnswer(s, calls, text)
		return
	}
	for _, c := range calls {
		settle(s, c, parseReply(s, c, text))
	}
}

// reply is the answer to one call, in whichever shape it came. Its texts are views.
type reply struct {
	output  string
	exit    int
	job     string        // set if the command still runs
	stopped event.Outcome // set if it was refused or cancelled
	lost    bool          // its end will not be told
}

func parseReply(s *session.Session, c *session.Call, text string) reply {
	r := reply{output: text, exit: outcome.NoExit}
	head := text[:min(len(text), 1<<10)]
	switch first, _, _ := strings.Cut(head, "\n"); {
	case strings.HasPrefix(text, `{"`):
		return jsonReply(s, c, text)
	case lex.StartsWith(first, "exec command rejected", "patch rejected", "Rejected(", "approval policy is", "rejected by user", "user rejected"),
		strings.HasPrefix(first, "exec_command failed") && strings.Contains(text, "Rejected("):
		r.stopped = event.Refused
	case strings.HasPrefix(first, "aborted"), strings.HasPrefix(first, "Wall time") && strings.Contains(head, "\naborted by user"):
		r.stopped = event.Cancelled
	case strings.HasPrefix(first, "write_stdin failed"):
		r.lost = true
	case strings.HasPrefix(first, "failed in sandbox"):
		_, r.output, _ = strings.Cut(text, ": ")
		r.exit = 1
	case lex.StartsWith(first, "exec_command failed", "execution error", "apply_patch verification failed", "unsupported call", "failed to parse"):
		r.exit = 1
	case lex.StartsWith(first, "Chunk ID:", "Command:", "Wall time:", "Exit code:"):
		head, r.output, _ = strings.Cut(text, "\nOutput:\n")
		head = "\n" + head + "\n"
		r.job = session.Between(head, "\nProcess running with session ID ", "\n")
		r.exit = outcome.ParseExit(cmp.Or(session.Between(head, "\nProcess exited with code ", "\n"), session.Between(head, "\nExit code: ", "\n")))
	}
	return r
}

func jsonReply(s *session.Session, c *session.Call, text string) reply {
	var v *fastjson.Value
	if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, "{") && strings.HasSuffix(trimmed, "}") {
		v, _ = s.Nested.Parse(text) // a script may print anything
	}
	if !v.Exists("output") {
		return reply{output: text, exit: outcome.NoExit}
	}
	r := reply{exit: outcome.NoExit}
	if exit := cmp.Or(v.Get("exit_code"), v.Get("metadata", "exit_code")); exit != nil {
		r.exit = outcome.ParseExit(exit.String())
	}
	if job := v.GetInt("session_id"); job != 0 && r.exit == outcome.NoExit {
		r.job = strconv.Itoa(job)
	}
	if r.exit != 0 || !outcome.Plain(c.Event.Summary) { // else nothing in it matters
		r.output = session.View(v, "output")
	}
	return r
}

func settle(s *session.Session, c *session.Call, r reply) {
	switch {
	case r.lost:
		s.Abandon(c)
	case r.stopped != "":
		s.End(c, r.stopped, "")
	case r.job != "":
		s.Runs(c, r.job, r.output)
	case c.Event.Kind == event.Command:
		s.Ran(c, r.exit, r.output)
	case r.exit > 0:
		s.End(c, event.Failed, "")
	default:
		s.End(c, event.Passed, "")
	}
}
