package transcript

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/valyala/fastjson"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/session"
)

func enqueue(text string) string {
	return `{"type":"queue-operation","operation":"enqueue","timestamp":"2026-01-02T10:00:01Z","content":` + quote(text) + "}\n"
}

var claudePrompts = []string{
	typed("1", "<ide_opened_file>a.go</ide_opened_file>\nfix <b>it</b><system-reminder>brief</system-reminder>"),
	typed("2", "why is <system-reminder> shown? The password is hunter2"),
	typed("3", "<command-message>deploy</command-message>\n<command-name>/deploy</command-name><command-args>now</command-args>"),
	typed("4", "<command-name>/exit</command-name>"), typed("5", "[Request interrupted by user]"),
	typed("13", "This skill can only be invoked by Claude, not directly by users."),
	typed("6", "<task-notification></task-notification>\nRead the output"), typed("7", "<bash-input>ls</bash-input>"),
	with(typed("8", "Base directory for this skill"), `"isMeta":true`), with(typed("9", "Summary"), `"isCompactSummary":true`),
	with(typed("10", "Find the bug"), `"isSidechain":true`), with(bash("11", "make"), `"isSidechain":true`),
	claudeRecord("api-request-blob", "12", `"system prompt"`), enqueue("/exit"), enqueue(`{"task_id":"a1"}`),
}

func TestClaudePrompts(t *testing.T) {
	m := newMachine(t, app)
	m.write(log, claudePrompts...)
	m.write(claudeDir+"observer.jsonl", with(typed("20", "You are an analyser of sessions."), `"entrypoint":"sdk-cli"`), typed("21", "Next"), bash("22", "ls"))
	m.expect(app, "prompt fix <b>it</b>", "prompt why is <system-reminder> shown? The password is [REDACTED]",
		"tool deploy | type skill | is ok | detail now", "command make | machine", "command ls | machine")
}

func TestMidTurnPromptIsOneEvent(t *testing.T) {
	m := newMachine(t, app)
	attached := with(`{"cwd":"/work/app","attachment":{"type":"queued_command","prompt":"stop"}}`+"\n", `"type":"attachment"`)
	m.write(log, typed("1", "go"), enqueue("stop"), attached, enqueue("then lint"))
	m.expect(app, "prompt go", "prompt stop | mid-turn", "prompt then lint | mid-turn")
	m.append(log, typed("2", "then lint"))
	m.expect(app, "prompt go", "prompt stop | mid-turn", "prompt then lint")
	m.forget()
	m.expect(app, "prompt go", "prompt stop | mid-turn", "prompt then lint")
}

var claudeTools = []string{
	bash("1", "git push"), answer("1", "The user doesn't want to proceed. To tell you how to proceed, the user said:\nnot yet", true),
	use("2", "Bash", `{"command":"make a","dangerouslyDisableSandbox":true}`), answer("2", "<tool_use_error>Sibling tool call errored</tool_use_error>", true),
	bash("3", "make b"), with(answer("3", "", false), `"permissionDecision":{"decision":"accept","source":"user_temporary"}`),
	bash("4", "make c"), with(answer("4", "", false), `"permissionDecision":{"decision":"accept","source":"user_permanent","reasonType":"rule"}`),
	use("5", "Read", `{"file_path":"/work/app/a.yml"}`), answer("5", "<tool_use_error>File does not exist. Did you mean a.yaml?</tool_use_error>", true),
	use("6", "Read", `{"file_path":"/work/app/b"}`), answer("6", "File does not exist", false),
	use("7", "Glob", `{"pattern":"*.go","path":"cmd"}`), answer("7", "No files found", false),
	use("8", "Glob", `{"pattern":"**/*.rs"}`), answer("8", "No files found", false),
	bash("9", "cd web && ls lib"), answer("9", "Exit code 2\nls: cannot access 'lib': No such file or directory", true),
	use("10", "mcp__db__run_query", `{}`), answer("10", "", false),
	use("11", "TodoWrite", `{"todos":[{"content":"a","status":"completed"},{"content":"b","status":"pending"},{"content":"c","status":"in_progress"}]}`),
	use("12", "TaskCreate", `{"subject":"d"}`), answer("12", "Task #7 created successfully: d", false),
	use("13", "TaskUpdate", `{"taskId":"7","status":"completed"}`),
	bash("14", "pytest"), answer("14", "Command running in background with ID: b1. Output is being written to: /tmp/x", false),
	use("15", "TaskOutput", `{"task_id":"b1"}`), answer("15", "<status>running</status><output>FAILED t.py::a</output>", false),
	typed("16", "<task-notification><task-id>b1</task-id><status>failed</status><summary>failed with exit code 1</summary></task-notification>"),
}

