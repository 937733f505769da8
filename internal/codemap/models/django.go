package models

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

var django = orm{
	name: "Django",
	Trigger: flow.Trigger{Family: "python", Paths: []string{"/models/", "/models.py"}, Matches: func(n *facts.Node) bool {
		return n.Op == facts.Member && n.X.Last() == "models" && (n.Text == "Model" || strings.HasSuffix(n.Text, "Field") || n.Text == "ForeignKey") ||
			n.Op == facts.Declare && (n.Text == "proxy" || n.Text == "db_table" || n.Text == "AUTH_USER_MODEL") ||
			n.Op == facts.Struct && slices.ContainsFunc(n.Args, func(base *facts.Node) bool { return base.Last() == "Model" || base.Last() == "AbstractUser" })
	}},
	find: func(m *flow.Machine) (found []Model) {
		user := "User"
		for _, file := range m.Files("python") {
			if setting := knownText(m.Global(file, "AUTH_USER_MODEL")); setting != "" {
				user = setting[strings.LastIndexByte(setting, '.')+1:]
			}
		}
		for _, c := range m.Classes("python") {
			if isMigration(c.File()) || isTrue(metaOption(c, "abstract")) {
				continue
			}
			if model := djangoModel(m, c, user); isDjangoModel(m, c, model) {
				found = append(found, model)
			}
		}
		return found
	},
}

// metaOption is a setting of the class's own Meta. Django does not let "abstract" be inherited.
func metaOption(c *flow.Class, name string) *facts.Node {
	if meta := c.Own("Meta"); meta != nil {
		for _, option := range meta.Body {
			if option.Is(facts.Declare) && option.Text == name {
				return option.X
			}
		}
	}
	return nil
}

func isDjangoModel(m *flow.Machine, c *flow.Class, model Model) bool {
	_, library := m.Lineage(c)
	usesFields := false
	members(m, c, func(owner *flow.Class, member *facts.Node) {
		if !usesFields && member.X.Is(facts.Call) && strings.HasPrefix(member.X.Dotted(), "models.") {
			usesFields = flow.AsForeign(m.In(owner, member.X.X)).Is("django", member.X.Last()) && len(model.Fields) > 1
		}
	})
	return slices.ContainsFunc(library, func(base *flow.Foreign) bool {
		return base.Is("django.", "Model", "AbstractUser", "AbstractBaseUser") ||
			strings.HasPrefix(base.Module, "django.contrib") && strings.Contains(base.Module, ".models") && !strings.Contains(base.Module, "Manager") && base.Name != "AnonymousUser" ||
			base.Module != "" && base.Module != "typing" && base.Module != "abc" && (usesFields || isTrue(metaOption(c, "proxy"))) // a library's abstract model
	})
}

func djangoModel(m *flow.Machine, c *flow.Class, user string) Model {
	model := fromClass(c)
	model.Table = metaOption(c, "db_table").Literal()
	members(m, c, func(owner *flow.Class, member *facts.Node) {
		if !member.Is(facts.Declare) || !member.X.Is(facts.Call) {
			return
		}
		kind := member.X.Last()
		if custom, ok := m.In(owner, member.X.X).(*flow.Class); ok {
			if _, library := m.Lineage(custom); len(library) > 0 {
				kind = library[len(library)-1].Name
			}
		}
		isKey := strings.HasSuffix(kind, "ForeignKey") && kind != "GenericForeignKey" || strings.HasSuffix(kind, "OneToOneField") || kind == "ParentalKey"
		many := strings.HasSuffix(kind, "ManyToManyField")
		if isKey || many {
			target, _ := element(cmp.Or(member.X.Arg(0), member.X.Option("to")))
			switch target {
			case "self":
				target = model.Name
			case "AUTH_USER_MODEL", "get_user_model", "User", "UserModel":
				target = user
			}
			model.addRelation(Relation{member.Text, target, many})
		}
		if isKey || !many && strings.HasSuffix(kind, "Field") {
			model.addField(Field{member.Text, member.X.Last(), isTrue(member.X.Option("primary_key"))})
		}
	})
	if !slices.ContainsFunc(model.Fields, func(f Field) bool { return f.Primary || f.Name == "id" }) {
		model.Fields = slices.Insert(model.Fields, 0, Field{Name: "id", Primary: true})
	}
	return model
}
