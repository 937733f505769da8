package memory

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
	"github.com/brainsyncd/brainsyncd/internal/writer"
	"github.com/brainsyncd/brainsyncd/internal/writer/writertest"
)

const brainLine = "- [Brain](brain.md): active task, in-play assets, recent decisions\n"

type fixture struct {
	Input
	t      *testing.T
	w      *writer.Writer
	plan   Plan
	fault  error
	report writer.Report
}

func newFixture(t *testing.T, memory map[string]string) *fixture {
	home := testenv.Home(t)
	w, _ := writertest.New(config.Paths{Home: home})
	now := time.Date(2026, 8, 1, 12, 0, 0, 0, time.UTC)
	f := &fixture{t: t, w: w, Input: Input{
		Project: project.Project{ID: "p", Name: "tidepool", Root: testenv.Dir(t)}, Folder: Folder{Path: filepath.Join(home, "memory")},
		Digest: &digest.Digest{Active: &digest.Work{Basis: digest.Noted, Text: "CSV export", Time: now}},
		Trace:  event.List{}, Now: now, Ledger: w, Brain: true, Typed: true,
	}}
	testenv.Write(t, f.Folder.Path, memory)
	return f
}

func (f *fixture) sync() (changed bool) {
	var err error
	f.plan, f.fault = Sync(f.Input)
	if f.report, err = f.w.Apply(context.Background(), f.plan.Edits, writer.Options{}); err != nil {
		f.t.Fatal(err)
	}
	return f.report.Changed() != nil
}

// settle syncs, and checks that doing so again writes nothing.
func (f *fixture) settle() {
	f.t.Helper()
	f.sync()
	if f.sync() {
		f.t.Errorf("a second sync wrote %+v", f.report.Changed())
	}
}

func (f *fixture) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(f.Folder.Path, name))
	return string(data)
}

func (f *fixture) write(name, text string) {
	testenv.Write(f.t, f.Folder.Path, map[string]string{name: text})
}

func (f *fixture) remember(kind notes.Kind, text string) {
	f.Digest.Memories = append(f.Digest.Memories, notes.Note{
		ID: fmt.Sprint("n", len(f.Digest.Memories)), Kind: kind, Text: text, Cites: NewChecker(f.Project.Root, f.Trace).Present(text),
	})
}

func (f *fixture) want(name, text string) {
	f.t.Helper()
	if got := f.read(name); got != text {
		f.t.Errorf("%s:\n%s\nwant:\n%s", name, got, text)
	}
}

func TestSlug(t *testing.T) {
	for path, want := range map[string]string{"/home/dev/my_app.v2": "-home-dev-my-app-v2", "/a/é😀b": "-a----b"} {
		if got := Slug(path); got != want {
			t.Errorf("%s: %s", path, got)
		}
	}
	long := "/" + strings.Repeat("a", 250)
	if a, b := Slug(long+"x"), Slug(long+"y"); a == b || a[:201] != "-"+long[1:200]+"-" || strings.Contains(a[201:], "-") {
		t.Errorf("%s, %s", a, b)
	}
}

func TestLocate(t *testing.T) {
	home := testenv.Home(t)
	t.Setenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "")
	paths := config.Paths{Home: home, Claude: filepath.Join(home, ".claude")}
	root := testenv.Repo(t, map[string]string{"api/go.mod": ""})
	locate := func(p project.Project) string {
		folder, err := Locate(context.Background(), paths, p)
		if folder.Off || err != nil {
			return fmt.Sprint("off ", err != nil)
		}
		return strings.TrimPrefix(folder.Path, home)
	}
	usual := "/.claude/projects/" + Slug(root) + "/memory"
	if got := locate(project.Project{Root: root + "/api", Origin: project.Origin{Subfolder: "api"}}); got != usual {
		t.Errorf("a subfolder: %s", got)
	}
	for _, step := range []struct{ dir, file, settings, want string }{
		{home, ".claude/settings.json", `{"autoMemoryDirectory": "relative"}`, usual},
		{home, ".claude/settings.json", `{"autoMemoryDirectory": "~/mine"}`, "/mine"},
		{root, ".claude/settings.json", `{"autoMemoryDirectory": "~/.ssh"}`, "off true"},
		{root, localSettings, `{"autoMemoryDirectory": "~/local"}`, "/local"},
		{home, ".claude/settings.json", `{"autoMemoryEnabled": false}`, "off false"},
		{home, ".claude/settings.json", `{"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}}`, "off false"},
		{home, ".claude/settings.json", `{`, "/local"},
	} {
		testenv.Write(t, step.dir, map[string]string{step.file: step.settings})
		if got := locate(project.Project{Root: root}); got != step.want {
			t.Errorf("after %s: %s", step.settings, got)
		}
	}
	testenv.Git(t, root, "add", "-f", localSettings)
	if got := locate(project.Project{Root: root}); got != "off true" {
		t.Errorf("local settings that came with the repository: %s", got)
	}
}