func TestClaudeTools(t *testing.T) {
	m := newMachine(t, app)
	m.write(log, claudeTools...)
	m.expect(app, "command git push | is refused | detail not yet", "command make a | is cancelled | escalated",
		"command make b | is ok | approved", "command make c | is ok", "miss a.yml | detail a.yaml", "miss cmd/*.go | type pattern",
		"command cd web && ls lib | is failed | errors ls: cannot access 'lib': No such file or directory", "miss web/lib",
		"tool db | type mcp | is ok | detail run_query", "plan c | items c; b", "plan d | items d", "plan ",
		"command pytest | is failed | errors FAILED t.py::a")
}

func TestAWaitBeforeACommandIsAnApproval(t *testing.T) {
	at := func(second int, record string) string {
		return strings.Replace(record, ":00Z", fmt.Sprintf(":%02dZ", second), 1)
	}
	progress := func(second int, id string) string {
		return at(second, with(claudeRecord("progress", "p"+id, `""`), `"parentToolUseID":"`+id+`","data":{"type":"bash_progress","elapsedTimeSeconds":3}`))
	}
	m := newMachine(t, app)
	m.write(log, with(typed("1", "go"), `"permissionMode":"acceptEdits"`),
		bash("2", "make asked"), bash("3", "make queued"), progress(9, "2"), at(10, answer("2", "", false)), progress(13, "3"), at(14, answer("3", "", false)),
		at(20, bash("4", "make allowed")), progress(23, "4"), at(40, answer("4", "", false)),
		at(41, with(typed("5", "on"), `"permissionMode":"bypassPermissions"`)), at(42, bash("6", "make hooked")), progress(55, "6"), at(56, answer("6", "", false)))
	m.expect(app, "prompt go", "command make asked | is ok | approved", "command make queued | is ok", "command make allowed | is ok", "prompt on", "command make hooked | is ok")
}

func TestRootLeavesCommandsOnlyWhereMeaningStays(t *testing.T) {
	for command, want := range map[string]string{
		"cd /work/app && make":                  "make",
		`cd "/work/app/web" && npm test`:        "npm test | in web",
		"go test /work/app/cmd/... | tail":      "go test ./cmd/... | tail",
		"git -C /work/app status":               "git -C . status",
		"grep -n x '/work/app/a b'":             "grep -n x './a b'",
		"/work/app/run.sh":                      "./run.sh",
		"cd /tmp && /work/app/run.sh":           "",
		"cd /work/app2 && make":                 "",
		"cat /work/app2/a /work/app/a":          "",
		"grep -r /work/app src":                 "",
		"ln -s /work/app/a /tmp/b":              "",
		"docker run -v /work/app:/src img":      "",
		"GOCACHE=/work/app/.cache go test":      "",
		"git -C sub add /work/app/sub/a":        "",
		"git config core.hooksPath /work/app/h": "",
	} {
		m := newMachine(t, app)
		m.write(log, bash("1", command))
		if want == "" {
			want = command
		}
		m.expect(app, "command "+want)
	}
}

func TestLongTextIsRedactedThenClipped(t *testing.T) {
	m := newMachine(t, app)
	secret := "gh" + "p_0123456789abcdefghijABCDEFGHIJ012345"
	m.write(log, typed("1", strings.Repeat("é", 2040)+" "+secret+strings.Repeat(" 世", 99)),
		bash("2", "cat > a <<'EOF'\n"+strings.Repeat("line\n", 999)+"EOF\ngo vet"))
	m.scan()
	events := m.events(app)
	if text := events[0].Summary; len(text) > 4096 || !utf8.ValidString(text) || strings.Contains(text, secret[:5]) || !strings.HasSuffix(text, "…") {
		t.Errorf("prompt of %d bytes ends in %q", len(text), text[4000:])
	}
	if got := events[1].Summary; got != "cat > a <<'EOF'\n…\nEOF\ngo vet" {
		t.Errorf("command: %q", got)
	}
}

func codexRecord(kind, payload string) string {
	return fmt.Sprintf(`{"timestamp":"2026-01-02T10:00:00Z","type":%q,"payload":{%s}}`+"\n", kind, payload)
}

func codexMeta(id, more string) string {
	return codexRecord("session_meta", fmt.Sprintf(`"id":%q,"cwd":%q%s`, id, app, more))
}

func codexPrompt(text string) string {
	return codexRecord("event_msg", `"type":"user_message","message":`+quote(text))
}

func codexCall(id, name, args string) string {
	return codexRecord("response_item", fmt.Sprintf(`"type":"function_call","call_id":%q,"name":%q,"arguments":%s`, id, name, quote(args)))
}

