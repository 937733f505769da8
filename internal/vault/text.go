package vault

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Link makes a wikilink to a note, with a label that cannot break it.
func Link(path, label string) string {
	label = strings.NewReplacer("[", "(", "]", ")", "|", "/", "`", "'", `\`, "/", "<", "‹", "%%", "%").Replace(markdown.OneLine(label))
	target := strings.TrimSuffix(path, ".md")
	if strings.ContainsAny(target, "#^[]|") {
		return markdown.Code(path) // no link can name this file
	}
	return "[[" + target + "|" + label + "]]"
}

// Labelled makes the line "**label:** text", or "" for no text.
func Labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return "**" + label + ":** " + markdown.Escape(text) + "\n"
}

// Gap is what must follow text for a new paragraph to start: a blank line,
// outside any code block.
func Gap(text string) string {
	gap := ""
	if text != "" && !strings.HasSuffix(text, "\n") {
		gap = "\n"
	}
	if closing := markdown.Unclosed(text); closing != "" {
		return gap + closing + "\n\n"
	}
	if text == "" || strings.HasSuffix(text, "\n\n") || strings.HasSuffix(text, "\n\r\n") {
		return ""
	}
	return gap + "\n"
}

// Plain undoes the escapes in a line of Markdown, to compare or quote its text.
func Plain(inline string) string {
	var out strings.Builder
	for at := 0; at < len(inline); at++ {
		if inline[at] == '\\' && at+1 < len(inline) && strings.IndexByte("\\`[]()#@%|<>*_-+.~=!", inline[at+1]) >= 0 {
			at++
		}
		out.WriteByte(inline[at])
	}
	return strings.ReplaceAll(out.String(), "&lt;", "<")
}
