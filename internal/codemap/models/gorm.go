package models

import (
	"go/token"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

// gorm also covers XORM, whose models look the same.
var gorm = orm{
	name: "GORM",
	Trigger: flow.Trigger{Family: "go", Imports: gormModules, Calls: []string{"AutoMigrate", "Model"}, Matches: func(n *facts.Node) bool {
		return n.Op == facts.Declare && (strings.HasPrefix(n.Doc, "gorm:") || n.Tag("embedded") != nil && isBaseName(n.Text)) || n.Op == facts.Lambda && n.Text == "TableName"
	}},
	find: findGORM,
}

var gormModules = []string{"gorm.io/gorm", "github.com/jinzhu/gorm", "xorm.io/xorm"}

// findGORM goes by use, as any struct can be a model: it is migrated, names its
// table or has a primary key of its own, or such a struct has it as an association.
func findGORM(m *flow.Machine) (found []Model) {
	uses := func(modules ...string) bool {
		return slices.ContainsFunc(m.Files("go"), func(file string) bool {
			return flow.Triggered(file, m.Sketch(file), flow.Trigger{Imports: modules})
		})
	}
	library := ""
	if !uses(gormModules[:2]...) {
		if library = "XORM"; !uses(gormModules[2]) {
			return nil
		}
	}
	var certain []*flow.Class
	for _, call := range slices.Concat(m.Observed("AutoMigrate"), m.Observed("Model")) {
		for _, arg := range call.Args {
			if object, ok := arg.(*flow.Object); ok && object.Class != nil && (call.Name == "AutoMigrate" || call.Node.Arg(0).Is(facts.Record)) {
				certain = append(certain, object.Class)
			}
		}
	}
	classes, embedded := m.Classes("go"), map[*flow.Class]int{}
	for _, c := range classes {
		if slices.ContainsFunc(c.Methods(), func(f *flow.Function) bool { return f.Node.Text == "TableName" }) {
			certain = append(certain, c)
		}
		for _, field := range c.Node.Body {
			if base, ok := m.In(c, field.Type).(*flow.Class); ok && isEmbedded(field) {
				embedded[base]++
			}
		}
	}
	isBase := func(c *flow.Class) bool {
		return !slices.Contains(certain, c) && (embedded[c] > 2 || embedded[c] > 0 && isBaseName(c.Node.Text))
	}
	queue := slices.Clone(certain)
	for _, c := range classes {
		lineage, _ := m.Lineage(c)
		extendsModel := slices.ContainsFunc(lineage[1:], func(base *flow.Class) bool { return !isBase(base) && hasGORMKey(m, base) })
		if token.IsExported(c.Node.Text) && !isBase(c) && !extendsModel && hasGORMKey(m, c) {
			queue = append(queue, c)
		}
	}
	done := map[*flow.Class]bool{}
	for i := 0; i < len(queue); i++ {
		c := queue[i]
		if done[c] || len(c.Node.Body) == 0 || isMigration(c.File()) || c.Node != m.Declaration(c.File(), c.Node.Text) {
			continue
		}
		done[c] = true
		model := fromClass(c)
		model.ORM, model.Table = library, knownText(m.Invoke(m.Member(c, "TableName")))
		queue = append(queue, gormFields(m, &model, c, 0)...)
		found = append(found, model)
	}
	return found
}

func gormSetting(field *facts.Node, names ...string) bool {
	for setting := range strings.SplitSeq(strings.TrimPrefix(field.Doc, "gorm:"), ";") {
		if name, value, _ := strings.Cut(strings.ToLower(strings.TrimSpace(setting)), ":"); slices.Contains(names, name) && value != "migration" && value != "false" {
			return true
		}
	}
	return false
}

func isBaseName(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "base") || strings.Contains(name, "model")
}

func isEmbedded(field *facts.Node) bool {
	return field.Tag("embedded") != nil || gormSetting(field, "embedded", "extends")
}

func isGORMBase(v flow.Value) bool {
	return flow.AsForeign(v).Is(gormModules[0], "Model") || flow.AsForeign(v).Is(gormModules[1], "Model")
}

func hasGORMKey(m *flow.Machine, c *flow.Class) (found bool) {
	members(m, c, func(owner *flow.Class, field *facts.Node) {
		found = found || gormSetting(field, "primarykey", "primary_key", "pk") || isEmbedded(field) && isGORMBase(m.In(owner, field.Type))
	})
	return found
}

// gormFields adds a struct's fields to a model, and returns its associations.
func gormFields(m *flow.Machine, model *Model, c *flow.Class, depth int) (associated []*flow.Class) {
	for _, field := range c.Node.Body {
		t, many := field.Type, field.Type.Is(facts.List)
		if many {
			t = t.Arg(0)
		}
		value := m.In(c, t)
		class, _ := value.(*flow.Class)
		switch {
		case gormSetting(field, "-"):
		case isEmbedded(field) && isGORMBase(value):
			model.Fields = append(model.Fields, Field{"ID", "uint", true}, Field{Name: "CreatedAt", Type: "Time"}, Field{Name: "UpdatedAt", Type: "Time"}, Field{Name: "DeletedAt", Type: "Time"})
		case isEmbedded(field):
			if class != nil && depth < 8 {
				associated = append(associated, gormFields(m, model, class, depth+1)...)
			}
		case !token.IsExported(field.Text):
		case class != nil && len(class.Node.Body) > 0 && !gormSetting(field, "serializer", "type", "json", "text") && m.Member(class, "Scan") == nil:
			model.addRelation(Relation{field.Text, class.Node.Text, many})
			if hasGORMKey(m, class) || class.Own("ID") != nil {
				associated = append(associated, class)
			}
		default:
			model.addField(Field{field.Text, typeName(field.Type), field.Text == "ID" || gormSetting(field, "primarykey", "primary_key", "pk")})
		}
	}
	return associated
}
