package markdown

import "strings"

// Cells splits a row of a table, and leaves the pipes within its cells escaped.
// There is always at least one.
func Cells(row string) []string {
	row = strings.ReplaceAll(strings.TrimSpace(row), `\|`, "\x00")
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(row, "|"), "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), "\x00", `\|`)
	}
	return cells
}

// Cell is Escape for a table cell.
func Cell(text string) string { return Pipes(Escape(text)) }

// Pipes fits Markdown of our own, such as Code or a labelled wikilink, into a
// table cell.
func Pipes(inline string) string { return strings.ReplaceAll(inline, "|", `\|`) }
