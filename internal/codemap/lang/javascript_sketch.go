package lang

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

func (s scriptReader) statements(n syntax.Node) (body []*node) {
	if n.Kind() != "statement_block" {
		return s.statement(nil, n, "")
	}
	s.documented(n, func(child syntax.Node, comment string) { body = s.statement(body, child, comment) })
	return body
}

func (s scriptReader) statement(body []*node, n syntax.Node, comment string) []*node {
	switch n.Kind() {
	case "import_statement":
		return s.importStatement(body, n)
	case "export_statement":
		return s.exportStatement(body, n, comment)
	case "function_declaration":
		f := s.function(n)
		f.Text, f.Doc = n.Field("name").Text(), summary(comment)
		return append(body, f)
	case "class_declaration", "abstract_class_declaration":
		return append(body, s.class(n))
	case "enum_declaration":
		return append(body, declare(n.Field("name").Text(), group(facts.Record, each(n.Field("body"), func(entry syntax.Node) *node {
			return pair(entry.Field("name").Text(), s.expression(entry.Field("value")))
		})...)))
	case "lexical_declaration", "variable_declaration":
		for declarator := range n.Children() {
			body = s.variable(body, declarator, comment)
		}
	case "expression_statement":
		e := s.expression(n.Nth(0))
		if e.Is(facts.Call) && strings.HasPrefix(comment, "/**") {
			e.Doc = summary(comment)
		}
		return add(body, e)
	case "return_statement":
		return append(body, wrap(facts.Return, s.expression(n.Nth(0))))
	case "statement_block":
		return add(body, block(nil, s.statements(n)))
	case "if_statement":
		return append(body, s.branches(n)...)
	case "switch_statement":
		subject := s.expression(n.Field("value"))
		var values []*node
		for clause := range n.Field("body").Children() {
			values = append(values, s.expression(clause.Field("value")))
			if inner := s.statement(nil, clause, ""); len(inner) > 0 { // else it falls through
				body, values = append(body, ifVerb(subject, true, values, inner)...), nil
			}
		}
	case "else_clause", "try_statement", "for_statement", "switch_case", "switch_default":
		for child := range n.Children() {
			body = s.statement(body, child, "")
		}
	case "for_in_statement":
		return append(body, &node{Op: facts.Loop, X: s.expression(n.Field("right")), Args: []*node{s.pattern(n.Field("left"))}, Body: s.statements(n.Field("body"))})
	}
	return body
}

func (s scriptReader) branches(n syntax.Node) []*node {
	then, otherwise := s.statement(nil, n.Field("consequence"), ""), s.statement(nil, n.Field("alternative"), "")
	test := n.Field("condition").Nth(0)
	if left, right := test.Field("left"), test.Field("right"); left.Exists() && right.Kind() == "string" {
		subject, values, equal := s.expression(left), []*node{s.expression(right)}, !strings.Contains(s.source[left.End():right.Start()], "!")
		then, otherwise = ifVerb(subject, equal, values, then), ifVerb(subject, !equal, values, otherwise)
	}
	return append(then, otherwise...)
}

func (s scriptReader) variable(body []*node, n syntax.Node, comment string) []*node {
	if n.Kind() != "variable_declarator" {
		return body
	}
	variable, value := s.pattern(n.Field("name")), s.expression(n.Field("value"))
	if value.Is(facts.Member) && value.X.Is(facts.Load) && variable.Text == "" {
		for _, part := range variable.Args { // each name is an import, followed only when used
			part.X.X = member(value, part.Text)
			body = append(body, part.X)
		}
		return body
	}
	if value.Is(facts.Lambda) {
		value.Text, value.Doc = variable.Text, summary(comment)
	}
	variable.X, variable.Type, variable.Line = unlessSecret(variable.Text, value), s.expression(n.Field("type")), n.Line()
	return append(body, variable)
}

