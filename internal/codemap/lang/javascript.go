package lang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

var (
	typeScript = script("TypeScript", syntax.TypeScript, serverSigns, ".ts", ".mts", ".cts")
	javaScript = script("JavaScript", syntax.TSX, serverSigns, ".js", ".mjs", ".cjs")
	tsx        = script("TypeScript", syntax.TSX, componentSigns, ".tsx")
	jsx        = script("JavaScript", syntax.TSX, componentSigns, ".jsx")

	serverSigns = []string{"oute", "app.", "app)", "app,", "express", "Express", ".use(", "astify", ".register(", ".addHook(", "('/", `("/`, "(`/", "NestFactory", "setGlobalPrefix", "super(", "constructor(", "DataTypes.", "Sequelize.", ".hasMany(", ".belongsTo", "mongoose.model"}
	// Components speak of routers too, but hardly ever serve HTTP.
	componentSigns = []string{"express()", "Router()."}
	// A bare & is allowed in the text and attributes of JSX.
	scriptGaps = []string{"typeof import(", "<import(", ": import(", "export type *", "&", "href=", "src=", ">`", ">()"}
)

func script(name string, grammar syntax.Grammar, signs []string, extensions ...string) Language {
	return Language{Name: name, Family: "js", Defers: true, extensions: extensions, grammar: grammar, readTree: readScript, signs: signs, gaps: scriptGaps, dialect: &scriptDialect}
}

type scriptReader struct {
	*reader
	// What lists of exports name: by the file's own names, and by those that others see.
	exported, exportedAs map[string]bool
}

func readScript(r *reader, root syntax.Node) (sketch []*node) {
	s := scriptReader{r, map[string]bool{}, map[string]bool{}}
	r.header(root, "import_statement")
	r.documented(root, func(n syntax.Node, comment string) {
		s.defineStatement(n, comment, false)
		if r.sketch {
			sketch = s.statement(sketch, n, comment)
		} else {
			s.imports(lastQuoted(cmp.Or(n.Child("import_require_clause"), n).Field("source").Text()))
		}
	})
	for i := range r.definitions {
		if d := &r.definitions[i]; d.Parent == "" && s.exported[d.Name] {
			d.Exported = true
		}
	}
	if verbs := s.exportedVerbs(); verbs != nil {
		sketch = append(sketch, declare(facts.ExportedVerbs, verbs))
	}
	for call := range root.Descendants("call_expression") {
		s.imports(loadedSpec(call))
	}
	return sketch
}

func (s scriptReader) exportedVerbs() (list *node) {
	for _, verb := range facts.Verbs {
		if s.exportedAs[verb] || slices.ContainsFunc(s.definitions, func(d facts.Definition) bool { return d.Name == verb && d.Exported && !s.exported[verb] }) {
			list = cmp.Or(list, group(facts.List))
			list.Args = append(list.Args, literal(verb))
		}
	}
	return list
}

// loadedSpec is the module that a call of require or import names, or "".
func loadedSpec(call syntax.Node) string {
	if callee := call.Field("function").Text(); callee == "require" || callee == "import" {
		if argument := call.Field("arguments").Nth(0); argument.Kind() == "string" {
			return unquote(argument.Text())
		}
	}
	return ""
}

func unquote(text string) string { return strings.Trim(text, "\"'`") }

// lastQuoted is the string that a text ends in. An import's source may have the names folded into it.
func lastQuoted(text string) string {
	text = text[:max(0, len(text)-1)]
	return text[strings.LastIndexAny(text, `"'`)+1:]
}

func isScriptFunction(n syntax.Node) bool {
	kind := n.Kind()
	return kind == "arrow_function" || kind == "function_expression" || kind == "generator_function"
}

