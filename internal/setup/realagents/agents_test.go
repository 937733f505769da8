package realagents

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func TestClaude(t *testing.T) {
	m := newMachine(t)
	claude := m.claude("mcp__brainsyncd__")
	m.brainsyncd("setup", "claude")
	m.twoSessions(claude)

	m.agent(event.Claude, "-p", "/compact", "--continue")
	transcripts := m.run("/bin/sh", "-c", "grep -h SessionStart:compact ~/.claude/projects/*/*.jsonl")
	if !strings.Contains(transcripts, nextStep) {
		t.Error("no brief followed the compaction")
	}
	m.brainsyncd("setup", "claude", "--remove")
	m.disconnected(claude)
}

func TestClaudePlugin(t *testing.T) {
	m := newMachine(t)
	claude := m.claude("mcp__plugin_brainsyncd_brainsyncd__")
	claude.syncPrompt = "/brainsyncd:sync"
	m.env = append(m.env, "GOBIN="+filepath.Dir(m.binary))
	checkout, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	m.agent(event.Claude, "plugin", "validate", checkout)
	m.brainsyncd("setup", "claude")
	m.agent(event.Claude, "plugin", "marketplace", "add", checkout)
	m.agent(event.Claude, "plugin", "install", "brainsyncd@brainsyncd")
	m.twoSessions(claude) // with the settings' hooks too, of which one set must run

	m.expect("setup", m.brainsyncd("setup", "claude"), "has the plugin", 1)
	m.expect("the settings", testenv.Read(t, m.home, ".claude/settings.json"), "hook claude", 0)
	m.knownFixIsHandedOver(claude)
}

func (m *machine) claude(toolPrefix string) driver {
	m.env = append(m.env,
		"ANTHROPIC_BASE_URL="+m.model.URL, "ANTHROPIC_API_KEY=scripted",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1",
		"CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1")
	return driver{
		name: event.Claude, call: callDirectly, shell: "Bash", shellArguments: `{"command":%q}`, note: toolPrefix + "note",
		arguments: func(prompt string) []string {
			return []string{"-p", prompt, "--permission-mode", "default", "--allowedTools", "Bash", toolPrefix + "note"}
		},
		syncPrompt: "/sync",
	}
}

// Codex's default model calls its tools from JavaScript.
func TestCodex(t *testing.T) {
	call := func(tool, arguments string) step {
		return step{tool: "exec", source: fmt.Sprintf("text(await tools.%s(%s));", tool, arguments)}
	}
	newMachine(t).codex(call)
}

func TestCodexWithDirectCalls(t *testing.T) {
	call := func(tool, arguments string) step {
		if name, ok := strings.CutPrefix(tool, "mcp__brainsyncd__"); ok {
			return step{namespace: "mcp__brainsyncd", tool: name, arguments: arguments}
		}
		return step{tool: tool, arguments: arguments}
	}
	newMachine(t).codex(call, "--model", "gpt-5.5")
}

func (m *machine) codex(call func(tool, arguments string) step, flags ...string) {
	testenv.Write(m, m.home, map[string]string{".codex/config.toml": `model_provider = "scripted"
sandbox_mode = "danger-full-access" # its sandbox does not start in most containers
check_for_update_on_startup = false
analytics.enabled = false
features = { apps = false, plugins = false, daemon_auto_start = false, daemon_updates = false }

[model_providers.scripted]
name = "scripted"
base_url = "` + m.model.URL + `/v1"
wire_api = "responses"
`})
	codex := driver{
		name: event.Codex, call: call, shell: "exec_command", shellArguments: `{"cmd":%q,"login":false}`, note: "mcp__brainsyncd__note",
		arguments:  func(prompt string) []string { return append([]string{"exec", prompt}, flags...) },
		syncPrompt: "$sync",
	}
	m.expect("setup", m.brainsyncd("setup", "codex"), "type /hooks", 1)
	m.expect("doctor", m.brainsyncd("doctor"), "not trusted", 1)
	m.consentInCodex()
	m.expect("setup", m.brainsyncd("setup", "codex"), "type /hooks", 0)
	m.twoSessions(codex)
	m.brainsyncd("setup", "codex", "--remove")
	m.disconnected(codex)
}

// consentInCodex has Codex record what a user would: trust in the hooks, and
// "always allow" for the note tool.
func (m *machine) consentInCodex() {
	ctx, cancel := context.WithTimeout(m.Context(), time.Minute)
	defer cancel()
	server := m.command(ctx, filepath.Join(m.agents, "codex"), "app-server")
	requests, _ := server.StdinPipe()
	stdout, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		m.Fatal(err)
	}
	defer func() { _, _ = requests.Close(), server.Wait() }()
	replies := json.NewDecoder(bufio.NewReader(stdout))
	call := func(method, params string, result any) {
		fmt.Fprintf(requests, `{"id":%q,"method":%[1]q,"params":%s}`+"\n", method, params)
		for {
			var reply struct {
				ID            string
				Result, Error json.RawMessage
			}
			if err := replies.Decode(&reply); err != nil || reply.Error != nil {
				m.Fatalf("%s: %v %s", method, err, reply.Error)
			}
			if reply.ID == method && json.Unmarshal(reply.Result, result) == nil {
				return
			}
		}
	}
	call("initialize", `{"clientInfo":{"name":"test","version":"1"}}`, new(any))
	var listed struct {
		Data []struct {
			Hooks []struct{ Key, CurrentHash string }
		}
	}
	call("hooks/list", fmt.Sprintf(`{"cwds":[%q]}`, m.project), &listed)
	var states []string
	for _, hook := range listed.Data[0].Hooks {
		states = append(states, fmt.Sprintf(`%q:{"trusted_hash":%q}`, hook.Key, hook.CurrentHash))
	}
	call("config/batchWrite", `{"edits":[{"keyPath":"hooks.state","mergeStrategy":"upsert","value":{`+strings.Join(states, ",")+`}},`+
		`{"keyPath":"mcp_servers.brainsyncd.tools.note.approval_mode","mergeStrategy":"upsert","value":"approve"}]}`, new(any))
}

func TestGemini(t *testing.T) {
	m := newMachine(t)
	m.env = append(m.env, "GOOGLE_GEMINI_BASE_URL="+m.model.URL, "GEMINI_API_KEY=scripted", "GEMINI_CLI_TRUST_WORKSPACE=true")
	testenv.Write(t, m.home, map[string]string{".gemini/settings.json": `{
  // Nothing leaves the machine.
  "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
  "privacy": { "usageStatisticsEnabled": false },
  "telemetry": { "enabled": false },
  "tools": { "useRipgrep": false },
  "security": { "auth": { "selectedType": "gemini-api-key" } }
}
`})
	gemini := driver{
		name: event.Gemini, call: callDirectly, shell: "run_shell_command", shellArguments: `{"command":%q}`, note: "mcp_brainsyncd_note",
		arguments: func(prompt string) []string {
			return []string{"--model", "gemini-2.5-pro", "--yolo", "--prompt", prompt}
		},
		syncPrompt: "Save our progress", syncSteps: []step{callDirectly("activate_skill", `{"name":"sync"}`)},
	}
	m.brainsyncd("setup", "gemini")
	m.twoSessions(gemini)
	m.brainsyncd("setup", "gemini", "--remove")
	m.disconnected(gemini)
}