// pattern lowers what stands left of "=" in a declaration, or a parameter.
func (s scriptReader) pattern(n syntax.Node) *node {
	switch n.Kind() {
	case "required_parameter", "optional_parameter":
		p := s.pattern(n.Field("pattern"))
		p.X, p.Type = unlessSecret(p.Text, s.expression(n.Field("value"))), s.expression(n.Field("type"))
		p.Tags = append(p.Tags, s.decorators(n)...)
		return p
	case "rest_pattern":
		p := s.pattern(n.Nth(0))
		p.Tags = []*node{name("rest")}
		return p
	case "assignment_pattern", "object_assignment_pattern":
		return s.pattern(n.Field("left"))
	case "array_pattern":
		return unpack(each(n, s.pattern)...)
	case "object_pattern":
		return group(facts.Declare, each(n, func(entry syntax.Node) *node {
			if entry.Kind() == "pair_pattern" {
				return &node{Op: facts.Pair, Text: entry.Field("key").Text(), X: s.pattern(entry.Field("value"))}
			}
			part := s.pattern(entry)
			return &node{Op: facts.Pair, Text: part.Text, X: part}
		})...)
	case "identifier", "shorthand_property_identifier_pattern":
		return declare(n.Text(), nil)
	}
	return declare("", nil)
}

func (s scriptReader) decorators(n syntax.Node) (tags []*node) {
	for child := range n.Children() {
		if child.Kind() == "decorator" {
			tags = add(tags, s.expression(child.Nth(0)))
		}
	}
	return tags
}

func (s scriptReader) function(n syntax.Node) *node {
	body := n.Field("body")
	f := &node{Op: facts.Lambda, Line: n.Line(), Type: s.expression(n.Field("return_type")), Verbs: testedVerbs(body.Text())}
	switch {
	case body.Kind() == "statement_block":
		if s.keepsBody(n.Start(), n.End(), count(body)) {
			f.Body = s.statements(body)
		}
	case body.Kind() == "parenthesized_expression" || s.keepsBody(n.Start(), n.End(), 1) || strings.Contains(body.Text(), "Table"):
		f.Body = []*node{wrap(facts.Return, s.expression(body))}
	}
	if parameters := n.Field("parameters"); !parameters.Exists() {
		f.Args = []*node{s.pattern(n.Field("parameter"))}
	} else if len(f.Body) > 0 || hasDecorators(parameters.Text()) {
		f.Args = each(parameters, s.pattern)
	}
	return f
}

// hasDecorators also holds for annotations. Other parameters only matter to a function's body.
func hasDecorators(parameters string) bool { return strings.Contains(parameters, "@") }

func (s scriptReader) class(n syntax.Node) *node {
	class := &node{Op: facts.Struct, Text: n.Field("name").Text(), Line: n.Field("name").Line(), Tags: s.decorators(n)}
	class.Args = add(nil, s.expression(n.Child("class_heritage").Child("extends_clause").Field("value")))
	var tags []*node
	doc := ""
	s.documented(n.Field("body"), func(m syntax.Node, comment string) {
		if len(tags) == 0 {
			doc = comment
		}
		switch ident := m.Field("name").Text(); m.Kind() {
		case "decorator":
			tags = add(tags, s.expression(m.Nth(0)))
			return
		case "method_definition":
			method := s.function(m)
			method.Text, method.Tags, method.Doc, method.X = ident, tags, summary(doc), declare("this", nil)
			if strings.HasSuffix(before(m, m.Field("name")), "get ") {
				method.Tags = append(method.Tags, name("property"))
			}
			if ident == "constructor" {
				class.Body = append(class.Body, s.parameterProperties(m, method)...)
			}
			class.Body = append(class.Body, method)
		case "public_field_definition":
			field := declare(ident, s.expression(m.Field("value")))
			field.Type, field.Tags, field.Line = s.expression(m.Field("type")), s.decorators(m), m.Line()
			class.Body = append(class.Body, field)
		}
		tags = nil
	})
	return class
}

// parameterProperties spells out the fields that a constructor declares in its parameters.
func (s scriptReader) parameterProperties(n syntax.Node, constructor *node) (fields []*node) {
	for p := range n.Field("parameters").Children() {
		if ident := p.Field("pattern"); lex.Contains(before(p, ident), "private ", "public ", "protected ", "readonly ") && ident.Kind() == "identifier" {
			fields = append(fields, &node{Op: facts.Declare, Text: ident.Text(), Type: s.expression(p.Field("type"))})
			constructor.Body = append([]*node{assign(member(name("this"), ident.Text()), name(ident.Text()))}, constructor.Body...)
		}
	}
	return fields
}

