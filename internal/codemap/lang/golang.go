package lang

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unsafe"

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
	// The parser would copy a string, and only reads bytes.
	file, err := parser.ParseFile(files, r.path, unsafe.Slice(unsafe.StringData(r.source), len(r.source)), parser.ParseComments|parser.SkipObjectResolution)
	if list := (scanner.ErrorList{}); errors.As(err, &list) {
		r.syntaxError(list[0].Pos.Line)
	}
	g := goReader{r, files.File(file.FileStart)}
	r.file.Package = file.Name.Name
	r.file.Purpose = fileSummary(file.Doc.Text())
	var sketch []*node
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			if g.defineFunction(d); r.sketch {
				sketch = append(sketch, g.functionDeclaration(d))
			}
		case *ast.GenDecl:
			if g.defineAll(d); r.sketch {
				sketch = g.declarations(sketch, d)
			}
		}
	}
	return append(g.readImports(file), sketch...)
}

func (g goReader) line(n ast.Node) int { return g.positions.PositionFor(n.Pos(), false).Line }

func (g goReader) text(from, to token.Pos) string {
	start := g.positions.Offset(from)
	return g.source[start:max(start, g.positions.Offset(to))]
}

// readImports also notes which names are taken from each package and from the
// file's own, so that an import can be resolved to the files that define them.
// The file's definitions must be known.
func (g goReader) readImports(file *ast.File) (sketch []*node) {
	names := &goNames{free: map[string]bool{}, selected: map[string][]string{}}
	for _, i := range file.Imports {
		_, local := goImport(i)
		names.selected[local] = nil
	}
	for _, declaration := range file.Decls {
		names.walk(declaration)
		names.locals = names.locals[:0]
	}
	for _, i := range file.Imports {
		spec, local := goImport(i)
		g.imports(spec, names.selected[local]...)
		if delete(names.free, local); local == "." {
			sketch = append(sketch, wrap(facts.LoadAll, load(spec)))
		} else {
			sketch = append(sketch, declare(local, load(spec)))
		}
	}
	for _, d := range g.definitions {
		if d.Parent == "" {
			delete(names.free, d.Name)
		}
	}
	g.uses(slices.Collect(maps.Keys(names.free)))
	return sketch
}

func goImport(i *ast.ImportSpec) (spec, local string) {
	spec, _ = strconv.Unquote(i.Path.Value)
	if i.Name != nil {
		return spec, i.Name.Name
	}
	return spec, goPackageName(spec)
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

func (g goReader) defineFunction(d *ast.FuncDecl) {
	definition := facts.Definition{Name: d.Name.Name, Kind: facts.Function, Line: g.line(d.Name), Exported: d.Name.IsExported()}
	if d.Recv.NumFields() > 0 {
		definition.Kind, definition.Parent = facts.Method, g.expression(d.Recv.List[0].Type).Last()
	} else if d.Name.Name == "main" && g.file.Package == "main" {
		g.file.Main = true
	}
	g.define(definition, g.text(d.Pos(), d.Type.End()))
	if g.isSubject(definition.FullName()) {
		g.file.Purpose = summary(d.Doc.Text())
	}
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
			if g.isSubject(s.Name.Name) {
				g.file.Purpose = summary(s.Doc.Text() + d.Doc.Text())
			}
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
