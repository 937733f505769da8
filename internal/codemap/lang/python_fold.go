package lang

import (
	"cmp"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

var pythonDialect = dialect{
	skim: skimPython, pass: passPython, needless: needlessInPython,
	marks: byteSet{'(': true, ')': true, '[': true, ']': true, '{': true, '}': true, '"': true, '\'': true, '#': true, '\\': true, '\n': true},
}

func passPython(s *skimmer) {
	switch s.source[s.at] {
	case '"', '\'':
		s.text()
	case '#':
		s.comment(s.lineEnd(), "#")
	case '\\':
		s.past("\n")
	default:
		s.at++
	}
}

// pythonBody is a function whose end has not been reached.
type pythonBody struct {
	indent, function  int // of its def, and where that or the decorator that matters starts
	start             int // of the first statement after any docstring; 0 before that
	inner, statements int // the indentation of its statements, and their number
}

// add notes a logical line, with which the text starts.
func (b *pythonBody) add(start, indent int, text string) {
	if b.start == 0 && !lex.StartsWith(strings.TrimLeft(text, "rRuUbBfF"), `"`, "'") {
		b.start = start
	}
	if b.inner = cmp.Or(b.inner, indent); indent == b.inner && !lex.StartsWith(text, "@", "el", "except", "finally") {
		b.statements++
	}
}

func skimPython(s *skimmer) {
	var open []pythonBody
	end, decorator := 0, -1 // of the last statement; of a decorator that is a sign
	for {
		indent := s.toStatement()
		for len(open) > 0 && open[len(open)-1].indent >= indent {
			body := open[len(open)-1]
			if open = open[:len(open)-1]; body.start > 0 && !s.keepsBody(body.function, end, max(1, body.statements)) && !s.hasSign(end, s.at) {
				s.fold(body.start, end, "pass")
			}
		}
		if indent < 0 {
			return
		}
		start := s.at
		if len(open) > 0 {
			open[len(open)-1].add(start, indent, s.source[start:])
		}
		switch {
		case s.ahead("def ") || s.ahead("async def "):
			if decorator < 0 {
				decorator = start
			}
			open, decorator = append(open, pythonBody{indent: indent, function: decorator}), -1
		case s.ahead("@declared_attr"):
			decorator = start
		case s.ahead("from "):
			s.foldModuleName()
		}
		if s.code('\n'); strings.Contains(s.source[start:s.at], "import") {
			s.loads = append(s.loads, start)
		}
		end = len(strings.TrimRight(s.source[:s.at], "\r\n"))
	}
}

// foldModuleName makes one name of the dotted one after the "from" at hand.
func (s *skimmer) foldModuleName() {
	rest := strings.TrimLeft(s.source[s.at+len("from "):], ".")
	if end := strings.IndexAny(rest, " \t\\\n"); end > 0 && strings.Contains(rest[:end], ".") {
		s.fold(len(s.source)-len(rest), len(s.source)-len(rest)+end, "name")
	}
}

// toStatement moves past blank lines and comments, and gives the indentation there, or -1 at the end.
func (s *skimmer) toStatement() (indent int) {
	for line := s.at; s.at < len(s.source); {
		switch s.source[s.at] {
		case '\n':
			s.at++
			line = s.at
		case ' ', '\t', '\r', '\f':
			s.at++
		case '#':
			passPython(s)
		default:
			return s.at - line
		}
	}
	return -1
}

func needlessInPython(s *skimmer, b brackets) bool {
	if b.opening == '(' { // of a call or a definition
		return !s.sketch && b.start == len(b.lead) && lex.LastWord(b.lead) != "" && lex.LastWord(b.lead) != "import"
	}
	return strings.HasSuffix(b.lead, "=") && (!s.sketch || s.isData(b.start, s.at))
}
