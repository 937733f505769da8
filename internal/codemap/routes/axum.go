package routes

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

// axum also covers the routers of aide and utoipa-axum, which wrap its own.
var axum = flow.Kit{
	Name:    "axum",
	Trigger: flow.Trigger{Family: "rust", Calls: []string{"route", "api_route", "api_route_with", "routes", "nest", "nest_service", "merge"}},
	Modules: []string{"axum", "aide", "utoipa_axum"},
	Types:   []string{"Router", "ApiRouter", "OpenApiRouter"},
	Slash:   flow.DropSlash,
	New: func(_ *flow.Machine, kit *flow.Kit, callee *flow.Foreign, _ *flow.Call) flow.Value {
		if owner := flow.AsForeign(callee.Of); !owner.Is("", kit.Types...) || !callee.Is("", "new", "default", "with_openapi") ||
			owner.Module != owner.Name && !slices.Contains(kit.Modules, owner.Module) { // equal after a glob import
			return nil
		}
		return &flow.Router{Kit: kit}
	},
	Method: axumMethod,
}

func axumMethod(m *flow.Machine, r *flow.Router, c *flow.Call) flow.Value {
	switch c.Name {
	case "route", "api_route", "api_route_with", "route_with_tsr":
		axumRoute(m, r, c, flow.AsForeign(c.Arg(1)), nil)
	case "routes":
		if list := flow.Origin(c.Arg(0)); list != nil {
			for _, handler := range list.Args {
				utoipaRoute(m, r, handler)
			}
		}
	case "nest", "nest_service", "nest_api_service":
		if child := m.Router(c.Arg(1)); child != nil {
			m.Mount(r, child, flow.Text(c.Arg(0)), nil)
		}
	case "merge", "fallback_service":
		if child := m.Router(c.Arg(0)); child != nil {
			m.Mount(r, child, "", nil)
		}
	case "layer", "route_layer":
		r.Wrap(flow.Guards(c.Args...))
	case "split_for_parts":
		return &flow.List{Items: []flow.Value{r}}
	}
	return r
}

// axumRoute reads a chain such as get(a).post(b).layer(auth), from its end.
func axumRoute(m *flow.Machine, r *flow.Router, c *flow.Call, link *flow.Foreign, guards []string) {
	for ; link != nil && link.Call != nil; link = flow.AsForeign(link.Of) {
		name, handler := strings.TrimSuffix(strings.TrimSuffix(link.Name, "_with"), "_service"), link.Call.Arg(0)
		verbs := flow.Verbs(name)
		switch name {
		case "any":
			verbs = []string{Any}
		case "on":
			verbs, handler = flow.Verbs(handler), link.Call.Arg(1)
		case "layer", "route_layer":
			guards = append(guards, flow.Guards(handler)...)
		}
		for _, verb := range verbs {
			route := m.Handle(r, c, verb, flow.Text(c.Arg(0)), handler)
			route.Guards = slices.Concat(route.Guards, guards, extractorGuards(route.Handler.Function))
		}
	}
}

func utoipaRoute(m *flow.Machine, r *flow.Router, handler flow.Value) {
	f, ok := handler.(*flow.Function)
	if !ok || f.Node.Tag("utoipa_path") == nil {
		return
	}
	tag := f.Node.Tag("utoipa_path")
	guards := extractorGuards(f)
	if schemes := texts(m.At(f, tag.Option("security"))); !slices.Contains(schemes, flow.Hole) && schemes[0] != "" {
		guards = append(guards, schemes...)
	}
	for _, arg := range tag.Args {
		if verb := flow.Verb(arg.Last()); verb != "" {
			m.Add(r, declared(f, verb, flow.Text(m.At(f, tag.Option("path"))), guards))
		}
	}
}

// extractorGuards names the parameter types of a handler that stand for a known caller.
func extractorGuards(f *flow.Function) (guards []string) {
	if f == nil {
		return nil
	}
	for _, parameter := range f.Node.Args {
		if name := parameter.Type.Last(); flow.IsGuard(name) || strings.HasPrefix(name, "Admin") || strings.HasSuffix(name, "Claims") {
			guards = append(guards, name)
		}
	}
	return guards
}
