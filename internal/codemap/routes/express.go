package routes

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

var express = flow.Kit{
	Name:       "Express",
	Trigger:    flow.Trigger{Family: "js", Imports: []string{"express"}, Matches: declaresRoute, Hint: mentionsRoute},
	Types:      []string{"Express", "Application", "Router", "IRouter"},
	Parts:      []string{"Router", "IRouter"},
	Parameters: []string{"app", "router", "apiRouter"},
	Slash:      flow.DropSlash,
	New: func(m *flow.Machine, kit *flow.Kit, callee *flow.Foreign, _ *flow.Call) flow.Value {
		if callee.Module != "express" && callee.Module != "express-promise-router" || !callee.Is("", "default", "Router") {
			return nil
		}
		m.Default(kit) // the project uses Express, so a parameter named app is one
		return &flow.Router{Kit: kit, Part: callee.Name == "Router" || callee.Module != "express"}
	},
	Method: expressMethod,
}

// routeChain marks what router.route(path) returns, whose methods take no path.
type routeChain struct{}

func expressMethod(m *flow.Machine, r *flow.Router, c *flow.Call) flow.Value {
	verb := flow.Verb(c.Name)
	if c.Name == "all" {
		verb = Any
	}
	switch {
	case r.Data == routeChain{} && verb == Any: // middleware for the methods that follow
		r.Guards = append(r.Guards, flow.Guards(c.Args...)...)
	case r.Data == routeChain{} && verb != "":
		m.Handle(r, c, verb, "", c.Args...)
	case verb != "" && len(c.Args) > 1: // with one argument, get reads a setting
		for _, path := range texts(c.Args[0]) {
			if c.Node.Arg(0) != nil && (verb != Any || !strings.HasSuffix(path, "*")) { // else a regular expression, or middleware
				m.Handle(r, c, verb, path, c.Args[1:]...)
			}
		}
	case c.Name == "route":
		chain := &flow.Router{Kit: r.Kit, Data: routeChain{}}
		for _, path := range texts(c.Arg(0)) {
			m.Mount(r, chain, path, nil)
		}
		return chain
	case c.Name == "use":
		expressUse(m, r, c.Args)
	}
	return r
}

func expressUse(m *flow.Machine, r *flow.Router, args []flow.Value) {
	if len(args) == 0 {
		return
	}
	prefixes := []string{""}
	if first := flow.Items(args[0]); len(first) > 0 && flow.Text(first[0]) != flow.Hole {
		prefixes, args = texts(args[0]), args[1:]
	}
	var guards []string
	mounted := false
	for _, arg := range args {
		for _, item := range flow.Items(arg) {
			child := m.Router(item)
			if child == nil || !child.Part && flow.Origin(item) != nil { // middleware may be handed the application
				guards = append(guards, flow.Guards(item)...)
				continue
			}
			for _, prefix := range prefixes {
				m.Mount(r, child, prefix, guards)
			}
			mounted = true
		}
	}
	if !mounted {
		r.GuardBelow(prefixes, guards)
	}
}
