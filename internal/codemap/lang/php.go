package lang

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
)

var php = Language{Name: "PHP", Family: "php", extensions: []string{".php"}, grammar: syntax.PHP, readTree: readPHP}

func readPHP(r *reader, root syntax.Node) []*node {
	r.header(root, "namespace_definition", "declare_statement")
	definePHP(r, root, "")
	var used []string
	for n := range root.Descendants("name") {
		if isUpper(n.Text()) {
			used = append(used, n.Text())
		}
	}
	r.uses(used)
	return nil
}

// dottedNamespace spells a namespace as Java does, so that one resolver serves both.
func dottedNamespace(text string) string {
	return strings.ReplaceAll(strings.Trim(text, `\`), `\`, ".")
}

func definePHP(r *reader, body syntax.Node, owner string) {
	r.documented(body, func(n syntax.Node, comment string) {
		ident := n.Field("name")
		d := facts.Definition{Name: ident.Text(), Parent: owner, Line: ident.Line(), Exported: true}
		switch n.Kind() {
		case "namespace_definition":
			r.file.Package = dottedNamespace(d.Name)
			definePHP(r, n.Field("body"), "")
		case "namespace_use_declaration":
			prefix := n.Child("namespace_name").Text() + `\`
			for clause := range n.Descendants("namespace_use_clause") {
				r.imports(dottedNamespace(prefix + clause.Nth(0).Text()))
			}
		case "if_statement": // guards a function against being defined twice
			definePHP(r, n.Field("body"), owner)
		case "const_declaration":
			if owner == "" {
				d.Name, d.Kind, d.Line = n.Child("const_element").Nth(0).Text(), facts.Constant, n.Line()
				r.define(d, "const "+d.Name)
			}
		case "function_definition":
			d.Kind = facts.Function
			r.define(d, before(n, n.Field("body")))
		case "method_declaration":
			visibility := n.Child("visibility_modifier").Text()
			d.Kind, d.Exported = facts.Method, visibility == "" || visibility == "public"
			r.define(d, before(n, n.Field("body")))
		case "class_declaration", "trait_declaration", "interface_declaration", "enum_declaration":
			d.Kind = facts.Kind(strings.Replace(strings.TrimSuffix(n.Kind(), "_declaration"), "trait", "class", 1))
			r.define(d, before(n, n.Field("body")))
			r.describe(d.Name, comment)
			definePHP(r, n.Field("body"), d.Name)
		}
	})
}
