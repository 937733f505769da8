package lang

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

var golang = Language{
	Name: "Go", Family: "go", extensions: []string{".go"}, read: readGo,
	signs: []string{"oute", "Mux", "mux", "Handle(", "HandleFunc(", "Group", "gin.Engine", "gin.New", "gin.Default", "echo.Echo", "echo.New", "chi.New", "fiber.App", "fiber.New", `("/`, "Migrat", ".Model(", "Regist"},
}

type goReader struct {
	*reader
	positions *token.File
}

func readGo(r *reader) []*node {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, r.path, r.source, parser.ParseComments)
	if list := (scanner.ErrorList{}); errors.As(err, &list) {
		r.syntaxError(list[0].Pos.Line)
	}
	g := goReader{r, files.File(file.FileStart)}
	r.file.Package = file.Name.Name
	r.file.Purpose = fileSummary(file.Doc.Text())
	sketch := g.readImports(file)
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			sketch = append(sketch, g.readFunction(d))
		case *ast.GenDecl:
			g.defineAll(d)
			sketch = g.declarations(sketch, d)
		}
	}
	return sketch
}

func (g goReader) line(n ast.Node) int { return g.positions.PositionFor(n.Pos(), false).Line }

func (g goReader) text(from, to token.Pos) string {
	start := g.positions.Offset(from)
	return g.source[start:max(start, g.positions.Offset(to))]
}

// readImports also notes which names are taken from each package and from the
// file's own, so that an import can be resolved to the files that define them.
func (g goReader) readImports(file *ast.File) (sketch []*node) {
	selected := map[string][]string{}
	ast.Inspect(file, func(n ast.Node) bool {
		if s, ok := n.(*ast.SelectorExpr); ok {
			if x, ok := s.X.(*ast.Ident); ok && x.Obj == nil && !slices.Contains(selected[x.Name], s.Sel.Name) {
				selected[x.Name] = append(selected[x.Name], s.Sel.Name)
			}
		}
		return true
	})
	packages := map[string]bool{}
	for _, i := range file.Imports {
		spec, _ := strconv.Unquote(i.Path.Value)
		local := goPackageName(spec)
		if i.Name != nil {
			local = i.Name.Name
		}
		packages[local] = true
		g.imports(spec, selected[local]...)
		if local == "." {
			sketch = append(sketch, wrap(facts.LoadAll, load(spec)))
		} else {
			sketch = append(sketch, declare(local, load(spec)))
		}
	}
	var free []string
	for _, ident := range file.Unresolved {
		if !packages[ident.Name] && !isGoBuiltin(ident.Name) {
			free = append(free, ident.Name)
		}
	}
	g.uses(free)
	return sketch
}

func isGoBuiltin(name string) bool {
	switch name {
	case "nil", "string", "error", "int", "int64", "bool", "byte", "any", "true", "false", "len", "append", "make":
		return true // the common ones, to keep the facts small
	}
	return false
}

// goPackageName guesses a package's name from its import path.
func goPackageName(spec string) string {
	base := path.Base(spec)
	if _, err := strconv.Atoi(strings.TrimPrefix(base, "v")); err == nil && base != "v1" && strings.Count(spec, "/") <= 3 {
		base = path.Base(path.Dir(spec))
	}
	base, _, _ = strings.Cut(strings.TrimPrefix(base, "go-"), ".")
	return strings.ReplaceAll(base, "-", "")
}

func (g goReader) readFunction(d *ast.FuncDecl) *node {
	f := g.function(d, d.Type, d.Body)
	f.Text, f.Doc = d.Name.Name, summary(d.Doc.Text())
	definition := facts.Definition{Name: f.Text, Kind: facts.Function, Line: g.line(d.Name), Exported: d.Name.IsExported()}
	if receivers := g.fields(d.Recv); len(receivers) > 0 {
		f.X = receivers[0]
		definition.Kind, definition.Parent = facts.Method, f.X.Type.Last()
	} else if f.Text == "main" && g.file.Package == "main" {
		g.file.Main = true
	}
	g.define(definition, g.text(d.Pos(), d.Type.End()))
	g.describe(definition.FullName(), d.Doc.Text())
	return f
}

func (g goReader) defineAll(d *ast.GenDecl) {
	define := func(ident *ast.Ident, kind facts.Kind, head string) {
		if ident.Name != "_" {
			g.define(facts.Definition{Name: ident.Name, Kind: kind, Line: g.line(ident), Exported: ident.IsExported()}, d.Tok.String()+" "+head)
		}
	}
	for _, spec := range d.Specs {
		switch s := spec.(type) {
		case *ast.TypeSpec:
			kind, end := facts.Type, s.End()
			switch t := s.Type.(type) {
			case *ast.StructType:
				end = t.Fields.Opening
			case *ast.InterfaceType:
				kind, end = facts.Interface, t.Methods.Opening
			}
			define(s.Name, kind, g.text(s.Pos(), end))
			g.describe(s.Name.Name, s.Doc.Text()+d.Doc.Text())
		case *ast.ValueSpec:
			kind, typed := facts.Variable, ""
			if d.Tok == token.CONST {
				kind = facts.Constant
			}
			if s.Type != nil {
				typed = " " + g.text(s.Type.Pos(), s.Type.End())
			}
			for _, ident := range s.Names {
				define(ident, kind, ident.Name+typed)
			}
		}
	}
}
