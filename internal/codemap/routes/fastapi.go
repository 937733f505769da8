package routes

import (
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

var fastAPI = flow.Kit{
	Name:    "FastAPI",
	Trigger: flow.Trigger{Family: "python", Imports: []string{"fastapi"}, Calls: []string{"include_router", "add_api_route"}, Matches: declaresRoute},
	Types:   []string{"FastAPI", "APIRouter"},
	Parts:   []string{"APIRouter"},
	New: func(_ *flow.Machine, kit *flow.Kit, callee *flow.Foreign, c *flow.Call) flow.Value {
		if !callee.Is("fastapi", "FastAPI", "APIRouter", "InferringRouter") {
			return nil
		}
		return &flow.Router{Kit: kit, Part: callee.Name != "FastAPI", Prefix: text(c.Option("prefix")), Guards: flow.Guards(c.Option("dependencies"))}
	},
	Method: fastAPIMethod,
}

func fastAPIMethod(m *flow.Machine, r *flow.Router, c *flow.Call) flow.Value {
	verbs, handler := flow.Verbs(c.Name), c.Decorates
	switch c.Name {
	case "include_router":
		if child := m.Router(c.Arg(0, "router")); child != nil {
			m.Mount(r, child, text(c.Option("prefix")), flow.Guards(c.Option("dependencies")))
		}
	case "mount":
		if child := m.Router(c.Arg(1, "app")); child != nil {
			m.Mount(r, child, text(c.Arg(0, "path")), nil)
		}
	case "websocket":
		verbs = []string{"WS"}
	case "api_route", "route":
		verbs = orElse(listedMethods(c), "GET")
	case "add_api_route", "add_route":
		verbs, handler = orElse(listedMethods(c), "GET"), c.Arg(1, "endpoint", "route")
	}
	if len(verbs) > 0 && handler == nil && c.Name != "add_api_route" {
		return m.Deferred(r, c) // router.get(path)(handler)
	}
	for _, verb := range verbs {
		route := m.Handle(r, c, verb, flow.Text(c.Arg(0, "path")), handler)
		route.Guards = slices.Concat(route.Guards, flow.Guards(c.Option("dependencies")), fastAPIGuards(m, route.Handler.Function))
		route.Purpose, _ = c.Option("summary").(string)
	}
	return r
}

// fastAPIGuards finds the dependencies among a handler's parameters, and the fields of its controller.
func fastAPIGuards(m *flow.Machine, f *flow.Function) (guards []string) {
	if f == nil {
		return nil
	}
	add := func(values ...flow.Value) {
		for _, v := range values {
			if flow.AsForeign(v).Is("", "Depends", "Security", "Annotated") {
				guards = append(guards, flow.Guards(v)...)
			}
		}
	}
	if f.Class != nil {
		lineage, _ := m.Lineage(f.Class)
		for _, class := range lineage {
			for _, field := range class.Node.Body {
				if field.Is(facts.Declare) {
					add(m.In(class, field.X), m.In(class, field.Type))
				}
			}
		}
	}
	for _, parameter := range f.Node.Args {
		add(m.At(f, parameter.X), m.At(f, parameter.Type))
	}
	return append(guards, flow.NamedGuards(f.Node.Tags...)...)
}
