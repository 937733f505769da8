package skills

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/writer"
	"github.com/brainsyncd/brainsyncd/store"
)

var day0 = time.Date(2026, 3, 1, 12, 0, 0, 0, time.Local)

// world is a repository whose skills go through the real writer.
type world struct {
	*testing.T
	Input
	events  event.List
	writer  *writer.Writer
	skipped []Skip
	written int // files that the last pass changed
}

func newWorld(t *testing.T, findings ...finding.Finding) *world {
	home := testenv.Home(t)
	root := testenv.Repo(t, map[string]string{"README.md": "x"})
	db, err := store.OpenScratch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	w := &world{T: t, writer: writer.New(db.Table("writer"), config.Paths{Home: home})}
	w.Input = Input{
		Project: project.Project{ID: "p", Root: root}, Home: home, Now: day0, Settings: settings.Default(),
		Findings: findings, Trace: &w.events, Files: os.DirFS(root), States: w.writer.State,
	}
	return w
}

func workflow(name string, commands ...string) finding.Finding {
	f := finding.Finding{
		Key: "workflow:" + name, Kind: finding.Workflow, Name: name, Title: "Check a change", When: "you have changed code",
		Priority: finding.High, Form: finding.Skill, Evidence: finding.Evidence{Times: 9, First: day0, Last: day0},
	}
	for _, command := range commands {
		f.Steps = append(f.Steps, finding.Step{Command: command, Safe: true})
	}
	return f
}

func (w *world) apply(plan *Plan, err error) string {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
	report, err := w.writer.Apply(w.Context(), plan.Edits, writer.Options{By: writer.Daemon})
	if err != nil {
		w.Fatal(err)
	}
	var changes []Change
	w.Ledger, changes = plan.Settle(report.Results)
	w.skipped, w.written = plan.Skipped, len(report.Changed())
	return strings.Join(each(changes, func(c Change) string { return c.Name + " " + string(c.What) }), ", ")
}

// pass runs the daemon's pass on a day, and checks what it changed.
func (w *world) pass(day int, want string) {
	w.Helper()
	w.Now = day0.AddDate(0, 0, day)
	if got := w.apply(Generate(w.Input)); got != want || want == "" && w.written > 0 {
		w.Fatalf("day %d: got %q and %d files, want %q; skipped %v", day, got, w.written, want, w.skipped)
	}
}

func (w *world) path(name ...string) string {
	return filepath.Join(append([]string{w.Project.Root, ".claude/skills"}, name...)...)
}

func (w *world) has(name string) bool { return exists(w.Files, ".claude/skills/"+name) }

func TestOnlyUrgentUncoveredSkillsAreMade(t *testing.T) {
	medium, covered, lesson := workflow("medium", "npm test"), workflow("covered", "cargo test"), workflow("lesson", "pytest")
	medium.Priority, covered.CoveredBy, lesson.Form = finding.Medium, "CLAUDE.md", finding.Lesson
	bare := finding.Finding{Key: "t", Kind: finding.Tasks, Name: "api-master", Form: finding.Skill, Priority: finding.Critical, Tasks: []finding.Task{{Text: "x"}}}
	w := newWorld(t, workflow("verify", "go test ./..."), medium, covered, lesson, bare, workflow("theirs", "make lint"), workflow("../up", "tsc"))
	testenv.Write(t, w.path(), map[string]string{"theirs/notes.txt": "mine"})
	w.pass(0, "verify made")
	if status := testenv.Git(t, w.Project.Root, "status", "--short", "-uall"); strings.Contains(status, "verify") {
		t.Errorf("git status: %s", status)
	}
	if got := w.apply(GenerateOne(w.Input, "covered")); got != "covered made" {
		t.Errorf("by name: %s", got)
	}
	w.pass(1, "")
}

func TestASkillFollowsItsEvidenceAndRetires(t *testing.T) {
	w := newWorld(t, workflow("verify", "npm run lint", "npm test"))
	w.pass(0, "verify made")
	w.Findings[0].Evidence = finding.Evidence{Times: 50, Last: day0.AddDate(0, 0, 5)}
	w.pass(5, "")
	w.Findings[0].Steps = workflow("", "npm run lint", "pnpm test").Steps
	w.pass(6, "verify updated")
	if text := testenv.Read(t, w.path("verify", skillFile)); !strings.Contains(text, "2. `pnpm test`") {
		t.Errorf("got %s", text)
	}
	w.events = event.List{{Time: day0.AddDate(0, 0, 20), Kind: event.Tool, Type: event.ToolSkill, Summary: "verify"}}
	w.pass(49, "")
	w.pass(51, "verify retired")
	w.pass(52, "")
	if w.has("verify") {
		t.Error("its folder is still there")
	}
	w.Findings[0].Evidence.Last = day0.AddDate(0, 0, 60)
	w.pass(60, "verify made")
	w.Findings[0].CoveredBy = "AGENTS.md"
	w.pass(61, "verify retired")
	w.Findings[0].CoveredBy = "" // as on another branch
	w.pass(62, "verify made")
}

