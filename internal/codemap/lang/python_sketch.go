package lang

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
)

func (p pythonReader) statements(body []*node, parent syntax.Node) []*node {
	for n := range parent.Children() {
		switch kind := n.Kind(); kind {
		case "import_statement", "import_from_statement":
			body = p.importStatement(body, n)
		case "function_definition", "class_definition":
			body = append(body, p.definition(n, n))
		case "decorated_definition":
			body = append(body, p.definition(n.Field("definition"), n))
		case "expression_statement":
			if e := p.expression(n.Nth(0)); !e.Is(facts.String) {
				body = add(body, e)
			}
		case "return_statement":
			body = append(body, wrap(facts.Return, p.expression(n.Nth(0))))
		case "for_statement":
			body = append(body, &node{Op: facts.Loop, X: p.expression(n.Field("right")), Args: []*node{p.pattern(n.Field("left"))}, Body: p.statements(nil, n.Field("body"))})
		default:
			if isPythonBranch(kind) {
				body = p.statements(body, n)
			}
		}
	}
	return body
}

// definition lowers a function or class; whole is the same with its decorators.
func (p pythonReader) definition(n, whole syntax.Node) *node {
	body := n.Field("body")
	d := &node{Op: facts.Lambda, Text: n.Field("name").Text(), Line: n.Line(), Doc: summary(docstring(body))}
	for child := range whole.Children() {
		if child.Kind() == "decorator" {
			d.Tags = add(d.Tags, p.expression(child.Nth(0)))
		}
	}
	if n.Kind() == "class_definition" {
		d.Op, d.Args, d.Body = facts.Struct, each(n.Field("superclasses"), p.expression), p.statements(nil, body)
		for _, method := range d.Body {
			if method.Is(facts.Lambda) && len(method.Args) > 0 && method.Tag("staticmethod") == nil {
				method.X, method.Args = method.Args[0], method.Args[1:]
			}
		}
		return d
	}
	d.Args, d.Type, d.Verbs = each(n.Field("parameters"), p.pattern), p.expression(n.Field("return_type")), testedVerbs(body.Text())
	start := n.Start()
	if d.Tag("declared_attr") != nil {
		start = whole.Start()
	}
	if p.keepsBody(start, n.End(), count(body)) {
		d.Body = p.statements(nil, body)
	}
	return d
}

func (p pythonReader) pattern(n syntax.Node) *node {
	switch n.Kind() {
	case "identifier":
		return declare(n.Text(), nil)
	case "pattern_list", "tuple_pattern", "list_pattern":
		return unpack(each(n, p.pattern)...)
	case "list_splat_pattern", "keyword_separator":
		return &node{Op: facts.Declare, Text: n.Nth(0).Text(), Tags: []*node{name("rest")}}
	case "dictionary_splat_pattern":
		return &node{Op: facts.Declare, Text: n.Nth(0).Text(), Tags: []*node{name("keywords")}}
	case "typed_parameter", "default_parameter", "typed_default_parameter":
		parameter := p.pattern(n.Nth(0))
		parameter.X, parameter.Type = unlessSecret(parameter.Text, p.expression(n.Field("value"))), p.expression(n.Field("type"))
		return parameter
	}
	return declare("", nil)
}

