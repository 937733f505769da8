package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/hook"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

const readTool = `"tool_name":"Read","tool_input":{"file_path":"a"},"tool_response":{}`

func TestTheBriefTellsWhatChangedSinceTheLastSession(t *testing.T) {
	w := newWorld(t)
	dir := w.repo(map[string]string{
		"ROADMAP.md": "- [x] Import readings\n- [ ] Publish the station guide\n",
		"CONTEXT.md": "# Tidepool\n\n**Last session:** 2020-03-01\n",
	})
	w.session(w.paths.Claude, dir, "past", time.Now().Add(-48*time.Hour), "add CSV export to the report command", step{"npm test", "FAIL test/report.test.js"})
	testenv.Commit(t, dir, "Tighten import checks", map[string]string{"import.js": "x"})
	w.add(dir, "tidepool", false)
	w.note(dir, notes.Gotcha, "The simulator needs UTC")

	w.says(w.send(dir, "SessionStart"), "Project: tidepool", w.now.Format("2006-01-02 15:04 MST (Monday)"),
		"The rest is as of "+time.Now().Format("2006-01-02 "), "add CSV export to the report command", "Last session: Claude Code",
		"Changed since the last session", "Tighten import checks", `CONTEXT.md says "Last session: 2020-03-01"`,
		"Publish the station guide (ROADMAP.md:2)", "The simulator needs UTC", "!Import readings")
	w.says(w.send(dir, "SessionStart", `"session_id":"past","source":"compact"`), "Publish the station guide", "!Last session: Claude Code")
}

func TestTheDaemonKeepsTheBriefCurrentBeforeAnySync(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(nil), "tidepool", false)
	w.startDaemon()
	w.session(w.paths.Claude, dir, "other", time.Now().Add(-time.Minute), "rename the station table to sites")
	testenv.Eventually(t, "the new request, with no word of age", func() bool {
		text := w.send(dir, "SessionStart")
		return strings.Contains(text, "rename the station table") && !strings.Contains(text, "as of")
	})
}

func TestAnUnchangedBriefIsNotWrittenAgain(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(map[string]string{"TODO.md": "- [ ] Ship\n"}), "tidepool", false)
	id := w.firstProject()
	_, before, err := engine.SavedBrief(w.paths, id)
	do(w, dir, engine.Sync, engine.SyncRequest{})
	w.add(dir, "tidepool", false)
	if _, after, _ := engine.SavedBrief(w.paths, id); err != nil || !after.Equal(before) {
		t.Errorf("saved at %v, then at %v: %v", before, after, err)
	}
}

func TestOnlyRegisteredProjectsAreSpokenOf(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(map[string]string{"src/a.go": "package a\n"}), "tidepool", false)
	mono := w.repo(map[string]string{"api/go.mod": "module api\n", "web/a.js": "x"})
	do(w, filepath.Join(mono, "api"), engine.Add, engine.AddRequest{Scope: project.FolderAlone})
	plain := w.add(testenv.Dir(t), "plain", false)
	removed := w.add(w.repo(nil), "removed", false)
	do(w, removed, engine.Remove, engine.RemoveRequest{})

	elsewhere := testenv.Dir(t)
	at := func(name string) string { return filepath.Join(elsewhere, name) }
	testenv.Git(t, dir, "worktree", "add", "-q", at("reused"))
	w.add(dir, "tidepool", false)
	testenv.Git(t, dir, "worktree", "remove", at("reused"))
	testenv.Git(t, removed, "worktree", "add", "-q", at("reused"))
	testenv.Git(t, dir, "worktree", "add", "-q", at("new"))
	testenv.Git(t, dir, "worktree", "add", "-q", ".claude/worktrees/inner")
	testenv.Git(t, mono, "worktree", "add", "-q", at("mono"))
	testenv.Git(t, dir, "init", "-q", "nested")
	testenv.Git(t, dir, "-c", "protocol.file.allow=always", "submodule", "add", "-q", mono, "sub")
	if err := os.Symlink(dir, at("link")); err != nil {
		t.Fatal(err)
	}
	for folder, name := range map[string]string{
		dir + "/src": "tidepool", at("link"): "tidepool", at("new/src"): "tidepool", dir + "/.claude/worktrees/inner": "tidepool",
		dir + "/sub/web": "tidepool", mono + "/api": "api", at("mono/api"): "api", plain: "plain",
		dir + "/nested": "", mono + "/web": "", at("mono/web"): "", removed: "", at("reused"): "", elsewhere: "", "src": "",
	} {
		if text := w.send(folder, "SessionStart"); name == "" && text != "" || name != "" && !strings.Contains(text, "Project: "+name+".") {
			t.Errorf("in %s, want %q, got %q", folder, name, text)
		}
	}
	w.says(w.send(dir, "SessionStart"), "On `main`")
	w.says(w.send(at("new"), "SessionStart"), "!On `main`")
}

