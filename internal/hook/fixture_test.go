package hook_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/daemon"
	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/hook"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/rpc"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// world is a scratch home, and a clock that a test moves.
type world struct {
	testing.TB
	paths config.Paths
	now   time.Time
}

func newWorld(t testing.TB) *world {
	testenv.Home(t)
	paths, err := config.FindPaths()
	if err != nil {
		t.Fatal(err)
	}
	now := time.Now()
	return &world{t, paths, time.Date(now.Year(), now.Month(), now.Day()+1, 9, 0, 0, 0, time.Local)}
}

func do[Request, Result any](w *world, dir string, op engine.Op[Request, Result], request Request) Result {
	w.Helper()
	result, err := rpc.Do(w.Context(), w.paths, op, engine.Call{Dir: dir}, request)
	if err != nil {
		w.Fatal(err)
	}
	return result
}

// repo makes a repository that is like no other.
func (w *world) repo(files map[string]string) string {
	dir := testenv.Dir(w)
	testenv.Git(w, dir, "init", "-q", "-b", "main")
	testenv.Commit(w, dir, "Start in "+filepath.Base(dir), files)
	return dir
}

func (w *world) add(dir, name string, private bool) string {
	do(w, dir, engine.Add, engine.AddRequest{Name: name, Private: &private})
	return dir
}

func (w *world) note(dir string, kind notes.Kind, text string) {
	do(w, dir, engine.Note, engine.NoteRequest{Drafts: []notes.Draft{{Kind: kind, Text: text}}})
}

// startDaemon runs a daemon until the test ends. Its quiet period outlasts the test.
func (w *world) startDaemon() {
	testenv.Write(w, filepath.Dir(w.paths.Config), map[string]string{"config.toml": `quiet = "1h"` + "\n"})
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() { _ = daemon.Run(ctx, daemon.Options{Paths: w.paths}); close(stopped) }()
	w.Cleanup(func() { stop(); <-stopped })
	testenv.Eventually(w, "the daemon", func() bool {
		_, err := rpc.AskDaemon(ctx, w.paths, engine.Ping, engine.Call{}, engine.None{})
		return err == nil
	})
}

// payload is an event of the session "now", with any further members as JSON.
func payload(dir, event string, members ...string) string {
	common := []string{`"session_id":"now"`, fmt.Sprintf(`"cwd":%q,"hook_event_name":%q`, dir, event)}
	return "{" + strings.Join(append(members, common...), ",") + "}"
}

// send returns the context that the hook adds, and holds the reply to the one
// form that all three agents accept.
func (w *world) send(dir, event string, members ...string) string {
	w.Helper()
	var out bytes.Buffer
	hook.Hook{Paths: w.paths, Now: w.now}.Answer(strings.NewReader(payload(dir, event, members...)), &out)
	if out.Len() == 0 {
		return ""
	}
	var reply struct {
		HookSpecificOutput struct{ HookEventName, AdditionalContext string }
	}
	decoder := json.NewDecoder(&out)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&reply); err != nil || reply.HookSpecificOutput.HookEventName != event {
		w.Fatalf("reply to %s: %+v, %v", event, reply, err)
	}
	text := reply.HookSpecificOutput.AdditionalContext
	if !strings.HasPrefix(text, "<brainsyncd>") || !strings.HasSuffix(text, "</brainsyncd>") {
		w.Fatalf("not marked as ours: %q", text)
	}
	return text
}

func (w *world) says(text string, wanted ...string) {
	w.Helper()
	for _, part := range wanted {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(text, part) == absent {
			w.Errorf("holds %q: %v, in\n%s", part, absent, text)
		}
	}
}

func (w *world) silent(text string) {
	w.Helper()
	if text != "" {
		w.Errorf("want silence, got\n%s", text)
	}
}

// step is a command of a past session. It failed if it has output.
type step struct{ command, output string }

// session writes a transcript of Claude Code below a folder, and returns its path.
func (w *world) session(claudeDir, dir, id string, at time.Time, prompt string, steps ...step) string {
	var lines strings.Builder
	record := func(kind, content string) {
		at = at.Add(time.Second)
		fmt.Fprintf(&lines, `{"type":%q,"uuid":"%s-%d","sessionId":%q,"cwd":%q,"gitBranch":"main","timestamp":%q,"message":{"role":%[1]q,"content":%[7]s}}`+"\n",
			kind, id, lines.Len(), id, dir, at.UTC().Format(time.RFC3339), content)
	}
	record("user", fmt.Sprintf("%q", prompt))
	for i, s := range steps {
		record("assistant", fmt.Sprintf(`[{"type":"tool_use","id":"%s-t%d","name":"Bash","input":{"command":%q}}]`, id, i, s.command))
		if s.output != "" {
			s.output = "Exit code 1\n" + s.output
		}
		record("user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":"%s-t%d","is_error":%t,"content":%q}]`, id, i, s.output != "", s.output))
	}
	name := "projects/p/" + id + ".jsonl"
	testenv.Write(w, claudeDir, map[string]string{name: lines.String()})
	return filepath.Join(claudeDir, name)
}

// trace returns a project's events as text.
func (w *world) trace(dir string) string {
	encoded, err := json.Marshal(do(w, dir, engine.Log, engine.LogRequest{}))
	if err != nil {
		w.Fatal(err)
	}
	return string(encoded)
}
