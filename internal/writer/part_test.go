package writer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

func TestLineJoinsItsSectionAndLeavesWithoutTrace(t *testing.T) {
	const line = "- **a**: x\n"
	for name, c := range map[string]struct{ before, after string }{
		"empty file":     {"", "## Active Projects\n\n" + line},
		"no section":     {"# M\ntext", "# M\ntext\n\n## Active Projects\n\n" + line},
		"open fence":     {"~~~~\n## Active Projects\n", "~~~~\n## Active Projects\n~~~~\n\n## Active Projects\n\n" + line},
		"open comment":   {"<!-- note", "<!-- note\n-->\n\n## Active Projects\n\n" + line},
		"tight":          {"## Active projects\n## Next\n", "## Active projects\n\n" + line + "\n## Next\n"},
		"list":           {"## Active Projects\n- b\n  - c\n\n## Next", "## Active Projects\n- b\n  - c\n" + line + "\n## Next"},
		"table":          {"## Active Projects\n|a|\n|-|\n\n### Old\n", "## Active Projects\n|a|\n|-|\n\n" + line + "\n### Old\n"},
		"CRLF, bad YAML": {"\ufeff---\r\n: [\r\n---\r\n## Active Projects\r\n", "\ufeff---\r\n: [\r\n---\r\n## Active Projects\r\n\r\n- **a**: x\r\n"},
	} {
		t.Run(name, func(t *testing.T) {
			f := plainFixture(t)
			f.write(f.vault, "MEMORY.md", c.before)
			f.expect("created", daemon, f.inVault("MEMORY.md", activeLine("a", "x")))
			f.holds(f.vault, "MEMORY.md", c.after)
			f.expect("updated", daemon, f.inVault("MEMORY.md", activeLine("a", "y")))
			f.expect("removed", daemon, f.inVault("MEMORY.md", activeLine("a", "")))
			f.holds(f.vault, "MEMORY.md", c.before)
		})
	}
}

func TestHeadingStaysForOtherLines(t *testing.T) {
	f := plainFixture(t)
	f.write(f.vault, "MEMORY.md", "# M\n")
	f.expect("created created", daemon, f.inVault("MEMORY.md", activeLine("a", "x")), f.inVault("MEMORY.md", activeLine("b", "y")))
	f.expect("removed", daemon, f.inVault("MEMORY.md", activeLine("a", "")))
	f.holds(f.vault, "MEMORY.md", "# M\n\n## Active Projects\n\n- **b**: y\n")
}

func TestEditedAndDeletedLinesAreRespected(t *testing.T) {
	f := plainFixture(t)
	line := func(name, text string) writer.Edit { return f.inVault("MEMORY.md", activeLine(name, text)) }
	f.expect("unchanged", daemon, line("a", "1")) // the file is not ours to create
	f.write(f.vault, "MEMORY.md", "## Active Projects\n- **c**: by hand\n")
	f.expect("created created held:foreign", daemon, line("a", "1"), line("b", "1"), line("c", "1"))
	const theirs = "## Active Projects\n- **c**: by hand\n- **a**: reworded\n"
	f.write(f.vault, "MEMORY.md", theirs)
	f.expect("held:edited held:deleted", user, line("a", "2"), line("b", "2"))
	f.expect("held:edited unchanged unchanged", user, line("a", ""), line("b", ""), line("c", ""))
	f.state(line("b", "3"), writer.Deleted)
	f.holds(f.vault, "MEMORY.md", theirs)

	claimed := activeLine("c", "")
	claimed.Claim = writer.Any
	f.expect("removed", daemon, f.inVault("MEMORY.md", claimed))
	f.resume(line("", ""))
	f.expect("updated created", daemon, line("a", "3"), line("b", "3"))
}

func TestBlockIsKnownWithoutARecord(t *testing.T) {
	f := plainFixture(t)
	block := func(body string) writer.Edit { return f.inVault("n.md", seeded(writer.Block("a b-->", body), "")) }
	f.expect("created", daemon, block("one\n```"))
	written := testenv.Read(t, f.vault, "n.md")
	clear(f.table.Values)
	f.write(f.vault, "n.md", "````\n"+written+"````\n"+written)
	f.expect("updated", daemon, block("two"))
	if got := testenv.Read(t, f.vault, "n.md"); !strings.HasPrefix(got, "````\n"+written) || strings.Count(got, "two") != 1 {
		t.Fatalf("the quoted block should stay and the other change:\n%s", got)
	}
	clear(f.table.Values)
	f.write(f.vault, "n.md", strings.Replace(written, "one", "mine", 1))
	f.expect("held:foreign", daemon, block("two"))
}

