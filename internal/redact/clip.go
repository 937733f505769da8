package redact

import (
	"strings"
	"unicode/utf8"
)

// lookahead is how far past a cut Clip reads, so that a secret that the cut
// runs through is still seen whole.
const lookahead = 4 << 10

// Clip redacts text and then cuts it to at most limit bytes of valid UTF-8,
// ending in "…" if anything was cut.
func Clip(text string, limit int) string {
	const more = "…"
	head := ahead(text, 0, limit+lookahead)
	masked := String(head)
	if !utf8.ValidString(masked) { // much quicker than ToValidUTF8 at finding nothing
		masked = strings.ToValidUTF8(masked, "\uFFFD")
	}
	if len(masked) <= limit && len(head) == len(text) {
		return strings.Clone(masked) // it may be a small part of a large text
	}
	return strings.ToValidUTF8(ahead(masked, 0, max(limit-len(more), 0)), "") + more
}
