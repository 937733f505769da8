package writer_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

func (f *fixture) state(edit writer.Edit, want writer.State) {
	f.t.Helper()
	got, err := f.State(edit)
	must(f.t, err)
	equal(f.t, got, want)
}

func (f *fixture) listed(want string) {
	f.t.Helper()
	holds, err := f.Holds()
	must(f.t, err)
	var got []string
	for _, hold := range holds {
		got = append(got, hold.Target.Path+":"+string(hold.Reason))
	}
	equal(f.t, strings.Join(got, " "), want)
}

func (f *fixture) resume(edit writer.Edit) {
	f.t.Helper()
	_, err := f.Resume(f.t.Context(), edit.Target, false)
	must(f.t, err)
}

func TestEditedFileIsTheirsUntilResumed(t *testing.T) {
	f := plainFixture(t)
	f.state(f.report("one\n"), writer.Absent)
	f.expect("created", daemon, f.report("one\n"))
	f.expect("updated", daemon, f.report("two\n"))
	f.state(f.report("three\n"), writer.Ours)

	f.write(f.root, "REPORT.md", "mine\n")
	f.state(f.report("three\n"), writer.Edited)
	f.expect("held:edited", user, f.report("three\n"))
	f.listed("REPORT.md:edited")
	f.holds(f.root, "REPORT.md", "mine\n")

	f.resume(f.report(""))
	id := f.expect("updated", daemon, f.report("three\n")).ID
	f.listed("")
	f.undo("updated", id)
	f.holds(f.root, "REPORT.md", "mine\n")
	f.expect("held:edited", user, f.report("four\n"))
	f.expect("held:edited", user, f.inProject("REPORT.md", writer.Remove{}))
}

func TestResumeLeavesNoRightToOverwriteALaterEdit(t *testing.T) {
	f := plainFixture(t)
	f.expect("created", daemon, f.report("one\n"))
	f.resume(f.report(""))
	f.write(f.root, "REPORT.md", "mine\n")
	f.expect("held:edited", daemon, f.report("two\n"))
}

func TestOnlyMainOutputsComeBack(t *testing.T) {
	f := plainFixture(t)
	memory := writer.Edit{Target: writer.InMemory(filepath.Join(f.paths.Claude, "projects/x/memory"), "a.md"), Change: writer.File{Content: "a\n"}}
	f.expect("created created", daemon, f.report("one\n"), memory)
	must(t, errors.Join(os.Remove(f.report("").Target.Abs()), os.RemoveAll(memory.Target.Root)))
	f.expect("created held:deleted", user, f.report("one\n"), memory)
	f.resume(memory)
	f.expect("created", daemon, memory)
}

func TestForeignFileIsAdoptedOnlyByItsTest(t *testing.T) {
	f := plainFixture(t)
	edit := f.inProject("REPORT.md", writer.File{Content: "# Report\nnew\n", Adopt: func(text string) bool { return strings.HasPrefix(text, "# Report\n") }})
	f.write(f.root, "REPORT.md", "# Notes\n")
	f.expect("held:foreign", daemon, edit)
	f.expect("unchanged", daemon, f.inProject("REPORT.md", writer.Remove{}))
	f.write(f.root, "REPORT.md", "\ufeff# Report\r\nold\r\n")
	f.expect("updated", daemon, edit)
	f.holds(f.root, "REPORT.md", "\ufeff# Report\r\nnew\r\n")
	f.write(f.root, "REPORT.md", "# Report\nedited\n")
	f.expect("held:edited", daemon, edit)
}

func TestOlderTextFromGitIsStillOurs(t *testing.T) {
	f := plainFixture(t)
	f.expect("created", user, f.report("one\n"))
	f.expect("updated", user, f.report("two\n"))
	f.write(f.root, "REPORT.md", "one\r\n")
	f.expect("updated", user, f.report("three\n"))
}

func TestGroupIsOneUnit(t *testing.T) {
	f := repoFixture(t, nil)
	f.expect("created created", daemon, f.skill("1")...)
	info, err := os.Stat(f.skill("")[1].Target.Abs())
	must(t, err)
	equal(t, info.Mode()&0o100, 0o100)

	f.write(f.root, ".claude/skills/check/scripts/main.py", "mine\n")
	f.state(f.skill("2")[0], writer.Edited)
	f.expect("held:edited", daemon, f.skill("2")[0])
	f.expect("held:edited held:edited", daemon, f.skill("2")...)
	f.listed(".claude/skills/check:edited")
	f.gitStatus("?? .claude/skills/check/SKILL.md\n?? .claude/skills/check/scripts/main.py")
	f.expect("held:edited", user, f.inProject(".claude/skills/check/SKILL.md", writer.Remove{}))
	f.holds(f.root, ".claude/skills/check/SKILL.md", "# Check 1\n")
}

func TestForeignFileKeepsItsGroupOut(t *testing.T) {
	f := plainFixture(t)
	f.write(f.root, ".claude/skills/check/SKILL.md", "mine\n")
	before := snapshot(t, f.root)
	f.expect("held:foreign held:foreign", daemon, f.skill("1")...)
	sameFiles(t, snapshot(t, f.root), before)
}

func TestRemovingAGroupTakesItsFolders(t *testing.T) {
	f := repoFixture(t, nil)
	before := snapshot(t, f.root)
	edits := f.skill("1")
	f.expect("created created", daemon, edits...)
	edits[0].Change, edits[1].Change = writer.Remove{}, writer.Remove{}
	f.expect("removed removed", daemon, edits...)
	sameFiles(t, snapshot(t, f.root), before)
	f.expect("created created", daemon, f.skill("1")...)
}