func TestAnEditedSkillIsNeverTouched(t *testing.T) {
	w := newWorld(t, workflow("verify", "npm test"))
	w.pass(0, "verify made")
	script := testenv.Read(t, w.path("verify", scriptFile))
	testenv.Write(t, w.path(), map[string]string{"verify/SKILL.md": "mine"})
	w.Findings[0].Steps = workflow("", "pnpm test").Steps
	w.pass(1, "verify edited")
	w.pass(100, "")
	w.apply(Dismiss(w.Input, "verify"))
	if testenv.Read(t, w.path("verify", skillFile)) != "mine" || testenv.Read(t, w.path("verify", scriptFile)) != script {
		t.Error("it was touched")
	}
}

func TestRefusedMeansNeverAgainUnderAnyName(t *testing.T) {
	for how, refuse := range map[string]func(*world){
		"deleted": func(w *world) {
			if err := os.RemoveAll(w.path("verify")); err != nil {
				w.Fatal(err)
			}
			w.pass(1, "verify deleted")
		},
		"dismissed": func(w *world) { w.apply(Dismiss(w.Input, "verify")) },
	} {
		t.Run(how, func(t *testing.T) {
			w := newWorld(t, workflow("verify", "gofmt -l .", "go vet ./...", "go test ./..."), workflow("twin", "go test -race ./...", "go vet ./..."))
			w.events = event.List{{Time: day0, Kind: event.Prompt, Source: event.Codex}}
			w.pass(0, "verify made")
			if !exists(w.Files, sharedDir+"/verify/SKILL.md") {
				t.Fatal("Codex does not see it")
			}
			refuse(w)
			w.Findings = w.Findings[1:]
			w.pass(2, "")
			if _, err := GenerateOne(w.Input, "twin"); err == nil || w.has("verify") || exists(w.Files, sharedDir+"/verify") {
				t.Errorf("still there, or made again: %v", err)
			}
		})
	}
}

func TestAtMostEightLive(t *testing.T) {
	w := newWorld(t)
	for i := range 12 {
		w.Findings = append(w.Findings, workflow(fmt.Sprint("s", i), fmt.Sprintf("npm run test:%c", 'a'+i)))
	}
	w.pass(0, "s0 made, s1 made, s2 made, s3 made, s4 made")
	w.pass(0, "s5 made, s6 made, s7 made")
	w.pass(1, "")
	w.apply(Dismiss(w.Input, "s0"))
	w.pass(1, "s8 made")
}

func TestASkillThatCannotBeWrittenIsTriedAgain(t *testing.T) {
	w := newWorld(t, workflow("verify", "npm test"))
	plan, _ := Generate(w.Input)
	if w.Ledger, _ = plan.Settle([]writer.Result{{Outcome: writer.Failed}, {Outcome: writer.Failed}}); len(w.Ledger.Skills) != 0 {
		t.Fatalf("remembered %v", w.Ledger.Skills)
	}
	w.pass(0, "verify made")
	if all, errors := w.Ledger.Log("INFO"), w.Ledger.Log("ERROR"); strings.Count(all, "\n") != 2 || strings.Count(errors, "\n") != 1 {
		t.Errorf("log:\n%s\nerrors:\n%s", all, errors)
	}
}

func TestStandings(t *testing.T) {
	w := newWorld(t, workflow("verify", "npm test"))
	w.Findings[0].Evidence.First = day0.AddDate(0, -3, 0)
	w.Findings[0].Failures.Daily = []finding.DayCount{{Date: "2025-12-01", Count: 50}, {Date: "2026-02-20", Count: 7}, {Date: "2026-03-01", Count: 2}}
	w.pass(0, "verify made")
	w.Findings[0].Failures.Daily = []finding.DayCount{{Date: "2026-03-01", Count: 3}, {Date: "2026-03-04", Count: 1}}
	at := func(minutes int) time.Time { return day0.Add(time.Duration(minutes) * time.Minute) }
	w.events = event.List{
		{Time: at(1), Kind: event.Tool, Type: event.ToolSkill, Summary: "verify"},
		{Time: at(2), Kind: event.Command, Summary: "python3 .claude/skills/verify/scripts/main.py"},
		{Time: at(3), Kind: event.Custom, Type: event.SkillRun, Summary: "verify", Metadata: []byte(`{"outcome":"failed"}`)},
		{Time: at(500), Kind: event.Command, Summary: "cat .agents/skills/verify/SKILL.md"},
		{Time: at(600), Kind: event.Command, Summary: "npm run verify"},
	}
	w.Now = day0.AddDate(0, 0, 4)
	got, err := Standings(w.Input)
	if err != nil || got[0].Uses != 2 || got[0].Before != (Recurrence{9, 30}) || got[0].After != (Recurrence{3, 5}) {
		t.Errorf("got %+v, %v", got, err)
	}
}