func (s scriptReader) defineStatement(n syntax.Node, comment string, exported bool) {
	define := func(kind facts.Kind, head string) string {
		ident := n.Field("name")
		s.define(facts.Definition{Name: ident.Text(), Kind: kind, Line: ident.Line(), Exported: exported}, head)
		s.describe(ident.Text(), comment)
		return ident.Text()
	}
	switch n.Kind() {
	case "export_statement":
		s.defineExport(n, comment)
	case "ambient_declaration":
		s.defineStatement(n.Nth(0), comment, exported)
	case "function_declaration", "generator_function_declaration", "function_signature":
		if known := s.definitions; len(known) == 0 || known[len(known)-1].FullName() != n.Field("name").Text() { // else an overload
			define(facts.Function, before(n, n.Field("body")))
		}
	case "class_declaration", "abstract_class_declaration":
		s.defineMethods(define(facts.Class, s.undecorated(n)), n.Field("body"), exported)
	case "interface_declaration":
		define(facts.Interface, before(n, n.Field("body")))
	case "enum_declaration":
		define(facts.Enum, before(n, n.Field("body")))
	case "type_alias_declaration":
		define(facts.Type, before(n, n.Field("value")))
	case "internal_module", "module":
		if n.Field("name").Kind() != "string" {
			define(facts.Module, before(n, n.Field("body")))
		}
	case "lexical_declaration", "variable_declaration":
		s.defineVariables(n, comment, exported)
	case "expression_statement":
		if inner := n.Nth(0); inner.Kind() == "assignment_expression" {
			s.defineCommonExport(inner)
		} else if inner.Kind() == "internal_module" {
			s.defineStatement(inner, comment, exported)
		}
	}
}

// undecorated is the head of a class from after its decorators.
func (s scriptReader) undecorated(n syntax.Node) string {
	start := n.Start()
	for child := range n.Children() {
		if child.Kind() == "decorator" {
			start = child.End()
		}
	}
	return s.source[start:max(start, n.Field("body").Start())]
}

func (s scriptReader) defineMethods(class string, body syntax.Node, exported bool) {
	for m := range body.Children() {
		if m.Kind() == "method_definition" {
			ident := m.Field("name")
			public := exported && !lex.Contains(before(m, ident), "private", "protected") && !strings.HasPrefix(ident.Text(), "#")
			s.define(facts.Definition{Name: ident.Text(), Kind: facts.Method, Parent: class, Line: ident.Line(), Exported: public}, before(m, m.Field("body")))
		}
	}
}

func (s scriptReader) defineVariables(n syntax.Node, comment string, exported bool) {
	keyword, _, _ := strings.Cut(n.Text(), " ")
	for declarator := range n.Children() {
		ident, value := declarator.Field("name"), declarator.Field("value")
		d := facts.Definition{Name: ident.Text(), Kind: facts.Variable, Line: ident.Line(), Exported: exported}
		if keyword == "const" {
			d.Kind = facts.Constant
		}
		switch {
		case !exported && strings.HasPrefix(value.Text(), "require("): // an import
		case ident.Kind() != "identifier":
			s.pattern(ident).Walk(func(part *node) bool {
				if part.Is(facts.Declare) {
					d.Name = part.Text
					s.define(d, keyword+" "+part.Text)
				}
				return true
			})
		case isScriptFunction(value):
			d.Kind = facts.Function
			s.define(d, keyword+" "+before(declarator, value.Field("body")))
		default:
			s.define(d, keyword+" "+before(declarator, value))
		}
		s.describe(d.Name, comment)
	}
}

func (s scriptReader) defineExport(n syntax.Node, comment string) {
	s.defineStatement(n.Field("declaration"), comment, true)
	switch value := n.Field("value"); {
	case value.Kind() == "identifier":
		s.exported[value.Text()] = true
	case isScriptFunction(value) || value.Kind() == "class":
		kind := facts.Function
		if value.Kind() == "class" {
			kind = facts.Class
		}
		s.define(facts.Definition{Name: "default", Kind: kind, Line: n.Line(), Exported: true}, before(n, value.Field("body")))
	}
	for specifier := range n.Child("export_clause").Children() {
		own := specifier.Field("name").Text()
		s.exported[own] = s.exported[own] || !n.Field("source").Exists()
		s.exportedAs[cmp.Or(specifier.Field("alias").Text(), own)] = true
	}
}