func TestEntryIsAppendedOnceAndInPlace(t *testing.T) {
	f := plainFixture(t)
	entry := func(key string) writer.Edit {
		return f.inVault("log.md", writer.Part{Key: key, Text: "| " + key + " |", Once: true, Insert: nextLine})
	}
	f.write(f.vault, "log.md", "| a |\n")
	before, _ := os.Stat(entry("").Target.Abs())
	f.expect("unchanged created unchanged", daemon, entry("a"), entry("b"), entry("b"))
	after, _ := os.Stat(entry("").Target.Abs())
	equal(t, os.SameFile(before, after), true)
	f.holds(f.vault, "log.md", "| a |\n| b |\n")
	f.write(f.vault, "log.md", "")
	f.expect("unchanged", daemon, entry("b"))
}

func TestMainPartsAreRebuiltWithTheirFile(t *testing.T) {
	f := repoFixture(t, nil)
	var edits []writer.Edit
	for _, key := range []string{"a", "b"} {
		part := seeded(writer.Block(key, key), "# Status\n")
		part.Main = true
		edits = append(edits, f.inProject("STATUS.md", part))
	}
	f.expect("created created", daemon, edits...)
	must(t, os.Remove(edits[0].Target.Abs()))
	f.expect("created created", daemon, edits...)
	f.gitStatus("")
	f.write(f.root, "STATUS.md", "my own words\n"+testenv.Read(t, f.root, "STATUS.md"))
	f.expect("unchanged unchanged", daemon, edits...)
	f.gitStatus("?? STATUS.md")
}

func TestSharedVaultFilesKeepEveryByte(t *testing.T) {
	f := plainFixture(t)
	samples, err := filepath.Glob(testenv.Shared(t, "documents/[md][ea][mi]*/*/*.md"))
	if err != nil || len(samples) < 5 {
		t.Fatal("too few samples", samples, err)
	}
	for _, sample := range samples {
		for _, before := range []string{testenv.Read(t, sample), "\ufeff" + strings.ReplaceAll(testenv.Read(t, sample), "\n", "\r\n")} {
			f.write(f.vault, "MEMORY.md", before)
			f.expect("created", daemon, f.inVault("MEMORY.md", activeLine("tidepool", "x")))
			f.expect("removed", daemon, f.inVault("MEMORY.md", activeLine("tidepool", "")))
			f.holds(f.vault, "MEMORY.md", before)
		}
	}
}

func TestPartsReturnAfterGitClean(t *testing.T) {
	f := repoFixture(t, nil)
	entry := f.inProject("LOG.md", seeded(writer.Part{Key: "a", Text: "entry"}, "# Log\n"))
	f.expect("created created", daemon, f.report("r\n"), entry)
	testenv.Git(t, f.root, "clean", "-fdxq")
	f.expect("created created", daemon, f.report("r\n"), entry)
	must(t, os.Remove(entry.Target.Abs()))
	f.expect("unchanged held:deleted", daemon, f.report("r\n"), entry)
}

func TestUntouchedBlockFromAnotherMachine(t *testing.T) {
	f := plainFixture(t)
	edits := []writer.Edit{f.inProject("n.md", seeded(writer.Block("a", "ours"), "")), f.inVault("n.md", seeded(writer.Block("a", "ours"), ""))}
	f.expect("created created", daemon, edits...)
	f.write(f.root, "n.md", writer.Block("a", "pulled").Text)
	f.write(f.vault, "n.md", writer.Block("a", "synced").Text)
	f.expect("updated held:edited", daemon, edits...) // in a vault, two daemons would take turns for ever
}

func TestEmptiedPlaceIsFilledOnlyIfClaimed(t *testing.T) {
	f := plainFixture(t)
	f.write(f.vault, "n.md", "# A\n\n# B\n")
	part := writer.Part{Key: "a", Text: "ours", Find: func(string) (writer.Span, bool) { return writer.Span{Start: 4, End: 4}, true }}
	f.expect("held:foreign", daemon, f.inVault("n.md", part))
	part.Claim = writer.Any
	f.expect("updated", daemon, f.inVault("n.md", part))
	f.holds(f.vault, "n.md", "# A\nours\n\n# B\n")
}
