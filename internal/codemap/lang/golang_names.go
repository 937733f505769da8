package lang

import (
	"go/ast"
	"go/token"
	"slices"
)

// goNames walks a file for the names that it takes from elsewhere. The
// parser's own resolution would cost half as much again as the parse.
type goNames struct {
	locals   []string            // those in scope, innermost last
	free     map[string]bool     // names that are not local
	selected map[string][]string // what is taken from each import, by its name in the file
}

func (g *goNames) walk(nodes ...ast.Node) {
	for _, n := range nodes {
		if n != nil {
			ast.Walk(g, n)
		}
	}
}

func walkAll[N ast.Node](g *goNames, nodes []N) {
	for _, n := range nodes {
		ast.Walk(g, n)
	}
}

func (g *goNames) declare(names ...ast.Expr) {
	for _, name := range names {
		if ident, ok := name.(*ast.Ident); ok {
			g.locals = append(g.locals, ident.Name)
		}
	}
}

func (g *goNames) declareFields(lists ...*ast.FieldList) {
	for _, list := range lists {
		for i := 0; list != nil && i < len(list.List); i++ {
			for _, ident := range list.List[i].Names {
				g.declare(ident)
			}
		}
	}
}

// Visit walks on its own the nodes that open a scope or hold names that are not uses.
func (g *goNames) Visit(node ast.Node) ast.Visitor {
	outer := len(g.locals)
	switch n := node.(type) {
	case *ast.Ident:
		if !isGoBuiltin(n.Name) && !slices.Contains(g.locals, n.Name) {
			g.free[n.Name] = true
		}
	case *ast.SelectorExpr:
		x, isName := n.X.(*ast.Ident)
		if !isName {
			g.walk(n.X)
		} else if !slices.Contains(g.locals, x.Name) {
			if names, imported := g.selected[x.Name]; !imported {
				g.free[x.Name] = true
			} else if !slices.Contains(names, n.Sel.Name) {
				g.selected[x.Name] = append(names, n.Sel.Name)
			}
		}
	case *ast.KeyValueExpr:
		if _, mayBeField := n.Key.(*ast.Ident); !mayBeField {
			g.walk(n.Key)
		}
		g.walk(n.Value)
	case *ast.Field:
		g.walk(n.Type)
	case *ast.LabeledStmt:
		g.walk(n.Stmt)
		return nil
	case *ast.BasicLit, *ast.BranchStmt, *ast.ImportSpec, *ast.CommentGroup:
	case *ast.AssignStmt:
		if walkAll(g, n.Rhs); n.Tok == token.DEFINE {
			g.declare(n.Lhs...)
		} else {
			walkAll(g, n.Lhs)
		}
		return nil
	case *ast.ValueSpec:
		g.walk(n.Type)
		walkAll(g, n.Values)
		for _, ident := range n.Names {
			g.declare(ident)
		}
		return nil
	case *ast.TypeSpec:
		g.declare(n.Name)
		outer++
		g.declareFields(n.TypeParams)
		if g.walk(n.Type); n.TypeParams != nil {
			g.walk(n.TypeParams)
		}
	case *ast.FuncDecl:
		g.function(n.Recv, n.Type, n.Body)
	case *ast.FuncLit:
		g.function(nil, n.Type, n.Body)
	case *ast.RangeStmt:
		if g.walk(n.X); n.Tok == token.DEFINE {
			g.declare(n.Key, n.Value)
		}
		g.walk(n.Key, n.Value, n.Body)
	case *ast.BlockStmt:
		walkAll(g, n.List)
	case *ast.IfStmt:
		g.walk(n.Init, n.Cond, n.Body, n.Else)
	case *ast.ForStmt:
		g.walk(n.Init, n.Cond, n.Post, n.Body)
	case *ast.SwitchStmt:
		g.walk(n.Init, n.Tag, n.Body)
	case *ast.TypeSwitchStmt:
		g.walk(n.Init, n.Assign, n.Body)
	case *ast.CaseClause:
		walkAll(g, n.List)
		walkAll(g, n.Body)
	case *ast.CommClause:
		g.walk(n.Comm)
		walkAll(g, n.Body)
	default:
		return g
	}
	g.locals = g.locals[:outer]
	return nil
}

func (g *goNames) function(receiver *ast.FieldList, t *ast.FuncType, body *ast.BlockStmt) {
	g.declareFields(t.TypeParams)
	if receiver != nil {
		ast.Inspect(receiver, func(n ast.Node) bool { // for its type's parameters
			switch generic := n.(type) {
			case *ast.IndexExpr:
				g.declare(generic.Index)
			case *ast.IndexListExpr:
				g.declare(generic.Indices...)
			}
			return true
		})
		g.walk(receiver)
	}
	g.walk(t)
	if g.declareFields(receiver, t.Params, t.Results); body != nil {
		g.walk(body)
	}
}

func isGoBuiltin(name string) bool {
	switch name {
	case "_", "nil", "string", "error", "int", "int64", "bool", "byte", "any", "true", "false", "len", "append", "make":
		return true // the common ones, to keep the facts small
	}
	return false
}
