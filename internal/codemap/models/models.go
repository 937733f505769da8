// Package models knows how each ORM declares its models. Each has a file of
// its own, and a line in the list below.
package models

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Model is an ORM's model or, where there is no ORM, an SQL table.
type Model struct {
	Name      string     `json:"name"`
	Table     string     `json:"table,omitempty"` // where the code names it
	ORM       string     `json:"orm"`             // "SQL" for a table
	File      string     `json:"file"`
	Line      int        `json:"line"`
	Fields    []Field    `json:"fields"` // inherited ones first
	Relations []Relation `json:"relations,omitempty"`
}

// Field is a column of a model.
type Field struct {
	Name    string `json:"name"`
	Type    string `json:"type,omitempty"`
	Primary bool   `json:"primary,omitempty"`
}

// Relation leads from a model to another.
type Relation struct {
	Name   string `json:"name"`
	Target string `json:"target"` // a model's name; it may be a library's, and so not in the map
	Many   bool   `json:"many,omitempty"`
}

type orm struct {
	name string
	flow.Trigger
	find func(*flow.Machine) []Model
}

var orms = []*orm{&prisma, &drizzle, &typeORM, &sequelize, &mongoose, &sqlAlchemy, &django, &gorm, &jpa}

// Triggers says which files may declare models.
func Triggers() (triggers []flow.Trigger) {
	for _, o := range orms {
		triggers = append(triggers, o.Trigger)
	}
	return triggers
}

// Find lists the models of every ORM.
func Find(m *flow.Machine) (found []Model) {
	for _, o := range orms {
		for _, model := range o.find(m) {
			model.ORM = cmp.Or(model.ORM, o.name)
			found = append(found, model)
		}
	}
	return found
}

func fromClass(c *flow.Class) Model {
	return Model{Name: c.Node.Text, File: c.File(), Line: c.Node.Line}
}

// addField adds a field, or replaces the inherited one of its name.
func (m *Model) addField(f Field) {
	if i := slices.IndexFunc(m.Fields, func(old Field) bool { return old.Name == f.Name }); i >= 0 {
		m.Fields[i] = f
	} else {
		m.Fields = append(m.Fields, f)
	}
}

func (m *Model) addRelation(r Relation) {
	if r.Target != "" && !slices.ContainsFunc(m.Relations, func(old Relation) bool { return old.Name == r.Name }) {
		m.Relations = append(m.Relations, r)
	}
}

// members visits the fields and methods of a class, inherited ones first.
func members(m *flow.Machine, c *flow.Class, visit func(owner *flow.Class, member *facts.Node)) {
	lineage, _ := m.Lineage(c)
	for _, owner := range slices.Backward(lineage) {
		for _, member := range owner.Node.Body {
			if member.Is(facts.Declare) || member.Is(facts.Lambda) {
				visit(owner, member)
			}
		}
	}
}

// returned is what a function's body returns, or else n itself.
func returned(n *facts.Node) *facts.Node {
	if !n.Is(facts.Lambda) {
		return n
	}
	for _, statement := range n.Body {
		if statement.Is(facts.Return) {
			return statement.X
		}
	}
	return nil
}

// element is the name of the type inside any containers, and whether one of them is a collection.
func element(t *facts.Node) (name string, many bool) {
	switch {
	case t.Is(facts.List):
		name, _ = element(t.Arg(0))
		return name, true
	case t.Is(facts.Index) && len(t.Args) > 0:
		inner := t.Args[0]
		container := strings.ToLower(t.Last())
		if container == "map" || container == "dict" {
			inner = t.Args[len(t.Args)-1]
		}
		name, many = element(inner)
		return name, many || slices.Contains([]string{"list", "set", "collection", "array", "map", "dict", "sequence", "sortedset"}, container)
	case t.Is(facts.String): // a forward reference
		text := strings.TrimRight(t.Text, "]")
		return text[strings.LastIndexAny(text, ".[")+1:], strings.HasPrefix(strings.ToLower(text), "list[")
	}
	return t.Last(), false
}

// typeName spells a field's type, with [] for a collection.
func typeName(t *facts.Node) string {
	name, many := element(t)
	if many {
		return name + "[]"
	}
	return name
}

func isTrue(n *facts.Node) bool { return n.Last() == "true" }

// knownText is v if that is a string known in full.
func knownText(v flow.Value) string {
	if text := flow.Text(v); !strings.Contains(text, flow.Hole) {
		return text
	}
	return ""
}

// isMigration reports whether a file holds models as they once were.
func isMigration(file string) bool {
	return lex.Contains("/"+file, "/migrations/", "/migration/", "alembic/")
}
