package audit

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/memory"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

var now = time.Date(2026, time.June, 30, 12, 0, 0, 0, time.UTC)

func newInput(t *testing.T, files map[string]string) Input {
	home, root := testenv.Home(t), testenv.Dir(t)
	testenv.Write(t, root, files)
	return Input{
		Root: root, Paths: config.Paths{Home: home, Claude: filepath.Join(home, ".claude")}, Config: Defaults(),
		Memory: memory.Folder{Path: filepath.Join(root, "memory")}, Trace: event.List{}, Now: now,
	}
}

func sessions(n int, source event.Source, apart time.Duration) (trace event.List) {
	for i := range n {
		trace = append(trace, event.Event{Kind: event.Prompt, Source: source, Session: fmt.Sprint(i), Time: now.Add(-time.Duration(i) * apart)})
	}
	return trace
}

func call(kind, name string, daysAgo int) event.Event {
	return event.Event{Kind: event.Tool, Type: kind, Summary: name, Time: now.AddDate(0, 0, -daysAgo)}
}

// expect compares each item's verdict and fix command.
func expect(t *testing.T, in Input, want map[string]string) Report {
	t.Helper()
	r, warnings := Run(t.Context(), in)
	got := map[string]string{}
	for _, item := range r.Items {
		got[item.Name] = strings.TrimSpace(string(item.Verdict) + " " + item.FixCommand)
	}
	if !maps.Equal(got, want) || warnings != nil {
		t.Errorf("got %v, %v\nwant %v", got, warnings, want)
	}
	return r
}

func TestAbsenceCountsOnlyAfterEnoughSessions(t *testing.T) {
	in := newInput(t, map[string]string{".mcp.json": `{"mcpServers": {"db": {}}}`})
	for _, c := range []struct {
		trace event.List
		want  string
	}{
		{sessions(10, event.Claude, 24*time.Hour), "unused"},
		{sessions(9, event.Claude, 24*time.Hour), "uncertain"},
		{sessions(40, event.Claude, time.Minute), "uncertain"},
		{sessions(40, event.Claude, 7*24*time.Hour), "uncertain"},
		{sessions(20, event.Codex, 24*time.Hour), "uncertain"},
		{append(sessions(20, event.Claude, 24*time.Hour), call(event.ToolMCP, "db", 80)), "used"},
		{append(sessions(20, event.Claude, 24*time.Hour), call(event.ToolMCP, "db", 100)), "unused"},
		{append(sessions(20, event.Claude, 24*time.Hour), call(event.ToolMCP, "db", -1)), "unused"},
		{event.List{call(event.ToolMCP, "db", 400)}, "used"},
	} {
		in.Trace = c.trace
		expect(t, in, map[string]string{"db": c.want})
	}
}

func TestUseOutranksTheRules(t *testing.T) {
	in := newInput(t, map[string]string{
		"go.mod": "", ".claude/settings.json": `{"enabledPlugins": {"pm@m": true, "idle@m": true}, "skillOverrides": {"off": "off"}}`,
		".claude/skills/release/SKILL.md": "---\ndescription: Cut a release\n---\n", ".claude/skills/idle/SKILL.md": "", ".claude/skills/off/SKILL.md": "",
		".claude/skills/manual/SKILL.md": "---\ndisable-model-invocation: true\n---\n",
	})
	in.User = UserServers{Global: []string{"posthog", "jcodemunch", "context7", "docs.site", "shared", "paused"}, Local: []string{"a; rm b"}, Disabled: []string{"paused"}}
	in.Trace = append(sessions(12, event.Claude, 24*time.Hour),
		call(event.ToolMCP, "posthog", 3), call(event.ToolMCP, "docs_site", 3), call(event.ToolMCP, "plugin_pm_tickets", 3), call(event.ToolSkill, "release", 3))
	in.Others = []event.Trace{event.List{call(event.ToolMCP, "shared", 1)}}
	expect(t, in, map[string]string{
		"posthog": "used", "docs.site": "used", "context7": "used", "pm@m": "used", "idle@m": "uncertain", "release": "used", "idle": "unused",
		"jcodemunch": "unused claude mcp remove jcodemunch -s user", "shared": "unused /mcp disable shared", "a; rm b": "unused claude mcp remove 'a; rm b'",
	})
}

func TestANewServerHasHadNoChance(t *testing.T) {
	in := newInput(t, nil)
	t.Setenv("GIT_COMMITTER_DATE", "2026-05-01T12:00:00Z")
	in.Root = testenv.Repo(t, map[string]string{".mcp.json": `{"mcpServers": {"old": {}}}`})
	testenv.Write(t, in.Root, map[string]string{".mcp.json": `{"mcpServers": {"old": {}, "new": {}}}`})
	in.Trace = sessions(12, event.Claude, 24*time.Hour)
	expect(t, in, map[string]string{"old": "unused", "new": "uncertain"})
}

