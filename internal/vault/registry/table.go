package registry

import (
	"cmp"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// table is a Markdown table in a note.
type table struct {
	columns   []string // in lower case
	rows      []markdown.Line
	body, end int // where the rows start and end
}

// findTable returns the last table that wanted accepts.
func findTable(text string, wanted func(table) bool) (last table, found bool) {
	var lines []markdown.Line
	flush := func() {
		if len(lines) >= 2 && strings.Trim(lines[1].Text, "|-: \t") == "" {
			t := table{columns: markdown.Cells(strings.ToLower(lines[0].Text)), rows: lines[2:], body: lines[1].End, end: lines[len(lines)-1].End}
			if wanted(t) {
				last, found = t, true
			}
		}
		lines = nil
	}
	for line := range markdown.Lines(text) {
		if line.Kind == markdown.Prose && strings.HasPrefix(strings.TrimSpace(line.Text), "|") {
			lines = append(lines, line)
		} else {
			flush()
		}
	}
	flush()
	return last, found
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// fill makes a row with the table's own columns: first the leading cells, then
// what value has for each column's name.
func (t table) fill(value func(column string) string, leading ...string) string {
	filled := leading
	for _, column := range t.columns[len(leading):] {
		filled = append(filled, cmp.Or(value(strings.Trim(column, "*")), "—"))
	}
	return row(filled...)
}

// tableEnd is where a new row goes; without a table, header starts one.
func tableEnd(text, header string, wanted func(table) bool) writer.Spot {
	if t, found := findTable(text, wanted); found {
		return writer.Spot{At: t.end}
	}
	spot := writer.AtEnd(text)
	spot.Before += header
	return spot
}
