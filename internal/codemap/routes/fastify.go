package routes

import (
	"cmp"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

var fastify = flow.Kit{
	Name:       "Fastify",
	Trigger:    flow.Trigger{Family: "js", Imports: []string{"fastify"}},
	Types:      []string{"FastifyInstance"},
	Parts:      []string{"FastifyInstance"},
	Parameters: []string{"fastify"},
	Slash:      flow.DropSlash,
	New: func(m *flow.Machine, kit *flow.Kit, callee *flow.Foreign, c *flow.Call) flow.Value {
		switch {
		case callee.Module == "fastify" && callee.Is("", "default", "fastify"):
			m.Default(kit) // the project uses Fastify, so a parameter of that name is an instance
			return &flow.Router{Kit: kit}
		case callee.Module == "fastify-plugin":
			return sharedPlugin{c.Arg(0)}
		}
		return nil
	},
	Method: fastifyMethod,
}

// sharedPlugin works on the instance that registers it, not on a scope of its own.
type sharedPlugin struct{ plugin flow.Value }

// fastifyHooks are those that can turn a request away.
var fastifyHooks = []string{"onRequest", "preParsing", "preValidation", "preHandler"}

func fastifyMethod(m *flow.Machine, r *flow.Router, c *flow.Call) flow.Value {
	verbs, paths := flow.Verbs(c.Name), texts(c.Arg(0))
	switch c.Name {
	case "register":
		fastifyRegister(m, r, c)
	case "after":
		m.Callback(c.Arg(0), c)
	case "addHook":
		if slices.Contains(fastifyHooks, flow.Text(c.Arg(0))) {
			plugin, _ := r.Data.([]string) // a hook that is written in place goes by its plugin's name
			r.Guards = append(r.Guards, orElse(flow.Guards(c.Arg(1)), plugin...)...)
		}
	case "route":
		verbs, paths = flow.Verbs(c.Option("method")), texts(c.Option("url", "path"))
	case "all":
		verbs = []string{Any}
	}
	var handlers []flow.Value
	for _, hook := range fastifyHooks {
		handlers = append(handlers, c.Option(hook))
	}
	handlers = append(handlers, cmp.Or(c.Option("handler"), c.Arg(max(1, len(c.Args)-1))))
	for _, verb := range verbs {
		m.Handle(r, c, verb, paths[0], handlers...)
	}
	return r
}

func fastifyRegister(m *flow.Machine, r *flow.Router, c *flow.Call) {
	plugin := c.Arg(0)
	if module, ok := plugin.(*flow.Module); ok {
		plugin = m.Member(module, "default")
	}
	if shared, ok := plugin.(sharedPlugin); ok { // it has no prefix either
		r.Data = flow.NamedGuards(c.Node.Arg(0))
		m.Callback(shared.plugin, c, r, c.Arg(1))
		r.Data = nil
		return
	}
	m.Callback(plugin, c, m.Group(r, text(c.Option("prefix")), nil), c.Arg(1))
}
