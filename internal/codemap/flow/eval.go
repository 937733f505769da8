package flow

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

func (m *Machine) eval(n *facts.Node, s *scope) Value {
	if m.steps++; n == nil || m.steps > maxSteps || m.depth > maxDepth {
		return nil
	}
	m.depth++
	v := m.step(n, s)
	m.depth--
	return v
}

func (m *Machine) step(n *facts.Node, s *scope) Value {
	switch n.Op {
	case facts.String:
		return n.Text
	case facts.Name:
		return m.lookup(n.Text, s)
	case facts.Load:
		return m.Load(s.file, n.Text)
	case facts.Member:
		return m.Member(m.eval(n.X, s), n.Text)
	case facts.Index:
		return m.index(n, s)
	case facts.Concat:
		return concat(m.items(n.Args, s))
	case facts.List:
		return &List{m.items(n.Args, s)}
	case facts.Record:
		return m.record(n, s)
	case facts.Either:
		var best Value
		for _, v := range m.items(n.Args, s) {
			best = better(best, v)
		}
		return best
	case facts.Call:
		return m.call(n, s, nil)
	case facts.Lambda, facts.Struct:
		return m.define(n, s)
	case facts.Declare:
		v := m.orTyped(m.eval(n.X, s), n.Type, s)
		if old := s.names[n.Text]; old == nil || known(v) || !known(old.value) || s.module.family != "python" {
			m.unpack(n, v, s)
		}
		return v
	case facts.Assign:
		return m.assign(n.Args[0], m.eval(n.X, s), s)
	case facts.Return:
		if v := m.eval(n.X, s); s.frame != nil {
			s.frame.result = better(v, s.frame.result) // the last return is the usual case
		}
	case facts.Loop:
		return m.loop(n, s)
	case facts.When:
		if m.mayRun(n, s) {
			return m.run(n.Body, s.child())
		}
	}
	return nil
}

func (m *Machine) mayRun(branch *facts.Node, s *scope) bool {
	if branch.Verbs != "" {
		return strings.Contains(branch.Verbs, Verb(m.eval(branch.X, s))) // an unknown method is ""
	}
	b := s.find(branch.X.Last())
	return branch.X == nil || b == nil || !b.parameter || !AsForeign(b.value).Is("", "false")
}

// better picks, of two values that an expression may have, the more telling; else the first.
func better(a, b Value) Value {
	rank := func(v Value) int {
		switch v := v.(type) {
		case nil:
			return 0
		case *Foreign:
			if v.Call == nil {
				return 1
			}
			return 2
		case *List:
			return 3 + min(len(v.Items), 1)
		case *Router:
			return 6
		case string:
			if strings.Contains(v, Hole) {
				return 4
			}
		}
		return 5
	}
	if rank(b) > rank(a) {
		return b
	}
	return a
}

// run runs statements and gives the value of the last.
func (m *Machine) run(body []*facts.Node, s *scope) (last Value) {
	for _, n := range body {
		if n.Is(facts.Lambda) && n.Text != "" { // it may be called above its definition
			s.bind(n.Text, &Function{Node: n, scope: s})
		}
	}
	for _, n := range body {
		last = m.eval(n, s)
	}
	return last
}

func (m *Machine) define(n *facts.Node, s *scope) (v Value) {
	if n.Op == facts.Struct {
		v = m.class(n, s)
	} else {
		f := &Function{Node: n, scope: s}
		if v = f; len(n.Body) > 0 && m.calls[n] == 0 && m.isActive(s.file) {
			m.pending = append(m.pending, f)
		}
	}
	if s.module.family == "python" && n.Text != "" || n.Op == facts.Struct {
		s.bind(n.Text, v)
		m.decorate(n, v, s)
	}
	return v
}

// decorate applies Python's decorators, which are how it registers routes.
func (m *Machine) decorate(n *facts.Node, v Value, s *scope) {
	if s.module.family != "python" || n.Op == facts.Declare {
		return
	}
	if class, ok := v.(*Class); ok {
		for _, method := range class.Methods() {
			m.decorate(method.Node, method, class.scope)
		}
	}
	for _, tag := range n.Tags {
		if !tag.Is(facts.Call) {
			continue
		}
		switch decorator := m.call(tag, s, v).(type) {
		case *Function:
			m.apply(decorator, &Call{Args: []Value{v}, Node: tag, File: s.file})
		case *deferred:
			m.complete(decorator, v)
		}
	}
}

