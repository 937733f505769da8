package markdown

import (
	"iter"
	"strings"
)

// LF gives a text's CRLF and CR line ends as LF.
func LF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// LineEnd is the line end that most of a text's lines have, or else LF.
func LineEnd(text string) string {
	crlf := strings.Count(text, "\r\n")
	cr, lf := strings.Count(text, "\r")-crlf, strings.Count(text, "\n")-crlf
	switch {
	case cr > lf+crlf:
		return "\r"
	case crlf > lf:
		return "\r\n"
	}
	return "\n"
}

// rawLines iterates over the lines of a text, each with its LF, CRLF or CR.
func rawLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := range strings.Lines(text) {
			for rest != "" {
				end := strings.IndexByte(rest, '\r') + 1
				if end == 0 || rest[end:] == "\n" {
					end = len(rest)
				}
				if !yield(rest[:end]) {
					return
				}
				rest = rest[end:]
			}
		}
	}
}
