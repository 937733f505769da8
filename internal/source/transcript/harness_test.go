package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// memorySink keeps the promises of event.Sink.
type memorySink struct {
	events  map[string]map[string]event.Event
	cursors map[string][]byte
	commits int
	largest int          // the most events in one commit
	fail    func() error // asked before each commit
}

func (m *memorySink) Cursor(key string) ([]byte, error) { return m.cursors[key], nil }

func (m *memorySink) Commit(b event.Batch) error {
	if m.fail != nil {
		if err := m.fail(); err != nil {
			return err
		}
	}
	m.commits++
	maps.Copy(m.cursors, b.Cursors)
	for id, gone := range b.Retract {
		for _, e := range gone {
			delete(m.events[id], e)
		}
	}
	for id, events := range b.Events {
		m.largest = max(m.largest, len(events))
		if m.events[id] == nil {
			m.events[id] = map[string]event.Event{}
		}
		for _, e := range events {
			old, known := m.events[id][e.ID]
			if !known || old.Outcome == "" && e.Outcome != "" || (old.Outcome == "") == (e.Outcome == "") && e.Time.Before(old.Time) {
				m.events[id][e.ID] = e
			}
		}
	}
	return nil
}

// machine is a scratch home with agents' folders and a trace.
type machine struct {
	testing.TB
	paths    config.Paths
	projects project.Set
	sink     *memorySink
}

func newMachine(t testing.TB, roots ...string) *machine {
	t.Helper()
	testenv.Home(t)
	paths, err := config.FindPaths()
	if err != nil {
		t.Fatal(err)
	}
	m := &machine{TB: t, paths: paths}
	m.forget()
	for _, root := range roots {
		m.register(root)
	}
	return m
}

func (m *machine) forget() {
	m.sink = &memorySink{events: map[string]map[string]event.Event{}, cursors: map[string][]byte{}}
}

func (m *machine) register(root string) {
	m.projects = append(m.projects, project.Project{ID: root, Root: root})
}

// Where each agent keeps a transcript, below the home folder.
const (
	claudeDir = ".claude/projects/-work-app/"
	codexDir  = ".codex/sessions/2026/01/02/"
	geminiDir = ".gemini/tmp/app/chats/"
)

func (m *machine) write(name string, content ...string) string {
	testenv.Write(m, m.paths.Home, map[string]string{name: strings.Join(content, "")})
	return filepath.Join(m.paths.Home, name)
}

func (m *machine) append(name string, content ...string) {
	f, err := os.OpenFile(filepath.Join(m.paths.Home, name), os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		m.Fatal(err)
	}
	defer f.Close()
	if _, err := f.WriteString(strings.Join(content, "")); err != nil {
		m.Fatal(err)
	}
}

func (m *machine) options() Options {
	return Options{Paths: m.paths, Projects: m.projects, Sink: m.sink}
}

func (m *machine) scan() Result {
	m.Helper()
	result, err := Scan(m.Context(), m.options())
	if err != nil {
		m.Fatal(err)
	}
	return result
}

func (m *machine) events(root string) []event.Event {
	return slices.SortedFunc(maps.Values(m.sink.events[root]), func(a, b event.Event) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID))
	})
}

// expect scans, and compares a project's events, in any order, with their descriptions.
func (m *machine) expect(root string, want ...string) {
	m.Helper()
	m.scan()
	var got []string
	for _, e := range m.events(root) {
		got = append(got, describe(e))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		m.Errorf("events of %s:\n  %s\nwant:\n  %s", root, strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

func describe(e event.Event) string {
	text := fmt.Sprintf("%s %s", e.Kind, e.Summary)
	for _, part := range [][2]string{
		{"type", e.Type}, {"in", e.Dir}, {"is", string(e.Outcome)}, {"detail", e.Detail},
		{"errors", strings.Join(e.Errors, "; ")}, {"items", strings.Join(e.Items, "; ")},
	} {
		if part[1] != "" {
			text += " | " + part[0] + " " + part[1]
		}
	}
	for i, set := range []bool{e.MidTurn, e.Machine, e.Approved, e.Escalated} {
		if set {
			text += " | " + []string{"mid-turn", "machine", "approved", "escalated"}[i]
		}
	}
	return text
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// app is the project in which the made-up sessions take place.
const app = "/work/app"

func claudeRecord(kind, id, content string) string {
	return fmt.Sprintf(`{"type":%q,"uuid":%q,"sessionId":"s","cwd":%q,"timestamp":"2026-01-02T10:00:00Z","message":{"content":%s}}`+"\n",
		kind, id, app, content)
}

func typed(id, text string) string { return claudeRecord("user", id, quote(text)) }

func use(id, tool, input string) string {
	return claudeRecord("assistant", "a"+id, fmt.Sprintf(`[{"type":"tool_use","id":%q,"name":%q,"input":%s}]`, id, tool, input))
}

func bash(id, command string) string { return use(id, "Bash", `{"command":`+quote(command)+`}`) }

func answer(id, text string, flagged bool) string {
	return claudeRecord("user", "r"+id, fmt.Sprintf(`[{"type":"tool_result","tool_use_id":%q,"content":%s,"is_error":%t}]`, id, quote(text), flagged))
}

// with adds members to a record.
func with(record, members string) string { return "{" + members + "," + record[1:] }

// in moves records to another folder.
func in(dir string, records ...string) string {
	return strings.ReplaceAll(strings.Join(records, ""), `"cwd":"`+app+`"`, `"cwd":`+quote(dir))
}
