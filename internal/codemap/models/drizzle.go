package models

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

var drizzle = orm{
	name:    "Drizzle",
	Trigger: flow.Trigger{Family: "js", Imports: []string{"drizzle-orm"}},
	find: func(m *flow.Machine) (found []Model) {
		var relations []*facts.Node
		for _, file := range m.Files("js") {
			for _, n := range m.Sketch(file) {
				if !n.Is(facts.Declare) || !n.X.Is(facts.Call) {
					continue
				}
				if n.X.Last() == "relations" {
					relations = append(relations, n.X)
				} else if model, ok := drizzleTable(m, file, n); ok && !slices.ContainsFunc(found, func(other Model) bool { return sameTable(other, model) }) {
					found = append(found, model)
				}
			}
		}
		for i := range found {
			for _, call := range relations {
				if call.Arg(0).Last() == found[i].Name {
					drizzleRelations(&found[i], returned(call.Arg(1)))
				}
			}
		}
		return found
	},
}

// drizzleTable knows a table by its columns, since projects wrap pgTable in functions of their own.
func drizzleTable(m *flow.Machine, file string, n *facts.Node) (Model, bool) {
	call := n.X
	for call.Last() == "enableRLS" {
		call = call.X.X
	}
	if !strings.Contains(strings.ToLower(call.Dotted()), "table") {
		return Model{}, false
	}
	columns, _ := m.Eval(file, returned(call.Arg(1))).(*flow.Object)
	if columns == nil {
		return Model{}, false
	}
	model := Model{Name: n.Text, Table: knownText(m.Eval(file, call.Arg(0))), File: file, Line: n.Line}
	isDrizzle := call.Arg(1).Is(facts.Lambda)
	for _, key := range columns.Keys() {
		field := Field{Name: key}
		for link := flow.AsForeign(m.Member(columns, key)); link != nil && link.Call != nil; link = flow.AsForeign(link.Of) {
			field.Type, field.Primary = link.Name, field.Primary || link.Name == "primaryKey"
			isDrizzle = isDrizzle || strings.HasPrefix(link.Module, "drizzle-orm")
			if column := returned(link.Call.Node.Arg(0)); link.Name == "references" && column.Is(facts.Member) {
				model.addRelation(Relation{Name: key, Target: column.X.Last()})
			}
		}
		model.addField(field)
	}
	return model, isDrizzle || flow.AsForeign(m.Eval(file, call.X)).Is("drizzle-orm", call.Last())
}

// drizzleRelations puts the named relations in place of the foreign keys that they go through.
func drizzleRelations(model *Model, record *facts.Node) {
	if !record.Is(facts.Record) {
		return
	}
	keys, through := model.Relations, map[string]bool{}
	model.Relations = nil
	for _, entry := range record.Args {
		if entry.Is(facts.Pair) {
			model.addRelation(Relation{entry.Text, entry.X.Arg(0).Last(), entry.X.Last() == "many"})
			through[entry.X.Option("fields").Arg(0).Last()] = true
		}
	}
	for _, key := range keys {
		if !through[key.Name] {
			model.addRelation(key)
		}
	}
}
