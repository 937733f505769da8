package flow

import (
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

// maxCalls is how often one function is followed; a helper that adds one route may be called for each.
const maxCalls = 5000

func isConstructor(name string) bool { return name == "constructor" || name == "__init__" }

func (m *Machine) arguments(n *facts.Node, s *scope) *Call {
	c := &Call{Name: n.Last(), Node: n, File: s.file}
	for _, arg := range n.Args {
		switch {
		case arg.Is(facts.Pair):
			c.named.set(arg.Text, m.eval(arg.X, s))
		case arg.Is(facts.Spread):
			v := m.eval(arg.X, s)
			if keywords, ok := v.(*Object); ok {
				for _, key := range keywords.keys {
					c.named.set(key, keywords.fields[key])
				}
			} else {
				c.Args = limited(append(c.Args, Items(v)...))
			}
		default:
			c.Args = append(c.Args, m.eval(arg, s))
		}
	}
	return c
}

func (m *Machine) call(n *facts.Node, s *scope, decorates Value) Value {
	if n.X.Last() == "super" && n.X.Is(facts.Name) && s.module.family == "js" || n.X.Is(facts.Member) && n.X.X.Last() == "super" && s.module.family != "rust" {
		return m.callSuper(m.arguments(n, s), s)
	}
	var receiver, callee Value
	name := n.Last()
	switch {
	case n.X.Is(facts.Member):
		receiver = m.eval(n.X.X, s)
	case n.X.Is(facts.Index) && s.module.family == "js":
		receiver, name = m.eval(n.X.X, s), Text(m.eval(n.X.Arg(0), s))
	default:
		callee = m.eval(n.X, s)
	}
	c := m.arguments(n, s)
	c.Name, c.Decorates = name, decorates
	if receiver != nil {
		if v, ok := m.builtinMethod(receiver, c); ok {
			return v
		}
		callee = m.Member(receiver, name)
		if router := m.addressed(receiver, callee, c); router != nil {
			m.observe(c)
			return router.Kit.Method(m, router, c)
		}
	}
	switch callee := callee.(type) {
	case *Function:
		return m.apply(callee, c)
	case *Class:
		return m.construct(callee, c)
	case *deferred:
		return m.complete(callee, c.Arg(0))
	case *Module:
		if f, ok := m.Member(callee, "default").(*Function); ok {
			return m.apply(f, c)
		}
	case *Foreign:
		if router, ok := callee.Of.(*Router); ok { // a method that was put in a variable
			c.Name = callee.Name
			return router.Kit.Method(m, router, c)
		}
		return m.callForeign(callee, c)
	}
	return m.callForeign(&Foreign{Name: name, Of: receiver}, c)
}

// addressed is the router that a method call goes to, if any.
func (m *Machine) addressed(receiver, method Value, c *Call) *Router {
	switch r := receiver.(type) {
	case *Router:
		return r
	case *Foreign:
		if router, ok := r.Of.(*Router); ok && r.Call == nil && (r.Name == "router" || r.Name == "RouterGroup") {
			return router
		}
	case *Object:
		// A subclass's own get or add_api_route ends in the library's.
		if router, ok := r.Base.(*Router); ok && (!known(method) || c.Decorates != nil && Verb(c.Name) != "") {
			return router
		}
		if r.Class == nil || known(method) {
			return nil
		}
		if router := m.embedded(r); router != nil {
			return router
		}
	}
	return nil
}

// embedded is the router that a Go struct embeds.
func (m *Machine) embedded(o *Object) *Router {
	classes, _ := m.Lineage(o.Class)
	for _, class := range classes {
		for _, base := range class.Node.Args {
			if router, ok := m.Member(o, base.Last()).(*Router); ok {
				return router
			}
		}
	}
	return nil
}

func (m *Machine) callForeign(f *Foreign, c *Call) Value {
	if f.Name != "default" && f.Call == nil {
		c.Name = f.Name // as the library calls it, whatever the import's alias
	}
	m.observe(c)
	family := m.Family(c.File)
	for _, kit := range m.kits {
		if kit.Family == family && kit.New != nil && f.Call == nil {
			if v := kit.New(m, kit, f, c); v != nil {
				return v
			}
		}
	}
	if v, ok := m.builtinFunction(f, c); ok {
		return v
	}
	// A router handed to a method of an interface may reach any method of that name.
	if c.Node.X.Is(facts.Member) && slices.ContainsFunc(c.Args, func(v Value) bool { _, ok := v.(*Router); return ok }) && (f.Module == "" || AsForeign(f.Of) == nil) {
		for _, method := range m.byName[c.Name] {
			if method.Class != nil && len(method.Node.Args) == len(c.Args) {
				m.apply(m.bound(method), c)
			}
		}
	}
	if f.Call != nil { // the result of a call was called in turn, as middleware is
		return &Foreign{Module: f.Module, Name: f.Name, Of: f, Call: c}
	}
	return &Foreign{Module: f.Module, Name: c.Name, Of: f.Of, Call: c}
}

func (m *Machine) bound(method *Function) *Function {
	bound := *method
	bound.self = m.Instance(method.Class)
	return &bound
}

func (m *Machine) apply(f *Function, c *Call) Value {
	n := f.Node
	s := f.scope.child()
	s.frame = &frame{function: f}
	if len(n.Body) > 0 && m.running[n] < 2 && m.calls[n] < maxCalls {
		if _, wasRoot := m.roots[n]; wasRoot && m.root != n {
			m.roots[n] = true
		}
		m.calls[n]++
		m.running[n]++
		m.bindParameters(f, c, s)
		m.run(n.Body, s)
		m.running[n]--
	}
	result := s.frame.result
	s.frame.call = c
	if wrapper, ok := result.(*Function); ok {
		returned := *wrapper
		returned.from, c.callee = c, f
		return &returned
	}
	if known(result) || heldRouter(result) != nil {
		return result
	}
	if wrapped := AsForeign(result); wrapped != nil && wrapped.Call != nil && wrapped.Module != "" && m.Family(c.File) != "go" && m.Family(c.File) != "js" {
		return result
	}
	c.callee = f
	return m.orTyped(&Foreign{Name: c.Name, Call: c}, n.Type, f.scope)
}

func (m *Machine) bindParameters(f *Function, c *Call, s *scope) {
	if receiver := f.Node.X; receiver != nil {
		s.bind(receiver.Text, f.self)
	}
	rest, keywords := c.Args, slices.Clone(c.named.keys)
	for _, p := range f.Node.Args {
		v, named := c.named.fields[p.Text]
		switch {
		case p.Tag("rest") != nil:
			v, rest = &List{rest}, nil
		case p.Tag("keywords") != nil:
			others := &Object{}
			for _, key := range keywords {
				others.set(key, c.named.fields[key])
			}
			v = others
		case named:
			keywords = slices.DeleteFunc(keywords, func(key string) bool { return key == p.Text })
		case len(rest) > 0:
			v, rest = rest[0], rest[1:]
		default:
			v = m.eval(p.X, s)
		}
		if v = m.orTyped(v, p.Type, f.scope); !known(v) && heldRouter(v) == nil && p.Type == nil {
			v = better(v, m.routerByName(p.Text, s.module.family))
		}
		if v == nil {
			v = &Foreign{Name: p.Text}
		}
		if m.unpack(p, v, s); p.Text != "" {
			s.names[p.Text].parameter = true
		}
	}
}

func (m *Machine) construct(class *Class, c *Call) Value {
	if class.Node.Type != nil || class.scope.module.family == "go" && len(c.Args) == 1 { // a Go conversion
		return c.Arg(0)
	}
	instance := &Object{Class: class}
	class.latest = instance
	classes, _ := m.Lineage(class)
	m.initialise(instance, classes, c)
	return instance
}

// initialise runs the first constructor among classes, or else the one of a library's base class.
func (m *Machine) initialise(instance *Object, classes []*Class, c *Call) {
	for _, class := range classes {
		for _, method := range class.Methods() {
			if isConstructor(method.Node.Text) {
				constructor := *method
				constructor.self = instance
				m.apply(&constructor, c)
				return
			}
		}
	}
	for _, key := range c.named.keys { // as a dataclass does
		instance.set(key, c.named.fields[key])
	}
	_, foreign := m.Lineage(instance.Class)
	for _, base := range foreign {
		inherited := *c
		if router, ok := m.callForeign(base, &inherited).(*Router); ok {
			instance.Base = router
		}
	}
}

func (m *Machine) callSuper(c *Call, s *scope) Value {
	if s.frame == nil || s.frame.function.Class == nil {
		return nil
	}
	instance, ok := s.frame.function.self.(*Object)
	if !ok {
		return nil
	}
	classes, _ := m.Lineage(s.frame.function.Class)
	if c.Name == "super" || isConstructor(c.Name) {
		m.initialise(instance, classes[1:], c)
		return nil
	}
	if len(classes) > 1 {
		if method, ok := m.classMember(classes[1], c.Name, instance).(*Function); ok {
			return m.apply(method, c)
		}
	}
	if router, ok := instance.Base.(*Router); ok {
		return router.Kit.Method(m, router, c)
	}
	return nil
}

// Callback calls a function with arguments, as a library would.
func (m *Machine) Callback(v Value, at *Call, args ...Value) Value {
	if f, ok := v.(*Function); ok {
		return m.apply(f, &Call{Name: f.Node.Text, Args: args, Node: at.Node, File: at.File})
	}
	return nil
}

// deferred is a decorator that a router's method returned.
type deferred struct {
	router *Router
	call   Call
}

// Deferred is a value that, called with a handler, repeats c as that handler's decorator.
func (m *Machine) Deferred(r *Router, c *Call) Value { return &deferred{r, *c} }

func (m *Machine) complete(d *deferred, handler Value) Value {
	if call := d.call; handler != nil {
		call.Decorates = handler
		d.router.Kit.Method(m, d.router, &call)
	}
	return handler
}
