package routes

import "github.com/brainsyncd/brainsyncd/internal/codemap/flow"

var echo = flow.Kit{
	Name:    "echo",
	Trigger: flow.Trigger{Family: "go", Imports: []string{"github.com/labstack/echo"}},
	Types:   []string{"Echo", "Group"},
	Parts:   []string{"Group"},
	Slash:   flow.NoSlash,
	New: func(_ *flow.Machine, kit *flow.Kit, callee *flow.Foreign, _ *flow.Call) flow.Value {
		return goConstructor(kit, callee, "New")
	},
	Method: func(m *flow.Machine, r *flow.Router, c *flow.Call) flow.Value {
		verbs, args := goVerbs(c, "Add")
		switch {
		case len(args) > 1: // middleware follows the handler
			for _, verb := range verbs {
				m.Handle(r, c, verb, flow.Text(args[0]), &flow.List{Items: args[2:]}, args[1])
			}
		case c.Name == "Group":
			return m.Group(r, flow.Text(c.Arg(0)), flow.Guards(c.Rest(1)...))
		case c.Name == "Use":
			r.Guards = append(r.Guards, flow.Guards(c.Args...)...)
		}
		return nil
	},
}
