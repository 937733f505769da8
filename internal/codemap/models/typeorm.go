package models

import (
	"cmp"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

// typeORM also covers MikroORM, whose decorators are nearly the same.
var typeORM = orm{
	name:    "TypeORM",
	Trigger: flow.Trigger{Family: "js", Calls: []string{"Entity", "ChildEntity", "ViewEntity", "EntitySchema"}},
	find: func(m *flow.Machine) (found []Model) {
		for _, c := range m.Classes("js") {
			entity := c.Node.Tag("Entity", "ChildEntity", "ViewEntity")
			if entity == nil || isTrue(entity.Option("abstract")) || isMigration(c.File()) {
				continue
			}
			model := fromClass(c)
			if flow.AsForeign(m.In(c, entity.X)).Is("@mikro-orm", "Entity") {
				model.ORM = "MikroORM"
			}
			if entity.Last() != "ChildEntity" {
				model.Table = knownText(m.In(c, cmp.Or(entity.Option("name"), entity.Option("tableName"), entity.Arg(0))))
			}
			members(m, c, func(_ *flow.Class, member *facts.Node) { typeORMMember(&model, member) })
			found = append(found, model)
		}
		for _, call := range m.Observed("EntitySchema") {
			if model := entitySchema(m, call); model.Name != "" {
				found = append(found, model)
			}
		}
		return found
	},
}

func typeORMMember(model *Model, member *facts.Node) {
	if relation := member.Tag("OneToOne", "ManyToOne", "OneToMany", "ManyToMany"); relation != nil {
		declared, _ := element(member.Type)
		target := returned(relation.Arg(0))
		model.addRelation(Relation{member.Text, cmp.Or(target.Last(), target.Literal(), declared), strings.HasSuffix(relation.Last(), "Many")})
		return
	}
	for _, tag := range member.Tags {
		if name := tag.Last(); strings.HasSuffix(name, "Column") && name != "JoinColumn" || name == "Property" || name == "PrimaryKey" || name == "Enum" {
			model.addField(Field{member.Text, typeName(member.Type), strings.HasPrefix(name, "Primary") || isTrue(tag.Option("primary"))})
		}
	}
}

func entitySchema(m *flow.Machine, call *flow.Call) Model {
	model := Model{Name: knownText(call.Option("name")), Table: knownText(call.Option("tableName")), File: call.File, Line: call.Node.Line}
	if columns, ok := call.Option("columns").(*flow.Object); ok {
		for _, key := range columns.Keys() {
			column := m.Member(columns, key)
			model.addField(Field{key, knownText(m.Member(column, "type")), flow.AsForeign(m.Member(column, "primary")).Is("", "true")})
		}
	}
	if relations, ok := call.Option("relations").(*flow.Object); ok {
		for _, key := range relations.Keys() {
			relation := m.Member(relations, key)
			model.addRelation(Relation{key, knownText(m.Member(relation, "target")), strings.HasSuffix(knownText(m.Member(relation, "type")), "many")})
		}
	}
	return model
}
