package models

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

var sequelizeTrigger = flow.Trigger{Family: "js", Imports: []string{"sequelize"}, Hint: func(_, source string) bool {
	return lex.Contains(source, "DataTypes", "Sequelize")
}, Matches: func(n *facts.Node) bool {
	return n.Op == facts.Member && (n.X.Last() == "DataTypes" || n.X.Last() == "Sequelize")
}}

var sequelize = orm{
	name:    "Sequelize",
	Trigger: sequelizeTrigger,
	find: func(m *flow.Machine) (found []Model) {
		for _, file := range m.Files("js") {
			usesSequelize := flow.Triggered(file, m.Sketch(file), sequelizeTrigger)
			for _, statement := range m.Sketch(file) {
				if usesSequelize && !isMigration(file) {
					found = append(found, sequelizeModels(m, file, statement)...)
				}
			}
		}
		return found
	},
}

// sequelizeModels reads sequelize.define(name, columns), Model.init(columns) and classes under @Table.
func sequelizeModels(m *flow.Machine, file string, statement *facts.Node) (found []Model) {
	if table := statement.Tag("Table"); statement.Is(facts.Struct) && table != nil {
		class, _ := m.Global(file, statement.Text).(*flow.Class)
		if class == nil {
			return nil
		}
		model := fromClass(class)
		model.Table = table.Option("tableName").Literal()
		members(m, class, func(_ *flow.Class, member *facts.Node) {
			if association := member.Tag("HasOne", "HasMany", "BelongsTo", "BelongsToMany"); association != nil {
				model.addRelation(Relation{member.Text, returned(association.Arg(0)).Last(), strings.HasSuffix(association.Last(), "Many")})
			} else if member.Tag("Column", "CreatedAt", "UpdatedAt", "DeletedAt") != nil {
				model.addField(Field{member.Text, typeName(member.Type), member.Tag("PrimaryKey") != nil})
			}
		})
		return []Model{model}
	}
	statement.Walk(func(call *facts.Node) bool {
		if !call.Is(facts.Call) || !call.X.Is(facts.Member) {
			return true
		}
		name, columns, options := call.X.X.Last(), call.Arg(0), call.Arg(1)
		switch {
		case call.Last() == "define":
			name, columns, options = call.Arg(0).Literal(), call.Arg(1), call.Arg(2)
		case call.Last() != "init":
			return true
		case name == "super" || name == "this":
			name = statement.Text
		}
		model := Model{Name: name, Table: options.Option("tableName").Literal(), File: file, Line: call.Line}
		if columns.Is(facts.Record) && name != "" && (call.Last() == "define" || options.Is(facts.Record)) {
			for _, column := range columns.Args {
				if column.Is(facts.Pair) {
					model.addField(Field{column.Text, cmp.Or(column.X.Option("type"), column.X).Last(), isTrue(column.X.Option("primaryKey"))})
				}
			}
			sequelizeAssociations(&model, m.Sketch(file))
			found = append(found, model)
		}
		return true
	})
	return found
}

func sequelizeAssociations(model *Model, sketch []*facts.Node) {
	for _, statement := range sketch {
		statement.Walk(func(call *facts.Node) bool {
			if call.Is(facts.Call) && call.X.Is(facts.Member) && slices.Contains([]string{"hasOne", "hasMany", "belongsTo", "belongsToMany"}, call.Last()) &&
				(call.X.X.Last() == "this" || strings.EqualFold(call.X.X.Last(), model.Name)) {
				target := call.Arg(0).Last()
				model.addRelation(Relation{cmp.Or(call.Option("as").Literal(), target), target, strings.HasSuffix(call.Last(), "Many")})
			}
			return true
		})
	}
}
