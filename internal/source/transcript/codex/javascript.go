package codex

import (
	"strconv"
	"strings"
)

type tokenKind int

const (
	other   tokenKind = iota // punctuation, or a template whose text is computed
	word                     // a name or number
	literal                  // a string; text is its value
)

// token is a piece of JavaScript.
type token struct {
	kind tokenKind
	text string
}

func (t token) is(text string) bool { return t.kind != literal && t.text == text }

// maxScript is how much of a script is read. Longer ones hold patches.
const maxScript = 256 << 10

func tokenise(source string) []token {
	source = source[:min(len(source), maxScript)]
	tokens := make([]token, 0, min(len(source)/4, 256))
	for source != "" {
		t, size := token{other, source[:1]}, 1
		switch c := source[0]; {
		case c <= ' ':
			source = source[1:]
			continue
		case strings.HasPrefix(source, "//"):
			_, source, _ = strings.Cut(source, "\n")
			continue
		case strings.HasPrefix(source, "/*"):
			_, source, _ = strings.Cut(source, "*/")
			continue
		case c == '"' || c == '\'' || c == '`':
			t, size = quoted(source)
		case isWordByte(c):
			for size < len(source) && isWordByte(source[size]) {
				size++
			}
			t = token{word, source[:size]}
		}
		tokens, source = append(tokens, t), source[size:]
	}
	return tokens
}

func isWordByte(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c == '$' }

// quoted reads the string that source starts with, and says how long it was.
func quoted(source string) (token, int) {
	quote, kind := source[0], literal
	var text strings.Builder
	rest := source[1:]
	// Only a template spans lines. That keeps a quote in a regexp from running on.
	for rest != "" && rest[0] != quote && (rest[0] != '\n' || quote == '`') {
		if quote == '`' && strings.HasPrefix(rest, "${") {
			kind = other
		}
		if rest[0] != '\\' || len(rest) == 1 {
			n := 1
			for n < len(rest) && rest[n] != quote && rest[n] != '\\' && rest[n] != '\n' && rest[n] != '$' {
				n++
			}
			text.WriteString(rest[:n])
			rest = rest[n:]
		} else if r, _, tail, err := strconv.UnquoteChar(rest, 0); err == nil {
			text.WriteRune(r)
			rest = tail
		} else {
			text.WriteString(strings.TrimPrefix(rest[1:2], "\n"))
			rest = rest[2:]
		}
	}
	if kind == other || rest == "" || rest[0] != quote {
		return token{}, min(len(source)-len(rest)+1, len(source))
	}
	return token{kind, text.String()}, len(source) - len(rest) + 1
}

// toolCall recognises tools.name(…) at the start of tokens.
func toolCall(tokens []token) (name string, args []token) {
	if len(tokens) < 4 || !tokens[0].is("tools") || !tokens[1].is(".") || !tokens[3].is("(") {
		return "", nil
	}
	depth := 0
	for i, t := range tokens {
		if t.is("(") {
			depth++
		} else if t.is(")") {
			if depth--; depth == 0 {
				return tokens[2].text, tokens[4:i]
			}
		}
	}
	return "", tokens[4:]
}

// field returns the value of a key of an object, if that is a single token.
func field(object []token, key string) token {
	for i := 0; i+3 < len(object); i++ {
		if object[i].text == key && object[i+1].is(":") && (object[i+3].is(",") || object[i+3].is("}")) {
			return object[i+2]
		}
	}
	return token{}
}

// list returns the last array of strings among tokens: the commands of a loop.
func list(tokens []token) []string {
	var last, items []string
	open := false
	for i, t := range tokens {
		switch {
		case t.is("["):
			open, items = i > 0 && (tokens[i-1].is("=") || tokens[i-1].is("of") || tokens[i-1].is("(")), nil
		case t.is("]") && open && items != nil:
			open, last = false, items
		case t.kind == literal:
			items = append(items, t.text)
		case !t.is(","):
			open = false
		}
	}
	return last
}
