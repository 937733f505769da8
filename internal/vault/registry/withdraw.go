package registry

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// DayKeys are how the keys start of the rows that rest on a day's events, and on no one of them.
func DayKeys(day string) []string { return []string{activeKey + day, notesKey + day} }

// Withdraw takes a project out of the update in current-state.md. The rows of
// other projects stay.
func Withdraw(v vault.Vault, project string) writer.Edit {
	return reviseUpdate(v, func(lines []string) (kept []string) {
		own, rows := strings.HasSuffix(lines[0], " — "+markdown.Escape(project)+")\n"), 0
		for i, line := range lines {
			switch {
			case own && i == 0:
				date, _, _ := strings.Cut(line, " (")
				line = date + "\n"
			case own && strings.HasPrefix(line, "### ") && (rows > 0 || v.Dialect == vault.HSEOS):
				return withRows(kept, rows)
			case strings.HasPrefix(line, "| "+markdown.Cell(project)+" |"):
				continue
			case strings.HasPrefix(line, "|"):
				rows++
			}
			kept = append(kept, line)
		}
		if own {
			return withRows(kept, rows)
		}
		return kept
	})
}

// withRows drops an update that is no more than the two lines of a table's header.
func withRows(lines []string, rows int) []string {
	if rows <= 2 {
		return nil
	}
	return lines
}

// Forget takes the items and rows that match accepts out of the update in current-state.md.
func Forget(v vault.Vault, match func(line string) bool) writer.Edit {
	return reviseUpdate(v, func(lines []string) (kept []string) {
		for i, line := range lines {
			header := i+1 < len(lines) && strings.HasPrefix(lines[i+1], "|---")
			if listed := strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "| ") && !header; !listed || !match(line) {
				kept = append(kept, line)
			}
		}
		return kept
	})
}

// reviseUpdate changes the lines of an update that is still as we wrote it.
func reviseUpdate(v vault.Vault, revise func(lines []string) []string) writer.Edit {
	return v.Merge(vault.CurrentState, "", func(text string, lineEnds func(string) string) string {
		block := writer.Block(updateKey, "")
		span, found := block.Find(text)
		old := strings.ReplaceAll(text[span.Start:span.End], "\r\n", "\n")
		if !found || !block.Adopt(old) {
			return text
		}
		lines := strings.SplitAfter(strings.TrimSuffix(old, "\n"), "\n")
		if len(lines) < 3 {
			return text
		}
		body := strings.Join(revise(lines[1:len(lines)-1]), "")
		return text[:span.Start] + lineEnds(writer.Block(updateKey, body).Text) + text[span.End:]
	})
}
