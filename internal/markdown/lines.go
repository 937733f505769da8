package markdown

import (
	"iter"
	"strings"
)

// Kind says what a line belongs to.
type Kind uint8

// The kinds of lines. Delimiters have the kind of what they enclose.
const (
	Prose       Kind = iota // anything else, blank lines and headings included
	FrontMatter             // the YAML block at the top
	Fenced                  // a fenced code block
	Comment                 // an HTML comment that starts a line
)

// Line is one line of a text.
type Line struct {
	Text       string // without its line end or a BOM
	Start, End int    // byte offsets; End is past the line end
	Number     int    // from 1
	Kind       Kind
}

// Blank reports whether the line holds only white space.
func (l Line) Blank() bool { return strings.TrimSpace(l.Text) == "" }

// Lines iterates over the lines of a text with LF, CRLF or CR ends.
func Lines(text string) iter.Seq[Line] {
	return func(yield func(Line) bool) { scan(text, yield) }
}

// Unclosed returns the line that would close the fence or comment in which
// the text ends, or "".
func Unclosed(text string) string {
	open := scan(text, func(Line) bool { return true })
	if open.comment {
		return "-->"
	}
	return strings.Repeat(" ", open.indent) + open.fence
}

func scan(text string, yield func(Line) bool) enclosure {
	var open enclosure
	_, body := SplitFrontMatter(text)
	bodyStart := len(text) - len(body)
	line := Line{End: len(text) - len(strings.TrimPrefix(text, BOM))}
	for raw := range rawLines(text[line.End:]) {
		line = Line{Text: chomp(raw), Start: line.End, End: line.End + len(raw), Number: line.Number + 1, Kind: FrontMatter}
		if line.Start >= bodyStart {
			line.Kind = open.read(line.Text)
		}
		if !yield(line) {
			break
		}
	}
	return open
}

func chomp(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

// enclosure is the fence or comment that is open, if any.
type enclosure struct {
	fence   string
	indent  int
	nested  bool // the fence is in a list item, and ends with it
	comment bool
}

func (e *enclosure) read(line string) Kind {
	rest := strings.TrimLeft(line, " \t")
	indent := len(line) - len(rest) + 3*strings.Count(line[:len(line)-len(rest)], "\t")
	if e.nested && indent == 0 && rest != "" && !strings.HasPrefix(rest, e.fence) {
		*e = enclosure{}
	}
	switch {
	case e.fence != "":
		if indent <= e.indent+3 && strings.HasPrefix(rest, e.fence) && strings.TrimSpace(strings.TrimLeft(rest, e.fence[:1])) == "" {
			*e = enclosure{}
		}
		return Fenced
	case e.comment || strings.HasPrefix(rest, "<!--"):
		e.comment = !strings.Contains(rest, "-->")
		return Comment
	}
	marker := listMarker(rest)
	if fence := openingFence(rest[marker:]); fence != "" {
		*e = enclosure{fence: fence, indent: indent + marker, nested: marker > 0 || indent > 3}
		return Fenced
	}
	return Prose
}

// listMarker returns the length of a leading "- " or "1. ".
func listMarker(text string) int {
	rest := strings.TrimLeft(text, "0123456789")
	marks := "-*+"
	if len(rest) < len(text) {
		marks = ".)"
	}
	if len(rest) < 2 || rest[1] != ' ' || strings.IndexByte(marks, rest[0]) < 0 {
		return 0
	}
	return len(text) - len(rest) + 2
}

func openingFence(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	info := strings.TrimLeft(text, text[:1])
	if text[0] == '`' && strings.Contains(info, "`") {
		return "" // a code span
	}
	return text[:len(text)-len(info)]
}
