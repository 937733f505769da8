package routes

import "github.com/brainsyncd/brainsyncd/internal/codemap/flow"

var gorilla = flow.Kit{
	Name:    "gorilla/mux",
	Trigger: flow.Trigger{Family: "go", Imports: []string{"github.com/gorilla/mux"}},
	Types:   []string{"Router"},
	New: func(_ *flow.Machine, kit *flow.Kit, callee *flow.Foreign, _ *flow.Call) flow.Value {
		return goConstructor(kit, callee, "NewRouter")
	},
	Method: gorillaMethod,
}

// gorillaRoute is a route under construction, whose parts may come in any order.
type gorillaRoute struct {
	parent *flow.Router
	path   string
	verbs  []string
	added  []*flow.Route
}

func gorillaMethod(m *flow.Machine, r *flow.Router, c *flow.Call) flow.Value {
	route, building := r.Data.(*gorillaRoute)
	if !building {
		if c.Name == "Use" {
			guards := flow.Guards(c.Args...)
			r.Wrap(guards)
			r.Guards = append(r.Guards, guards...)
		}
		if c.Name == "Use" || c.Name == "StrictSlash" || c.Name == "SkipClean" || c.Name == "UseEncodedPath" {
			return r
		}
		route = &gorillaRoute{parent: r}
		route.verbs, _ = r.Data.([]string)
		r = &flow.Router{Kit: r.Kit, Data: route}
	}
	switch c.Name {
	case "Path", "PathPrefix":
		route.path += flow.Text(c.Arg(0))
	case "Handle", "HandleFunc":
		route.added = goHandle(m, route.parent, c, flow.Text(c.Arg(0)), c.Arg(1))
	case "Handler", "HandlerFunc":
		route.added = goHandle(m, route.parent, c, route.path, c.Arg(0))
	case "Methods":
		route.verbs = flow.Verbs(c.Args...)
	case "Subrouter":
		group := m.Group(route.parent, route.path, nil)
		group.Data = route.verbs
		return group
	}
	if len(route.added) > 0 && len(route.verbs) > 0 {
		for _, added := range route.added {
			added.Method = route.verbs[0]
		}
		for _, verb := range route.verbs[1:] {
			more := *route.added[0]
			more.Method = verb
			m.Add(route.parent, more)
		}
		route.added = nil
	}
	return r
}
