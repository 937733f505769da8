package setup

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

const binary = "/opt/it's here/brainsyncd"

// testAgents are Claude Code, Codex and Gemini CLI in a scratch home.
func testAgents(t *testing.T) (claude, codex, gemini Agent) {
	testenv.Home(t)
	paths, err := config.FindPaths()
	if err != nil {
		t.Fatal(err)
	}
	all := Agents(paths)
	for i := range all {
		all[i].Hooks = []Hook{{Name: "SessionStart", Timeout: time.Second}, {Name: "SessionEnd", Timeout: time.Second}}
	}
	return all[0], all[1], all[2]
}

// roundTrip adds our entries to text, twice, then moves the binary, and removes them.
func roundTrip(t rapid.TB, a Agent, path, text string) {
	check := func(text string, err error) string {
		if err != nil {
			t.Fatalf("%v", err)
		}
		return text
	}
	check("", os.MkdirAll(filepath.Dir(path), 0o755))
	check("", os.WriteFile(path, []byte(text), 0o600))
	file, plan := settingsFile{a, path, binary}, Plan{Origins: map[string]Origin{}}
	check("", plan.noteOrigin(file))
	added := check(file.add(text))
	if again := check(file.add(added)); again != added || !strings.Contains(added, "it's here") {
		t.Fatalf("added:\n%s\nand again:\n%s", added, again)
	}
	file.binary = "/usr/bin/brainsyncd"
	moved := check(file.add(added))
	if strings.Contains(moved, "it's here") || strings.Count(moved, "/brainsyncd") != strings.Count(added, "/brainsyncd") {
		t.Fatalf("after a move:\n%s", moved)
	}
	if restored := check(file.restore(moved, plan.Origins[path])); restored != text {
		t.Fatalf("got back %q, want %q", restored, text)
	}
}

func asSaved(t *rapid.T, text string) string {
	text += rapid.SampledFrom([]string{"", "\n", "\n\n"}).Draw(t, "end")
	if rapid.Bool().Draw(t, "crlf") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return rapid.SampledFrom([]string{"", markdown.BOM}).Draw(t, "bom") + text
}

func someOf(t *rapid.T, choices ...[]string) (chosen []string) {
	for _, variants := range choices {
		if rapid.Bool().Draw(t, "present") {
			chosen = append(chosen, rapid.SampledFrom(variants).Draw(t, "variant"))
		}
	}
	return rapid.Permutation(chosen).Draw(t, "order")
}

func TestRemovalRestoresJSON(t *testing.T) {
	_, _, gemini := testAgents(t)
	property.Check(t, func(t *rapid.T) {
		members := someOf(t,
			[]string{`"model": "é\u00e9"`, `/* why */ "n": 1e3`},
			[]string{`"mcpServers": {}`, `"mcpServers": { }`, `"mcpServers": {"other": {"command": "x"}}`},
			[]string{
				`"hooks": {}`, "\"hooks\": {\n}", `"hooks": {"SessionEnd": []}`, `"hooks": {"enabled": true, "disabled": ["x"]}`,
				`"hooks": {"SessionStart": [{"hooks": [{"command": "/bin/other hook gemini", "timeout": "5"}]}]}`,
			})
		gap := rapid.SampledFrom([]string{"", " ", "\n  ", "\n\t", " // note\n    "}).Draw(t, "gap")
		text := "{" + gap + strings.Join(members, ","+gap) + strings.TrimRight(gap, " \t") + "}"
		if len(members) == 0 && rapid.Bool().Draw(t, "blank") {
			text = ""
		}
		roundTrip(t, gemini, gemini.HooksFile, asSaved(t, text))
	})
}

func TestRemovalRestoresTOML(t *testing.T) {
	_, codex, _ := testAgents(t)
	property.Check(t, func(t *rapid.T) {
		parts := someOf(t,
			[]string{"# mine", "# [mcp_servers.brainsyncd]"},
			[]string{"[mcp_servers.other]\ncommand = 'x' # why", "[mcp_servers.brainsyncd2]\nargs = [\n  'a',\n]"},
			[]string{"[notes]\ntext = '''\n[mcp_servers.brainsyncd]\n'''", "[[skills.config]]\nenabled = false"})
		roundTrip(t, codex, codex.ServerFile, asSaved(t, strings.Join(parts, "\n\n")))
	})
}

