package registry_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/vault/lint"
	"github.com/brainsyncd/brainsyncd/internal/vault/registry"
	"github.com/brainsyncd/brainsyncd/internal/vault/review"
	"github.com/brainsyncd/brainsyncd/internal/writer"
	"github.com/brainsyncd/brainsyncd/internal/writer/writertest"
)

const folder = vault.Projects + "/api/"

var dialects = []vault.Dialect{vault.English, vault.Portuguese, vault.HSEOS}

type machine struct {
	*testing.T
	registry.Input
	writer *writer.Writer
}

func newMachine(t *testing.T, root string, dialect vault.Dialect) *machine {
	testenv.Write(t, root, map[string]string{"CLAUDE.md": ""})
	w, _ := writertest.New(config.Paths{})
	return &machine{t, registry.Input{
		Vault: vault.Vault{Root: root, Dialect: dialect}, Project: project.Project{ID: "p1", Name: "api", Root: root + "/none"},
		Digest: &digest.Digest{}, Now: time.Date(2026, 8, 1, 9, 0, 0, 0, time.UTC), States: w.State,
		Map: func() *codemap.Map { return nil },
	}, w}
}

func (m *machine) ship(title string) *machine {
	m.Now = m.Now.Add(time.Minute)
	m.Digest.LastActivity = m.Now
	m.Digest.Shipped = append([]digest.Change{{ID: m.Now.String(), Title: title, Time: m.Now}}, m.Digest.Shipped...)
	return m
}

func (m *machine) note(kind notes.Kind, text, why string) *machine {
	m.Digest.LastActivity = m.Now
	m.Notes = append(m.Notes, notes.Note{ID: fmt.Sprint("n", len(m.Notes)), Time: m.Now, Kind: kind, Text: text, Why: why})
	return m
}

func (m *machine) apply(edits []writer.Edit, entries ...activity.Entry) (changed bool) {
	m.Helper()
	trial, _ := m.writer.Apply(m.Context(), edits, writer.Options{By: writer.Daemon, DryRun: true})
	report, err := m.writer.Apply(m.Context(), append(edits, activity.Record(m.Vault, m.Now, trial.Changed(), entries)...), writer.Options{By: writer.Daemon})
	if err != nil || report.Err() != nil {
		m.Fatal(err, report.Err())
	}
	return len(report.Changed()) > 0
}

// end ends a session, and checks that doing so again adds nothing.
func (m *machine) end() (changed bool) {
	m.Helper()
	for pass := range 2 {
		session, err := registry.EndSession(m.Input)
		if err != nil {
			m.Fatal(err)
		}
		wrote := m.apply(session.Edits, session.Log...)
		if pass == 1 && (wrote || len(session.Work)+len(session.Decisions)+len(session.Gotchas) > 0) {
			m.Fatalf("a second pass found %+v", session)
		}
		changed = changed || wrote
	}
	return changed
}

// text joins the files below a path.
func (m *machine) text(path string) string {
	if vault.IsNote(path) {
		return testenv.Read(m, m.Vault.Root, path)
	}
	files, _ := vault.Files(m.Vault.Root, path)
	var all strings.Builder
	for _, file := range files {
		all.WriteString(m.text(file))
	}
	return all.String()
}

func (m *machine) holds(path string, times int, want string) {
	m.Helper()
	if text := m.text(path); strings.Count(text, want) != times {
		m.Fatalf("%s should hold %q %d times:\n%s", path, want, times, text)
	}
}

func (m *machine) replace(path, old, text string) {
	testenv.Write(m, m.Vault.Root, map[string]string{path: strings.Replace(m.text(path), old, text, 1)})
}

func (m *machine) lintsClean() {
	m.Helper()
	if r, err := lint.Run(m.Vault, m.Now); err != nil || r.Critical+r.Minor+len(r.BrokenLinks) > 0 {
		m.Fatalf("%v %+v\n%s", err, r, m.text(""))
	}
}

