package registry

import (
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// A row that is put at a table's end is read back as its last, with as many cells.
func FuzzTable(f *testing.F) {
	f.Add("# Log\n\n| Date | **What** |\n|---|:-:|\n| 2026-01-05 | a \\| b |\n\ntext\n", "x | [[y\n--- \\")
	f.Fuzz(func(t *testing.T, text, value string) {
		text += "\n"
		all := func(table) bool { return true }
		before, found := findTable(text, all)
		if !found {
			return
		}
		added := before.fill(func(string) string { return markdown.Cell(value) })
		after, _ := findTable(text[:before.end]+added+text[before.end:], all)
		if n := len(after.rows); n != len(before.rows)+1 || len(markdown.Cells(after.rows[n-1].Text)) != len(before.columns) {
			t.Errorf("%q was read as %v", added, after.rows)
		}
	})
}