func TestDeletedSkillStaysDeletedButCleanedOneReturns(t *testing.T) {
	f := repoFixture(t, nil)
	f.expect("created created created", daemon, append(f.skill("1"), f.report("r\n"))...)

	testenv.Git(t, f.root, "clean", "-fdxq")
	f.state(f.skill("1")[0], writer.Absent)
	f.expect("created", daemon, f.report("r\n")) // an earlier pass rebuilds the main output
	equal(t, strings.Contains(testenv.Read(t, f.root, ".git/info/exclude"), "skills"), false)
	f.expect("created created", daemon, f.skill("1")...)
	f.gitStatus("")

	must(t, os.RemoveAll(filepath.Join(f.root, ".claude")))
	f.state(f.skill("1")[0], writer.Deleted)
	f.expect("unchanged", daemon, f.report("r\n"))
	testenv.Git(t, f.root, "clean", "-fdxq")
	f.expect("held:deleted held:deleted created", user, append(f.skill("2"), f.report("r\n"))...)
}

func TestRewrite(t *testing.T) {
	f := plainFixture(t)
	rewrite := func(path, result string, err error) writer.Edit {
		return f.inVault(path, writer.Rewrite{Output: true, Func: func(string, bool) (string, error) { return result, err }})
	}
	f.write(f.vault, "old.md", "\xe9 latin\r\n")
	f.write(f.vault, "bad.json", "{,}")
	before := snapshot(t, f.vault)
	report := f.expect("removed failed unchanged created", user,
		rewrite("old.md", "", writer.ErrDelete), rewrite("bad.json", "{}", errors.New("trailing comma")),
		rewrite("none.md", "", nil), rewrite("a.canvas", "{}", nil))
	equal(t, report.Err().Error(), f.vault+"/bad.json: trailing comma")
	f.undo("created removed", report.ID)
	sameFiles(t, snapshot(t, f.vault), before)

	f.expect("held:undone", daemon, rewrite("a.canvas", "{ }", nil))
	f.expect("created", user, rewrite("a.canvas", "{}", nil))
	must(t, os.Remove(filepath.Join(f.vault, "a.canvas")))
	f.expect("held:deleted", user, rewrite("a.canvas", "{ }", nil))
}

func TestMovedProjectKeepsItsRecords(t *testing.T) {
	f := repoFixture(t, nil)
	f.expect("created", daemon, f.report("one\n"))
	old, moved := f.root, filepath.Join(testenv.Dir(t), "moved")
	must(t, os.Rename(old, moved))
	f.expect("failed", daemon, f.report("two\n"))
	if _, err := os.Stat(old); err == nil {
		t.Fatal("the missing root was created")
	}
	f.root = moved
	f.ProjectRoot = func(string) string { return moved }
	f.undo("updated", f.expect("updated", daemon, f.report("two\n")).ID)
	f.undo("removed", 1)
}

func TestPurgeTakesBackWhatIsStillOurs(t *testing.T) {
	f := repoFixture(t, nil)
	f.write(f.vault, "MEMORY.md", "# Memory\r\n\r\nprose")
	before := snapshot(t, f.root, f.vault)
	f.expect("created created created created created created created", daemon, append(f.skill("1"), f.report("r\n"),
		f.inVault("MEMORY.md", activeLine("a", "x")), f.inVault("MEMORY.md", activeLine("b", "y")),
		f.inVault("daily/1.md", seeded(writer.Block("p1", "text"), "# Day\n")), f.inVault("kept.md", writer.File{Content: "k\n"}))...)
	f.write(f.vault, "kept.md", "mine\n")
	owned, err := f.Owned(writer.InVault(f.vault, "MEMORY.md"))
	must(t, err)
	equal(t, len(owned), 2)

	edits, changed, err := f.Purge("p1", nil)
	must(t, err)
	equal(t, len(changed), 1)
	equal(t, changed[0].Path, "kept.md")
	f.expect("removed removed removed removed removed removed", user, edits...)
	f.holds(f.vault, "kept.md", "mine\n")
	must(t, os.Remove(filepath.Join(f.vault, "kept.md")))
	sameFiles(t, snapshot(t, f.root, f.vault), before)
}

func TestACleanOutUnderWayIsNoDismissal(t *testing.T) {
	f := plainFixture(t)
	edits := append(f.skill("1"), f.report("r\n"))
	f.expect("created created created", daemon, edits...)
	f.Rest, f.Wait = time.Second, time.Minute
	must(t, os.RemoveAll(filepath.Join(f.root, ".claude")))
	time.AfterFunc(10*time.Millisecond, func() { _ = os.Remove(filepath.Join(f.root, "REPORT.md")) })
	f.expect("created created created", daemon, edits...)
}

func TestTheSlowDeletionOfACloneIsNoDismissal(t *testing.T) {
	for seenAgain, want := range map[bool]string{false: "created created created", true: "held:deleted held:deleted created"} {
		f := repoFixture(t, nil)
		edits := append(f.skill("1"), f.report("r\n"))
		f.expect("created created created", daemon, edits...)
		must(t, os.RemoveAll(filepath.Join(f.root, ".claude")))
		f.expect("unchanged", daemon, f.report("r\n"))
		if seenAgain {
			f.Now = func() time.Time { return time.Now().Add(time.Hour) }
			f.expect("unchanged", daemon, f.report("r\n"))
		}
		must(t, os.RemoveAll(f.root))
		must(t, os.Rename(testenv.Repo(t, nil), f.root))
		f.expect(want, daemon, edits...)
	}
}