func TestTypedMemoryLife(t *testing.T) {
	f := newFixture(t, map[string]string{"feedback_never-mock-the-database.md": "the agent's\n"})
	f.remember(notes.Feedback, "Never mock the database")
	f.remember(notes.Reference, "Alerts: see --- the pager")
	f.Digest.Memories[0].Why, f.Digest.Memories[0].How = "a migration broke", "use a file"
	f.settle()
	const name = "feedback_never-mock-the-database-n0.md"
	f.want(name, "---\nname: never-mock-the-database-n0\ndescription: Never mock the database\nmetadata:\n  type: feedback\n  brainsyncd: p/n0\n---\n\n"+
		"Never mock the database\n\n**Why:** a migration broke\n\n**How to apply:** use a file\n")
	f.want("feedback_never-mock-the-database.md", "the agent's\n")

	f.Digest.Memories[0].Text = "Mock nothing"
	_ = os.Remove(filepath.Join(f.Folder.Path, "reference_alerts-see-the-pager.md"))
	f.settle()
	f.want("reference_alerts-see-the-pager.md", "")
	f.want(IndexFile, indexSeed+brainLine+"- [Mock nothing]("+name+"): a migration broke\n")

	f.Digest.Memories = nil
	f.settle()
	f.want(name, "")
	f.want(IndexFile, indexSeed+brainLine)
}

func TestAnEditedMemoryIsTheirs(t *testing.T) {
	f := newFixture(t, nil)
	f.remember(notes.User, "Knows Go")
	f.sync()
	edited := f.read("user_knows-go.md") + "And Rust.\n"
	f.write("user_knows-go.md", edited)
	f.Digest.Memories = nil
	f.settle()
	if f.want("user_knows-go.md", edited); !strings.Contains(f.read(IndexFile), "user_knows-go.md") {
		t.Error("its line is gone from the index")
	}
}

func TestLessonsOutlastAFailedAnalysisButNotTheirCommands(t *testing.T) {
	f := newFixture(t, nil)
	testenv.Write(t, f.Project.Root, map[string]string{"package.json": `{"scripts": {"gen": "x"}}`})
	f.Findings = []finding.Finding{
		{Key: "a", Form: finding.Lesson, Name: "generate-first", Action: "Run `npm run gen` first.", Why: "It failed 9 times.", When: "types change"},
		{Key: "b", Form: finding.Lesson, Name: "known", Action: "x", CoveredBy: "CLAUDE.md"},
	}
	f.settle()
	f.Findings = nil
	f.settle()
	if got := f.read("project_generate-first.md"); !strings.HasSuffix(got, "**Why:** It failed 9 times.\n\n**How to apply:** Use when types change.\n") ||
		f.read("project_known.md") != "" {
		t.Errorf("%s", got)
	}
	testenv.Write(t, f.Project.Root, map[string]string{"package.json": `{}`})
	f.sync()
	if f.want("project_generate-first.md", ""); len(f.plan.Stale) != 1 || !f.plan.Stale[0].Retired {
		t.Errorf("%+v", f.plan.Stale)
	}
}

func TestALessonGoesWithItsFinding(t *testing.T) {
	f := newFixture(t, nil)
	f.Findings, f.Analysed = []finding.Finding{{Key: "a", Form: finding.Lesson, Name: "quote", Action: "Quote patterns."}}, true
	if f.settle(); f.read("project_quote.md") == "" {
		t.Fatal("no lesson was written")
	}
	f.Findings = nil
	f.settle()
	f.want("project_quote.md", "")
	f.want(IndexFile, indexSeed+brainLine)
}

