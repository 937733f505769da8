package routes

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

var netHTTP = flow.Kit{
	Name: "net/http",
	Trigger: flow.Trigger{Family: "go", Calls: []string{"NewServeMux", "HandleFunc"}, Matches: func(n *facts.Node) bool {
		return n.Op == facts.Member && n.Text == "ServeMux" || n.Op == facts.Call && n.Last() == "Handle" && len(n.Args) == 2 || declaresRoute(n)
	}},
	Modules: []string{"net/http"},
	Types:   []string{"ServeMux"},
	New: func(m *flow.Machine, kit *flow.Kit, callee *flow.Foreign, c *flow.Call) flow.Value {
		switch {
		case callee.Is("net/http", "NewServeMux"):
			return &flow.Router{Kit: kit}
		case callee.Is("net/http", "Handle", "HandleFunc"):
			return kit.Method(m, m.Default(kit), c)
		}
		return nil
	},
	Method: func(m *flow.Machine, r *flow.Router, c *flow.Call) flow.Value {
		if c.Name == "Handle" || c.Name == "HandleFunc" {
			goHandle(m, r, c, flow.Text(c.Arg(0)), c.Arg(1))
		}
		return nil
	},
}

// goHandle adds what a pattern of the form "[METHOD ][host]/path" serves: a
// handler, or another router, which sees the whole path unless it is stripped.
func goHandle(m *flow.Machine, r *flow.Router, c *flow.Call, pattern string, handler flow.Value) (routes []*flow.Route) {
	if child := m.Router(handler); child != nil && child != r {
		m.Mount(r, child, strippedPrefix(handler), wrapperGuards(handler))
		return nil
	}
	verbs := testedVerbs(m.Handler(handler).Function)
	if verb, path, ok := strings.Cut(pattern, " "); ok {
		verbs, pattern = flow.Verbs(verb), strings.TrimSpace(path)
	}
	if slash := strings.IndexByte(pattern, '/'); slash > 0 && !strings.HasPrefix(pattern, flow.Hole) {
		pattern = pattern[slash:]
	}
	for _, verb := range orElse(verbs, Any) {
		routes = append(routes, m.Handle(r, c, verb, strings.TrimSuffix(pattern, "{$}"), handler))
	}
	return routes
}

// wrappers lists the calls around a handler, the outermost first.
func wrappers(handler flow.Value) (calls []*flow.Call) {
	for pending := []flow.Value{handler}; len(pending) > 0 && len(calls) < 16; pending = pending[1:] {
		if call := flow.Origin(pending[0]); call != nil {
			calls, pending = append(calls, call), append(pending, call.Args...)
		}
	}
	return calls
}

func strippedPrefix(handler flow.Value) (stripped string) {
	for _, call := range wrappers(handler) {
		if call.Name == "StripPrefix" {
			stripped += flow.Text(call.Arg(0))
		}
	}
	return stripped
}

func wrapperGuards(handler flow.Value) (guards []string) {
	for _, call := range wrappers(handler) {
		guards = append(guards, flow.NamedGuards(call.Node.X)...)
	}
	return guards
}

// goConstructor makes a router when one of the named functions of a kit's package is called.
func goConstructor(kit *flow.Kit, callee *flow.Foreign, names ...string) flow.Value {
	if callee.Is(kit.Imports[0], names...) && !strings.Contains(callee.Module, "/middleware") {
		return &flow.Router{Kit: kit}
	}
	return nil
}
