package flow

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

// Module is the files that share a scope: one file, or a package of Go or Java.
type Module struct {
	Files     []string
	family    string
	scope     *scope
	wildcards []binding // the modules whose names it takes over
	executed  bool
	searching bool
}

// isImport reports whether an expression does no more than name something of another module.
func isImport(n *facts.Node) bool {
	return n.Is(facts.Load) || n.Is(facts.Member) && isImport(n.X)
}

// module declares the top-level names of a file's module, without evaluating any.
func (m *Machine) module(file string) *Module {
	if s := m.scopes[file]; s != nil {
		return s.module
	}
	_, files := m.Package(file)
	module := &Module{Files: files, family: m.Family(file)}
	module.scope = &scope{module: module, file: file}
	for _, file := range files {
		s := module.scope
		if module.family == "go" || module.family == "java" { // imports belong to the file
			s = &scope{parent: s, module: module, file: file}
		}
		m.scopes[file] = s
		for _, n := range m.Sketch(file) {
			m.hoist(n, s)
		}
	}
	for _, file := range files {
		for _, n := range m.Sketch(file) {
			m.enrol(n, m.scopes[file])
		}
	}
	return module
}

func (m *Machine) hoist(n *facts.Node, s *scope) {
	home := s.module.scope
	switch {
	case n.Is(facts.LoadAll):
		s.module.wildcards = append(s.module.wildcards, binding{node: n, scope: s, state: waiting})
		return
	case n.Is(facts.Declare) && isImport(n.X) && (n.X.Is(facts.Load) || s.module.family == "java"):
		home = s
	case n.Is(facts.Declare), n.Is(facts.Struct), n.Is(facts.Lambda) && n.X == nil:
	default:
		return
	}
	b := &binding{node: n, scope: s, state: waiting}
	if home.names[n.Text] == nil {
		home.put(n.Text, b)
	}
	if s.module.family == "go" && n.X.Is(facts.Load) { // a package need not be named after its folder
		if file := m.Module(s.file, n.X.Text); file != "" {
			if name, _ := m.Package(file); home.names[name] == nil && strings.Contains(n.X.Text, n.Text) {
				home.put(name, b)
			}
		}
	}
}

// enrol attaches a method to its type, and queues the functions of active files to be run.
func (m *Machine) enrol(n *facts.Node, s *scope) {
	var functions []*Function
	switch {
	case n.Is(facts.Struct) && m.isActive(s.file):
		functions = m.class(n, s).Methods()
	case n.Is(facts.Lambda):
		f := &Function{Node: n, scope: s}
		if n.X != nil {
			if b := s.find(n.X.Type.Last()); b != nil && b.node.Is(facts.Struct) {
				f.Class = m.class(b.node, b.scope)
				f.Class.methods = append(f.Class.methods, f)
			}
		}
		functions = append(functions, f)
	}
	for _, f := range functions {
		if len(f.Node.Body) > 0 && m.isActive(s.file) && (n.Op == facts.Lambda || f.Node.X == nil || f.Node.X.Type == nil) { // a method with a typed receiver is its own statement
			m.pending = append(m.pending, f)
			if f.Node.X != nil {
				m.byName[f.Node.Text] = append(m.byName[f.Node.Text], f)
			}
		}
	}
}

// execute runs the top-level statements of a module's active files, once.
func (m *Machine) execute(module *Module) {
	if module.executed {
		return
	}
	module.executed = true
	root, steps := m.root, m.steps
	m.root, m.steps = nil, 0
	for _, file := range module.Files {
		if !m.isActive(file) {
			continue
		}
		s := m.scopes[file]
		for _, n := range m.Sketch(file) {
			if n == nil || n.Op == facts.LoadAll || n.Op == facts.Lambda && n.X != nil {
				continue
			}
			b := s.find(n.Text)
			switch {
			case b == nil || b.node != n:
				if module.family != "go" {
					m.eval(n, s)
				}
			case n.Op != facts.Declare || !isImport(n.X):
				m.decorate(n, m.force(b), s)
			}
		}
	}
	m.root, m.steps = root, steps
}

