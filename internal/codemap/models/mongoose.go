package models

import (
	"cmp"

	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

var mongoose = orm{
	name:    "Mongoose",
	Trigger: flow.Trigger{Family: "js", Imports: []string{"mongoose"}, Calls: []string{"model"}},
	find: func(m *flow.Machine) (found []Model) {
		seen := map[string]bool{}
		for _, call := range m.Observed("model") {
			name, schema := knownText(call.Arg(0)), flow.AsForeign(call.Arg(1))
			if name == "" || seen[name] || !schema.Is("", "Schema") || schema.Call == nil {
				continue
			}
			seen[name] = true
			model := Model{Name: name, Table: knownText(schema.Call.Option("collection")), File: call.File, Line: call.Node.Line}
			if fields, ok := schema.Call.Arg(0).(*flow.Object); ok {
				for _, key := range fields.Keys() {
					mongooseField(m, &model, key, m.Member(fields, key))
				}
			}
			found = append(found, model)
		}
		return found
	},
}

func mongooseField(m *flow.Machine, model *Model, name string, definition flow.Value) {
	list, many := definition.(*flow.List)
	if many && len(list.Items) > 0 {
		definition = list.Items[0]
	}
	field := Field{Name: name}
	if t := cmp.Or(flow.AsForeign(definition), flow.AsForeign(m.Member(definition, "type"))); t != nil {
		field.Type = t.Name
	}
	model.addField(field)
	model.addRelation(Relation{name, knownText(m.Member(definition, "ref")), many})
}
