package models

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

var prisma = orm{
	name:    "Prisma",
	Trigger: flow.Trigger{Family: "prisma", Matches: func(*facts.Node) bool { return true }},
	find: func(m *flow.Machine) (found []Model) {
		classes := m.Classes("prisma")
		isModel := map[string]bool{}
		for _, c := range classes {
			isModel[c.Node.Text] = true
		}
		for _, c := range classes {
			// A project that supports several databases has its schema once for each.
			if slices.ContainsFunc(found, func(other Model) bool { return other.Name == c.Node.Text }) {
				continue
			}
			model := fromClass(c)
			model.Table = c.Node.Type.Literal()
			for _, field := range c.Node.Body {
				written := field.Type.Literal()
				if target := strings.TrimRight(written, "[]?"); isModel[target] {
					model.addRelation(Relation{field.Text, target, strings.HasSuffix(written, "]")})
				} else {
					model.addField(Field{field.Text, written, field.Tag("primary") != nil})
				}
			}
			found = append(found, model)
		}
		return found
	},
}
