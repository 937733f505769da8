package lang

import (
	"path"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
)

var python = Language{
	Name: "Python", Family: "python", extensions: []string{".py"}, grammar: syntax.Python, readTree: readPython, dialect: &pythonDialect,
	signs: []string{"oute", "app.", "app)", "app,", "api.", "lueprint", "FastAPI", "Flask", "urlpatterns", "_urls(", "url_rule", "_resource(", `("/`, "('/", "__init__(", ")(", "@declared_attr"},
}

type pythonReader struct{ *reader }

func readPython(r *reader, root syntax.Node) []*node {
	p := pythonReader{r}
	r.file.Purpose = fileSummary(docstring(root))
	r.file.Main = path.Base(r.path) == "__main__.py"
	p.defineAll(root, "", map[string]bool{})
	for n := range root.Descendants("import_statement") {
		for module := range n.Children() {
			r.imports(importedName(module))
		}
	}
	for n := range root.Descendants("import_from_statement") {
		var names []string
		for child := range n.Children() {
			if child.Role() == "name" {
				names = append(names, importedName(child))
			}
		}
		r.imports(n.Field("module_name").Text(), names...)
	}
	if !r.sketch {
		return nil
	}
	return p.statements(nil, root)
}

func importedName(n syntax.Node) string {
	if n.Kind() == "aliased_import" {
		n = n.Field("name")
	}
	if n.Kind() != "dotted_name" {
		return ""
	}
	return n.Text()
}

func docstring(body syntax.Node) string {
	if first := body.Nth(0); first.Kind() == "expression_statement" { // and not an assertion with its message
		return first.Child("string").Child("string_content").Text()
	}
	return ""
}

// defineAll records what a module or class body defines, also under if and try.
func (p pythonReader) defineAll(body syntax.Node, class string, seen map[string]bool) {
	define := func(ident syntax.Node, kind facts.Kind, head string) {
		d := facts.Definition{Name: ident.Text(), Kind: kind, Parent: class, Line: ident.Line()}
		d.Exported = !strings.HasPrefix(d.Name, "_") && !strings.HasPrefix(class, "_")
		if !seen[d.FullName()] {
			seen[d.FullName()] = true
			p.define(d, head)
		}
	}
	for n := range body.Children() {
		if n.Kind() == "decorated_definition" {
			n = n.Field("definition")
		}
		switch kind, ident := n.Kind(), n.Field("name"); {
		case kind == "function_definition" && class != "":
			define(ident, facts.Method, pythonHead(n))
		case class != "":
		case kind == "function_definition":
			define(ident, facts.Function, pythonHead(n))
			p.describe(ident.Text(), docstring(n.Field("body")))
		case kind == "class_definition":
			define(ident, facts.Class, pythonHead(n))
			p.describe(ident.Text(), docstring(n.Field("body")))
			p.defineAll(n.Field("body"), ident.Text(), seen)
		case kind == "type_alias_statement":
			for ident := range n.Descendants("identifier") {
				define(ident, facts.Type, "type "+n.Nth(0).Text())
				break
			}
		case kind == "expression_statement":
			for a := n.Child("assignment"); a.Kind() == "assignment"; a = a.Field("right") {
				left := a.Field("left")
				if left.Kind() == "identifier" {
					define(left, valueKind(left.Text()), before(a, a.Field("right")))
				} else if strings.Contains(left.Kind(), "pattern") {
					for part := range left.Children() {
						if part.Kind() == "identifier" {
							define(part, valueKind(part.Text()), part.Text())
						}
					}
				}
			}
		case kind == "if_statement" && strings.Contains(n.Field("condition").Text(), "__main__"):
			p.file.Main = true
		case isPythonBranch(kind):
			p.defineAll(n, "", seen)
		}
	}
}

// pythonHead is a definition up to its colon, before any comment that opens its body.
func pythonHead(n syntax.Node) string {
	if comment := n.Child("comment"); comment.Exists() && comment.Start() < n.Field("body").Start() {
		return before(n, comment)
	}
	return before(n, n.Field("body"))
}

func isPythonBranch(kind string) bool {
	switch kind {
	case "if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "finally_clause", "with_statement", "block":
		return true
	}
	return false
}

func (p pythonReader) importStatement(body []*node, n syntax.Node) []*node {
	from := n.Field("module_name")
	for child := range n.Children() {
		imported, local := importedName(child), child.Field("alias").Text()
		switch {
		case child.Kind() == "wildcard_import":
			body = append(body, wrap(facts.LoadAll, load(from.Text())))
		case child.Role() != "name":
		case from.Exists() && local == "":
			body = append(body, declare(imported, member(load(from.Text()), imported)))
		case from.Exists():
			body = append(body, declare(local, member(load(from.Text()), imported)))
		case local != "":
			body = append(body, declare(local, load(imported)))
		default:
			top, _, _ := strings.Cut(imported, ".")
			body = append(body, declare(top, load(top)))
		}
	}
	return body
}