func TestWrongPathsAreEachToldOnce(t *testing.T) {
	f := newFixture(t, nil)
	f.Findings = []finding.Finding{{
		Key: "a", Kind: finding.WrongPath, Form: finding.Lesson, Name: "paths", Action: "There is no a. Use b. There is no c. Use d.",
		Pitfalls: []finding.Pitfall{{Problem: "a", Remedy: "Use b."}, {Problem: "c", Remedy: "Use d."}},
	}}
	f.settle()
	if got := f.read("project_paths.md"); strings.Count(got, "Use b.") != 1 || strings.Count(got, "Use d.") != 1 {
		t.Error(got)
	}
}

func TestStaleMemories(t *testing.T) {
	theirs := "See `src/lost.js`, https://x.example/src/a.js, and/or Node.js; run `make deploy`, then `make test`.\n"
	f := newFixture(t, map[string]string{"notes.md": theirs})
	testenv.Write(t, f.Project.Root, map[string]string{"src/a.js": "", "src/b.js": "", "Makefile": "test:\n"})
	f.remember(notes.Project, "Parsing is in src/a.js.")
	f.remember(notes.Project, "Units are in `src/b.js`")
	f.remember(notes.Project, "Exports will go in src/c.js")
	f.sync()
	_ = os.Remove(filepath.Join(f.Project.Root, "src/a.js"))
	_ = os.Remove(filepath.Join(f.Project.Root, "src/b.js"))
	testenv.Write(t, f.Project.Root, map[string]string{"lib/a.js": ""})
	f.Trace = event.List{{Kind: event.Commit, Paths: []string{"lib/a.js", "src/a.js", "src/b.js"}}}
	f.settle()
	if index := f.read(IndexFile); !strings.Contains(index, "Parsing is in lib/a.js.") || strings.Contains(index, "Units") || !strings.Contains(index, "src/c.js") {
		t.Errorf("%s", index)
	}
	if f.want("notes.md", theirs); !slices.Equal(f.plan.Stale[0].Gone, []string{"src/lost.js", "make deploy"}) || f.plan.Stale[1].Note != "n1" {
		t.Errorf("%+v", f.plan.Stale)
	}
}

func TestIndexNeverPushesOutTheAgentsLines(t *testing.T) {
	entries := func(n, width int) string { return strings.Repeat("- [A](a.md): "+strings.Repeat("x", width)+"\n", n) }
	f := newFixture(t, map[string]string{IndexFile: entries(198, 5)})
	f.remember(notes.User, "One")
	f.remember(notes.User, "Two")
	f.settle()
	if index := f.read(IndexFile); strings.Count(index, "\n") != 200 || !strings.HasPrefix(index, brainLine) || f.fault == nil {
		t.Errorf("%d lines; %v", strings.Count(index, "\n"), f.fault)
	}
	f.write(IndexFile, f.read(IndexFile)+entries(2, 5))
	f.settle()
	f.want(IndexFile, entries(200, 5))

	f = newFixture(t, map[string]string{IndexFile: entries(10, 2483)})
	f.settle()
	f.want(IndexFile, entries(10, 2483))
}

func TestBrainReturnsToTheTop(t *testing.T) {
	f := newFixture(t, nil)
	f.sync()
	f.write(IndexFile, indexSeed+"- [A](a.md): x\n"+brainLine)
	f.settle()
	f.want(IndexFile, indexSeed+brainLine+"- [A](a.md): x\n")
}

func TestAnIndexInLatin1Settles(t *testing.T) {
	f := newFixture(t, map[string]string{IndexFile: "---\n- [A](a.md): \xe9\xe9\xe9\xe9\n---\nprose\n"})
	if f.sync(); f.sync() {
		t.Errorf("a second sync wrote %+v", f.report.Changed())
	}
}

