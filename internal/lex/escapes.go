package lex

import "strings"

// WithoutEscapes drops a terminal's escape sequences: colours, cursor moves, titles and links.
func WithoutEscapes(text string) string {
	if strings.IndexByte(text, '\x1b') < 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for at := strings.IndexByte(text, '\x1b'); at >= 0; at = strings.IndexByte(text, '\x1b') {
		out.WriteString(text[:at])
		text = text[at+1+escapeLength(text[at+1:]):]
	}
	out.WriteString(text)
	return out.String()
}

// escapeLength measures what follows an ESC, by ECMA-48.
func escapeLength(s string) int {
	n, lastInner := 0, byte('/')
	switch {
	case strings.HasPrefix(s, "]"): // runs to a BEL, or to the ESC of its terminator
		return len(s) - len(strings.TrimPrefix(strings.TrimLeftFunc(s, func(r rune) bool { return r >= ' ' }), "\a"))
	case strings.HasPrefix(s, "["):
		n, lastInner = 1, '?'
	}
	for n < len(s) && s[n] > ' ' && s[n] <= lastInner {
		n++
	}
	if n < len(s) && s[n] > lastInner && s[n] <= '~' {
		n++
	}
	return n
}
