package writer_test

import (
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

var anyFile = rapid.Custom(func(t *rapid.T) string {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"\n", "\n", "\n", "\n\n", "\r\n", "\r\n", "\r", " ", "\t", "text", "- item", "\xe9", "日本", "\ufeff", "---", "===", "```", "~~~~", "<!--", "-->",
		"# Title", "## Active Projects", "## active projects\n", "### Sub\n", "## Other\n", "| a |", "- **b**: theirs",
	}), 0, 16).Draw(t, "pieces")
	return strings.Join(pieces, "")
})

// isInsertion reports whether after is before with bytes added in one place.
func isInsertion(before, after string) bool {
	common := 0
	for common < len(before) && common < len(after) && before[common] == after[common] {
		common++
	}
	return len(after) > len(before) && strings.HasSuffix(after, before[common:])
}

func TestAnyFileSurvivesAPart(t *testing.T) {
	f := plainFixture(t)
	property.Check(t, func(t *rapid.T) {
		clear(f.table.Values)
		name, part := "note.md", func(text string) writer.Part { return writer.Block("a", text) }
		switch rapid.IntRange(0, 2).Draw(t, "kind") {
		case 1:
			name, part = "MEMORY.md", func(text string) writer.Part { return activeLine("a", text) }
		case 2:
			part = func(text string) writer.Part { return writer.Part{Key: "a", Text: text} }
		}
		path := f.inVault(name, nil).Target.Abs()
		put := func(data string) {
			if err := os.WriteFile(path, []byte(data), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		check := func(report writer.Report, err error, want string) string {
			t.Helper()
			data, _ := os.ReadFile(path)
			if err != nil || outcomes(report) != want {
				t.Fatalf("got %s, want %s; %v %v; the file is %q", outcomes(report), want, err, report.Err(), data)
			}
			return string(data)
		}
		apply := func(text, want string) string {
			t.Helper()
			report, err := f.Apply(t.Context(), []writer.Edit{f.inVault(name, part(text))}, user)
			return check(report, err, want)
		}
		undo := func(id uint64, want string) string {
			t.Helper()
			report, err := f.Undo(t.Context(), id, false)
			return check(report, err, want)
		}
		same := func(what, got, want string) {
			t.Helper()
			if got != want {
				t.Fatalf("%s gave %q, want %q", what, got, want)
			}
		}

		before := anyFile.Draw(t, "file")
		put(before)
		first := apply("first", "created")
		if !isInsertion(before, first) {
			t.Fatalf("their bytes changed: %q", first)
		}
		writes := f.table.Writes
		if apply("first", "unchanged"); f.table.Writes != writes {
			t.Fatal("a second pass wrote to the ledger")
		}
		edited := strings.Replace(first, "first", "first, and theirs", 1)
		put(edited)
		same("a refused undo", undo(1, "failed"), edited)
		put(first)

		if rapid.Bool().Draw(t, "withdraw") {
			same("withdrawing", apply("", "removed"), before)
			return
		}
		apply("second", "updated")
		same("undoing the update", undo(2, "updated"), first)
		same("undoing the creation", undo(1, "updated"), before)
	})
}

func TestAnyRewriteIsUndoneExactly(t *testing.T) {
	f := plainFixture(t)
	property.Check(t, func(t *rapid.T) {
		before, after := anyFile.Draw(t, "before"), anyFile.Draw(t, "after")+"x"
		f.write(f.vault, "a.json", before)
		edit := writer.Edit{Target: writer.InSettings(f.vault, "a.json"), Change: replaceWith(after)}
		report, _ := f.Apply(t.Context(), []writer.Edit{edit}, user)
		_, err := f.Undo(t.Context(), report.ID, false)
		if got, _ := os.ReadFile(edit.Target.Abs()); err != nil || string(got) != before {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