func TestAnyTextBreaksNothing(t *testing.T) {
	pieces := []string{"|", "\n", "[[", "]]", "---", `"`, "'", "`", "```", `\`, "# ", "<!--", ": ", "/", "..", "x", "é", " ", "%%", "^"}
	texts := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6), func(parts []string) string { return strings.Join(parts, "") }).
		Filter(func(text string) bool { return strings.TrimSpace(text) != "" })
	for seed := range 24 {
		m, text := newMachine(t, testenv.Dir(t), dialects[seed%3]), texts.Example(seed)
		m.Project.Name = markdown.OneLine(strings.ReplaceAll(text, "/", "_"))
		m.Digest.Next = []digest.Task{{Text: text}}
		m.ship(text).note(notes.Decision, text, text).note(notes.Gotcha, text, text).end()
		for _, kind := range []review.Kind{review.Decision, review.Learning} {
			_, edits, entry := review.Approve(m.Vault, review.New(kind, review.Proposed, review.Wording{Text: text, Why: text}, m.Now, m.Project.Name), m.Now)
			m.apply(edits, entry)
		}
		m.lintsClean()
		columns := 0
		for line := range markdown.Lines(m.text("")) {
			bars := strings.Count(strings.NewReplacer(`\\`, "", `\|`, "").Replace(line.Text), "|")
			if line.Kind == markdown.Fenced || strings.HasPrefix(line.Text, "|") && columns != 0 && bars != columns {
				t.Fatalf("%q broke the line %q", text, line.Text)
			}
			if columns = 0; strings.HasPrefix(line.Text, "|") {
				columns = bars
			}
		}
	}
}

func TestNotesAreCorrectedAndWithdrawn(t *testing.T) {
	for _, dialect := range dialects {
		m := newMachine(t, testenv.Dir(t), dialect)
		m.ship("A").note(notes.Gotcha, "First wording", "cause").note(notes.Gotcha, "Mistaken", "")
		m.Now = m.Now.AddDate(0, 0, 1)
		m.end()
		m.Now = m.Now.AddDate(0, 0, 1)
		m.Notes[0].Text, m.Notes[1].Withdrawn = "Second wording", m.Now
		m.end()
		m.holds(folder, 1, ":** Second wording")
		m.holds(folder, 0, "First wording")
		m.holds(folder, 0, "Mistaken")
		m.holds(folder+"gotchas.md", 1, "updated: 2026-08-03")
		m.lintsClean()
	}
}

func TestPortugueseListKeepsTenRecent(t *testing.T) {
	m := newMachine(t, testenv.Dir(t), vault.Portuguese)
	for i := range 12 {
		m.note(notes.Decision, fmt.Sprint("Choice ", i), "").end()
	}
	m.holds(folder+"decisions.md", 10, "\n- [[decisions/")
	m.holds(folder+"decisions.md", 12, "- 2026-08-01: [[decisions/")
	m.holds(folder+"decisions.md", 1, "Recentes\n\n- [[decisions/2026-08-01-choice-11|")
	m.holds(folder+"work-log.md", 1, "| session |")
}

func TestWhatThePersonDidStands(t *testing.T) {
	m := newMachine(t, testenv.Dir(t), vault.English)
	m.ship("A").note(notes.Decision, "Dropped", "").end()
	m.replace(folder+"work-log.md", "| 2026-08-01 | task | A | done |\n", "")
	m.replace(folder+"decisions.md", "### 2026-08-01 — Dropped\n**Decision:** Dropped\n", "")
	m.replace(folder+"roadmap.md", "Shipped: A", "My phase")
	m.replace(vault.CurrentState, "- A\n", "- A\n- my remark\n")
	m.ship("B").end()
	m.holds(folder+"work-log.md", 0, "| A |")
	m.holds(folder+"decisions.md", 0, "Dropped")
	m.holds(folder+"roadmap.md", 1, "My phase")
	m.holds(vault.CurrentState, 1, "- my remark\n")
	m.holds(vault.CurrentState, 1, "## Last Update")
	m.ship("C").end()
	m.holds(vault.CurrentState, 1, "## Earlier Update")

	if err := os.RemoveAll(filepath.Join(m.Vault.Root, folder)); err != nil {
		t.Fatal(err)
	}
	if m.ship("D").end() {
		t.Error("a deleted folder came back")
	}
}

func TestAHandKeptRegistryIsFollowed(t *testing.T) {
	m := newMachine(t, testenv.Dir(t), vault.English)
	const log = "# Log\r\n\r\n| Data | Descrição | Tipo | Quem |\r\n|-|-|-|-|\r\n%s| 2026-07-30 | b | fix | eu |\r\n| 2026-07-01 | a | fix | eu |\r\n\r\nFim"
	const index = "# Índice\n\n- [[../_knowledge/projects/web/web]]\n%s\n## Outros\n"
	testenv.Write(t, m.Vault.Root, map[string]string{
		vault.Projects + "/API/README.md": "mine", vault.Projects + "/API/work-log.md": fmt.Sprintf(log, ""), vault.MasterIndex: fmt.Sprintf(index, ""),
	})
	m.Digest.Shipped = []digest.Change{{ID: "old", Title: "Logged by hand", Time: m.Now.AddDate(0, 0, -5)}}
	m.Epics = []string{"E1", "E10"}
	m.ship("Finish E10").end()
	m.holds(vault.Projects+"/API/work-log.md", 1, fmt.Sprintf(log, "| 2026-08-01 | Finish E10 | epic | — |\r\n"))
	m.holds(vault.MasterIndex, 1, fmt.Sprintf(index, "- [[_knowledge/projects/API/README|API]]\n"))
}

func TestUnaskedOnlyRecentWorkRegisters(t *testing.T) {
	m := newMachine(t, testenv.Dir(t), vault.English).ship("A")
	if m.Now = m.Now.AddDate(0, 1, 0); m.end() {
		t.Fatal("a dormant project was registered")
	}
	m.Asked = true
	m.end()
	m.holds(folder+"work-log.md", 1, "| A |")
}

func TestTwoMachinesShareARegistry(t *testing.T) {
	for _, dialect := range dialects {
		root := testenv.Dir(t)
		a, b := newMachine(t, root, dialect), newMachine(t, root, dialect)
		a.ship("A").note(notes.Gotcha, "Known to both", "").end()
		b.ship("A").note(notes.Gotcha, "Known to both", "").ship("B").end()
		if a.end() || b.end() {
			t.Errorf("%s: the machines fight", dialect)
		}
		a.holds(folder+"work-log.md", 1, "| A |")
		a.holds(folder, 1, ":** Known to both")
		a.holds(folder+"roadmap.md", 1, ": B\n")
	}
}

func TestNamesThatCollideStayApart(t *testing.T) {
	m := newMachine(t, testenv.Dir(t), vault.Portuguese)
	for i, name := range []string{"my.app", "my-app", "user", "decisions"} {
		m.Project.ID, m.Project.Name = fmt.Sprint("id", i), name
		m.ship("A").end()
	}
	if got := strings.Join(m.Vault.ProjectFolders(), " "); got != "decisions-project my-app my-app-id1 user-project" {
		t.Error(got)
	}
	m.lintsClean()
}

func TestStructureLeavesOutWhatThePersonDescribed(t *testing.T) {
	m := newMachine(t, testenv.Dir(t), vault.English)
	m.ship("A").end()
	m.replace(folder+"modules.md", "# Modules — api\n", "# Modules — api\n\n| Name |\n|-|\n| **src/web** |\n")
	m.Map = func() *codemap.Map {
		return &codemap.Map{Stack: codemap.Stack{Databases: []string{"SQLite"}}, Files: []codemap.File{
			{Path: "src/store/store.go", Language: "Go", Purpose: "Keeps readings"}, {Path: "src/web/a.go", Language: "Go"},
		}}
	}
	m.ship("B").end()
	m.holds(folder+"modules.md", 1, "| `src/store` | Keeps readings | `store.go` |")
	m.holds(folder+"modules.md", 1, "src/web")
	m.holds(folder+"integrations.md", 1, "| SQLite | database |")
}

func TestSessionsAreLoggedByTheirWork(t *testing.T) {
	m := newMachine(t, testenv.Dir(t), vault.English)
	m.Digest.LastActivity = m.Now
	for i, request := range []string{"can you add CSV export?", "but is that enough?", "I think so", "only a question"} {
		session := digest.Session{ID: fmt.Sprint(i), End: m.Now, Request: request, Branch: "fix/commas", Files: []string{"a.go"}}
		if i == 3 {
			session.Files, session.Branch = nil, ""
		}
		m.Digest.Sessions = append(m.Digest.Sessions, session)
	}
	m.end()
	m.holds(folder+"work-log.md", 1, "|\n| 2026-08-01 | feature | add CSV export | in-progress |\n| 2026-08-01 | fix | Work on `fix/commas` | in-progress |\n")
	m.holds(folder+"work-log.md", 2, "in-progress")
}
