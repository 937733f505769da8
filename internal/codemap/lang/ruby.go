package lang

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
)

var ruby = Language{Name: "Ruby", Family: "ruby", extensions: []string{".rb", ".rake"}, grammar: syntax.Ruby, readTree: readRuby}

func readRuby(r *reader, root syntax.Node) []*node {
	r.header(root)
	defineRuby(r, root, "")
	for call := range root.Descendants("call") {
		spec := call.Field("arguments").Child("string").Child("string_content").Text()
		switch method := call.Field("method").Text(); {
		case spec == "":
		case method == "require":
			r.imports(spec)
		case method == "require_relative":
			r.imports("./" + spec)
		}
	}
	var constants []string // autoloading finds these without a require
	for n := range root.Descendants("constant") {
		constants = append(constants, n.Text())
	}
	r.uses(constants)
	return nil
}

func defineRuby(r *reader, body syntax.Node, owner string) {
	public := true
	r.documented(body, func(n syntax.Node, comment string) {
		ident := n.Field("name")
		d := facts.Definition{Name: ident.Text(), Line: n.Line(), Exported: public}
		head, _, _ := strings.Cut(n.Text(), "\n")
		switch n.Kind() {
		case "class", "module":
			d.Kind, d.Name = facts.Kind(n.Kind()), d.Name[strings.LastIndexByte(d.Name, ':')+1:]
			r.define(d, head)
			r.describe(d.Name, comment)
			defineRuby(r, n.Field("body"), d.Name)
		case "singleton_class":
			defineRuby(r, n.Field("body"), owner)
		case "method", "singleton_method":
			if d.Kind, d.Parent = facts.Method, owner; owner == "" {
				d.Kind = facts.Function
			}
			r.define(d, r.source[n.Start():max(n.Start(), ident.End(), n.Field("parameters").End())])
		case "assignment":
			if left := n.Field("left"); left.Kind() == "constant" {
				d.Name, d.Kind, d.Parent = left.Text(), facts.Constant, owner
				r.define(d, d.Name)
			}
		case "identifier":
			public = public && n.Text() != "private" && n.Text() != "protected" || n.Text() == "public"
		}
	})
}
