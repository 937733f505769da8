package lang

import (
	"cmp"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
)

var rust = Language{Name: "Rust", Family: "rust", extensions: []string{".rs"}, grammar: syntax.Rust, readTree: readRust, dialect: &rustDialect, inlineTests: true, signs: []string{"oute"}}

type rustReader struct{ *reader }

func readRust(r *reader, root syntax.Node) []*node {
	var doc strings.Builder
	for n := range root.Children() {
		if strings.HasPrefix(n.Text(), "//!") || strings.HasPrefix(n.Text(), "/*!") {
			doc.WriteString(n.Text())
		}
	}
	r.file.Purpose = fileSummary(doc.String())
	return rustReader{r}.items(nil, root, nil, true)
}

var rustKinds = [...]struct {
	item string
	kind facts.Kind
}{
	{"function_item", facts.Function}, {"macro_definition", facts.Function}, {"struct_item", facts.Type}, {"union_item", facts.Type},
	{"type_item", facts.Type}, {"enum_item", facts.Enum}, {"trait_item", facts.Interface}, {"const_item", facts.Constant},
	{"static_item", facts.Variable}, {"mod_item", facts.Module},
}

// items lowers a file, an inline module, a block or, with an owner, an impl block.
func (r rustReader) items(sketch []*node, list syntax.Node, owner *node, define bool) []*node {
	var attributes []syntax.Node
	doc := ""
	r.documented(list, func(n syntax.Node, comment string) {
		if len(attributes) == 0 {
			doc = comment
		}
		if n.Kind() == "attribute_item" {
			attributes = append(attributes, n.Nth(0))
			return
		}
		if define {
			r.defineItem(n, owner.Last(), doc)
		}
		isTest := false
		var tags []*node
		for _, a := range attributes {
			isTest = isTest || a.Text() == "cfg(test)" || strings.HasSuffix(a.Nth(0).Text(), "test")
			if a.Nth(0).Text() == "utoipa::path" {
				tags = append(tags, r.openAPIPath(a))
			}
		}
		if attributes = nil; isTest {
			return
		}
		start := len(sketch)
		if sketch = r.statement(sketch, n, define); len(sketch) > start && n.Kind() == "function_item" {
			f := sketch[start]
			f.Doc, f.Tags = summary(doc), tags
			if owner != nil {
				f.X = &node{Op: facts.Declare, Text: "self", Type: owner}
			}
		}
	})
	return sketch
}

// openAPIPath lowers #[utoipa::path(get, path = "/x")] to a call of its verbs and path.
func (r rustReader) openAPIPath(attribute syntax.Node) *node {
	tag := &node{Op: facts.Call, X: name("utoipa_path"), Line: attribute.Line()}
	previous := ""
	for token := range attribute.Field("arguments").Children() {
		switch {
		case previous == "path" && tag.Option("path") == nil:
			tag.Args = append(tag.Args, pair("path", r.expression(token)))
		case previous == "method":
			tag.Args = append(tag.Args, each(token, r.expression)...)
		case previous == "security":
			tag.Args = append(tag.Args, pair("security", group(facts.List, r.securitySchemes(token)...)))
		case token.Kind() == "identifier" && previous == "":
			tag.Args = append(tag.Args, name(token.Text()))
		}
		previous = token.Text()
	}
	return tag
}

func (r rustReader) securitySchemes(tokens syntax.Node) []*node {
	return each(tokens, func(scheme syntax.Node) *node { return r.expression(scheme.Nth(0)) })
}

func (r rustReader) defineItem(n syntax.Node, owner, comment string) {
	for _, k := range rustKinds {
		if k.item != n.Kind() {
			continue
		}
		ident, end := n.Field("name"), n.Field("body")
		d := facts.Definition{Name: ident.Text(), Kind: k.kind, Line: ident.Line(), Exported: n.Child("visibility_modifier").Exists()}
		if owner != "" {
			if k.kind != facts.Function {
				return
			}
			d.Kind, d.Parent = facts.Method, owner
		}
		if !end.Exists() {
			end = n.Field("value")
		}
		if k.item == "macro_definition" {
			end = n.Child("macro_rule")
		}
		r.file.Main = r.file.Main || d.FullName() == "main" && d.Kind == facts.Function
		r.define(d, before(n, end))
		r.describe(d.FullName(), comment)
	}
}

func (r rustReader) statement(body []*node, n syntax.Node, topLevel bool) []*node {
	ident := n.Field("name").Text()
	switch n.Kind() {
	case "use_declaration":
		return r.use(body, n.Field("argument"), "")
	case "mod_item":
		if inline := n.Field("body"); inline.Exists() {
			return append(body, &node{Op: facts.Struct, Text: ident, Body: r.items(nil, inline, nil, false)})
		}
		r.imports("self::" + ident)
		return body
	case "function_item":
		f := r.function(n)
		f.Text = ident
		return append(body, f)
	case "struct_item":
		return append(body, &node{Op: facts.Struct, Text: ident, Line: n.Line()})
	case "impl_item":
		return r.items(body, n.Field("body"), cmp.Or(r.expression(n.Field("type")), name(n.Field("type").Text())), topLevel)
	case "const_item", "static_item":
		return append(body, declare(ident, r.expression(n.Field("value"))))
	case "type_item":
		return append(body, declare(ident, r.expression(n.Field("type"))))
	case "let_declaration":
		variable := r.pattern(n.Field("pattern"))
		variable.X = unlessSecret(variable.Text, r.expression(n.Field("value")))
		return append(body, variable)
	case "expression_statement":
		return add(body, r.expression(n.Nth(0)))
	}
	return add(body, r.expression(n))
}

// use binds the names of a use tree whose enclosing path is prefix.
func (r rustReader) use(body []*node, n syntax.Node, prefix string) []*node {
	local := ""
	switch n.Kind() {
	case "scoped_use_list":
		return r.use(body, n.Field("list"), prefix+n.Field("path").Text()+"::")
	case "use_list":
		for item := range n.Children() {
			if !item.IsComment() {
				body = r.use(body, item, prefix)
			}
		}
		return body
	case "use_wildcard":
		full := strings.TrimSuffix(prefix+n.Nth(0).Text(), "::")
		r.imports(full)
		return append(body, wrap(facts.LoadAll, rustPath(full)))
	case "use_as_clause":
		local, n = n.Field("alias").Text(), n.Field("path")
	}
	full := strings.TrimSuffix(prefix+n.Text(), "::self")
	r.imports(full)
	target := rustPath(full)
	if local == "" {
		local = target.Text
	}
	return append(body, declare(local, target))
}

func rustPath(full string) (path *node) {
	for part := range strings.SplitSeq(strings.TrimPrefix(full, "::"), "::") {
		switch {
		case path != nil:
			path = member(path, part)
		case part == "crate" || part == "super" || part == "self":
			path = load(part)
		default:
			path = name(part)
		}
	}
	return path
}