// commonExport is the name that an assignment to target exports under CommonJS, or "".
func commonExport(target string) string {
	if target == "module.exports" {
		return "default"
	}
	if field, ok := strings.CutPrefix(strings.TrimPrefix(target, "module."), "exports."); ok && !strings.Contains(field, ".") {
		return field
	}
	return ""
}

func (s scriptReader) defineCommonExport(n syntax.Node) {
	exported, value := commonExport(n.Field("left").Text()), n.Field("right")
	switch {
	case exported == "":
	case isScriptFunction(value):
		s.define(facts.Definition{Name: exported, Kind: facts.Function, Line: n.Line(), Exported: true}, before(n, value.Field("body")))
	case value.Kind() == "object" && exported == "default":
		for entry := range value.Children() {
			if local := entry.Field("value"); local.Exists() {
				entry = local
			}
			s.exported[entry.Text()] = true
		}
	case value.Kind() == "identifier":
		s.exported[value.Text()] = true
	}
}

func (s scriptReader) importStatement(sketch []*node, n syntax.Node) []*node {
	if clause := n.Child("import_require_clause"); clause.Exists() {
		spec := unquote(clause.Field("source").Text())
		s.imports(spec)
		return append(sketch, declare(clause.Nth(0).Text(), member(load(spec), "default")))
	}
	spec := unquote(n.Field("source").Text())
	s.imports(spec)
	module := load(spec)
	for part := range n.Child("import_clause").Children() {
		switch part.Kind() {
		case "identifier":
			sketch = append(sketch, declare(part.Text(), member(module, "default")))
		case "namespace_import":
			sketch = append(sketch, declare(part.Nth(0).Text(), module))
		case "named_imports":
			sketch = specifiers(sketch, part, module)
		}
	}
	return sketch
}

// specifiers binds the names in braces of an import or export; module is nil for the file's own.
func specifiers(sketch []*node, list syntax.Node, module *node) []*node {
	for specifier := range list.Children() {
		original, local := specifier.Field("name").Text(), specifier.Field("alias").Text()
		switch {
		case module != nil && local == "":
			sketch = append(sketch, declare(original, member(module, original)))
		case module != nil:
			sketch = append(sketch, declare(local, member(module, original)))
		case local != "" && local != original:
			sketch = append(sketch, declare(local, name(original)))
		}
	}
	return sketch
}

func (s scriptReader) exportStatement(sketch []*node, n syntax.Node, comment string) []*node {
	if source := n.Field("source"); source.Exists() {
		spec := unquote(source.Text())
		s.imports(spec)
		if namespace := n.Child("namespace_export"); namespace.Exists() {
			return append(sketch, declare(namespace.Nth(0).Text(), load(spec)))
		}
		if clause := n.Child("export_clause"); clause.Exists() {
			return specifiers(sketch, clause, load(spec))
		}
		return append(sketch, wrap(facts.LoadAll, load(spec)))
	}
	if clause := n.Child("export_clause"); clause.Exists() {
		return specifiers(sketch, clause, nil)
	}
	declaration := n.Field("declaration")
	if !declaration.Exists() { // export default x, or export = x
		return append(sketch, declare("default", s.expression(n.Nth(0))))
	}
	start := len(sketch)
	if sketch = s.statement(sketch, declaration, comment); len(sketch) == start {
		return sketch
	}
	declared := sketch[start]
	declared.Tags = append(s.decorators(n), declared.Tags...)
	if strings.HasSuffix(strings.TrimSpace(before(n, declaration)), "default") {
		sketch = append(sketch, declare("default", name(declared.Text)))
	}
	return sketch
}
