package lang

import (
	"go/ast"
	"go/token"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

func (g goReader) declarations(sketch []*node, d *ast.GenDecl) []*node {
	for _, spec := range d.Specs {
		switch s := spec.(type) {
		case *ast.TypeSpec:
			sketch = append(sketch, g.typeDeclaration(s))
		case *ast.ValueSpec:
			for i, ident := range s.Names {
				var value *node
				if i < len(s.Values) {
					value = g.expression(s.Values[i])
				}
				variable := declare(ident.Name, value)
				variable.Type = g.expression(s.Type)
				sketch = append(sketch, variable)
			}
		}
	}
	return sketch
}

// typeDeclaration keeps embedded fields both as bases and, in their place, as fields.
func (g goReader) typeDeclaration(s *ast.TypeSpec) *node {
	class := &node{Op: facts.Struct, Text: s.Name.Name, Line: g.line(s)}
	structure, ok := s.Type.(*ast.StructType)
	if !ok {
		if s.Assign.IsValid() {
			return declare(s.Name.Name, g.expression(s.Type))
		}
		class.Type = g.expression(s.Type)
		return class
	}
	class.Body = g.fields(structure.Fields)
	for _, field := range class.Body {
		if field.Text == "" {
			field.Text = field.Type.Last()
			class.Args = append(class.Args, field.Type)
			field.Tags = []*node{name("embedded")}
		}
	}
	return class
}

func (g goReader) fields(list *ast.FieldList) (fields []*node) {
	if list == nil {
		return nil
	}
	for _, f := range list.List {
		field := node{Op: facts.Declare, Type: g.expression(f.Type)}
		if _, variadic := f.Type.(*ast.Ellipsis); variadic {
			field.Tags = []*node{name("rest")}
		}
		if f.Tag != nil {
			tags, _ := strconv.Unquote(f.Tag.Value)
			if tag, ok := reflect.StructTag(tags).Lookup("gorm"); ok {
				field.Doc = "gorm:" + redact.String(tag)
			} else if tag, ok := reflect.StructTag(tags).Lookup("xorm"); ok { // its settings are words
				field.Doc = "gorm:" + strings.ReplaceAll(redact.String(tag), " ", ";")
			}
		}
		for i := range max(len(f.Names), 1) {
			named := field
			if i < len(f.Names) {
				named.Text = f.Names[i].Name
			}
			fields = append(fields, &named)
		}
	}
	return fields
}

func (g goReader) functionDeclaration(d *ast.FuncDecl) *node {
	f := g.function(d, d.Type, d.Body)
	f.Text, f.Doc = d.Name.Name, summary(d.Doc.Text())
	if receivers := g.fields(d.Recv); len(receivers) > 0 {
		f.X = receivers[0]
	}
	return f
}

func (g goReader) function(whole ast.Node, t *ast.FuncType, body *ast.BlockStmt) *node {
	f := &node{Op: facts.Lambda, Line: g.line(whole)}
	if t.Results != nil && len(t.Results.List) > 0 {
		f.Type = g.expression(t.Results.List[0].Type)
		if t.Params.NumFields() == 1 && strings.Contains(f.Type.Last(), "Handler") && g.expression(t.Params.List[0].Type).Last() == f.Type.Last() {
			f.Tags = []*node{name("middleware")}
		}
	}
	if body != nil {
		f.Verbs = testedVerbs(g.text(body.Pos(), body.End()))
		if g.keepsBody(g.positions.Offset(whole.Pos()), g.positions.Offset(whole.End()), len(body.List)) {
			f.Args, f.Body = g.fields(t.Params), g.statements(body.List...)
		}
	}
	return f
}

func (g goReader) statements(list ...ast.Stmt) (body []*node) {
	for _, statement := range list {
		switch s := statement.(type) {
		case *ast.ExprStmt:
			body = add(body, g.expression(s.X))
		case *ast.GoStmt:
			body = add(body, g.expression(s.Call))
		case *ast.DeclStmt:
			if d, ok := s.Decl.(*ast.GenDecl); ok {
				body = g.declarations(body, d)
			}
		case *ast.AssignStmt:
			for i, right := range s.Rhs[:min(len(s.Rhs), len(s.Lhs))] {
				target, value := g.expression(s.Lhs[i]), g.expression(right)
				switch s.Tok {
				case token.DEFINE:
					body = append(body, declare(target.Last(), value))
				case token.ADD_ASSIGN:
					body = append(body, assign(target, group(facts.Concat, target, value)))
				default:
					body = append(body, assign(target, value))
				}
			}
		case *ast.ReturnStmt:
			if len(s.Results) > 0 {
				body = append(body, wrap(facts.Return, g.expression(s.Results[0])))
			}
		case *ast.BlockStmt:
			body = add(body, block(nil, g.statements(s.List...)))
		case *ast.IfStmt:
			var flag *node
			if ident, ok := s.Cond.(*ast.Ident); ok {
				flag = name(ident.Name)
			}
			then, otherwise := add(nil, block(flag, g.statements(s.Body.List...))), g.statements(s.Else)
			if test, ok := s.Cond.(*ast.BinaryExpr); ok && len(then) > 0 && test.Op == token.EQL {
				subject, values := g.expression(test.X), []*node{g.expression(test.Y)}
				then, otherwise = ifVerb(subject, true, values, then), ifVerb(subject, false, values, otherwise)
			}
			body = add(body, block(nil, slices.Concat(g.statements(s.Init), then, otherwise)))
		case *ast.RangeStmt:
			pattern := unpack(declare(g.expression(s.Key).Last(), nil), declare(g.expression(s.Value).Last(), nil))
			body = append(body, &node{Op: facts.Loop, Text: "entries", X: g.expression(s.X), Args: []*node{pattern}, Body: g.statements(s.Body.List...)})
		case *ast.ForStmt:
			body = append(body, g.statements(s.Body)...)
		case *ast.SwitchStmt:
			for _, item := range s.Body.List {
				if clause, ok := item.(*ast.CaseClause); ok {
					body = append(body, ifVerb(g.expression(s.Tag), true, g.expressions(clause.List), add(nil, block(nil, g.statements(clause.Body...))))...)
				}
			}
		}
	}
	return body
}

func (g goReader) expressions(list []ast.Expr) []*node {
	nodes := make([]*node, len(list))
	for i, e := range list {
		nodes[i] = g.expression(e)
	}
	return nodes
}

func (g goReader) expression(expression ast.Expr) *node {
	switch e := expression.(type) {
	case *ast.Ident:
		return name(e.Name)
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return literal(text)
		}
	case *ast.SelectorExpr:
		return member(g.expression(e.X), e.Sel.Name)
	case *ast.StarExpr:
		return g.expression(e.X)
	case *ast.UnaryExpr:
		return g.expression(e.X)
	case *ast.ParenExpr:
		return g.expression(e.X)
	case *ast.TypeAssertExpr:
		return g.expression(e.X)
	case *ast.IndexListExpr:
		return g.expression(e.X)
	case *ast.IndexExpr:
		return &node{Op: facts.Index, X: g.expression(e.X), Args: []*node{g.expression(e.Index)}}
	case *ast.ArrayType:
		return group(facts.List, g.expression(e.Elt))
	case *ast.BinaryExpr:
		if e.Op == token.ADD {
			return group(facts.Concat, g.expression(e.X), g.expression(e.Y))
		}
	case *ast.FuncLit:
		return g.function(e, e.Type, e.Body)
	case *ast.CompositeLit:
		return g.composite(e, e.Type)
	case *ast.CallExpr:
		return g.call(e)
	}
	return nil
}

