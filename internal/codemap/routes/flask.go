package routes

import (
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

// flask also covers Quart, and the Api and Namespace of Flask-RESTful, Flask-RESTX and flask-smorest.
var flask = flow.Kit{
	Name:       "Flask",
	Trigger:    flow.Trigger{Family: "python", Imports: []string{"flask", "quart"}, Calls: []string{"register_blueprint", "add_url_rule", "add_resource", "add_namespace"}},
	Types:      []string{"Flask", "Blueprint", "Quart"},
	Parts:      []string{"Blueprint"},
	Parameters: []string{"app"},
	New:        newFlask,
	Method:     flaskMethod,
}

func newFlask(m *flow.Machine, kit *flow.Kit, callee *flow.Foreign, c *flow.Call) flow.Value {
	r := &flow.Router{Kit: kit, Part: callee.Name == "Blueprint" || callee.Name == "Namespace"}
	switch {
	case callee.Is("flask", "Flask"), callee.Is("quart", "Quart"):
		m.Default(kit) // the project uses Flask, so a parameter named app is one
	case callee.Is("flask", "Blueprint"), callee.Is("quart", "Blueprint"):
		r.Prefix = text(c.Option("url_prefix"))
	case callee.Is("flask_rest", "Namespace"):
		r.Prefix = "/" + flow.Text(c.Arg(0, "name"))
		if own := c.Option("path"); own != nil {
			r.Prefix = text(own)
		}
		r.Guards = flow.Guards(c.Option("decorators"))
	case callee.Is("flask_", "Api"):
		r.Prefix, r.Guards = text(c.Option("prefix")), flow.Guards(c.Option("decorators"))
		if app := m.Router(c.Arg(0, "app")); app != nil {
			m.Mount(app, r, "", nil)
		}
	default:
		return nil
	}
	return r
}

func flaskMethod(m *flow.Machine, r *flow.Router, c *flow.Call) flow.Value {
	verbs := orElse(flow.Verbs(c.Name), listedMethods(c)...)
	switch {
	case c.Name == "register_blueprint" || c.Name == "add_namespace":
		if child := m.Router(c.Arg(0, "blueprint", "ns")); child != nil {
			prefix := c.Arg(1, "url_prefix", "path")
			m.Mount(r, child, text(prefix), nil).Overrides = text(prefix) != "" && text(prefix) != flow.Hole
		}
	case c.Name == "init_app":
		if app := m.Router(c.Arg(0, "app")); app != nil {
			m.Mount(app, r, "", nil)
		}
	case c.Name == "namespace":
		namespace := newFlask(m, r.Kit, &flow.Foreign{Module: "flask_restx", Name: "Namespace"}, c).(*flow.Router)
		m.Mount(r, namespace, "", nil)
		return namespace
	case c.Name == "add_url_rule":
		flaskView(m, r, c, verbs, c.Arg(2, "view_func"), c.Arg(0, "rule"))
	case c.Name == "add_resource":
		flaskView(m, r, c, verbs, c.Arg(0), c.Rest(1)...)
	case c.Name == "route" || c.Name == "resource" || flow.Verb(c.Name) != "":
		if c.Decorates == nil {
			return m.Deferred(r, c)
		}
		flaskView(m, r, c, verbs, c.Decorates, append([]flow.Value{c.Arg(0, "rule")}, c.Rest(1)...)...)
	}
	return r
}

func flaskView(m *flow.Machine, r *flow.Router, c *flow.Call, verbs []string, view flow.Value, paths ...flow.Value) {
	handler := m.Handler(view)
	for _, path := range paths {
		add := func(verb string, f *flow.Function, guards []string) {
			route := m.Handle(r, c, verb, flow.Text(path), view)
			if route.Guards = append(route.Guards, guards...); f != nil {
				route.Handler.Function = f
				route.Guards = append(route.Guards, flow.NamedGuards(f.Node.Tags...)...)
			}
		}
		if handler.Class == nil {
			for _, verb := range orElse(verbs, "GET") {
				add(verb, handler.Function, nil)
			}
			continue
		}
		guards := flow.Guards(m.Member(handler.Class, "decorators"), m.Member(handler.Class, "method_decorators"))
		methods := verbMethods(m, handler.Class)
		for _, method := range methods {
			if verb := flow.Verb(method.Node.Text); len(verbs) == 0 || slices.Contains(verbs, verb) {
				add(verb, method, guards)
			}
		}
		if len(methods) == 0 { // a View with dispatch_request
			for _, verb := range orElse(orElse(verbs, flow.Verbs(m.Member(handler.Class, "methods"))...), "GET") {
				add(verb, nil, guards)
			}
		}
	}
}
