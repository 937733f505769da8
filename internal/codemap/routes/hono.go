package routes

import "github.com/brainsyncd/brainsyncd/internal/codemap/flow"

var hono = flow.Kit{
	Name:    "Hono",
	Trigger: flow.Trigger{Family: "js", Imports: []string{"hono"}},
	Types:   []string{"Hono"},
	Slash:   flow.DropSlash,
	New: func(_ *flow.Machine, kit *flow.Kit, callee *flow.Foreign, _ *flow.Call) flow.Value {
		if !callee.Is("hono", "Hono") {
			return nil
		}
		return &flow.Router{Kit: kit}
	},
	Method: func(m *flow.Machine, r *flow.Router, c *flow.Call) flow.Value {
		switch c.Name {
		case "basePath":
			return m.Group(r, text(c.Arg(0)), nil)
		case "route":
			expressUse(m, r, c.Args)
		case "on":
			for _, verb := range flow.Verbs(c.Arg(0)) {
				for _, path := range texts(c.Arg(1)) {
					m.Handle(r, c, verb, path, c.Rest(2)...)
				}
			}
		default:
			return expressMethod(m, r, c)
		}
		return r
	},
}