func TestSharedFolder(t *testing.T) {
	f := newFixture(t, nil)
	f.Folder.Shared = true
	f.remember(notes.User, "Knows Go")
	f.sync()
	first := f.Input
	f.Project.ID, f.Project.Name, f.Digest = "q", "web", &digest.Digest{Active: first.Digest.Active}
	f.settle()
	if f.Input = first; f.sync() || !strings.Contains(f.read("brain_web.md"), "# Brain: web") || strings.Count(f.read(IndexFile), "\n- ") != 3 {
		t.Errorf("%s", f.read(IndexFile))
	}
}

func TestBrainAtItsCapKeepsTheActiveTask(t *testing.T) {
	f := newFixture(t, nil)
	for i := range 80 {
		f.Digest.Facts = append(f.Digest.Facts, notes.Note{Kind: notes.Fact, Text: fmt.Sprint("Fact ", i)})
		f.Digest.Decisions = append(f.Digest.Decisions, digest.Decision{Text: fmt.Sprint("Choice ", i)})
	}
	f.settle()
	brain := f.read(brainFile)
	if strings.Count(brain, "\n") != brainCap || !strings.Contains(brain, "CSV export") || !strings.Contains(brain, "Fact 0\n") || !strings.Contains(brain, "Choice 0\n") {
		t.Errorf("%s", brain)
	}
}

func TestAnyPriorContent(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"", "# Memory", "## Active task", "- [A](a.md): x", "- [Brain](brain.md): theirs", "  wrapped", "- item", "prose", "```", "---", "\xe9",
	})
	property.Check(t, func(rt *rapid.T) {
		prior := map[string]string{}
		for _, name := range []string{IndexFile, brainFile} {
			prior[name] = rapid.SampledFrom([]string{"", markdown.BOM}).Draw(rt, name) +
				strings.Join(rapid.SliceOfN(piece, 1, 12).Draw(rt, name), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(rt, name)) + "x"
		}
		f := newFixture(t, prior)
		f.remember(notes.User, "Knows Go")
		f.sync()
		id := f.report.ID
		if f.sync() {
			rt.Fatalf("a second sync wrote %+v", f.report.Changed())
		}
		for name, text := range prior {
			rest := f.read(name)
			for line := range strings.Lines(strings.TrimPrefix(text, markdown.BOM)) {
				var found bool
				if _, rest, found = strings.Cut(rest, line); !found {
					rt.Fatalf("%s lost %q: %q", name, line, f.read(name))
				}
			}
		}
		if _, err := f.w.Undo(context.Background(), id, false); err != nil {
			rt.Fatal(err)
		}
		for name, text := range prior {
			if got := f.read(name); got != text {
				rt.Fatalf("undo left %s as %q", name, got)
			}
		}
	})
}

func TestAMoveIsFollowedAmongCommitsOfOneTime(t *testing.T) {
	root, at := testenv.Dir(t), time.Date(2026, 8, 1, 12, 0, 0, 0, time.UTC)
	testenv.Write(t, root, map[string]string{"lib/a.c": ""})
	added, moved := []string{"src/a.c"}, []string{"lib/a.c", "src/a.c"}
	for _, paths := range [][2][]string{{added, moved}, {moved, added}} {
		trace := event.List{{ID: "1", Kind: event.Commit, Time: at, Paths: paths[0]}, {ID: "2", Kind: event.Commit, Time: at, Paths: paths[1]}}
		if n, gone := NewChecker(root, trace).Review(notes.Note{Text: "See src/a.c", Cites: added}); n.Text != "See lib/a.c" || gone != nil {
			t.Errorf("%q, %q", n.Text, gone)
		}
	}
}

// FuzzFolder has any text in the files that an agent writes. The syncs must settle.
func FuzzFolder(f *testing.F) {
	f.Add("# Memory\n- [A](feedback_a.md): b\n", "# Brain\n\n## Active task\nmine\n", "---\nname: a\ntype: feedback\n---\nRun `make test` in src/a.go\n")
	f.Fuzz(func(t *testing.T, index, brain, memory string) {
		f := newFixture(t, map[string]string{IndexFile: index, brainFile: brain, "feedback_a.md": memory})
		f.w.Rest = 0
		if f.settle(); f.read("feedback_a.md") != memory {
			t.Errorf("the agent's memory became %q", f.read("feedback_a.md"))
		}
	})
}
