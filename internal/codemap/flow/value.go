package flow

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

// Value is what an expression stands for: a string, *List, *Object, *Function,
// *Class, *Module, *Router or *Foreign. Nil is a value of which nothing is known.
type Value any

// Hole stands in a string for a part that is only known when the program runs.
const Hole = "\x00"

// Text is the string that v is, or a Hole.
func Text(v Value) string {
	if s, ok := v.(string); ok {
		return s
	}
	// A function of the project that is given one path most likely puts a base before it.
	if f := AsForeign(v); f != nil && f.Call != nil && f.Call.callee != nil && len(f.Call.Args) == 1 {
		if path, _ := f.Call.Args[0].(string); strings.HasPrefix(path, "/") {
			return Hole + path
		}
	}
	return Hole
}

// List is an array, slice or tuple.
type List struct{ Items []Value }

// Items lists the items of a list, or else the value alone.
func Items(v Value) []Value {
	if list, ok := v.(*List); ok {
		return list.Items
	}
	if v == nil {
		return nil
	}
	return []Value{v}
}

// Object is a record, or an instance of a class.
type Object struct {
	Class  *Class
	Base   Value // what the constructor of a library's base class made
	keys   []string
	fields map[string]Value
}

func (o *Object) set(key string, v Value) {
	if _, ok := o.fields[key]; !ok {
		o.keys = append(o.keys, key)
	}
	if o.fields == nil {
		o.fields = map[string]Value{}
	}
	o.fields[key] = v
}

// Function is a function or method of the project.
type Function struct {
	Node  *facts.Node
	Class *Class
	scope *scope
	self  Value
	from  *Call // the call that returned it
}

// File is where the function is defined.
func (f *Function) File() string { return f.scope.file }

// Name is the function's name, after its class's.
func (f *Function) Name() string {
	if f.Class != nil && f.Node.Text != "" {
		return f.Class.Node.Text + "." + f.Node.Text
	}
	return f.Node.Text
}

// Foreign is a name from outside the project, or the result of a call that could not be followed.
type Foreign struct {
	Module string // the import that it came from
	Name   string
	Of     Value // what it is a member of, or was called on
	Call   *Call // set if it is a result
	origin string
}

// Is reports whether f comes from a module with that prefix and has one of the names.
func (f *Foreign) Is(module string, names ...string) bool {
	return f != nil && strings.HasPrefix(f.Module, module) && slices.Contains(names, f.Name)
}

// AsForeign is v if it is foreign, or nil.
func AsForeign(v Value) *Foreign {
	f, _ := v.(*Foreign)
	return f
}

func known(v Value) bool { return v != nil && AsForeign(v) == nil }

// Call is a call with its arguments evaluated.
type Call struct {
	Name      string
	Args      []Value
	Node      *facts.Node
	File      string
	Decorates Value // the function or class that the call is a decorator of
	named     Object
	callee    *Function
}

// Arg is the positional argument at i or, failing that, the one with any of these keywords.
func (c *Call) Arg(i int, keywords ...string) Value {
	if i >= 0 && i < len(c.Args) {
		return c.Args[i]
	}
	return c.Option(keywords...)
}

// Option is a keyword argument, or an entry of a record among the arguments.
func (c *Call) Option(keywords ...string) Value {
	for _, key := range keywords {
		if v, ok := c.named.fields[key]; ok {
			if v == nil {
				return Hole
			}
			return v
		}
		for _, arg := range c.Args {
			if record, ok := arg.(*Object); ok && record.Class == nil && record.fields[key] != nil {
				return record.fields[key]
			}
		}
	}
	return nil
}

// Rest lists the positional arguments from i on.
func (c *Call) Rest(i int) []Value { return c.Args[min(i, len(c.Args)):] }

// Class is a class or struct of the project.
type Class struct {
	Node    *facts.Node
	scope   *scope
	methods []*Function // declared outside it, as in Go and Rust
	statics map[*facts.Node]Value
	bases   []Value
	linked  bool
	latest  *Object
}

// File is where the class is defined.
func (c *Class) File() string { return c.scope.file }

// Bases lists what the class extends, embeds or implements.
func (m *Machine) Bases(c *Class) []Value {
	if !c.linked {
		c.linked = true
		for _, base := range c.Node.Args {
			if !base.Is(facts.Pair) {
				c.bases = append(c.bases, m.eval(base, c.scope.parent))
			}
		}
	}
	return c.bases
}

