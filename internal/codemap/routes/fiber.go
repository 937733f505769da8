package routes

import "github.com/brainsyncd/brainsyncd/internal/codemap/flow"

var fiber = flow.Kit{
	Name:    "Fiber",
	Trigger: flow.Trigger{Family: "go", Imports: []string{"github.com/gofiber/fiber"}},
	Types:   []string{"App", "Router"},
	Slash:   flow.DropSlash,
	New: func(_ *flow.Machine, kit *flow.Kit, callee *flow.Foreign, _ *flow.Call) flow.Value {
		return goConstructor(kit, callee, "New")
	},
	Method: func(m *flow.Machine, r *flow.Router, c *flow.Call) flow.Value {
		switch c.Name {
		case "Use", "Mount":
			expressUse(m, r, c.Args)
		case "Route":
			m.Callback(c.Arg(1), c, m.Group(r, flow.Text(c.Arg(0)), nil))
		default:
			return gin.Method(m, r, c)
		}
		return r
	},
}
