package writer_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/writer"
)

func TestDaemonDoesNotRepeatWhatWasUndone(t *testing.T) {
	f := repoFixture(t, nil)
	before := snapshot(t, f.root, f.vault)
	pass := func(version string) []writer.Edit {
		return append(f.skill(version), f.report(version+"\n"), f.inVault("daily/1.md", seeded(writer.Block("a", version), "# Day\n")))
	}
	f.undo("removed removed removed removed", f.expect("created created created created", daemon, pass("1")...).ID)
	sameFiles(t, snapshot(t, f.root, f.vault), before)
	f.expect("held:undone held:undone held:undone held:undone", daemon, pass("1")...)
	f.expect("held:undone held:undone created held:undone", daemon, pass("2")...)
	f.expect("created created unchanged created", user, pass("2")...)

	f.undo("updated updated updated updated", f.expect("updated updated updated updated", daemon, pass("3")...).ID)
	f.expect("held:undone held:undone held:undone held:undone", daemon, pass("3")...)
	f.expect("updated updated updated updated", daemon, pass("4")...)
	f.listed("")
}

func TestUndoneRemovalComesBackHiddenWithItsMode(t *testing.T) {
	f := repoFixture(t, nil)
	edits := f.skill("1")
	f.expect("created created", daemon, edits...)
	before := snapshot(t, f.root)
	edits[0].Change, edits[1].Change = writer.Remove{}, writer.Remove{}
	f.undo("created created", f.expect("removed removed", daemon, edits...).ID)
	sameFiles(t, snapshot(t, f.root), before)
	f.expect("held:undone held:undone", daemon, edits...)
}

func TestUndoSparesALaterEditAndItsGroup(t *testing.T) {
	f := plainFixture(t)
	id := f.expect("created created created", daemon, append(f.skill("1"), f.report("1\n"))...).ID
	f.write(f.root, ".claude/skills/check/SKILL.md", "mine\n")
	f.undo("failed failed removed", id)
	f.holds(f.root, ".claude/skills/check/SKILL.md", "mine\n")

	f.write(f.root, ".claude/skills/check/SKILL.md", "# Check 1\n")
	f.undo("removed removed", id)
	for _, id := range []uint64{id, 99} {
		_, err := f.Undo(t.Context(), id, false)
		equal(t, errors.Is(err, writer.ErrNothingToUndo), true)
	}
}

func TestJournal(t *testing.T) {
	f := plainFixture(t)
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	f.Now = func() time.Time { now = now.AddDate(0, 0, 1); return now }
	f.write(f.vault, "n.md", "private\n\n")
	other := f.inVault("n.md", writer.Part{Key: "a", Text: "x"})
	other.Target.Project = "p2"
	f.expect("created", daemon, f.report("one\n"))
	f.expect("created", daemon, other)
	f.undo("updated", f.expect("updated", daemon, f.report("one\ntwo\n")).ID)

	ids := func(filter writer.Filter) (list string) {
		sets, err := f.Journal(filter)
		must(t, err)
		for _, set := range sets {
			list += string(rune('0' + set.ID))
		}
		return list
	}
	equal(t, ids(writer.Filter{}), "321")
	equal(t, ids(writer.Filter{Project: "p1"}), "31")
	equal(t, ids(writer.Filter{Project: "p1", Standing: true, Limit: 1}), "1")
	equal(t, ids(writer.Filter{Before: 3, Limit: 1}), "2")
	sets, _ := f.Journal(writer.Filter{Project: "p2"})
	equal(t, strings.ReplaceAll(sets[0].Files[0].Diff, f.vault, ""), "--- /n.md\n+++ /n.md\n@@ -2,0 +3,1 @@\n+x\n")

	must(t, f.Prune(sets[0].Time))
	equal(t, ids(writer.Filter{}), "32")
	dropped, err := f.Forget(func(_ time.Time, change writer.FileChange) bool { return strings.Contains(change.Diff, "two") })
	must(t, err)
	equal(t, dropped, 1)
	equal(t, ids(writer.Filter{}), "2")
}

func TestUndoOfAPartSparesLaterLinesAroundIt(t *testing.T) {
	f := plainFixture(t)
	line := func(name, text string) writer.Edit { return f.inVault("MEMORY.md", activeLine(name, text)) }
	const head = "# Memory\r\n\r\n## Active Projects\r\n\r\n"
	f.write(f.vault, "MEMORY.md", head)
	created := f.expect("created", daemon, line("a", "1")).ID
	f.expect("created created", daemon, line("b", "1"), line("c", "1"))
	updated := f.expect("updated", daemon, line("a", "2")).ID
	removed := f.expect("removed", daemon, line("b", "")).ID
	f.expect("updated", daemon, line("c", "2"))

	f.undo("failed", created) // its own line has changed since
	f.undo("updated", removed)
	f.undo("updated", updated)
	f.holds(f.vault, "MEMORY.md", head+"- **a**: 1\r\n- **b**: 1\r\n- **c**: 2\r\n\r\n")
	f.expect("held:undone", daemon, line("a", "2"))
	f.undo("updated", created)
	f.holds(f.vault, "MEMORY.md", head+"- **b**: 1\r\n- **c**: 2\r\n\r\n")
	f.expect("updated", daemon, line("c", "3"))
}

func TestUndoOfTwoBlocksInTheirOwnOrderRemovesTheirNote(t *testing.T) {
	f := plainFixture(t)
	before := snapshot(t, f.vault)
	first := f.expect("created", daemon, f.inVault("1.md", seeded(writer.Block("a", "x"), "# Day\n"))).ID
	second := f.expect("created", daemon, f.inVault("1.md", seeded(writer.Block("b", "y"), "# Day\n"))).ID
	f.undo("updated", first)
	f.undo("removed", second)
	sameFiles(t, snapshot(t, f.vault), before)
}
