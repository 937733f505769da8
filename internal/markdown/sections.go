package markdown

import (
	"strings"
	"unicode"
)

// Section is a heading and all below it, up to the next heading of the same
// or a higher rank. The offsets are bytes into the text.
type Section struct {
	Level int // 1 to 6
	Title string
	Line  int // of the heading, from 1
	Start int // of the heading
	Body  int // past the heading's line end
	End   int
}

// Sections lists every heading, ATX or setext, outside front matter, fences
// and comments. A section includes its subsections.
func Sections(text string) []Section {
	var sections []Section
	var open []int // indexes of the sections that have not ended
	var above, twoAbove Line
	for line := range Lines(text) {
		next := Section{Line: line.Number, Start: line.Start, Body: line.End, End: len(text)}
		if line.Kind == Prose {
			next.Level, next.Title = Heading(line.Text)
			if level := underline(line.Text); level > 0 && isParagraph(above) && !isParagraph(twoAbove) {
				next.Level, next.Title, next.Line, next.Start = level, strings.TrimSpace(above.Text), above.Number, above.Start
			}
		}
		twoAbove, above = above, line
		if next.Level == 0 {
			continue
		}
		above = Line{}
		for ; len(open) > 0 && sections[open[len(open)-1]].Level >= next.Level; open = open[:len(open)-1] {
			sections[open[len(open)-1]].End = next.Start
		}
		open = append(open, len(sections))
		sections = append(sections, next)
	}
	return sections
}

// FindSection returns the first section that has one of the titles.
func FindSection(text string, titles ...string) (Section, bool) {
	for _, section := range Sections(text) {
		if section.Is(titles...) {
			return section, true
		}
	}
	return Section{}, false
}

// Is reports whether the section has one of the titles, whatever the case and
// the emoji, emphasis or punctuation around it.
func (s Section) Is(titles ...string) bool {
	own := bareTitle(s.Title)
	for _, title := range titles {
		if strings.EqualFold(own, bareTitle(title)) {
			return true
		}
	}
	return false
}

func bareTitle(title string) string {
	return OneLine(strings.TrimFunc(title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
}

// Heading reads a line such as "## Title". The level of any other line is 0.
func Heading(line string) (level int, title string) {
	marks := strings.TrimLeft(line, " ")
	rest := strings.TrimLeft(marks, "#")
	level = len(marks) - len(rest)
	if level == 0 || level > 6 || len(line)-len(marks) > 3 || rest != "" && rest[0] != ' ' && rest[0] != '\t' {
		return 0, ""
	}
	rest = strings.TrimRight(rest, " \t\r\n")
	if bare := strings.TrimRight(rest, "#"); strings.HasSuffix(bare, " ") {
		rest = bare
	}
	return level, strings.TrimSpace(rest)
}

func underline(line string) int {
	switch line = strings.TrimRight(line, " \t"); {
	case len(line) < 2:
		return 0
	case strings.Trim(line, "=") == "":
		return 1
	case strings.Trim(line, "-") == "":
		return 2
	}
	return 0
}

func isParagraph(line Line) bool {
	text := line.Text
	return line.Kind == Prose && !line.Blank() && strings.IndexByte(" \t>|<", text[0]) < 0 && listMarker(text) == 0 && underline(text) == 0
}
