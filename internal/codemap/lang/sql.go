package lang

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// SQL files have nothing but their schema statements, which are looked for in
// every language: many programs keep their migrations in strings.
var sql = Language{Name: "SQL", Family: "sql", extensions: []string{".sql"}, read: func(*reader) []*node { return nil }}

// schemaStatements lowers CREATE, ALTER and DROP TABLE, but for those that undo a migration.
func schemaStatements(source string) (statements []*node) {
	line, counted, read := 1, 0, 0
	undoing := false
	for _, at := range offsets(source, []string{" TABLE", " table ", " Table "}) {
		if at < read {
			continue
		}
		start := strings.LastIndexByte(source[:at], '\n') + 1
		start = max(start, read, at-maxLiteral)
		lead := strings.ToLower(source[start:at])
		action := lead[strings.LastIndexFunc(lead, func(c rune) bool { return c < 'a' || c > 'z' })+1:]
		if action == "unlogged" {
			action = "create"
		}
		if action != "create" && action != "alter" && action != "drop" && action != "rename" || lex.Contains(lead, "--", "//", "# ", "* ") {
			continue
		}
		undoing = direction(source[counted:at], undoing)
		line, counted = line+strings.Count(source[counted:at], "\n"), at
		tokens := &sqlTokens{rest: source[at+len(" table"):]}
		found := tokens.statement(action)
		read = len(source) - len(tokens.rest)
		for _, s := range found {
			if s.Line = line; !undoing && s.Text != "" {
				statements = append(statements, s)
			}
		}
	}
	return statements
}

// direction reports whether text leaves off in the part of a migration that undoes it.
func direction(text string, undoing bool) bool {
	last := func(marks ...string) (at int) {
		for _, mark := range marks {
			at = max(at, strings.LastIndex(text, mark)+1)
		}
		return at
	}
	down := last("goose Down", "migrate Down", "migrate:down", "func down", "func Down", " down(", ".down ", "def downgrade", "def down", "reverse_sql", "create above / drop below")
	up := last("goose Up", "migrate Up", "migrate:up", "func up", "func Up", " up(", ".up ", "def upgrade", "RunSQL(")
	return down > up || down == up && undoing
}

// sqlTokens reads words and marks. Quoted names lose their quotes, and the end of a statement is "".
type sqlTokens struct {
	rest   string
	quoted bool // the last token was a quoted name
}

func (t *sqlTokens) next() string {
	t.quoted = false
	for {
		t.rest = strings.TrimLeft(t.rest, " \t\r\n\\")
		switch {
		case strings.HasPrefix(t.rest, "--"):
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		case strings.HasPrefix(t.rest, "/*"):
			_, t.rest, _ = strings.Cut(t.rest, "*/")
		case t.rest == "" || t.rest[0] == ';':
			return ""
		default:
			return t.word()
		}
	}
}

func (t *sqlTokens) word() (word string) {
	first, start := t.rest[0], 0
	quote := strings.IndexByte("\"`['", first)
	if quote >= 0 {
		start = 1
	}
	end := start
	for end < len(t.rest) && (lex.IsWordByte(t.rest[end]) || quote >= 0 && end > 1 && t.rest[end] == '-') {
		end++
	}
	rest := strings.TrimPrefix(t.rest[end:], `\`)
	switch {
	case quote < 0:
		end = max(end, 1)
		word, t.rest = t.rest[:end], t.rest[end:]
	case end > 1 && rest != "" && rest[0] == "\"`]'"[quote]:
		word, t.rest, t.quoted = t.rest[1:end], rest[1:], true
	case first == '\'':
		_, t.rest, _ = strings.Cut(t.rest[1:], "'")
		word = "'"
	case first == '[':
		word, t.rest = "[", t.rest[1:]
	} // else the quote ends the string that held the statement
	return word
}

