package writer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// scrub writes the home folder as ~ in a project file, which may get published.
func (d *draft) scrub(text string) string {
	home := d.run.paths.Home
	if d.target.Place != Project || len(home) < 2 {
		return text
	}
	return replacePath(replacePath(text, d.run.resolvedRoot(Target{Root: home})), home)
}

// scrubAdded is scrub for a rewrite: the lines that were there stay, and so
// does a home path of the user's own on a line that the rewrite changes.
func (d *draft) scrubAdded(before, after string) string {
	clean := d.scrub(after)
	if len(after)-len(clean) <= len(before)-len(d.scrub(before)) {
		return after
	}
	theirs := map[string]bool{}
	for line := range strings.Lines(before) {
		theirs[strings.TrimRight(line, "\r\n")] = true
	}
	var out strings.Builder
	for line := range strings.Lines(after) {
		if !theirs[strings.TrimRight(line, "\r\n")] {
			line = d.scrub(line)
		}
		out.WriteString(line)
	}
	return out.String()
}

// replacePath leaves longer names alone: for /root, both src/root and /rooted.
// A home of several elements is unmistakable also at the end of another word.
func replacePath(text, home string) string {
	if !strings.Contains(text, home) {
		return text
	}
	pieces := strings.Split(text, home)
	var out strings.Builder
	out.WriteString(pieces[0])
	for i, piece := range pieces[1:] {
		previous, _ := utf8.DecodeLastRuneInString(pieces[i])
		next, _ := utf8.DecodeRuneInString(piece)
		if inName(next) || strings.Count(home, "/") == 1 && (inName(previous) || previous == '.') {
			out.WriteString(home)
		} else {
			out.WriteByte('~')
		}
		out.WriteString(piece)
	}
	return out.String()
}

func inName(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
