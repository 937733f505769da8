package lang

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
)

var java = Language{Name: "Java", Family: "java", extensions: []string{".java"}, grammar: syntax.Java, readTree: readJava, dialect: &javaDialect, gaps: []string{"case ", "instanceof "}}

type javaReader struct{ *reader }

func readJava(r *reader, root syntax.Node) (sketch []*node) {
	j := javaReader{r}
	r.documented(root, func(n syntax.Node, comment string) {
		switch n.Kind() {
		case "package_declaration":
			r.file.Package = n.Nth(count(n) - 1).Text()
			r.file.Purpose = fileSummary(comment)
		case "import_declaration":
			full := n.Nth(0).Text()
			dot := strings.LastIndexByte(full, '.')
			owner, last := full[:max(0, dot)], full[dot+1:]
			if n.Child("asterisk").Exists() {
				r.imports(full + ".*")
				sketch = append(sketch, wrap(facts.LoadAll, javaPath(full)))
			} else {
				r.imports(full)
				sketch = append(sketch, declare(last, member(javaPath(owner), last)))
			}
		default:
			sketch = add(sketch, j.class(n, "", comment))
		}
	})
	r.uses(javaClassNames(r))
	return sketch
}

// javaPath is a package, followed by the classes within it.
func javaPath(full string) *node {
	if dot := strings.LastIndexByte(full, '.'); dot >= 0 && isUpper(full[dot+1:]) {
		return member(javaPath(full[:dot]), full[dot+1:])
	}
	return load(full)
}

func (j javaReader) class(n syntax.Node, outer, comment string) *node {
	kind := facts.Class
	switch n.Kind() {
	case "class_declaration", "record_declaration":
	case "interface_declaration", "annotation_type_declaration":
		kind = facts.Interface
	case "enum_declaration":
		kind = facts.Enum
	default:
		return nil
	}
	class := j.declared(facts.Struct, n, kind, outer, false)
	j.describe(class.Text, comment)
	class.Args = each(n.Field("superclass"), j.expression)
	class.Args = append(class.Args, each(n.Field("interfaces").Nth(0), j.expression)...)
	class.Args = append(class.Args, each(n.Child("extends_interfaces").Nth(0), j.expression)...)
	body := n.Field("body")
	if kind == facts.Enum {
		body = body.Child("enum_body_declarations")
	}
	j.documented(body, func(m syntax.Node, comment string) {
		switch m.Kind() {
		case "method_declaration", "constructor_declaration":
			method := j.declared(facts.Lambda, m, facts.Method, class.Text, kind == facts.Interface)
			method.Doc, method.Type = summary(comment), j.expression(m.Field("type"))
			if parameters := m.Field("parameters"); j.sketch && hasDecorators(parameters.Text()) {
				method.Args = each(parameters, func(p syntax.Node) *node { return &node{Op: facts.Declare, Tags: j.modifiers(p)} })
			}
			j.file.Main = j.file.Main || method.Text == "main" && method.Tag("static") != nil
			class.Body = append(class.Body, method)
		case "field_declaration", "constant_declaration":
			for declarator := range m.Children() {
				if declarator.Role() == "declarator" {
					field := declare(declarator.Field("name").Text(), j.expression(declarator.Field("value")))
					field.Type, field.Tags = j.expression(m.Field("type")), j.modifiers(m)
					class.Body = append(class.Body, field)
				}
			}
		default:
			class.Body = add(class.Body, j.class(m, class.Text, ""))
		}
	})
	return class
}

// declared records the definition of a type or method and starts its node.
func (j javaReader) declared(op facts.Op, n syntax.Node, kind facts.Kind, parent string, public bool) *node {
	ident, modifiers := n.Field("name"), n.Child("modifiers")
	start, end := n.Start(), n.End()
	for annotation := range modifiers.Children() {
		start = annotation.End()
	}
	if body := n.Field("body"); body.Exists() {
		end = body.Start()
	}
	public = public || strings.Contains(modifiers.Text(), "public")
	j.define(facts.Definition{Name: ident.Text(), Kind: kind, Parent: parent, Line: ident.Line(), Exported: public}, j.source[start:max(start, end)])
	return &node{Op: op, Text: ident.Text(), Line: ident.Line(), Tags: j.modifiers(n)}
}

// modifiers lists annotations, and the keywords that bear on models.
func (j javaReader) modifiers(n syntax.Node) []*node {
	modifiers := n.Child("modifiers")
	tags, keywords := each(modifiers, j.expression), modifiers.Text()
	for annotation := range modifiers.Children() {
		keywords = j.source[annotation.End():modifiers.End()]
	}
	for _, keyword := range [...]string{"static", "transient", "abstract"} {
		if strings.Contains(keywords, keyword) {
			tags = append(tags, name(keyword))
		}
	}
	return tags
}

func (j javaReader) expression(n syntax.Node) *node {
	if !j.sketch {
		return nil
	}
	switch n.Kind() {
	case "identifier", "type_identifier", "integral_type", "boolean_type", "floating_point_type":
		return name(n.Text())
	case "string_literal":
		return literal(strings.ReplaceAll(unquote(n.Text()), `\\`, `\`))
	case "field_access", "scoped_identifier", "scoped_type_identifier":
		return member(j.expression(n.Nth(0)), n.Nth(1).Text())
	case "generic_type":
		return &node{Op: facts.Index, X: j.expression(n.Nth(0)), Args: each(n.Nth(1), j.expression)}
	case "array_type":
		return group(facts.List, j.expression(n.Nth(0)))
	case "parenthesized_expression", "class_literal":
		return j.expression(n.Nth(0))
	case "binary_expression":
		return group(facts.Concat, each(n, j.expression)...)
	case "element_value_array_initializer":
		return group(facts.List, each(n, j.expression)...)
	case "element_value_pair":
		key, value := n.Field("key").Text(), n.Field("value")
		if key == "summary" && value.Kind() == "string_literal" {
			return pair(key, prose(value.Text()))
		}
		return pair(key, j.expression(value))
	case "annotation", "marker_annotation":
		return &node{Op: facts.Call, X: j.expression(n.Field("name")), Args: each(n.Field("arguments"), j.expression), Line: n.Line()}
	}
	return nil
}
