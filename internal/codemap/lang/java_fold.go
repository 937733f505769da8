package lang

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

var javaDialect = dialect{
	skim: skimBraces, pass: passJava, needless: needlessInJava,
	marks: byteSet{'(': true, ')': true, '[': true, ']': true, '{': true, '}': true, '"': true, '\'': true, '/': true, ';': true},
}

func passJava(s *skimmer) {
	switch c := s.source[s.at]; {
	case c == '\'' || s.ahead(`"""`):
		s.text()
	case c == '"':
		s.foldString()
	case c == ';' && s.depth == 1: // of a package or an import, whose many parts are read as one name
		path := strings.TrimSuffix(s.source[:s.at], ".*")
		if start := strings.LastIndexAny(path, " \t\n/;") + 1; strings.Contains(path[start:], ".") {
			s.fold(start, len(path), "path")
		}
		s.at++
	case !s.slashComment():
		s.at++
	}
}

// What is looked into is the bodies of types and, for a sketch, annotations.
func needlessInJava(s *skimmer, b brackets) bool {
	switch {
	case b.within != '}' || b.opening == '[':
		return false
	case b.opening == '{':
		return !b.declares("class ", "interface ", "enum ", "record ")
	}
	name := len(strings.TrimRightFunc(b.lead, func(c rune) bool { return c == '.' || lex.IsWordByte(byte(min(c, 0xff))) }))
	return name < len(b.lead) && (!s.sketch || !hasDecorators(s.source[max(0, name-1):s.at]))
}

// javaClassNames lists the capitalised names in a file's code, but for the members of other classes and packages.
func javaClassNames(r *reader) (names []string) {
	s := &skimmer{reader: r}
	for source := r.source; s.at < len(source); {
		switch start, c := s.at, source[s.at]; {
		case lex.IsWordByte(c):
			end := start + 1
			for end < len(source) && lex.IsWordByte(source[end]) {
				end++
			}
			if s.at = end; isUpper(source[start:]) && (start == 0 || source[start-1] != '.' || strings.HasSuffix(source[:start-1], r.file.Package)) {
				names = append(names, source[start:end])
			}
		case c == '"' || c == '\'' || c == '/':
			passJava(s)
		default:
			s.at++
		}
	}
	return names
}
