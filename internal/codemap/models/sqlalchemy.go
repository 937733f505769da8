package models

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

// sqlAlchemy also covers Flask-SQLAlchemy and SQLModel.
var sqlAlchemy = orm{
	name: "SQLAlchemy",
	Trigger: flow.Trigger{Family: "python", Imports: []string{"sqlmodel"}, Calls: []string{"Column", "mapped_column"}, Matches: func(n *facts.Node) bool {
		return n.Op == facts.Declare && (n.Text == "__tablename__" || n.Text == "__mapper_args__" || n.Text == "__table__")
	}},
	find: func(m *flow.Machine) (found []Model) {
		for _, c := range m.Classes("python") {
			if !isRevision(m, c.File()) && isMapped(m, c) {
				found = append(found, mappedModel(m, c))
			}
		}
		if len(found) == 0 {
			found = coreTables(m)
		}
		resolveTables(found)
		return found
	},
}

// isRevision reports whether a file is one of Alembic's, which hold models as they once were.
func isRevision(m *flow.Machine, file string) bool {
	return isMigration(file) || m.Declaration(file, "down_revision") != nil
}

func isMapped(m *flow.Machine, c *flow.Class) bool {
	if abstract := c.Own("__abstract__"); abstract != nil && isTrue(abstract.X) {
		return false
	}
	if isTrue(c.Node.Option("table")) {
		return true
	}
	lineage, library := m.Lineage(c)
	isBase := func(names ...string) func(*flow.Foreign) bool {
		return func(base *flow.Foreign) bool { return base.Is("", names...) }
	}
	if slices.ContainsFunc(library, isBase("SQLModel", "BaseModel")) && !slices.ContainsFunc(library, isBase("DeclarativeBase", "declarative_base", "Model")) {
		return false
	}
	hasTable := func(c *flow.Class) bool {
		return c.Own("__tablename__").Is(facts.Declare) && c.Own("__tablename__").Type.Last() == "" || c.Own("__table__") != nil || c.Own("__tablename__") != nil && c.Own("__tablename__").X.Is(facts.String)
	}
	if hasTable(c) {
		return len(c.Node.Args)+len(c.Node.Tags) > 0
	}
	if slices.ContainsFunc(m.Bases(c), func(base flow.Value) bool { return flow.AsForeign(base).Is("", "DeclarativeBase") }) {
		return false
	}
	if slices.ContainsFunc(lineage[1:], func(parent *flow.Class) bool { return hasTable(parent) && parent.Own("__abstract__") == nil }) {
		return true // it shares its parent's table
	}
	// The name of its table is worked out by a base, or by Flask-SQLAlchemy.
	named := slices.ContainsFunc(lineage[1:], func(parent *flow.Class) bool { return parent.Own("__tablename__") != nil }) ||
		slices.ContainsFunc(library, func(base *flow.Foreign) bool {
			return base.Name == "Model" && !strings.HasPrefix(base.Module, "django") || strings.HasPrefix(base.Module, "advanced_alchemy") ||
				base.Call != nil && base.Name == "declarative_base" && base.Call.Option("cls") != nil
		})
	return named && len(mappedModel(m, c).Fields) > 0
}

func mappedModel(m *flow.Machine, c *flow.Class) Model {
	model := fromClass(c)
	model.Table = knownText(m.Member(c, "__tablename__"))
	annotated := isTrue(c.Node.Option("table")) // SQLModel makes a column of every annotation
	if annotated {
		model.ORM = "SQLModel"
	}
	var keys []Relation
	members(m, c, func(_ *flow.Class, member *facts.Node) {
		value := member.X
		if member.Is(facts.Lambda) {
			value = returned(member)
		}
		if value.Last() == "deferred" {
			value = value.Arg(0)
		}
		declared, many := element(member.Type)
		switch callee := value.Last(); {
		case strings.HasPrefix(member.Text, "__"), member.Type.Last() == "ClassVar":
		case strings.EqualFold(callee, "relationship"):
			named, _ := element(returned(cmp.Or(value.Arg(0), value.Option("argument"))))
			many = many || value.Option("secondary") != nil || member.Type == nil && strings.HasSuffix(member.Text, "s") && value.Option("uselist") == nil
			model.addRelation(Relation{member.Text, cmp.Or(named, declared), many})
		case strings.HasSuffix(callee, "Column"), callee == "mapped_column", value == nil && member.Type.Last() == "Mapped", annotated && member.Is(facts.Declare) && member.Type != nil:
			field, table := column(member.Text, value)
			field.Type = cmp.Or(field.Type, declared)
			model.addField(field)
			keys = append(keys, Relation{Name: member.Text, Target: table})
		}
	})
	for _, key := range keys {
		if !slices.ContainsFunc(model.Relations, func(r Relation) bool { return r.Name+"_id" == key.Name }) {
			model.addRelation(key)
		}
	}
	return model
}

// column reads a call of Column, and the table that its foreign key names.
func column(name string, call *facts.Node) (field Field, references string) {
	field = Field{Name: name, Primary: isTrue(call.Option("primary_key"))}
	key := call.Option("foreign_key")
	for i := 0; call.Is(facts.Call) && i < 3; i++ {
		if arg := call.Arg(i); arg.Last() == "ForeignKey" {
			key = arg.Arg(0)
		} else if field.Type == "" && call.Last() != "Field" {
			field.Type = arg.Last()
		}
	}
	if parts := strings.Split(cmp.Or(key.Literal(), key.Dotted()), "."); len(parts) > 1 {
		references = parts[len(parts)-2]
	}
	return field, references
}

// coreTables lists the tables of a project that uses SQLAlchemy without its ORM.
func coreTables(m *flow.Machine) (found []Model) {
	for _, file := range m.Files("python") {
		for _, n := range m.Sketch(file) {
			if !n.Is(facts.Declare) || n.X.Last() != "Table" || n.X.Arg(0).Literal() == "" || isRevision(m, file) {
				continue
			}
			model := Model{Name: n.X.Arg(0).Text, Table: n.X.Arg(0).Text, File: file, Line: n.Line}
			for _, arg := range n.X.Args {
				if arg.Last() == "Column" {
					field, table := column(arg.Arg(0).Literal(), arg)
					model.addField(field)
					model.addRelation(Relation{Name: field.Name, Target: table})
				}
			}
			if len(model.Fields) > 0 {
				found = append(found, model)
			}
		}
	}
	return found
}

// resolveTables has foreign keys lead to models rather than to their tables.
func resolveTables(models []Model) {
	names := map[string]string{}
	for _, model := range slices.Backward(models) {
		names[strings.ToLower(model.Name)] = model.Name
		names[model.Table] = model.Name
	}
	for _, model := range models {
		for i, r := range model.Relations {
			model.Relations[i].Target = cmp.Or(names[r.Target], names[strings.ReplaceAll(r.Target, "_", "")], r.Target)
		}
	}
}