func codexScript(id, source string) string {
	return codexRecord("response_item", fmt.Sprintf(`"type":"custom_tool_call","call_id":%q,"name":"exec","input":%s`, id, quote(source)))
}

func codexOutput(id string, parts ...string) string {
	for i, part := range parts {
		parts[i] = `{"text":` + quote(part) + `}`
	}
	return codexRecord("response_item", fmt.Sprintf(`"type":"function_call_output","call_id":%q,"output":[%s]`, id, strings.Join(parts, ",")))
}

const scriptDone = "Script completed\nWall time 1 seconds\nOutput:\n"

var codexTools = []string{
	codexMeta("a", ""), codexPrompt("# Context from my IDE setup:\n\n## Open tabs:\n\n## My request for Codex:\nfix it\n"),
	codexCall("1", "exec_command", `{"cmd":"npm test","workdir":"/work/app/web","sandbox_permissions":"require_escalated"}`),
	codexOutput("1", "Chunk ID: 1\nProcess running with session ID 77\nOutput:\nFAIL a.test.ts\n"),
	codexCall("2", "write_stdin", `{"session_id":77}`), codexOutput("2", "Chunk ID: 2\nProcess exited with code 1\nOutput:\n"),
	codexCall("3", "shell", `{"command":["git","commit","-m","it's done"]}`), codexOutput("3", "exec command rejected by user"),
	codexRecord("response_item", `"type":"local_shell_call","call_id":"4","action":{"command":["bash","-lc","cat .agents/skills/ship/SKILL.md"]}`),
	codexOutput("4", `{"output":"","metadata":{"exit_code":0}}`),
	codexCall("5", "exec_command", `{"cmd":"ls","workdir":"/elsewhere"}`),
	codexScript("6", "// tools.exec_command({cmd:'no'})\nfor (const cmd of ['make a', `make \"b\"`]) text(await tools.exec_command({cmd}))"),
	codexOutput("6", scriptDone, "fine", "make: *** [b] Error 1"),
	codexScript("7", `text(await tools.exec_command({cmd: "make c\n"})); tools.update_plan({plan: [{step: "x", status: "pending"}]})`),
	codexOutput("7", "Script running with cell ID 3\nOutput:\n"), codexCall("8", "wait", `{"cell_id":"3"}`),
	codexOutput("8", scriptDone, `{"exit_code":2,"output":"oops"}`),
	codexCall("9", "mcp__docs__find", `{}`), codexOutput("9", "found"),
	codexCall("10", "shell_command", `{"command":"sleep 9"}`), codexRecord("event_msg", `"type":"turn_aborted"`),
}

func TestCodexTools(t *testing.T) {
	m := newMachine(t, app)
	m.write(codexDir+"a.jsonl", codexTools...)
	m.expect(app, "prompt fix it", "command npm test | in web | is failed | errors FAIL a.test.ts | escalated",
		`command git commit -m 'it'\''s done' | is refused`, "command cat .agents/skills/ship/SKILL.md | is ok", "tool ship | type skill",
		"command make a | is ok", `command make "b" | is failed | errors make: *** [b] Error 1`, "command make c | is failed | errors oops",
		"plan x | items x", "tool docs | type mcp | is ok | detail find", "command sleep 9 | is cancelled")
}

// Codex tells of one command twice: to the model, cut short, and in its own account.
func TestCodexSecondAccountAddsOnlyMissedPaths(t *testing.T) {
	account := func(id, command, output string) string {
		return strings.Replace(codexRecord("event_msg", fmt.Sprintf(
			`"type":"exec_command_end","call_id":%q,"command":["sh","-c",%q],"exit_code":1,"aggregated_output":%s`, id, command, quote(output))), "00Z", "05Z", 1)
	}
	const cut = "Chunk ID: 1\nProcess exited with code 1\nOutput:\nerror: cut\n"
	m := newMachine(t, app)
	m.write(codexDir+"a.jsonl", codexMeta("a", ""),
		codexCall("1", "exec_command", `{"cmd":"make"}`), codexOutput("1", cut), account("1", "make", "error: whole"),
		codexCall("2", "exec_command", `{"cmd":"ls x; make"}`), codexOutput("2", cut), account("2", "ls x; make", "ls: x: No such file or directory"),
		codexCall("3", "exec_command", `{"cmd":"tox"}`), account("3", "tox", "error: only"), codexOutput("3", cut))
	m.expect(app, "command make | is failed | errors error: cut", "command ls x; make | is failed | errors error: cut", "miss x",
		"command tox | is failed | errors error: only")
}

