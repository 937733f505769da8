package writer_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/writer"
	"github.com/brainsyncd/brainsyncd/internal/writer/writertest"
)

var (
	daemon = writer.Options{By: writer.Daemon}
	user   = writer.Options{By: writer.User}
)

// fixture is a writer, a project and a vault.
type fixture struct {
	*writer.Writer
	t           *testing.T
	table       *writertest.Table
	paths       config.Paths
	root, vault string
}

// plainFixture's project is a folder without git.
func plainFixture(t *testing.T) *fixture {
	testenv.Home(t)
	paths, err := config.FindPaths()
	must(t, err)
	w, table := writertest.New(paths)
	return &fixture{w, t, table, paths, testenv.Dir(t), testenv.Dir(t)}
}

func repoFixture(t *testing.T, files map[string]string) *fixture {
	f := plainFixture(t)
	f.root = testenv.Repo(t, files)
	return f
}

func (f *fixture) inProject(path string, change writer.Change) writer.Edit {
	return writer.Edit{Target: writer.InProject(project.Project{ID: "p1", Root: f.root}, path), Change: change}
}

func (f *fixture) inVault(path string, change writer.Change) writer.Edit {
	return writer.Edit{Target: writer.InVault(f.vault, path).For("p1"), Change: change}
}

func (f *fixture) skill(version string) []writer.Edit {
	const folder = ".claude/skills/check"
	return []writer.Edit{
		f.inProject(folder+"/SKILL.md", writer.File{Content: "# Check " + version + "\n", Group: folder}),
		f.inProject(folder+"/scripts/main.py", writer.File{Content: "print('" + version + "')\n", Mode: 0o755, Group: folder}),
	}
}

func (f *fixture) report(text string) writer.Edit {
	return f.inProject("REPORT.md", writer.File{Content: text, Main: true})
}

// activeLine is a project's line in a vault's MEMORY.md.
func activeLine(name, text string) writer.Part {
	part := writer.Part{
		Key:    name,
		Find:   findLine(func(line string) bool { return strings.HasPrefix(line, "- **"+name+"**: ") }),
		Insert: writer.Under("## Active Projects"),
	}
	if text != "" {
		part.Text = "- **" + name + "**: " + text
	}
	return part
}

func seeded(part writer.Part, seed string) writer.Part {
	part.Create, part.Seed = true, seed
	return part
}

// expect applies edits and checks their outcomes, such as "created held:edited".
func (f *fixture) expect(want string, options writer.Options, edits ...writer.Edit) writer.Report {
	f.t.Helper()
	report, err := f.Apply(f.t.Context(), edits, options)
	must(f.t, err)
	if got := outcomes(report); got != want {
		f.t.Fatalf("outcomes are %q, want %q; failures: %v", got, want, report.Err())
	}
	return report
}

func (f *fixture) undo(want string, id uint64) {
	f.t.Helper()
	report, err := f.Undo(f.t.Context(), id, false)
	must(f.t, err)
	if got := outcomes(report); got != want {
		f.t.Fatalf("undo gave %q, want %q; failures: %v", got, want, report.Err())
	}
}

func outcomes(report writer.Report) string {
	var words []string
	for _, result := range report.Results {
		words = append(words, strings.TrimSuffix(string(result.Outcome)+":"+string(result.Reason), ":"))
	}
	return strings.Join(words, " ")
}

func (f *fixture) write(dir, name, text string) {
	testenv.Write(f.t, dir, map[string]string{name: text})
}

func (f *fixture) holds(dir, name, want string) {
	f.t.Helper()
	equal(f.t, testenv.Read(f.t, dir, name), want)
}

func (f *fixture) gitStatus(want string) {
	f.t.Helper()
	equal(f.t, testenv.Git(f.t, f.root, "status", "--porcelain", "-uall"), want)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got  %#v\nwant %#v", got, want)
	}
}

// snapshot maps each path below the folders to its mode and content. Of .git
// it has only info.
func snapshot(t testing.TB, dirs ...string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, dir := range dirs {
		must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || strings.Contains(path, "/.git/") && !strings.Contains(path, "/.git/info") {
				return err
			}
			info, err := entry.Info()
			data, _ := os.ReadFile(path)
			files[path] = info.Mode().String() + " " + string(data)
			return err
		}))
	}
	return files
}

func sameFiles(t testing.TB, got, want map[string]string) {
	t.Helper()
	all := maps.Clone(got)
	maps.Copy(all, want)
	for path := range all {
		if got[path] != want[path] {
			t.Errorf("%s is %q, want %q", path, got[path], want[path])
		}
	}
}

// findLine makes a Find for the first line of prose that match accepts.
func findLine(match func(line string) bool) func(string) (writer.Span, bool) {
	return func(text string) (writer.Span, bool) {
		for line := range markdown.Lines(text) {
			if line.Kind == markdown.Prose && match(line.Text) {
				return writer.Span{line.Start, line.End}, true
			}
		}
		return writer.Span{}, false
	}
}

// nextLine is an Insert for the very end of the file, as for a row of a log.
func nextLine(text string) writer.Spot { return writer.Spot{At: len(text)} }
