package lang

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

var scriptDialect = dialect{
	skim: skimBraces, pass: passScript, needless: needlessInScript,
	marks: byteSet{'(': true, ')': true, '[': true, ']': true, '{': true, '}': true, '"': true, '\'': true, '`': true, '/': true, '<': true},
}

func passScript(s *skimmer) {
	switch start := s.at; s.source[start] {
	case '"', '\'':
		lead := s.lead()
		if s.foldString(); !s.sketch && s.depth == 1 && strings.HasSuffix(lead, " from") {
			s.foldImportClause(lead)
		}
	case '`':
		s.template()
	case '/':
		switch {
		case s.slashComment():
		case endsOperand(s.lead()) && len(s.lead()) != s.conditionEnd:
			s.at++
		default:
			s.regularExpression()
		}
	case '<':
		if s.grammar == syntax.TSX && s.opensElement() {
			s.element()
			s.fold(start, s.at, "null")
		} else {
			s.at++
		}
	default:
		s.at++
	}
}

// foldImportClause makes one string of the source that has just been passed and the names before it, which only a sketch needs.
func (s *skimmer) foldImportClause(lead string) {
	line := strings.LastIndexByte(lead, '\n') + 1
	if last := len(s.folds) - 2; last >= 0 && s.folds[last].Start < line && s.folds[last].End > line { // the names span lines
		line = strings.LastIndexByte(lead[:s.folds[last].Start], '\n') + 1
	}
	if clause, ok := strings.CutPrefix(lead[line:], "import "); ok && !strings.ContainsAny(clause, `"';`) {
		s.fold(line+len("import "), s.at, `""`)
	}
}

// endsOperand reports whether an operator must follow the text: else "/" and "<" start literals.
func endsOperand(text string) bool {
	switch word := lex.LastWord(text); word {
	case "":
		text = strings.TrimSuffix(text, "!") // TypeScript's assertion, if an operand is before it
		return lex.EndsWith(text, ")", "]", "}", `"`, "'", "`", "++", "--") || lex.LastWord(text) != ""
	case "return", "case", "default", "typeof", "void", "in", "of", "else", "do", "yield", "await", "throw":
		return strings.HasSuffix(text[:len(text)-len(word)], ".")
	}
	return true
}

func (s *skimmer) template() {
	for s.at++; s.at < len(s.source); {
		switch c := s.source[s.at]; {
		case c == '`':
			s.at++
			return
		case c == '\\':
			s.at += 2
		case c == '{' && s.source[s.at-1] == '$' && !escaped(s.source[:s.at-1]):
			s.enter()
		default:
			s.at++
		}
	}
	s.giveUp()
}

// escaped reports whether the text ends in a backslash that escapes what follows.
func escaped(text string) bool { return (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1 }

func (s *skimmer) regularExpression() {
	inClass := false
	for at := s.at + 1; at < len(s.source) && s.source[at] != '\n'; at++ {
		switch c := s.source[at]; {
		case c == '\\':
			at++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			s.at = at + 1
			return
		}
	}
	s.giveUp()
}

// opensElement tells JSX from a comparison, a shift and type parameters.
func (s *skimmer) opensElement() bool {
	name := s.at + 1
	for name < len(s.source) && lex.IsWordByte(s.source[name]) {
		name++
	}
	lead, rest := s.lead(), s.source[name:]
	return (name > s.at+1 || strings.HasPrefix(rest, ">")) && !endsOperand(lead) && !strings.HasSuffix(lead, "<") &&
		!lex.StartsWith(rest, ",", " extends ", " = ", ">(")
}

// element moves past the JSX element at hand.
func (s *skimmer) element() {
	for open := 0; ; {
		if s.ahead("</") {
			s.past(">")
			open--
		} else if s.tag() {
			open++
		}
		if open == 0 {
			return
		}
		for s.at < len(s.source) && s.source[s.at] != '<' {
			if s.source[s.at] == '{' {
				s.enter()
			} else {
				s.at++
			}
		}
		if s.at == len(s.source) {
			s.giveUp()
			return
		}
	}
}

// tag moves past an opening tag, and reports whether its element goes on.
func (s *skimmer) tag() (open bool) {
	for angles := 0; s.at < len(s.source); { // type arguments have their own
		switch c := s.source[s.at]; c {
		case '{':
			s.enter()
			continue
		case '"', '\'':
			s.at++
			s.past(s.source[s.at-1 : s.at])
			continue
		case '/':
			if s.slashComment() {
				continue
			}
		case '<':
			angles++
		case '>':
			if angles--; angles == 0 {
				s.at++
				return s.source[s.at-2] != '/' || s.commentsEnd == s.at-1
			}
		}
		s.at++
	}
	s.giveUp()
	return false
}

func needlessInScript(s *skimmer, b brackets) bool {
	word := lex.LastWord(b.lead)
	if b.opening == '(' && isControl(word) {
		s.conditionEnd = s.at
		return false
	}
	if b.opening == '(' && (word == "require" || word == "import") {
		s.loads = append(s.loads, s.at-1)
		return false
	}
	if b.opening == '{' {
		if start, ok := functionStart(b); ok {
			needless := !s.keepsBlock(start, b)
			if p := b.parens; needless && start < p.end && lex.LastWord(p.lead) != "catch" && !hasDecorators(s.source[p.start:p.end]) {
				s.fold(p.start, p.end, "()")
			}
			return needless
		}
		if isTypeLiteral(b) {
			return true
		}
	}
	if s.sketch {
		return b.opening != '(' && lex.EndsWith(b.lead, "=", "(", ":") && s.isData(b.start, s.at)
	}
	if next := strings.TrimLeft(s.source[s.at:], " "); b.opening == '(' && strings.HasSuffix(b.lead, "=>") && !lex.StartsWith(next, "=>", ":") {
		s.fold(b.start, s.at, "null") // empty parentheses are no expression
	}
	if b.opening == '(' { // arguments or parameters
		return b.start == len(b.lead) && word != "" && word != "catch" && endsOperand(b.lead)
	}
	return word == "import" || strings.HasSuffix(b.lead, "import type") || word == "default" || strings.HasSuffix(b.lead, " =") && !strings.HasSuffix(b.lead, "exports =")
}

func isControl(word string) bool {
	return word == "if" || word == "for" || word == "while" || word == "switch"
}

func isTypeLiteral(b brackets) bool {
	if b.within != 0 {
		return b.within == ')' && strings.HasSuffix(b.lead, "}:") && b.since == len(b.lead)-1 // of a parameter that is taken apart
	}
	line := b.lead[max(0, len(b.lead)-maxSignature):]
	return lex.StartsWith(strings.TrimPrefix(line[strings.LastIndexByte(line, '\n')+1:], "export "), "interface ", "type ")
}

// functionStart finds the name or else the parameters of the function whose body the braces are.
func functionStart(b brackets) (start int, ok bool) {
	name, between := lex.LastWord(b.parens.lead), b.lead[min(b.parens.end, len(b.lead)):]
	typed := b.parens.end > 0 && strings.HasPrefix(between, ":")
	if arrow, ok := strings.CutSuffix(b.lead, "=>"); ok {
		if typed || b.parens.end > 0 && len(between) <= len(" =>") {
			return b.parens.start, true
		}
		arrow = strings.TrimSuffix(arrow, " ")
		return len(arrow) - len(lex.LastWord(arrow)), true
	}
	if isControl(name) || name == "await" {
		return 0, false
	}
	return len(b.parens.lead) - len(name), b.parens.end > 0 && between == "" || typed && (endsOperand(b.lead) || lex.EndsWith(b.lead, ">", "void"))
}