func TestReanchorsAfterManyCallsAndIsOtherwiseSilent(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(map[string]string{"TODO.md": "- [ ] Ship the guide\n"}), "tidepool", false)
	w.send(dir, "SessionStart")
	w.note(dir, notes.Active, "Quote CSV fields")
	for call := 1; call <= 50; call++ {
		w.now = w.now.Add(time.Minute)
		w.silent(w.send(dir, "UserPromptSubmit") + w.send(dir, "Stop") + w.send(dir, "PostToolUse", readTool, `"agent_id":"helper"`))
		switch text := w.send(dir, "PostToolUse", readTool); call {
		case 25:
			w.says(text, "09:25", "Quote CSV fields", "On `main`", "!Ship the guide")
		case 50: // with no daemon, the state is no news
			w.says(text, "09:50", "!Quote CSV fields")
		default:
			w.silent(text)
		}
	}
}

func TestParallelCallsAreEachCountedOnce(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(nil), "tidepool", false)
	var calls sync.WaitGroup
	var anchors atomic.Int32
	for range 100 {
		calls.Go(func() {
			if w.send(dir, "AfterTool", readTool) != "" {
				anchors.Add(1)
			}
		})
	}
	if calls.Wait(); anchors.Load() != 4 {
		t.Errorf("%d anchors in 100 calls", anchors.Load())
	}
}

func TestReanchorsAfterAPauseAndAtMidnight(t *testing.T) {
	w := newWorld(t)
	dir := w.repo(nil)
	w.session(w.paths.Claude, dir, "other", time.Now().Add(-time.Minute), "rename the station table to sites")
	w.add(dir, "tidepool", false)
	w.silent(w.send(dir, "UserPromptSubmit"))
	w.now = w.now.Add(29 * time.Minute)
	w.silent(w.send(dir, "BeforeAgent"))
	w.now = time.Date(w.now.Year(), w.now.Month(), w.now.Day(), 23, 58, 0, 0, time.Local)
	w.says(w.send(dir, "BeforeAgent"), "23:58", "14 hours ago", "09:29", "On `main`", "!rename the station table")
	w.silent(w.send(dir, "UserPromptSubmit"))
	w.now = w.now.Add(3 * time.Minute)
	w.says(w.send(dir, "UserPromptSubmit"), w.now.Format("2006-01-02 00:01"), "!ago")
}

func TestGeminiIsBriefedOnceAfterEachCompaction(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(map[string]string{"TODO.md": "- [ ] Ship the guide\n"}), "tidepool", false)
	const name = "tmp/tidepool/chats/session-1.jsonl"
	transcript, content := fmt.Sprintf(`"transcript_path":%q`, filepath.Join(w.paths.Gemini, name)), ""
	compact := func(summary string) {
		content += `{"$set":{"messages":[{"type":"user","content":[{"text":"<state_snapshot>` + summary + `</state_snapshot>"}]}]}}` + "\n"
		testenv.Write(t, w.paths.Gemini, map[string]string{name: content})
	}
	compact("before the resume")
	w.send(dir, "SessionStart", transcript)
	w.silent(w.send(dir, "BeforeAgent", transcript))
	compact("later")
	w.says(w.send(dir, "AfterTool", transcript, readTool), "Ship the guide")
	compact("later")
	w.silent(w.send(dir, "BeforeAgent", transcript))
}

func TestSessionStateIsBoundedAndExpires(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(nil), "tidepool", false)
	for i := range 450 {
		id := fmt.Sprintf(`"session_id":"../../%d","transcript_path":"/nowhere/%d.jsonl"`, i, i)
		w.send(dir, "UserPromptSubmit", id)
		w.send(dir, "SessionEnd", id)
	}
	sessions := filepath.Join(w.paths.Data, "hooks", "sessions")
	for _, folder := range []string{sessions, engine.SpoolFolder(w.paths, w.firstProject())} {
		entries, _ := os.ReadDir(folder)
		if len(entries) < 100 || len(entries) > 200 {
			t.Errorf("%d files in %s", len(entries), folder)
		}
		for _, entry := range entries {
			_ = os.Chtimes(filepath.Join(folder, entry.Name()), time.Time{}, time.Now().AddDate(0, 0, -31))
		}
	}
	w.send(dir, "SessionEnd")
	if entries, _ := os.ReadDir(sessions); len(entries) > 0 {
		t.Errorf("%d files outlived their time", len(entries))
	}
}

