package lang

import (
	"strings"
	"unicode/utf8"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

var rustDialect = dialect{
	skim: skimBraces, pass: passRust, needless: needlessInRust,
	marks: byteSet{'(': true, ')': true, '[': true, ']': true, '{': true, '}': true, '"': true, '\'': true, '/': true},
}

func passRust(s *skimmer) {
	switch rest := s.source[s.at+1:]; {
	case s.ahead(`"`):
		prefix := strings.TrimRight(s.source[:s.at], "#")
		if word := lex.LastWord(prefix); word == "r" || word == "br" || word == "cr" {
			s.at++
			s.past(`"` + s.source[len(prefix):s.at-1])
		} else {
			s.quoted(`"`, true)
		}
	case s.ahead("'"):
		if c, size := utf8.DecodeRuneInString(rest); c == '\\' || strings.HasPrefix(rest[size:], "'") {
			s.quoted("'", false)
		} else { // a lifetime
			s.at++
		}
	case s.ahead("//!"): // these are read with their line ends
		s.comment(s.lineEnd(), "")
	case s.ahead("/*"):
		s.nestedComment()
	case !s.slashComment():
		s.at++
	}
}

func (s *skimmer) nestedComment() {
	for at, depth := s.at, 0; at+1 < len(s.source); at++ {
		switch s.source[at : at+2] {
		case "/*":
			at, depth = at+1, depth+1
		case "*/":
			if at, depth = at+1, depth-1; depth == 0 {
				s.comment(at+1, "")
				return
			}
		}
	}
	s.giveUp()
}

func needlessInRust(s *skimmer, b brackets) bool {
	if word := lex.LastWord(b.lead); b.opening != '{' { // the arguments of a simple attribute, or a long part of utoipa's
		return b.opening == '(' && (strings.HasSuffix(b.lead[:len(b.lead)-len(word)], "#[") || word == "responses" && b.within == ')')
	}
	head := b.head()
	if at := strings.LastIndex(head, "fn "); at >= 0 {
		return !s.keepsBlock(len(b.lead)-len(head)+at, b)
	}
	head = head[strings.LastIndexByte(head, ';')+1:]
	return lex.Contains(head, "struct ", "enum ", "trait ") || strings.Contains(head, "#[cfg(test)]") && strings.Contains(head, "mod ")
}