func (m *Machine) items(nodes []*facts.Node, s *scope) []Value {
	values := make([]Value, 0, len(nodes))
	for _, n := range nodes {
		if n.Is(facts.Spread) {
			values = limited(append(values, Items(m.eval(n.X, s))...))
		} else {
			values = append(values, m.eval(n, s))
		}
	}
	return values
}

func limited(items []Value) []Value { return items[:min(len(items), maxItems)] }

func concat(parts []Value) Value {
	var text strings.Builder
	joined, isText, isList := &List{}, false, false
	for _, part := range parts {
		switch part.(type) {
		case string:
			isText = true
		case *List:
			isList = true
		}
		text.WriteString(Text(part))
		joined.Items = limited(append(joined.Items, Items(part)...))
	}
	switch {
	case isText && text.Len() <= maxText:
		return text.String()
	case isList || !isText && slices.ContainsFunc(parts, func(v Value) bool { return heldRouter(v) != nil }):
		return joined
	}
	return nil
}

func (m *Machine) index(n *facts.Node, s *scope) Value {
	x := m.eval(n.X, s)
	switch x := x.(type) {
	case *Object, *Module, *Router:
		if key, ok := m.eval(n.Arg(0), s).(string); ok {
			return m.Member(x, key)
		}
		return nil
	case *List:
		return nil
	case *Foreign:
		if x.Name == "config" && n.Arg(0).Is(facts.String) {
			return m.setting(n.Arg(0).Text)
		}
		if x.Is("", "Annotated") { // its metadata may name a dependency
			return &Foreign{Name: x.Name, Call: &Call{Name: x.Name, Args: m.items(n.Args, s), Node: n}}
		}
	}
	return x // a generic type
}

func (m *Machine) record(n *facts.Node, s *scope) Value {
	object := &Object{}
	t := m.eval(n.Type, s)
	if object.Class, _ = t.(*Class); object.Class != nil {
		if object.Class.Node.Type.Is(facts.List) { // a named slice type
			return &List{m.items(n.Args, s)}
		}
		object.Class.latest = object
	}
	if router := m.routerOfType(t); router != nil {
		return router
	}
	for i, entry := range n.Args {
		switch {
		case entry.Is(facts.Pair):
			object.set(entry.Text, m.eval(entry.X, s))
		case entry.Is(facts.Spread):
			if other, ok := m.eval(entry.X, s).(*Object); ok {
				for _, key := range other.keys {
					object.set(key, other.fields[key])
				}
			}
		case object.Class != nil && i < len(object.Class.Node.Body):
			object.set(object.Class.Node.Body[i].Text, m.eval(entry, s))
		}
	}
	return object
}

func entries(v Value) (pairs []Value) {
	switch v := v.(type) {
	case *List:
		for _, item := range v.Items {
			pairs = append(pairs, &List{[]Value{nil, item}})
		}
	case *Object:
		for _, key := range v.keys {
			pairs = append(pairs, &List{[]Value{key, v.fields[key]}})
		}
	}
	return pairs
}

func (m *Machine) loop(n *facts.Node, s *scope) Value {
	over := m.eval(n.X, s)
	var items []Value
	switch list, isList := over.(*List); {
	case n.Text == "entries":
		items = entries(over)
	case isList:
		items = list.Items
	default:
		for _, entry := range entries(over) {
			items = append(items, Items(entry)[0])
		}
	}
	if len(items) == 0 {
		items = []Value{nil}
	}
	results := &List{}
	for _, item := range items {
		inner := s
		if s.module.family != "python" {
			inner = s.child()
		}
		m.unpack(n.Args[0], item, inner)
		results.Items = append(results.Items, m.run(n.Body, inner))
	}
	return results
}

// orTyped is v if that is known, or else the most that a declared type says of a value.
func (m *Machine) orTyped(v Value, declared *facts.Node, s *scope) Value {
	if known(v) || declared == nil || declared.Op == facts.List || heldRouter(v) != nil {
		return v
	}
	t := m.eval(declared, s)
	if class, ok := t.(*Class); ok && class.Node.Type == nil {
		return m.Instance(class)
	}
	if router := m.routerOfType(t); router != nil {
		router.assumed = true
		return router
	}
	return v
}

// Instance is the instance of a class that was made last, or else a blank one.
func (m *Machine) Instance(c *Class) *Object {
	if c.latest == nil {
		c.latest = &Object{Class: c}
	}
	return c.latest
}
