package flow

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Kit tells the machine what one web framework does. Any of its functions may be nil.
type Kit struct {
	Name string
	Trigger
	// Types are the names under which the Imports, or else Modules, declare routers.
	Types, Modules []string
	// Parts are those of the Types that serve nothing unless they are mounted.
	Parts []string
	// Parameters are names that show an untyped parameter to be a router.
	Parameters []string
	// Slash says what becomes of slashes where a prefix and a path meet.
	Slash Slash
	// New answers a call into a library, or returns nil if that is not the kit's.
	New func(m *Machine, kit *Kit, callee *Foreign, c *Call) Value
	// Method answers a call on one of the kit's routers.
	Method func(m *Machine, r *Router, c *Call) Value
	// Finish adds the routes that are declared rather than registered.
	Finish func(m *Machine, kit *Kit)
}

// Slash is a way of joining paths.
type Slash int

// The ways.
const (
	KeepSlash Slash = iota // one slash between the parts, and a final one is kept
	DropSlash              // likewise, but a final slash means nothing
	NoSlash                // the parts are put together as they are
)

// Router is an application, a sub-router or a group.
type Router struct {
	Kit    *Kit
	Prefix string
	Guards []string // for what is added from now on
	// Part is set if the router serves nothing unless it is mounted.
	Part bool
	// Data is the kit's own.
	Data Value

	assumed bool // it stands for a parameter or field whose value was not seen
	mounts  []*Mount
	routes  []*Route
	inner   []*Mount
	scoped  []scopedGuard
}

// Mount is a router's place in another.
type Mount struct {
	Prefix string
	// Overrides has Prefix replace the mounted router's own.
	Overrides bool
	parent    *Router
	guards    []string
	root      *facts.Node
}

// Route is one method on one path of a router.
type Route struct {
	Method, Path string
	Handler      Handler
	Guards       []string
	Purpose      string
	File         string // of the declaration
	Line         int

	declared string // Path, before any prefix
	router   *Router
	root     *facts.Node
}

// Mount puts child below parent.
func (m *Machine) Mount(parent, child *Router, prefix string, guards []string) *Mount {
	mount := &Mount{Prefix: prefix, parent: parent, guards: append(parent.guardsAt(prefix), guards...), root: m.root}
	if parent != child {
		child.mounts, parent.inner = append(child.mounts, mount), append(parent.inner, mount)
	}
	return mount
}

// Group makes a router below r.
func (m *Machine) Group(r *Router, prefix string, guards []string) *Router {
	group := &Router{Kit: r.Kit, Part: true}
	m.Mount(r, group, prefix, guards)
	return group
}

// Default is the one router of a kit that a program need not create.
func (m *Machine) Default(kit *Kit) *Router {
	if m.fallback[kit] == nil {
		m.fallback[kit] = &Router{Kit: kit}
	}
	return m.fallback[kit]
}

// Add adds a route to a router, and returns it for the kit to amend.
func (m *Machine) Add(r *Router, route Route) *Route {
	route.router, route.root, route.declared = r, m.root, route.Path
	route.Guards = slices.Concat(r.guardsAt(route.Path), route.Guards, route.Handler.Guards)
	m.routes, r.routes = append(m.routes, &route), append(r.routes, &route)
	return &route
}

// Handle adds the route that a call declares. Of its handlers, all but the last are middleware.
func (m *Machine) Handle(r *Router, c *Call, method, path string, handlers ...Value) *Route {
	route := Route{Method: method, Path: path, File: c.File, Line: c.Node.Line, Purpose: c.Node.Doc}
	if last := len(handlers) - 1; last >= 0 {
		route.Handler, route.Guards = m.Handler(handlers[last]), Guards(handlers[:last]...)
	}
	return m.Add(r, route)
}

// Wrap puts guards before all that has been added to the router so far.
func (r *Router) Wrap(guards []string) {
	for _, route := range r.routes {
		route.Guards = slices.Concat(guards, route.Guards)
	}
	for _, mount := range r.inner {
		mount.guards = slices.Concat(guards, mount.guards)
	}
}

// Routes lists what has been added to the router itself.
func (r *Router) Routes() []*Route { return r.routes }

const maxNesting = 24

func (r *Router) within(other *Router, depth int) bool {
	return r == other || depth < maxNesting && slices.ContainsFunc(r.mounts, func(mount *Mount) bool { return mount.parent.within(other, depth+1) })
}

func (m *Machine) routerOfType(t Value) *Router {
	if f := AsForeign(t); f != nil {
		for _, kit := range m.kits {
			if slices.Contains(kit.Types, f.Name) && (lex.StartsWith(f.Module, kit.Imports...) || lex.StartsWith(f.Module, kit.Modules...)) {
				return &Router{Kit: kit, Part: slices.Contains(kit.Parts, f.Name)}
			}
		}
	}
	return nil
}

func (m *Machine) routerByName(parameter, family string) Value {
	for _, kit := range m.kits {
		if kit.Family == family && slices.Contains(kit.Parameters, parameter) && m.fallback[kit] != nil {
			return &Router{Kit: kit, Part: parameter != "app", assumed: true}
		}
	}
	return nil
}

// Verb is the HTTP method that a name or value spells, or "".
func Verb(v Value) string {
	text := Text(v)
	if f := AsForeign(v); f != nil {
		text = strings.TrimPrefix(f.Name, "Method")
	}
	if text = strings.ToUpper(text); slices.Contains(facts.Verbs, text) {
		return text
	}
	return ""
}

// Verbs lists the HTTP methods in values and in lists among them.
func Verbs(values ...Value) (verbs []string) {
	for _, v := range values {
		for _, item := range Items(v) {
			if verb := Verb(item); verb != "" {
				verbs = append(verbs, verb)
			}
		}
	}
	return verbs
}

type scopedGuard struct {
	prefix string
	guards []string
}

// GuardBelow guards what is added from now on below any of the prefixes.
func (r *Router) GuardBelow(prefixes, guards []string) {
	for _, prefix := range prefixes {
		r.scoped = append(r.scoped, scopedGuard{strings.TrimRight(prefix, "/*") + "/", guards})
	}
}

func (r *Router) guardsAt(path string) []string {
	guards := slices.Clone(r.Guards)
	for _, s := range r.scoped {
		if s.prefix == "/" || strings.HasPrefix(path+"/", s.prefix) {
			guards = append(guards, s.guards...)
		}
	}
	return guards
}