func (g goReader) call(e *ast.CallExpr) *node {
	call := &node{Op: facts.Call, X: g.expression(e.Fun), Args: g.expressions(e.Args), Line: g.positions.PositionFor(e.Lparen, false).Line}
	if len(e.Args) == 0 {
		return call
	}
	if format, ok := e.Args[0].(*ast.BasicLit); ok && call.Last() == "Sprintf" {
		return formatted(strings.Trim(format.Value, "\"`"), percentVerb, call.Args[1:])
	}
	if last := len(call.Args) - 1; e.Ellipsis.IsValid() {
		call.Args[last] = wrap(facts.Spread, call.Args[last])
	}
	return call
}

// composite lowers a literal of type t, which an enclosing literal may have implied.
func (g goReader) composite(e *ast.CompositeLit, t ast.Expr) *node {
	start, end := g.positions.Offset(e.Pos()), g.positions.Offset(e.End())
	if end-start > maxDataBytes && !g.hasSign(start, end) && !strings.Contains(g.source[start:end], `"/`) {
		return nil
	}
	result := &node{Op: facts.Record, Line: g.line(e)}
	var element ast.Expr
	var fields []*node
	switch t := t.(type) {
	case *ast.ArrayType:
		result.Op, element = facts.List, t.Elt
	case *ast.MapType:
		element = t.Value
	case *ast.StructType:
		fields = g.fields(t.Fields)
	default:
		result.Type = g.expression(t)
	}
	for i, item := range e.Elts {
		key := ""
		if i < len(fields) {
			key = fields[i].Text
		}
		if entry, ok := item.(*ast.KeyValueExpr); ok {
			k := g.expression(entry.Key)
			key, item = k.Literal()+k.Last(), entry.Value
		}
		var value *node
		if inner, ok := item.(*ast.CompositeLit); ok && inner.Type == nil {
			value = g.composite(inner, element)
		} else {
			value = g.expression(item)
		}
		if key != "" {
			value = pair(key, value)
		}
		result.Args = append(result.Args, value)
	}
	return result
}