func (s scriptReader) expression(n syntax.Node) *node {
	switch n.Kind() {
	case "identifier", "this", "super", "true", "false", "type_identifier", "predefined_type":
		return name(n.Text())
	case "string":
		return literal(strings.ReplaceAll(unquote(n.Text()), `\\`, `\`))
	case "number":
		if len(n.Text()) < 3 { // a version
			return literal(n.Text())
		}
	case "template_string":
		return group(facts.Concat, each(n, s.expression)...)
	case "string_fragment":
		return literal(n.Text())
	case "member_expression":
		return member(s.expression(n.Field("object")), n.Field("property").Text())
	case "nested_type_identifier":
		return member(s.expression(n.Field("module")), n.Field("name").Text())
	case "subscript_expression":
		return &node{Op: facts.Index, X: s.expression(n.Field("object")), Args: []*node{s.expression(n.Field("index"))}}
	case "generic_type":
		return &node{Op: facts.Index, X: s.expression(n.Field("name")), Args: each(n.Field("type_arguments"), s.expression)}
	case "array_type":
		return group(facts.List, s.expression(n.Nth(0)))
	case "parenthesized_expression", "await_expression", "as_expression", "satisfies_expression", "non_null_expression",
		"template_substitution", "type_annotation", "union_type":
		return s.expression(n.Nth(0))
	case "unary_expression":
		if strings.HasPrefix(n.Text(), "void") {
			return s.expression(n.Nth(0))
		}
	case "call_expression", "new_expression":
		return s.call(n)
	case "binary_expression":
		return s.binary(n)
	case "ternary_expression":
		return group(facts.Either, s.expression(n.Field("consequence")), s.expression(n.Field("alternative")))
	case "assignment_expression":
		return s.assignment(n)
	case "arrow_function", "function_expression":
		f := s.function(n)
		f.Text = n.Field("name").Text()
		return f
	case "class":
		return s.class(n)
	case "spread_element":
		return wrap(facts.Spread, s.expression(n.Nth(0)))
	case "array":
		if !s.isData(n.Start(), n.End()) {
			return group(facts.List, each(n, s.expression)...)
		}
	case "object":
		if !s.isData(n.Start(), n.End()) {
			return group(facts.Record, each(n, s.entry)...)
		}
	}
	return nil
}

func (s scriptReader) call(n syntax.Node) *node {
	if spec := loadedSpec(n); spec != "" {
		return member(load(spec), "default")
	}
	arguments := n.Field("arguments")
	call := &node{Op: facts.Call, X: s.expression(n.Nth(0)), Line: arguments.Line()}
	if arguments.Kind() == "arguments" {
		call.Args = each(arguments, s.expression)
	}
	return call
}

func (s scriptReader) binary(n syntax.Node) *node {
	left, right := n.Field("left"), n.Field("right")
	if !left.Exists() || !right.Exists() {
		return nil
	}
	switch strings.TrimSpace(s.source[left.End():right.Start()]) {
	case "+":
		return group(facts.Concat, s.expression(left), s.expression(right))
	case "||", "??":
		return group(facts.Either, s.expression(left), s.expression(right))
	case "&&":
		return s.expression(right)
	}
	return nil
}

func (s scriptReader) assignment(n syntax.Node) *node {
	left, value := n.Field("left"), s.expression(n.Field("right"))
	switch exported := commonExport(left.Text()); {
	case exported == "":
		return assign(s.expression(left), value)
	case value.Is(facts.Name) && value.Text == exported:
		return nil
	default:
		if value.Is(facts.Lambda) && exported != "default" {
			value.Text = exported
		}
		return declare(exported, value)
	}
}

func (s scriptReader) entry(n syntax.Node) *node {
	switch n.Kind() {
	case "pair":
		key, value := unquote(n.Field("key").Text()), n.Field("value")
		if key == "summary" && value.Kind() == "string" {
			return pair(key, prose(value.Text()))
		}
		return pair(key, s.expression(value))
	case "shorthand_property_identifier":
		return pair(n.Text(), name(n.Text()))
	case "method_definition":
		method := s.function(n)
		method.Text, method.X = n.Field("name").Text(), declare("this", nil)
		return pair(method.Text, method)
	}
	return s.expression(n)
}