// Lineage lists a class and its ancestors in the project, nearest first, and its bases from libraries.
func (m *Machine) Lineage(c *Class) (classes []*Class, foreign []*Foreign) {
	var visit func(*Class)
	visit = func(c *Class) {
		classes = append(classes, c)
		for _, base := range m.Bases(c) {
			switch b := base.(type) {
			case *Class:
				if !slices.Contains(classes, b) {
					visit(b)
				}
			case *Foreign:
				foreign = append(foreign, b)
			}
		}
	}
	visit(c)
	return classes, foreign
}

// Methods lists the methods that a class defines itself.
func (c *Class) Methods() []*Function {
	methods := slices.Clone(c.methods)
	for _, n := range c.Node.Body {
		if n.Is(facts.Lambda) {
			methods = append(methods, &Function{Node: n, Class: c, scope: c.scope})
		}
	}
	return methods
}

// Own is the last declaration of a name in the class's own body.
func (c *Class) Own(name string) *facts.Node {
	for _, n := range slices.Backward(c.Node.Body) {
		if n != nil && n.Text == name && (n.Op == facts.Declare || n.Op == facts.Lambda || n.Op == facts.Struct) {
			return n
		}
	}
	return nil
}

// In evaluates an expression as if it stood in the body of a class.
func (m *Machine) In(c *Class, n *facts.Node) Value { return m.eval(n, c.scope) }

// At evaluates an expression as if it stood beside a function.
func (m *Machine) At(f *Function, n *facts.Node) Value { return m.eval(n, f.scope) }

// Member is v.name.
func (m *Machine) Member(v Value, name string) Value {
	switch v := v.(type) {
	case *Module:
		return m.moduleMember(v, name)
	case *Class:
		return m.classMember(v, name, nil)
	case *Object:
		if field := v.fields[name]; field != nil {
			return field
		}
		if v.Class != nil {
			if found := m.classMember(v.Class, name, v); found != nil {
				return found
			}
		}
		if name != "default" {
			return m.Member(v.Base, name)
		}
	case *Router:
		if name != "default" {
			return &Foreign{Name: name, Of: v}
		}
	case *Foreign:
		if name != "default" {
			return m.foreignMember(v, name)
		}
	}
	if name == "default" || name == "value" { // of a CommonJS export, and of a member of an enum
		return v
	}
	return nil
}

// classMember looks a name up in a class and its ancestors, for an instance or, without one, the class itself.
func (m *Machine) classMember(c *Class, name string, instance *Object) Value {
	classes, _ := m.Lineage(c)
	for _, owner := range classes {
		if found := m.ownMember(owner, name, instance); found != nil {
			if f, ok := found.(*Function); ok && f.self == nil {
				bound := *f
				if bound.self = c; instance != nil {
					bound.self = instance
				}
				if instance != nil && f.Node.Tag("property", "cached_property") != nil {
					return m.Invoke(&bound)
				}
				return &bound
			}
			return found
		}
		if instance == nil {
			continue
		}
		for _, base := range owner.Node.Args { // what Go promotes from an embedded value
			if embedded, ok := instance.fields[base.Last()].(*Object); ok && embedded.fields[name] != nil {
				return embedded.fields[name]
			}
		}
	}
	if name == "default" && instance == nil {
		return c
	}
	return nil
}

func (m *Machine) ownMember(c *Class, name string, instance *Object) Value {
	for _, method := range c.methods {
		if method.Node.Text == name {
			return method
		}
	}
	n := c.Own(name)
	switch {
	case n == nil:
		return nil
	case n.Op == facts.Lambda:
		return &Function{Node: n, Class: c, scope: c.scope}
	case instance != nil && n.Op == facts.Declare && (n.X == nil || c.scope.module.family == "js"):
		if _, started := instance.fields[name]; started {
			return nil
		}
		instance.set(name, nil)
		s := c.scope.child()
		s.bind("this", instance)
		instance.set(name, m.orTyped(m.eval(n.X, s), n.Type, s))
		return instance.fields[name]
	}
	v, started := c.statics[n]
	if !started {
		c.statics[n] = nil
		if n.Op == facts.Struct {
			v = m.class(n, c.scope)
		} else {
			v = m.eval(n.X, c.scope)
		}
		c.statics[n] = v
	}
	return v
}

// Keys lists the names of an object's fields, in the order in which they were set.
func (o *Object) Keys() []string { return o.keys }
