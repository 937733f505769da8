package routes

import "github.com/brainsyncd/brainsyncd/internal/codemap/flow"

var chi = flow.Kit{
	Name:    "chi",
	Trigger: flow.Trigger{Family: "go", Imports: []string{"github.com/go-chi/chi"}},
	Types:   []string{"Router", "Mux"},
	Slash:   flow.DropSlash,
	New: func(_ *flow.Machine, kit *flow.Kit, callee *flow.Foreign, _ *flow.Call) flow.Value {
		return goConstructor(kit, callee, "NewRouter", "NewMux")
	},
	Method: chiMethod,
}

func chiMethod(m *flow.Machine, r *flow.Router, c *flow.Call) flow.Value {
	first := flow.Text(c.Arg(0))
	switch c.Name {
	case "Use":
		r.Guards = append(r.Guards, flow.Guards(c.Args...)...)
	case "With":
		return m.Group(r, "", flow.Guards(c.Args...))
	case "Group", "Route":
		if c.Name == "Group" {
			first = ""
		}
		group := m.Group(r, first, nil)
		m.Callback(c.Arg(len(c.Args)-1), c, group)
		return group
	case "Mount":
		if child := m.Router(c.Arg(1)); child != nil {
			m.Mount(r, child, first, wrapperGuards(c.Arg(1)))
		}
	case "Handle", "HandleFunc":
		goHandle(m, r, c, first, c.Arg(1))
	case "Method", "MethodFunc":
		for _, verb := range flow.Verbs(c.Arg(0)) {
			m.Handle(r, c, verb, flow.Text(c.Arg(1)), c.Arg(2))
		}
	default:
		for _, verb := range flow.Verbs(c.Name) {
			m.Handle(r, c, verb, first, c.Arg(1))
		}
	}
	return nil
}
