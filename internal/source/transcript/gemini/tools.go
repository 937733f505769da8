package gemini

import (
	"cmp"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/source/outcome"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/session"
)

func call(s *session.Session, id string, tool *fastjson.Value) *session.Call {
	arg := func(key string) string { return session.String(tool, "args", key) }
	dir := cmp.Or(arg("dir_path"), arg("directory"), arg("path"))
	var c *session.Call
	switch name := session.String(tool, "name"); name {
	case "run_shell_command":
		c = s.Command(id, arg("command"), dir)
		s.SkillReads(c)
	case "replace", "write_file":
		c = s.Edit(id, arg("file_path"))
	case "read_file":
		c = s.Look(id, cmp.Or(arg("file_path"), arg("absolute_path")))
		s.SkillReads(c)
	case "list_directory", "grep_search", "search_file_content":
		c = s.Look(id, dir)
	case "glob":
		c = s.Glob(id, dir, arg("pattern"))
	case "write_todos":
		s.Plan(id, session.Steps(tool.GetArray("args", "todos"), "description"))
	case "activate_skill":
		c = s.Tool(id, event.ToolSkill, arg("name"), "")
	case "invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist":
		c = s.Tool(id, event.ToolSubagent, cmp.Or(arg("agent_name"), name), "")
	default:
		if label, ok := strings.CutSuffix(session.String(tool, "displayName"), " MCP Server)"); ok {
			name, server, _ := strings.Cut(label, " (")
			c = s.Tool(id, event.ToolMCP, server, name)
		}
	}
	return c
}

func result(s *session.Session, c *session.Call, tool *fastjson.Value) {
	if c == nil {
		return
	}
	response := tool.Get("result", "0", "functionResponse", "response")
	problem := session.String(response, "error")
	output := func() string { return session.String(response, "output") }
	switch status, kind := session.String(tool, "status"), c.Event.Kind; {
	case status == "cancelled" && lex.Contains(problem, "User denied", "User did not allow"),
		status == "error" && lex.Contains(problem, "denied by policy", "Command rejected"):
		s.End(c, event.Refused, "")
	case status == "cancelled":
		s.End(c, event.Cancelled, "")
	case status == "error" && kind == event.Command:
		_, text := Unwrap(cmp.Or(problem, output()))
		s.Ran(c, 1, text)
	case status == "error" && lex.Contains(problem, "File not found", "ENOENT", "does not exist"):
		s.Missed(c, "")
	case status == "error":
		s.End(c, event.Failed, "")
	case status != "success": // still under way
	case kind == event.Command && strings.Contains(session.Between(">"+output(), ">", "Output:"), "Command was cancelled by user"):
		s.End(c, event.Cancelled, "")
	case kind == event.Command:
		exit, text := Unwrap(output())
		s.Ran(c, exit, text)
	case c.Event.Type == event.MissPattern && strings.HasPrefix(output(), "No files found"):
		s.Missed(c, "")
	default:
		s.End(c, event.Passed, "")
	}
}

// Unwrap takes a command's output out of the labelled lines around it. Newer
// versions give an exit code only where it is not 0.
func Unwrap(text string) (exit int, output string) {
	if at := strings.LastIndex(text, "\n\n<hook_context>"); at >= 0 && strings.HasSuffix(text, "</hook_context>") {
		text = text[:at] // what hooks add follows the labels
	}
	text = strings.TrimSuffix(strings.TrimPrefix(text, "<untrusted_context>\n"), "\n</untrusted_context>")
	if strings.HasPrefix(text, "Command: ") {
		_, text, _ = strings.Cut(text, "\nDirectory: ")
		_, text, _ = strings.Cut(text, "\n")
	}
	if strings.HasPrefix(text, "Command was automatically cancelled") {
		exit = 1 // it timed out
	}
	for {
		at := strings.LastIndexByte(text, '\n')
		label, value, _ := strings.Cut(text[at+1:], ": ")
		if label == "Exit Code" {
			exit = outcome.ParseExit(value)
		} else if label != "Process Group PGID" && label != "Background PIDs" && label != "Signal" && value != "(none)" {
			break
		}
		text = text[:max(at, 0)]
	}
	text = strings.TrimPrefix(strings.TrimPrefix(text, "Output: "), "Stdout: ")
	text = strings.Replace(text, "\nStderr: ", "\n", 1)
	return exit, strings.TrimSuffix(strings.TrimPrefix(text, "(empty)"), "(empty)")
}