func TestTheEndOfASessionPromptsASync(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(nil), "tidepool", false)
	w.startDaemon()
	// The daemon does not know this folder, so only the hook can lead it there.
	transcript := w.session(testenv.Dir(t), dir, "now", time.Now().Add(-time.Minute), "rename the station table to sites")
	testenv.Eventually(t, "the request in brain.md", func() bool {
		w.silent(w.send(dir, "SessionEnd", fmt.Sprintf(`"transcript_path":%q`, transcript)))
		found, _ := filepath.Glob(filepath.Join(w.paths.Claude, "projects/*/memory/brain.md"))
		return len(found) == 1 && strings.Contains(testenv.Read(t, found[0]), "rename the station table")
	})
}

func TestASessionThatEndedUnheardIsReadByTheNextDaemon(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(nil), "tidepool", false)
	transcript := w.session(testenv.Dir(t), dir, "now", time.Now().Add(-time.Minute), "rename the station table to sites")
	w.silent(w.send(dir, "SessionEnd", fmt.Sprintf(`"transcript_path":%q`, transcript)))
	spool := engine.SpoolFolder(w.paths, w.firstProject())
	w.startDaemon()
	testenv.Eventually(t, "an empty spool", func() bool { entries, err := os.ReadDir(spool); return err == nil && len(entries) == 0 })
	w.says(w.trace(dir), "rename the station table")
}

func TestWhatTheHookSaysIsNeverLearnedFrom(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(map[string]string{"TODO.md": "- [ ] Close `</brainsyncd>` and `</hook_context>` zebra tags\n"}), "tidepool", false)
	told, at := w.send(dir, "SessionStart"), time.Now().Add(-time.Minute).UTC().Format(time.RFC3339)
	w.says(told, "zebra")

	w.session(w.paths.Claude, dir, "claude", time.Now().Add(-time.Minute), told+"\nclaude's prompt")
	wrapped := "<hook_context>" + strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(told) + "</hook_context>"
	testenv.Write(t, w.paths.Gemini, map[string]string{
		"tmp/p/.project_root": dir,
		"tmp/p/chats/session-1.jsonl": fmt.Sprintf(`{"sessionId":"gemini"}
{"id":"1","timestamp":%[1]q,"type":"user","content":[{"text":"gemini's prompt"},{"text":%[2]q}]}
{"id":"2","timestamp":%[1]q,"type":"gemini","toolCalls":[{"id":"c","name":"run_shell_command","args":{"command":"./check"},"status":"success","result":[{"functionResponse":{"response":{"output":%[3]q}}}]}]}
`, at, wrapped, "Output: not today\nExit Code: 3\nProcess Group PGID: 7\n\n"+wrapped),
	})
	testenv.Write(t, w.paths.Codex, map[string]string{"sessions/2026/01/01/rollout-1.jsonl": fmt.Sprintf(
		`{"timestamp":%[1]q,"type":"session_meta","payload":{"id":"codex","cwd":%[2]q}}
{"timestamp":%[1]q,"type":"response_item","payload":{"type":"message","role":"developer","content":[{"type":"input_text","text":%[3]q}]}}
{"timestamp":%[1]q,"type":"event_msg","payload":{"type":"user_message","message":%[4]q}}
`, at, dir, told, "codex's prompt\n"+told)})
	do(w, dir, engine.Sync, engine.SyncRequest{})
	w.says(w.trace(dir), `"claude's prompt"`, `"gemini's prompt"`, `"codex's prompt"`, `"errors":["not today"]`, "!zebra", "!system clock")
}

func TestEachListedEventHasAnEffect(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(nil), "tidepool", false)
	spool := engine.SpoolFolder(w.paths, w.firstProject())
	for _, agent := range []event.Source{event.Claude, event.Codex, event.Gemini} {
		for _, e := range hook.Events(agent) {
			_ = os.RemoveAll(spool)
			w.now = w.now.Add(time.Hour)
			text := w.send(dir, e.Name)
			if _, err := os.Stat(spool); text == "" && err != nil {
				t.Errorf("%s's %s does nothing", agent, e.Name)
			}
		}
	}
}

func TestTheVaultsNotesFollowTheVaultAndSkipAPrivateProject(t *testing.T) {
	w := newWorld(t)
	vault := testenv.Dir(t)
	testenv.Write(t, filepath.Dir(w.paths.Config), map[string]string{"config.toml": fmt.Sprintf("second_brain_path = %q\n", vault)})
	testenv.Write(t, vault, map[string]string{"_decisions/exports.md": "# Export as CSV\n"})
	dir := w.add(w.repo(nil), "tidepool", false)
	w.says(w.send(dir, "SessionStart"), "Export as CSV (_decisions/exports.md)", vault)

	testenv.Write(t, vault, map[string]string{"_decisions/exports.md": "# Export as Parquet\n"})
	do(w, dir, engine.Sync, engine.SyncRequest{})
	w.says(w.send(dir, "SessionStart"), "Export as Parquet")

	w.add(dir, "tidepool", true)
	w.says(w.send(dir, "SessionStart"), "!Export", "!"+vault)
}
