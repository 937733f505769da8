package flow

import (
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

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

// AllMethods lists a class's own methods and those that it inherits, the nearest of each name.
func (m *Machine) AllMethods(c *Class) (methods []*Function) {
	classes, _ := m.Lineage(c)
	for _, owner := range classes {
		for _, method := range owner.Methods() {
			if !slices.ContainsFunc(methods, func(nearer *Function) bool { return nearer.Node.Text == method.Node.Text }) {
				methods = append(methods, method)
			}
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
		if m.depth > maxDepth { // modules may export each other
			return nil
		}
		m.depth++
		defer func() { m.depth-- }()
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
