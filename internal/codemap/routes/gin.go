package routes

import "github.com/brainsyncd/brainsyncd/internal/codemap/flow"

var gin = flow.Kit{
	Name:    "gin",
	Trigger: flow.Trigger{Family: "go", Imports: []string{"github.com/gin-gonic/gin"}},
	Types:   []string{"Engine", "RouterGroup", "IRouter", "IRoutes"},
	Parts:   []string{"RouterGroup", "IRouter", "IRoutes"},
	New: func(_ *flow.Machine, kit *flow.Kit, callee *flow.Foreign, _ *flow.Call) flow.Value {
		return goConstructor(kit, callee, "New", "Default")
	},
	Method: func(m *flow.Machine, r *flow.Router, c *flow.Call) flow.Value {
		verbs, args := goVerbs(c, "Handle")
		switch {
		case len(args) > 0:
			for _, verb := range verbs {
				m.Handle(r, c, verb, flow.Text(args[0]), args[1:]...)
			}
		case c.Name == "Group":
			return m.Group(r, flow.Text(c.Arg(0)), flow.Guards(c.Rest(1)...))
		case c.Name == "Use":
			r.Guards = append(r.Guards, flow.Guards(c.Args...)...)
		}
		return r
	},
}

// goVerbs reads GET(path, ...), Any(path, ...), Match(verbs, path, ...) and the
// method called general, which takes one verb. It returns the arguments from the path on.
func goVerbs(c *flow.Call, general string) (verbs []string, args []flow.Value) {
	switch {
	case flow.Verb(c.Name) != "":
		return flow.Verbs(c.Name), c.Args
	case c.Name == "Any" || c.Name == "All":
		return []string{Any}, c.Args
	case c.Name == "Match" || c.Name == general:
		return flow.Verbs(c.Arg(0)), c.Rest(1)
	}
	return nil, nil
}