func TestCodexForksAndSubagents(t *testing.T) {
	m := newMachine(t, app)
	parent := codexMeta("a", "") + codexPrompt("yes") + codexPrompt("yes") + codexCall("1", "exec_command", `{"cmd":"make"}`)
	later := strings.ReplaceAll(parent, "T10", "T11")
	m.write(codexDir+"z.jsonl", parent)
	m.write(codexDir+"fork.jsonl", codexMeta("b", `,"forked_from_id":"a"`), later, codexPrompt("yes"))
	m.write(codexDir+"sub.jsonl", codexMeta("c", `,"source":{"subagent":{}}`), later, codexPrompt("Explore"), codexCall("2", "exec_command", `{"cmd":"ls"}`))
	m.expect(app, "prompt yes", "prompt yes", "prompt yes", "command make", "command ls | machine")
}

func TestCodexCommandInAnotherProjectIsFoundLater(t *testing.T) {
	m := newMachine(t, "/unrelated")
	m.write(codexDir+"a.jsonl", codexMeta("a", ""), codexCall("1", "exec_command", `{"cmd":"make","workdir":"/work/lib"}`))
	m.scan()
	m.register("/work/lib")
	m.expect("/work/lib", "command make")
}

func geminiCall(id, name, args, status, response string) string {
	return fmt.Sprintf(`{"id":%q,"timestamp":"2026-01-02T10:00:00Z","type":"gemini","toolCalls":[{"id":"0","name":%q,"args":%s,"status":%q,`+
		`"result":[{"functionResponse":{"response":%s}}]}]}`+"\n", id, name, args, status, response)
}

var geminiTools = []string{
	fmt.Sprintf(`{"sessionId":"s","projectHash":"%x"}`+"\n", sha256.Sum256([]byte(app))),
	`{"$set":{"messages":[{"id":"1","timestamp":"2026-01-02T10:00:00Z","type":"user","content":"<hook_context>brief</hook_context>\nfix it"}]}}` + "\n",
	geminiCall("2", "run_shell_command", `{"command":"tox"}`, "executing", `{}`),
	geminiCall("2", "run_shell_command", `{"command":"tox"}`, "success",
		`{"output":"Command: tox\nDirectory: (root)\nOutput: bash: tox: command not found\nError: (none)\nExit Code: 127\nSignal: (none)"}`),
	geminiCall("3", "write_file", `{"file_path":"a"}`, "cancelled", `{"error":"[Operation Cancelled] Reason: User denied execution."}`),
	geminiCall("4", "run_shell_command", `{"command":"ls","dir_path":"web"}`, "cancelled", `{}`),
	geminiCall("5", "read_file", `{"file_path":"b"}`, "error", `{"error":"File not found: /work/app/b"}`),
	geminiCall("6", "read_file", `{"file_path":".agents/skills/ship/SKILL.md"}`, "success", `{}`),
	geminiCall("7", "write_todos", `{"todos":[{"description":"x","status":"pending"}]}`, "success", `{}`),
	`{"$rewindTo":"2"}` + "\n",
}

func TestGeminiFindsItsProjectByHashOrRegistry(t *testing.T) {
	m := newMachine(t, "/unrelated")
	m.write(geminiDir+"s.jsonl", geminiTools...)
	m.scan()
	m.register(app)
	want := []string{
		"prompt fix it", "command tox | is failed | errors bash: tox: command not found", "edit a | is refused",
		"command ls | in web | is cancelled", "miss b", "tool ship | type skill", "plan x | items x",
	}
	m.expect(app, want...)

	m = newMachine(t, app)
	m.write(geminiDir+"s.jsonl", geminiTools[1:]...)
	m.write(".gemini/projects.json", `{"projects":{"/other":"other","/work/app":"app"}}`)
	m.expect(app, want...)
}

// Whatever the records, no reader panics or makes an event that the store would refuse.
func FuzzReaders(f *testing.F) {
	for _, records := range [][]string{claudePrompts, claudeTools, codexTools, geminiTools} {
		f.Add(strings.Join(records, ""))
	}
	f.Fuzz(func(t *testing.T, content string) {
		var batch event.Batch
		for _, format := range formats() {
			s := session.Session{Projects: project.Set{{ID: "p", Root: app}}, Batch: &batch}
			for line := range strings.Lines(content) {
				if record, err := fastjson.Parse(line); err == nil {
					format.Read(&s, record)
				}
			}
			s.Pause()
			if _, err := encodeCursor(position{}, s.State); err != nil {
				t.Error(err)
			}
		}
		for rec, err := range documentRecords(strings.NewReader(content)) {
			if err == nil && len(rec.text) == 0 {
				t.Error("an empty record")
			}
		}
		for _, e := range batch.Events["p"] {
			if e.ID == "" || e.Time.IsZero() || !utf8.ValidString(e.Summary) {
				t.Errorf("%+v", e)
			}
		}
	})
}
