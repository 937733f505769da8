package lang

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Most of a file is bodies that the map does not look into, and finding where
// one ends is a hundred times quicker than parsing it. A skimmer knows no more
// than brackets, comments and literals, and only proposes folds: if they upset
// the parser, or a reader wants what is in one, the whole file is parsed.
type skimmer struct {
	*reader
	*dialect
	at    int
	depth int
	lost  bool // the source is not as the dialect expects
	folds []syntax.Fold
	loads []int // where imports are, which count wherever they stand
	// The last run of comments, with the space before and between them.
	commentsStart, commentsEnd int
	conditionEnd               int // of the last parentheses after which a statement starts
}

// dialect is what a skimmer knows of a language.
type dialect struct {
	skim func(*skimmer)
	// marks are the bytes that may start a bracket, a comment or a literal.
	marks byteSet
	// pass moves past the mark at hand, which is no bracket, and what it starts.
	pass func(*skimmer)
	// needless, if set, reports whether the brackets that have just closed can be folded.
	needless func(*skimmer, brackets) bool
}

// brackets is a pair of them, and what came before it at the same depth.
type brackets struct {
	opening byte
	start   int
	lead    string // the source up to the last token before them
	since   int    // the end of the last braces or comment, or the start of what holds them
	parens  parens // the last since the last body
	within  byte   // the bracket that closes what holds them
}

type parens struct {
	lead       string
	start, end int
}

type byteSet [256]bool

const maxNesting = 200

func (r *reader) folds(d *dialect) []syntax.Fold {
	if d == nil {
		return nil
	}
	s := &skimmer{reader: r, dialect: d}
	s.folds = make([]syntax.Fold, 0, 64)
	if d.skim(s); s.lost {
		return nil
	}
	return s.folds
}

func (s *skimmer) giveUp() { s.at, s.lost = len(s.source), true }

func (s *skimmer) ahead(text string) bool { return strings.HasPrefix(s.source[s.at:], text) }

// lead is the source up to the last token before the one at hand.
func (s *skimmer) lead() string {
	end := s.at
	for end > s.commentsEnd && s.source[end-1] <= ' ' {
		end--
	}
	if end == s.commentsEnd {
		end = s.commentsStart
	}
	return s.source[:end]
}

// fold replaces the source from start to end, and the folds within it, unless it imports something.
func (s *skimmer) fold(start, end int, stub string) {
	if anyWithin(s.loads, start, end) {
		return
	}
	from := len(s.folds)
	for from > 0 && s.folds[from-1].Start >= start {
		from--
	}
	to := from
	for to < len(s.folds) && s.folds[to].Start < end {
		to++
	}
	s.folds = slices.Replace(s.folds, from, to, syntax.Fold{Start: start, End: end, Stub: stub})
}

// toMark moves to the next mark, and reports whether there is one.
func (s *skimmer) toMark() bool {
	source, marks, at := s.source, &s.marks, s.at
	for at < len(source) && !marks[source[at]] {
		at++
	}
	s.at = at
	return at < len(source)
}

// skimBraces skims a file of a language whose bodies are in braces.
func skimBraces(s *skimmer) { s.code(0) }

// code moves past the closing bracket, or with none to the end of the file.
func (s *skimmer) code(closing byte) {
	if s.depth++; s.depth > maxNesting {
		s.giveUp()
	}
	b := brackets{since: s.at, within: closing}
	for s.toMark() {
		switch c := s.source[s.at]; c {
		case closing:
			s.at++
			s.depth--
			return
		case ')', ']', '}':
			s.giveUp()
		case '(', '[', '{':
			b.opening, b.start, b.lead, b.since = c, s.at, s.lead(), max(b.since, s.commentsEnd)
			empty := s.enter()
			needless := s.needless != nil && !s.lost && s.needless(s, b)
			if needless {
				s.fold(b.start, s.at, empty)
			}
			switch {
			case c == '(':
				b.parens = parens{b.lead, b.start, s.at}
			case c == '{' && needless:
				b.since, b.parens = s.at, parens{}
			case c == '{':
				b.since = s.at
			}
		default:
			s.pass(s)
		}
	}
	s.lost = s.lost || closing != 0 && closing != '\n'
}

// enter moves past the bracket at hand and all that it holds, and gives the empty pair.
func (s *skimmer) enter() (empty string) {
	switch s.source[s.at] {
	case '(':
		empty = "()"
	case '[':
		empty = "[]"
	default:
		empty = "{}"
	}
	s.at++
	s.code(empty[1])
	return empty
}

// past moves to just after the next text.
func (s *skimmer) past(text string) {
	if i := strings.Index(s.source[s.at:], text); i >= 0 {
		s.at += i + len(text)
	} else {
		s.giveUp()
	}
}

// quoted moves past the string at hand, in which a backslash escapes.
func (s *skimmer) quoted(quote string, spansLines bool) {
	source := s.source
	for at := s.at + len(quote); at < len(source); at++ {
		switch c := source[at]; {
		case c == '\\':
			if at++; strings.HasPrefix(source[at:], "\r\n") {
				at++
			}
		case c == quote[0] && strings.HasPrefix(source[at:], quote):
			s.at = at + len(quote)
			return
		case c == '\n' && !spansLines:
			at = len(source)
		}
	}
	s.giveUp()
}

// foldString moves past a string on one line, in a language whose reader takes it whole.
func (s *skimmer) foldString() {
	start := s.at
	s.quoted(s.source[start:start+1], false)
	s.fold(start, s.at, `""`)
}

// text moves past the string at hand, which spans lines if its quotes are tripled.
func (s *skimmer) text() {
	if s.ahead(`"""`) || s.ahead("'''") {
		s.quoted(s.source[s.at:s.at+3], true)
	} else {
		s.quoted(s.source[s.at:s.at+1], false)
	}
}

// comment moves past the comment at hand, which ends at end, and folds it if there is a stub.
func (s *skimmer) comment(end int, stub string) {
	if stub != "" {
		s.fold(s.at, end, stub)
	}
	s.commentsStart, s.commentsEnd, s.at = len(s.lead()), end, end
}

func (s *skimmer) lineEnd() int {
	line, _, _ := strings.Cut(s.source[s.at:], "\n")
	return s.at + len(line)
}

// slashComment moves past a comment in the style of C, if one is at hand.
func (s *skimmer) slashComment() bool {
	switch {
	case s.ahead("//"):
		s.comment(s.lineEnd(), "//")
	case s.ahead("/*"):
		if inside, _, closed := strings.Cut(s.source[s.at+2:], "*/"); closed {
			s.comment(s.at+len(inside)+4, "/**/")
		} else {
			s.giveUp()
		}
	default:
		return false
	}
	return true
}

// head is what stands before the brackets, as far back as could belong to their declaration.
func (b brackets) head() string { return b.lead[min(b.since, len(b.lead)):] }

func (b brackets) declares(keywords ...string) bool { return lex.Contains(b.head(), keywords...) }

// keepsBlock is keepsBody for the braces that have just closed. One that starts with a declaration is no short helper.
func (s *skimmer) keepsBlock(function int, b brackets) bool {
	if lex.StartsWith(strings.TrimSpace(s.source[b.start+1:s.at]), "const ", "let ", "var ") {
		return s.keepsBody(function, s.at, 2)
	}
	return s.keepsBody(function, s.at, 1)
}
