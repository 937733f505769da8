package writer

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// nothing is the hash of a file or part that is not there.
const nothing = "-"

func sum(text string) string {
	hash := sha256.Sum256([]byte(text))
	return hex.EncodeToString(hash[:12])
}

// plain drops what editors and git change without anyone meaning to.
func plain(text string) string {
	return markdown.LF(strings.TrimPrefix(text, markdown.BOM))
}

func terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// fingerprint identifies a text whatever its BOM, line ends and final newline.
func fingerprint(text string) string {
	if text == "" {
		return nothing
	}
	return sum(terminated(plain(text)))
}

// isText rules out binary files and UTF-16, which our bytes would corrupt.
func isText(data string) bool {
	return !strings.Contains(data, "\x00") && !strings.HasPrefix(data, "\xff\xfe") && !strings.HasPrefix(data, "\xfe\xff")
}

// splice replaces a span of plain(data) in data itself. The new text takes the
// line end that most of the file's lines have.
func splice(data string, span Span, text string) string {
	text = strings.ReplaceAll(text, "\n", markdown.LineEnd(data))
	start := advance(data, len(data)-len(strings.TrimPrefix(data, markdown.BOM)), span.Start)
	if strings.HasSuffix(data[:start], "\r") && strings.HasPrefix(text, "\n") {
		text = "\r" + text // or their last byte would become half of our line end
	}
	below := data[advance(data, start, span.End-span.Start):]
	if strings.HasSuffix(text, "\r") && strings.HasPrefix(below, "\n") {
		text += "\n" // likewise their first
	}
	return data[:start] + text + below
}

// advance moves an offset in data past n bytes of its plain text.
func advance(data string, at, n int) int {
	for ; n > 0; n, at = n-1, at+1 {
		if strings.HasPrefix(data[at:], "\r\n") {
			at++
		}
	}
	return at
}