func TestRemovalKeepsWhatCodexAddedMeanwhile(t *testing.T) {
	added, err := addCodexServer("model = 'x'\n", binary)
	if err != nil {
		t.Fatal(err)
	}
	const later = "\n# trusted\n[projects.\"/src\"]\ntrust_level = 'trusted'\n"
	got, err := removeCodexServer(added+"enabled_tools = [\n  'note',\n]\n"+later+"\n[mcp_servers.\"brainsyncd\".tools.note]\napproval_mode = 'approve'\n", binary)
	if want := "model = 'x'\n" + later; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestRefusals(t *testing.T) {
	claude, codex, _ := testAgents(t)
	for _, c := range []struct {
		agent            Agent
		path, text, want string
	}{
		{claude, claude.HooksFile, `{"hooks": []}`, `"hooks" is not an object`},
		{claude, claude.HooksFile, `{"hooks": {"SessionStart": {}}}`, "is not a list"},
		{claude, claude.ServerFile, `{"mcpServers": []}`, "is not an object"},
		{codex, codex.ServerFile, "a = 1\nb = \n", "not valid TOML: line 2"},
		{codex, codex.ServerFile, "mcp_servers = { x = { command = 'x' } }\n", "written inline"},
	} {
		if _, err := (settingsFile{c.agent, c.path, binary}).add(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.text, err, c.want)
		}
	}
	for _, path := range []string{"/a/$HOME/brainsyncd", "/a/`id`/brainsyncd", "/a\n/brainsyncd"} {
		if CheckBinary(path) == nil {
			t.Errorf("%q was accepted", path)
		}
	}
}

func TestEntriesWrittenByHandAreNeitherDoubledNorRemoved(t *testing.T) {
	_, _, gemini := testAgents(t)
	const group = `[{"hooks": [{"command": "nice brainsyncd hook gemini"}]}]`
	const text = `{"mcpServers": {"brainsyncd": {"command": "brainsyncd", "args": ["mcp"]}}, "hooks": {"SessionStart": ` + group + `, "SessionEnd": ` + group + `}}`
	file := settingsFile{gemini, gemini.HooksFile, binary}
	added, _ := file.add(text)
	removed, _ := file.remove(text, Origin{})
	if added != text || removed != text {
		t.Errorf("added:\n%s\nremoved:\n%s", added, removed)
	}
}

func TestTheShellRunsTheHookCommand(t *testing.T) {
	claude, _, _ := testAgents(t)
	for _, folder := range []string{"two words", "it's", "a;b&c*é(1)"} {
		path := filepath.Join(testenv.Dir(t), folder, "brainsyncd")
		script(t, path)
		text, err := settingsFile{claude, claude.HooksFile, path}.add("")
		var settings struct{ Hooks map[string][]hookGroup }
		if err != nil || json.Unmarshal([]byte(text), &settings) != nil {
			t.Fatal(err, text)
		}
		if out, err := exec.Command("sh", "-c", settings.Hooks["SessionStart"][0].Hooks[0].Command).Output(); string(out) != "hook claude\n" {
			t.Errorf("%s: got %q, %v", folder, out, err)
		}
	}
}

// script makes a program that prints its arguments.
func script(t *testing.T, path string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("#!/bin/sh\necho \"$@\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
}

func TestThePluginsHookGivesWayToTheSettings(t *testing.T) {
	claude, _, _ := testAgents(t)
	script(t, filepath.Join(os.Getenv("HOME"), ".local/bin/brainsyncd"))
	run := func() string {
		cmd := exec.Command("sh", "plugin/scripts/run.sh", "hook", "claude")
		cmd.Env = []string{"HOME=" + os.Getenv("HOME"), "PATH=/usr/bin:/bin"}
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	if out := run(); out != "hook claude\n" {
		t.Errorf("alone, it printed %q", out)
	}
	text, _ := settingsFile{claude, claude.HooksFile, binary}.add("")
	testenv.Write(t, claude.Folder, map[string]string{"settings.json": text})
	if out := run(); out != "" {
		t.Errorf("beside the settings, it printed %q", out)
	}
}

func FuzzCodexServer(f *testing.F) {
	f.Add("model = 'x'\n[mcp_servers.a]\ncommand = 'a'")
	f.Add("[mcp_servers.brainsyncd]\ncommand = '/brainsyncd'\nargs = ['mcp']\n[mcp_servers.brainsyncd.env]\nA = 'b'\n")
	f.Fuzz(func(t *testing.T, text string) {
		added, err := addCodexServer(text, binary)
		if err != nil || strings.Contains(text, name) {
			_, _ = removeCodexServer(text, binary)
			return
		}
		if restored, err := removeCodexServer(added, binary); restored != text {
			t.Errorf("got back %q, %v", restored, err)
		}
	})
}