func (p pythonReader) expression(n syntax.Node) *node {
	switch n.Kind() {
	case "identifier", "none":
		return name(n.Text())
	case "true", "false":
		return name(n.Kind())
	case "string", "concatenated_string":
		return p.text(n)
	case "attribute":
		return member(p.expression(n.Field("object")), n.Field("attribute").Text())
	case "subscript":
		parts := each(n, p.expression)
		return &node{Op: facts.Index, X: parts[0], Args: parts[1:]}
	case "generic_type":
		return &node{Op: facts.Index, X: p.expression(n.Nth(0)), Args: each(n.Nth(1), p.expression)}
	case "type", "parenthesized_expression", "await", "union_type":
		return p.expression(n.Nth(0))
	case "call":
		return p.call(n)
	case "keyword_argument", "pair":
		key, value := unquote(n.Nth(0).Text()), n.Nth(1)
		if key == "summary" && value.Kind() == "string" {
			return pair(key, prose(value.Child("string_content").Text()))
		}
		return pair(key, p.expression(value))
	case "list_splat", "dictionary_splat":
		return wrap(facts.Spread, p.expression(n.Nth(0)))
	case "list", "tuple", "set", "expression_list":
		if !p.isData(n.Start(), n.End()) {
			return group(facts.List, each(n, p.expression)...)
		}
	case "dictionary":
		if !p.isData(n.Start(), n.End()) {
			return group(facts.Record, each(n, p.expression)...)
		}
	case "list_comprehension":
		clause := n.Child("for_in_clause")
		return &node{Op: facts.Loop, X: p.expression(clause.Field("right")), Args: []*node{p.pattern(clause.Field("left"))}, Body: []*node{p.expression(n.Field("body"))}}
	case "boolean_operator":
		return group(facts.Either, p.expression(n.Nth(0)), p.expression(n.Nth(1)))
	case "conditional_expression":
		return group(facts.Either, p.expression(n.Nth(0)), p.expression(n.Nth(2)))
	case "binary_operator":
		return p.binary(n)
	case "lambda":
		return &node{Op: facts.Lambda, Line: n.Line(), Args: each(n.Field("parameters"), p.pattern)}
	case "augmented_assignment":
		target := p.expression(n.Field("left"))
		return assign(target, group(facts.Concat, target, p.expression(n.Field("right"))))
	case "assignment":
		left, value := n.Field("left"), p.expression(n.Field("right"))
		if left.Kind() == "attribute" || left.Kind() == "subscript" {
			return assign(p.expression(left), value)
		}
		variable := p.pattern(left)
		variable.X, variable.Type, variable.Line = unlessSecret(variable.Text, value), p.expression(n.Field("type")), n.Line()
		return variable
	}
	return nil
}

func (p pythonReader) text(n syntax.Node) *node {
	joined := group(facts.Concat)
	for part := range n.Children() {
		switch part.Kind() {
		case "string":
			joined.Args = append(joined.Args, p.text(part))
		case "interpolation":
			joined.Args = append(joined.Args, p.expression(part.Nth(0)))
		case "string_content":
			text := part.Text()
			if part.Child("escape_interpolation").Exists() {
				text = strings.ReplaceAll(strings.ReplaceAll(text, "{{", "{"), "}}", "}")
			}
			joined.Args = append(joined.Args, literal(text))
		}
	}
	switch {
	case len(joined.Args) == 0:
		return literal("")
	case len(joined.Args) == 1 && !n.Child("interpolation").Exists():
		return joined.Args[0]
	}
	return joined
}

func (p pythonReader) call(n syntax.Node) *node {
	arguments := n.Field("arguments")
	call := &node{Op: facts.Call, X: p.expression(n.Field("function")), Line: arguments.Line()}
	if arguments.Kind() == "argument_list" {
		call.Args = each(arguments, p.expression)
	}
	if call.X.Is(facts.Member) && call.X.Text == "format" && call.X.X.Is(facts.String) {
		for i, arg := range call.Args {
			if arg.Is(facts.Pair) {
				call.Args[i] = arg.X
			}
		}
		return formatted(call.X.X.Text, bracedField, call.Args)
	}
	return call
}

func bracedField(rest string) int {
	if rest[0] != '{' {
		return 0
	}
	return strings.IndexByte(rest, '}') + 1
}

func (p pythonReader) binary(n syntax.Node) *node {
	l, r := n.Field("left"), n.Field("right")
	if !l.Exists() || !r.Exists() {
		return nil
	}
	left, right := p.expression(l), p.expression(r)
	switch operator := strings.TrimLeft(p.source[l.End():r.Start()], " \t\r\n\\"); {
	case strings.HasPrefix(operator, "+"):
		return group(facts.Concat, left, right)
	case strings.HasPrefix(operator, "|"):
		return left
	case strings.HasPrefix(operator, "%") && left.Is(facts.String):
		if right.Is(facts.List) {
			return formatted(left.Text, percentVerb, right.Args)
		}
		return formatted(left.Text, percentVerb, []*node{right})
	}
	return nil
}
