package lang

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
)

func (r rustReader) function(n syntax.Node) *node {
	f := &node{Op: facts.Lambda, Line: n.Line(), Type: r.expression(n.Field("return_type"))}
	for p := range n.Field("parameters").Children() {
		if kind := p.Kind(); kind == "parameter" || kind == "identifier" {
			parameter := r.pattern(p)
			parameter.Type = r.expression(p.Field("type"))
			f.Args = append(f.Args, parameter)
		}
	}
	if body := n.Field("body"); r.keepsBody(n.Start(), n.End(), count(body)) {
		f.Body = []*node{wrap(facts.Return, r.expression(body))}
	}
	return f
}

func (r rustReader) pattern(n syntax.Node) *node {
	switch n.Kind() {
	case "identifier":
		return declare(n.Text(), nil)
	case "parameter":
		return r.pattern(n.Field("pattern"))
	case "mut_pattern":
		return r.pattern(n.Child("identifier"))
	case "tuple_pattern":
		return unpack(each(n, r.pattern)...)
	}
	return declare("", nil)
}

func (r rustReader) expression(n syntax.Node) *node {
	switch n.Kind() {
	case "identifier", "type_identifier", "self":
		return name(n.Text())
	case "crate", "super":
		return load(n.Text())
	case "string_literal", "raw_string_literal":
		return literal(n.Child("string_content").Text())
	case "scoped_identifier", "scoped_type_identifier":
		if n.Field("path").Kind() == "self" {
			return rustPath(n.Text())
		}
		return member(r.expression(n.Field("path")), n.Field("name").Text())
	case "field_expression":
		return member(r.expression(n.Field("value")), n.Field("field").Text())
	case "generic_type":
		return &node{Op: facts.Index, X: r.expression(n.Field("type")), Args: each(n.Field("type_arguments"), r.expression)}
	case "reference_expression":
		return r.expression(n.Field("value"))
	case "reference_type":
		return r.expression(n.Field("type"))
	case "generic_function", "parenthesized_expression", "await_expression", "try_expression", "else_clause":
		return r.expression(n.Nth(0))
	case "async_block":
		return r.expression(n.Child("block"))
	case "call_expression":
		arguments := n.Field("arguments")
		return &node{Op: facts.Call, X: r.expression(n.Field("function")), Args: each(arguments, r.expression), Line: arguments.Line()}
	case "macro_invocation":
		return r.macro(n)
	case "closure_expression":
		return r.function(n)
	case "array_expression", "tuple_expression":
		if !r.isData(n.Start(), n.End()) {
			return group(facts.List, each(n, r.expression)...)
		}
	case "block":
		return block(nil, r.items(nil, n, nil, false))
	case "if_expression":
		return group(facts.Either, r.expression(n.Field("consequence")), r.expression(n.Field("alternative")))
	case "match_expression":
		return group(facts.Either, each(n.Field("body"), func(arm syntax.Node) *node { return r.expression(arm.Field("value")) })...)
	case "for_expression":
		return &node{Op: facts.Loop, X: r.expression(n.Field("value")), Args: []*node{r.pattern(n.Field("pattern"))}, Body: r.items(nil, n.Field("body"), nil, false)}
	case "assignment_expression":
		return assign(r.expression(n.Field("left")), r.expression(n.Field("right")))
	case "return_expression":
		return wrap(facts.Return, r.expression(n.Nth(0)))
	}
	return nil
}

// macro lowers the few macros whose arguments are plain paths and strings.
func (r rustReader) macro(n syntax.Node) *node {
	tokens := n.Child("token_tree")
	if len(tokens.Text()) < 2 {
		return nil
	}
	paths := func(list string) (args []*node) {
		for item := range strings.SplitSeq(list, ",") {
			if item = strings.TrimSpace(item); item != "" && !strings.ContainsAny(item, " \"(\n") {
				args = append(args, rustPath(item))
			}
		}
		return args
	}
	switch macro := r.expression(n.Field("macro")); macro.Last() {
	case "routes":
		return &node{Op: facts.Call, X: macro, Args: paths(tokens.Text()[1 : len(tokens.Text())-1]), Line: n.Line()}
	case "concat", "concatcp":
		return group(facts.Concat, each(tokens, r.expression)...)
	case "format":
		first := tokens.Nth(0)
		if first.Kind() == "string_literal" {
			return rustFormat(first.Child("string_content").Text(), paths(r.source[first.End():max(first.End(), tokens.End()-1)]))
		}
	}
	return nil
}

func rustFormat(format string, values []*node) *node {
	joined := group(facts.Concat)
	for format != "" {
		open := strings.IndexAny(format, "{}")
		end := strings.IndexByte(format[open+1:], '}') + open + 1
		switch {
		case open >= 0 && open+1 < len(format) && format[open+1] == format[open]:
			joined.Args, format = append(joined.Args, literal(format[:open+1])), format[open+2:]
		case open < 0 || end == open:
			joined.Args, format = append(joined.Args, literal(format)), ""
		default:
			value := name(format[open+1 : end])
			if value.Text == "" && len(values) > 0 {
				value, values = values[0], values[1:]
			}
			joined.Args, format = append(joined.Args, literal(format[:open]), value), format[end+1:]
		}
	}
	return joined
}
