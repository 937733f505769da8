package diagram

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Mermaid renders the titles and arrows as a flowchart, without its fence.
func (d *Diagram) Mermaid() string {
	var out strings.Builder
	if d.Across {
		out.WriteString("flowchart LR\n")
	} else {
		out.WriteString("flowchart TD\n")
	}
	for i, n := range d.Nodes {
		if in, leaving := d.Degree(n.ID); in+leaving == 0 {
			continue
		}
		shape := "  n%d[%s]\n"
		if n.Role == Storage && !strings.HasPrefix(n.ID, "code:") {
			shape = "  n%d[(%s)]\n"
		}
		fmt.Fprintf(&out, shape, i, Quote(n.Title))
	}
	for _, e := range d.Edges {
		label := ""
		if e.Label != "" {
			label = "|" + Quote(e.Label) + "|"
		}
		fmt.Fprintf(&out, "  n%d -->%s n%d\n", d.index(e.From), label, d.index(e.To))
	}
	return out.String()
}

// Quote makes a Mermaid string, in which no character is markup.
func Quote(text string) string {
	var out strings.Builder
	text = markdown.OneLine(text)
	for i, r := range text {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r) || i > 0 && strings.ContainsRune(" /,()-", r) || i > 3 && r == '.' || r == '…':
			out.WriteRune(r)
		case r == '_' && i > 0 && i+1 < len(text) && isWordByte(text[i-1]) && isWordByte(text[i+1]):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	if text == "" {
		out.WriteByte(' ')
	}
	return `"` + out.String() + `"`
}

func isWordByte(b byte) bool { return unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)) }