// skip consumes a run of keywords, if it comes next.
func (t *sqlTokens) skip(keywords ...string) bool {
	saved := *t
	for _, keyword := range keywords {
		if !strings.EqualFold(t.next(), keyword) || t.quoted {
			*t = saved
			return false
		}
	}
	return true
}

// name reads a name and drops its schema. It is "" if the program fills it in.
func (t *sqlTokens) name() string {
	_ = t.skip("if", "not", "exists") || t.skip("if", "exists")
	t.skip("only")
	word := t.next()
	for t.skip(".") {
		word = t.next()
	}
	if word == "" || !lex.IsWordByte(word[0]) || t.rest != "" && strings.IndexByte("%{$", t.rest[0]) >= 0 {
		return ""
	}
	return word
}

// clause reads up to the next comma or closing bracket at this depth, and says which ended it.
func (t *sqlTokens) clause() (words []string, end string) {
	for depth := 0; ; {
		word := t.next()
		switch {
		case word == "", depth == 0 && (word == "," || word == ")"):
			return words, word
		case word == "(":
			depth++
		case word == ")":
			depth--
		}
		words = append(words, word)
	}
}

func (t *sqlTokens) statement(action string) (statements []*node) {
	table := t.name()
	change := func(action string, x *node, columns ...*node) {
		statements = append(statements, &node{Op: facts.Schema, Text: table, Doc: action, X: x, Body: columns})
	}
	switch {
	case action == "drop":
		for change("drop", nil); t.skip(","); change("drop", nil) {
			table = t.name()
		}
	case action == "rename" && t.skip("to"):
		change("rename", name(t.name()))
	case action == "create" && t.skip("("):
		var columns []*node
		for end := ","; end == ","; {
			var read []*node
			read, end = t.column()
			columns = append(columns, read...)
		}
		change("create", nil, columns...)
	case action == "alter":
		for end := ","; end == ","; {
			switch {
			case t.skip("add"):
				t.skip("column")
				var columns []*node
				columns, end = t.column()
				change("add", nil, columns...)
				continue
			case t.skip("rename", "to"):
				change("rename", name(t.name()))
			case t.skip("rename", "constraint"), t.skip("drop", "constraint"):
			case t.skip("rename"), t.skip("change"):
				t.skip("column")
				old := declare(t.name(), nil)
				t.skip("to")
				change("rename column", name(t.name()), old)
			case t.skip("drop"):
				t.skip("column")
				change("drop column", nil, declare(t.name(), nil))
			}
			_, end = t.clause()
		}
	}
	return statements
}

// column reads a column or a constraint. A constraint gives the columns that it names, without types.
func (t *sqlTokens) column() (columns []*node, end string) {
	if t.skip("constraint") {
		t.next()
	}
	saved := *t
	first := t.name()
	keyword := strings.ToLower(first)
	if t.quoted {
		keyword = ""
	}
	if first == "" {
		*t = saved
	}
	words, end := t.clause()
	find := func(keyword string) int {
		return slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, keyword) })
	}
	switch {
	case keyword == "primary" || keyword == "foreign":
		for _, word := range words[find("(")+1 : max(find("(")+1, find(")"))] {
			if word != "," {
				columns = append(columns, declare(word, nil))
			}
		}
	case first == "" || slices.Contains([]string{"unique", "check", "exclude", "like", "fulltext", "spatial"}, keyword):
	case (keyword == "key" || keyword == "index") && find("(") >= 0 && find("(") < 2 && len(words) > find("(")+1 && words[find("(")+1][0] > '9':
	default:
		column := declare(first, nil)
		if column.Type = name(""); len(words) > 0 {
			column.Type.Text = strings.ToLower(words[0])
		}
		columns = append(columns, column)
	}
	for _, column := range columns {
		if keyword == "primary" || find("primary") >= 0 {
			column.Tags = []*node{name("primary")}
		}
		if at := find("references") + 1; at > 0 && at < len(words) {
			if at+2 < len(words) && words[at+1] == "." {
				at += 2
			}
			column.X = name(words[at])
		}
	}
	return columns, end
}
