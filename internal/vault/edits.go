package vault

import (
	"fmt"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// Create starts a note that belongs to the user from then on. A file that is
// already there stays as it is, and one that they delete is not made again.
func (v Vault) Create(path, text string) writer.Edit {
	return writer.Edit{Target: writer.InVault(v.Root, path), Change: writer.Rewrite{
		Output: true,
		Func: func(current string, exists bool) (string, error) {
			if exists {
				return current, nil
			}
			return text, nil
		},
	}}
}

// Put is Create for a note that the user asks for: it is made again even if
// they once deleted it.
func (v Vault) Put(path, text string) writer.Edit {
	return v.Merge(path, text, func(current string, _ func(string) string) string { return current })
}

// Merge changes a note that others write too. change gets its exact text, or
// seed if there is none, and passes what it adds through lineEnds.
func (v Vault) Merge(path, seed string, change func(text string, lineEnds func(string) string) string) writer.Edit {
	return writer.Edit{Target: writer.InVault(v.Root, path), Change: writer.Rewrite{
		Func: func(current string, _ bool) (string, error) {
			if current == "" {
				current = seed
			}
			ending := markdown.LineEnd(current)
			return change(current, func(added string) string { return strings.ReplaceAll(added, "\n", ending) }), nil
		},
	}}
}

// Append adds a paragraph at the very end of a note.
func (v Vault) Append(path, seed, paragraph string) writer.Edit {
	return v.Merge(path, seed, func(text string, lineEnds func(string) string) string {
		return text + lineEnds(Gap(text)+paragraph)
	})
}

// Entry is Append for a paragraph that is written once, and can be taken back by its key.
func (v Vault) Entry(path, seed, key, paragraph string) writer.Edit {
	return writer.Edit{Target: writer.InVault(v.Root, path), Change: writer.Part{Key: key, Text: paragraph, Once: true, Create: true, Seed: seed}}
}

// Touch moves a note's "updated" property forward to date, if it has one.
func (v Vault) Touch(path, date string) writer.Edit {
	return v.Merge(path, "", func(text string, _ func(string) string) string {
		for line := range markdown.Lines(text) {
			if line.Kind != markdown.FrontMatter {
				break
			}
			old := Property(line.Text, "updated")
			if day, ok := markdown.ParseDay(old); ok && Date(day) == old && old < date {
				return text[:line.Start] + strings.Replace(text[line.Start:], old, date, 1)
			}
		}
		return text
	})
}

// Report replaces a generated report whose title is "# heading — time", unless
// it has the same body and, where day is set, is of that day. A file of that
// name which is no such report is left alone.
func (v Vault) Report(path, front, heading, stamp, day, body string) writer.Edit {
	title := "# " + heading + " — "
	return writer.Edit{Target: writer.InVault(v.Root, path), Change: writer.Rewrite{
		Func: func(current string, _ bool) (string, error) {
			_, rest, isReport := strings.Cut(markdown.LF(current), title)
			was, old, _ := strings.Cut(rest, "\n")
			switch {
			case !isReport && strings.TrimSpace(current) != "":
				return "", fmt.Errorf("it is not a %s report, and would be overwritten; move it away", heading)
			case old == "\n"+body && strings.HasPrefix(was, day):
				return current, nil
			}
			return front + title + stamp + "\n\n" + body, nil
		},
	}}
}