func TestSignalsAndMemoryCaps(t *testing.T) {
	in := newInput(t, map[string]string{
		"requirements.txt": "Stripe_API>=2 # not posthog\n", "package.json": `{"devDependencies": {"modular9": "1"}}`,
		"memory/brain.md": strings.Repeat("x\n", 60), "memory/user_a.md": strings.Repeat("x\r\n", 40) + "x", "memory/MEMORY.md": strings.Repeat("x", 26_000),
	})
	in.User.Global = []string{"posthog", "modular9", "stripe", "tiny"}
	in.Config.DomainSignals["stripe"], in.Config.DomainSignals["tiny"], in.Config.KnownToolCounts["tiny"] = []string{"dep:stripe-api"}, []string{"dir:package.json"}, 2
	expect(t, in, map[string]string{
		"posthog": "unused claude mcp remove posthog -s user", "modular9": "used", "stripe": "used", "tiny": "unused",
		"brain.md": "ok", "user_a.md": "oversized", "MEMORY.md": "oversized",
	})
}

func TestConfigMergesOverTheDefaults(t *testing.T) {
	dir := testenv.Dir(t)
	testenv.Write(t, dir, map[string]string{
		"good": "\ufeff" + `{"memory_caps_lines": {"typed": 9}, "value_earning": {"names": ["a"]}, "_comment": 1}`,
		"type": `{"per_tool_tokens": "many"}`, "zero": `{"memory_chars_per_token": 0}`, "two": `{} {}`, "cut": `{"a": `,
	})
	c, err := LoadConfig(filepath.Join(dir, "good"))
	if err != nil || c.MemoryCaps["typed"] != 9 || c.MemoryCaps["brain.md"] != 60 || len(c.ValueEarning.Names) != 1 || len(c.ValueEarning.Signatures) == 0 {
		t.Errorf("%+v, %v", c, err)
	}
	for file, cause := range map[string]string{"type": "/per_tool_tokens", "zero": "above 0", "two": "not valid JSON", "cut": "not valid JSON"} {
		if _, err := LoadConfig(filepath.Join(dir, file)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v, want %q", file, err, cause)
		}
	}
}

func TestUserServersOfOneProject(t *testing.T) {
	dir := testenv.Dir(t)
	testenv.Write(t, dir, map[string]string{"user": `{"projects": {
		"/a": {"history": ["cut \ud83d"], "mcpServers": {"mine": {}, "both": {}}, "disabledMcpjsonServers": ["declined"]},
		"/b": {"mcpServers": {"theirs": {}}}}}`})
	in := newInput(t, map[string]string{".mcp.json": `{"mcpServers": {"declined": {}, "both": {}}}`})
	var err error
	if in.User, err = ReadUserServers(filepath.Join(dir, "user"), []string{"/a"}); err != nil {
		t.Fatal(err)
	}
	if r := expect(t, in, map[string]string{"mine": "uncertain", "both": "uncertain"}); r.Items[0].Scope != ProjectUser {
		t.Errorf("%+v", r.Items[0])
	}
}

func TestRealServerFiles(t *testing.T) {
	for file, want := range map[string]int{"six-servers": 6, "one-server": 1, "no-wrapper": 1} {
		text := testenv.Read(t, testenv.Shared(t, "documents", "mcp", file+".mcp.json"))
		for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n")} {
			r, warnings := Run(t.Context(), newInput(t, map[string]string{".mcp.json": saved}))
			if len(r.Items) != want || warnings != nil || strings.Contains(fmt.Sprint(r), "TOKEN") {
				t.Errorf("%s: %+v, %v; want %d servers", file, r.Items, warnings, want)
			}
		}
	}
}

// FuzzFiles gives each file that an audit reads the same text. Nothing may panic.
func FuzzFiles(f *testing.F) {
	f.Add(`{"mcpServers": {"db": {}}, "enabledPlugins": {"a@b": true}, "hooks": {"Stop": [{"hooks": [{"command": "x"}]}]}}`)
	f.Add("---\nname: a\ndescription: b\n---\n@other.md\n")
	f.Fuzz(func(t *testing.T, text string) {
		files := map[string]string{}
		for _, name := range []string{".mcp.json", ".claude/settings.json", ".claude/skills/a/SKILL.md", "CLAUDE.md", "package.json", "memory/MEMORY.md"} {
			files[name] = text
		}
		if report, _ := Run(t.Context(), newInput(t, files)); Render(report) == "" {
			t.Error("there is no report")
		}
	})
}