func (m *Machine) force(b *binding) Value {
	if b.state != waiting {
		return b.value
	}
	root := m.root
	b.state, m.root = evaluating, nil
	switch n := b.node; n.Op {
	case facts.Lambda:
		b.value = &Function{Node: n, scope: b.scope}
	case facts.Struct:
		b.value = m.class(n, b.scope)
	default:
		b.value = m.orTyped(m.eval(n.X, b.scope), n.Type, b.scope)
		if len(n.Args) > 0 {
			m.unpack(n, b.value, b.scope)
		}
	}
	b.state, m.root = settled, root
	return b.value
}

func (m *Machine) class(n *facts.Node, s *scope) *Class {
	c := m.classes[n]
	if c == nil {
		c = &Class{Node: n, scope: s.child(), statics: map[*facts.Node]Value{}}
		c.scope.class, m.classes[n] = c, c
	}
	return c
}

func (m *Machine) lookup(name string, from *scope) Value {
	for s := from; s != nil; s = s.parent {
		if b := s.names[name]; b != nil && b.state != evaluating {
			return m.force(b)
		}
		// A method's body does not see its class's names, except in Java and in Rust's inline modules.
		if s.class != nil && (s == from || s.module.family == "java" || s.module.family == "rust") {
			if v := m.classMember(s.class, name, nil); v != nil {
				return v
			}
		}
	}
	if v := m.fromWildcards(from.module, name); v != nil {
		return v
	}
	if from.module.family == "rust" {
		if name == "Self" && from.frame != nil && from.frame.function.Class != nil {
			return from.frame.function.Class
		}
		if file := m.Module(from.file, name); file != "" {
			return m.module(file)
		}
		return &Foreign{Module: name, Name: name}
	}
	return &Foreign{Name: name}
}

// Load is the module that an import names.
func (m *Machine) Load(from, spec string) Value {
	if file := m.Module(from, spec); file != "" {
		return m.module(file)
	}
	return &Foreign{Module: spec, Name: "default", origin: from}
}

func (m *Machine) exported(module *Module, name string) Value {
	if b := module.scope.names[name]; b != nil && b.state != evaluating {
		return m.force(b)
	}
	return m.fromWildcards(module, name)
}

func (m *Machine) fromWildcards(module *Module, name string) Value {
	if module.searching || name == "default" {
		return nil
	}
	module.searching = true
	defer func() { module.searching = false }()
	for i := range module.wildcards {
		var found Value
		switch other := m.force(&module.wildcards[i]).(type) {
		case *Module:
			if other.family == "rust" { // its submodules come too
				found = m.moduleMember(other, name)
				break
			}
			m.execute(other)
			found = m.exported(other, name)
		case *Class:
			found = m.classMember(other, name, nil)
		}
		if found != nil {
			return found
		}
	}
	return nil
}

func (m *Machine) moduleMember(module *Module, name string) Value {
	m.execute(module)
	v := m.exported(module, name)
	if known(v) {
		return v
	}
	file := ""
	switch first := module.Files[0]; {
	case module.family == "python" && strings.HasSuffix(first, "__init__.py"):
		file = m.Module(first, "."+name)
	case module.family == "rust" && name == "super":
		file = m.Module(first, name)
	case module.family == "rust":
		file = m.Module(first, "self::"+name)
	case module.family == "js" && v == nil && name == "default":
		return module
	case module.family == "js" && v == nil && module.scope.names[name] == nil:
		return m.Member(m.exported(module, "default"), name)
	}
	if file != "" && file != module.Files[0] {
		return m.module(file)
	}
	return v
}

// foreignMember also finds the modules of a Python package that has no __init__.py.
func (m *Machine) foreignMember(f *Foreign, name string) Value {
	if verb := Verb(strings.TrimPrefix(name, "Method")); f.Module == "net/http" && verb != "" && strings.HasPrefix(name, "Method") {
		return verb
	}
	if f.origin != "" && m.Family(f.origin) == "python" {
		spec := f.Module + "." + name
		if strings.HasSuffix(f.Module, ".") {
			spec = f.Module + name
		}
		if file := m.Module(f.origin, spec); file != "" {
			return m.module(file)
		}
		return &Foreign{Module: spec, Name: name, Of: f, origin: f.origin}
	}
	return &Foreign{Module: f.Module, Name: name, Of: f}
}
