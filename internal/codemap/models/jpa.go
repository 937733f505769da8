package models

import (
	"cmp"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

var jpa = orm{
	name:    "JPA",
	Trigger: flow.Trigger{Family: "java", Calls: []string{"Entity"}},
	find: func(m *flow.Machine) (found []Model) {
		for _, c := range m.Classes("java") {
			// An abstract entity is a table only as the root of a hierarchy that shares or joins it.
			if c.Node.Tag("Entity") == nil || c.Node.Tag("abstract") != nil && c.Node.Tag("Inheritance").Option("strategy").Last() == "TABLE_PER_CLASS" {
				continue
			}
			model := fromClass(c)
			model.Table = knownText(m.In(c, c.Node.Tag("Table").Option("name")))
			members(m, c, func(owner *flow.Class, field *facts.Node) {
				if field.Is(facts.Declare) && field.Text != "" && owner.Node.Tag("Entity", "MappedSuperclass") != nil {
					jpaField(&model, field, owner.Own("get"+markdown.Capital(field.Text)))
				}
			})
			found = append(found, model)
		}
		return found
	},
}

// jpaField reads a field, whose annotations may stand on its getter.
func jpaField(model *Model, field, getter *facts.Node) {
	tag := func(names ...string) *facts.Node {
		if own := field.Tag(names...); own != nil || getter == nil {
			return own
		}
		return getter.Tag(names...)
	}
	if tag("static", "transient", "Transient") != nil {
		return
	}
	if relation := tag("OneToOne", "ManyToOne", "OneToMany", "ManyToMany"); relation != nil {
		declared, _ := element(field.Type)
		model.addRelation(Relation{field.Text, cmp.Or(relation.Option("targetEntity").Last(), declared), strings.HasSuffix(relation.Last(), "Many")})
		return
	}
	model.addField(Field{field.Text, typeName(field.Type), tag("Id", "EmbeddedId") != nil})
}
