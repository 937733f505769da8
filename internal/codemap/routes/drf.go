package routes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

var restFramework = flow.Kit{
	Name: "Django REST framework",
	Trigger: flow.Trigger{Family: "python", Imports: []string{"rest_framework.routers", "rest_framework_nested"}, Calls: []string{"DefaultRouter", "SimpleRouter"},
		Matches: registersViewSet},
	Slash: flow.NoSlash,
	New: func(m *flow.Machine, kit *flow.Kit, callee *flow.Foreign, c *flow.Call) flow.Value {
		if !strings.HasPrefix(callee.Module, "rest_framework") || !strings.HasSuffix(callee.Name, "Router") {
			return nil
		}
		r := &flow.Router{Kit: kit, Part: true, Data: "/"}
		if flow.AsForeign(c.Option("trailing_slash")).Is("", "false") {
			r.Data = ""
		}
		if parent := m.Router(c.Arg(0)); parent != nil { // a nested router
			r.Prefix = parent.Prefix + flow.Text(c.Arg(1, "parent_prefix")) + "/<" + cmp.Or(text(c.Option("lookup")), "nested_1") + "_pk>/"
		}
		return r
	},
	Method: func(m *flow.Machine, r *flow.Router, c *flow.Call) flow.Value {
		if class, ok := c.Arg(1, "viewset").(*flow.Class); ok && c.Name == "register" {
			viewSet(m, r, c, fromRegexp(flow.Text(c.Arg(0, "prefix"))), class)
		}
		return r
	},
}

var viewSetActions = [...]struct {
	name, verb, mixin string
	detail            bool
}{
	{"list", "GET", "List", false}, {"create", "POST", "Create", false}, {"retrieve", "GET", "Retrieve", true},
	{"update", "PUT", "Update", true}, {"partial_update", "PATCH", "Update", true}, {"destroy", "DELETE", "Destroy", true},
}

func viewSet(m *flow.Machine, r *flow.Router, at *flow.Call, prefix string, class *flow.Class) {
	lookup := cmp.Or(text(m.Member(class, "lookup_url_kwarg")), text(m.Member(class, "lookup_field")), "pk")
	classWide := classGuards(m, class)
	add := func(verb string, detail bool, tail string, f *flow.Function, guards []string) {
		parts := []string{prefix, "", tail}
		if detail {
			parts[1] = "<" + lookup + ">"
		}
		path := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/")
		if path != "" {
			path += flow.Text(r.Data)
		}
		if allows(m, class, verb) {
			m.Add(r, flow.Route{Method: verb, Path: path, Handler: flow.Handler{Function: f, Class: class}, Guards: guards, File: at.File, Line: at.Node.Line})
		}
	}
	_, library := m.Lineage(class)
	for _, action := range viewSetActions {
		method, served := m.Member(class, action.name).(*flow.Function)
		for _, base := range library {
			served = served || base.Name == action.mixin+"ModelMixin" || base.Name == "ModelViewSet" || base.Name == "ReadOnlyModelViewSet" && action.verb == "GET"
		}
		if served {
			add(action.verb, action.detail, "", method, classWide)
		}
	}
	for _, method := range m.AllMethods(class) {
		action, verbs := extraAction(m, method)
		if action == nil {
			continue
		}
		tag, guards := action.Node.Tag("action"), classWide
		if own := tag.Option("permission_classes"); own != nil {
			guards = flow.Guards(m.At(action, own))
		}
		tail := cmp.Or(fromRegexp(text(m.At(action, tag.Option("url_path")))), action.Node.Text)
		for _, verb := range verbs {
			add(verb, cmp.Or(tag.Option("detail"), tag.Arg(1)).Last() == "true", tail, method, guards)
		}
	}
}

// extraAction finds the @action that a method is, or is mapped onto by @name.mapping.verb.
func extraAction(m *flow.Machine, method *flow.Function) (action *flow.Function, verbs []string) {
	for _, tag := range method.Node.Tags {
		if tag.Last() == "action" {
			return method, orElse(flow.Verbs(m.At(method, cmp.Or(tag.Option("methods"), tag.Arg(0)))), "GET")
		}
		if name, verb, ok := strings.Cut(tag.Dotted(), ".mapping."); ok {
			action, _ = m.Member(method.Class, name).(*flow.Function)
			return action, flow.Verbs(verb)
		}
	}
	return nil, nil
}

func registersViewSet(n *facts.Node) bool {
	return n.Op == facts.Call && n.Last() == "register" && strings.Contains(strings.ToLower(n.Dotted()), "router")
}

func isRESTView(base *flow.Foreign) bool {
	return strings.HasPrefix(base.Module, "rest_framework") && (strings.HasSuffix(base.Name, "APIView") || strings.HasSuffix(base.Name, "ViewSet"))
}

// defaultPermissions names what the settings require of a view that says nothing itself.
func defaultPermissions(m *flow.Machine) (guards []string) {
	for _, file := range m.Active {
		if !strings.Contains(file, "settings") {
			continue
		}
		for _, dotted := range texts(m.Member(m.Global(file, "REST_FRAMEWORK"), "DEFAULT_PERMISSION_CLASSES")) {
			if name := dotted[strings.LastIndexByte(dotted, '.')+1:]; flow.IsGuard(name) {
				guards = append(guards, name)
			}
		}
	}
	return guards
}
