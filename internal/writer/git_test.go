package writer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

func TestCreatedFilesAreHiddenAndNothingElse(t *testing.T) {
	for layout, enter := range map[string]func(*testing.T, string) string{
		"top":       func(_ *testing.T, top string) string { return top },
		"subfolder": func(_ *testing.T, top string) string { return filepath.Join(top, "we[i]rd dir") },
		"worktree": func(t *testing.T, top string) string {
			tree := filepath.Join(testenv.Dir(t), "tree")
			testenv.Git(t, top, "worktree", "add", "-q", tree)
			return tree
		},
		"no info folder": func(t *testing.T, top string) string {
			must(t, os.RemoveAll(filepath.Join(top, ".git/info")))
			return top
		},
		"no final newline": func(t *testing.T, top string) string {
			testenv.Write(t, top, map[string]string{".git/info/exclude": "\ufeff*.o\r\n*.a"})
			return top
		},
	} {
		t.Run(layout, func(t *testing.T) {
			f := repoFixture(t, map[string]string{"we[i]rd dir/a": ""})
			top := f.root
			f.root = enter(t, top)
			f.write(f.root, "ab.md", "theirs")
			status, before := testenv.Git(t, f.root, "status", "--porcelain", "-uall"), snapshot(t, top, f.root)
			var edits []writer.Edit
			for _, name := range []string{"a*.md", "#b ", "!c\\", ":(x)é\nd"} {
				edits = append(edits, f.inProject(name, writer.File{Content: "x\n"}))
			}
			id := f.expect("created created created created", daemon, edits...).ID
			f.gitStatus(status)
			testenv.Git(t, f.root, "fsck")
			f.undo("removed removed removed removed", id)
			sameFiles(t, snapshot(t, top, f.root), before)
		})
	}
}

func TestDaemonLeavesTrackedFiles(t *testing.T) {
	f := repoFixture(t, map[string]string{"NOTES.md": "mine\n"})
	excluded := testenv.Read(t, f.root, ".git/info/exclude")
	note := func(text string) writer.Edit { return f.inProject("NOTES.md", writer.Block("a", text)) }
	f.expect("held:tracked created", daemon, note("1"), f.report("1\n"))
	f.listed("NOTES.md:tracked")
	f.expect("created", user, note("1"))
	f.listed("")
	f.expect("updated", writer.Options{WriteTracked: true}, note("2"))

	testenv.Git(t, f.root, "add", "-f", "REPORT.md")
	f.expect("unchanged", daemon, f.report("1\n"))
	f.holds(f.root, ".git/info/exclude", excluded)
	f.expect("held:tracked", daemon, f.report("2\n"))
	must(t, os.Remove(f.report("").Target.Abs()))
	f.expect("held:tracked", daemon, f.report("2\n"))
	f.expect("created", user, f.report("2\n"))
	f.holds(f.root, ".git/info/exclude", excluded)
}

func TestTrackShowsFiles(t *testing.T) {
	f := repoFixture(t, nil)
	f.expect("created", daemon, f.report("1\n"))
	f.expect("unchanged created", writer.Options{By: writer.User, Track: true}, f.report("1\n"), f.inProject("b.md", writer.File{Content: "b"}))
	f.expect("updated held:visible", daemon, f.report("2\n"), f.inProject("b.md", writer.Remove{}))
	f.gitStatus("?? REPORT.md\n?? b.md")
}

func TestDaemonCreatesNothingThatGitignoreWouldShow(t *testing.T) {
	f := repoFixture(t, map[string]string{".gitignore": "*\n!.gitignore\n!*.md\n"})
	f.expect("held:visible created", daemon, f.report("1\n"), f.inProject("a.json", writer.File{Content: "{}"}))
	f.gitStatus("")
}

func TestFilesAreHiddenAfterGitInit(t *testing.T) {
	f := plainFixture(t)
	f.expect("created", daemon, f.report("1\n"))
	testenv.Git(t, f.root, "init", "-q")
	f.expect("unchanged", daemon, f.report("1\n"))
	f.gitStatus("")
}

func TestVaultInGitHidesNothing(t *testing.T) {
	f := repoFixture(t, map[string]string{"MEMORY.md": "# M\n"})
	f.vault = f.root
	f.expect("created created", daemon, f.inVault("MEMORY.md", activeLine("a", "x")), f.inVault("n.md", writer.File{Content: "n\n"}))
	f.gitStatus("M MEMORY.md\n?? n.md")
}

func TestNothingNewCostsNothing(t *testing.T) {
	f := repoFixture(t, map[string]string{"NOTES.md": "mine\n", "theirs.md": "mine\n"})
	edits := append(f.skill("1"), f.report("1\n"), f.inVault("d.md", seeded(writer.Block("a", "x"), "")), f.inProject("theirs.md", writer.File{Content: "x"}))
	tracked := f.inProject("NOTES.md", writer.Block("a", "x"))
	f.expect("created created created created held:foreign held:tracked", daemon, append(edits, tracked)...)
	equal(t, f.table.Writes, 2)

	stamps := func() (all string) {
		for path := range snapshot(t, f.root, f.vault) {
			info, _ := os.Stat(path)
			all = max(all, info.ModTime().UTC().Format("2006-01-02 15:04:05.000000000"))
		}
		return all
	}
	before := stamps()
	t.Setenv("PATH", "") // running git would now fail
	const same = "unchanged unchanged unchanged unchanged held:foreign"
	f.expect(same+" held:tracked", daemon, append(edits, tracked)...)
	f.Writer = writer.New(f.table, f.paths)
	equal(t, f.expect(same, user, edits...).ID, 0)
	equal(t, f.table.Writes, 2)
	equal(t, stamps(), before)
}

func TestDryRunShowsTheSameAndWritesNothing(t *testing.T) {
	f := repoFixture(t, map[string]string{"NOTES.md": "mine\n"})
	before := snapshot(t, f.root)
	edits := []writer.Edit{f.report("one\n"), f.inProject("NOTES.md", writer.Part{Key: "a", Text: "ours"})}
	f.expect("created held:tracked", writer.Options{DryRun: true}, edits...)
	report := f.expect("created created", writer.Options{By: writer.User, DryRun: true}, edits...)
	equal(t, strings.ReplaceAll(report.Diff(), f.root, ""),
		"--- /dev/null\n+++ /REPORT.md\n@@ -0,0 +1 @@\n+one\n--- /NOTES.md\n+++ /NOTES.md\n@@ -1 +1,3 @@\n mine\n+\n+ours\n")
	sameFiles(t, snapshot(t, f.root), before)
	equal(t, f.table.Writes, 0)
}
