// Package flow follows values through the sketches of a project's files, far
// enough to learn which router each route is added to and where that router is
// mounted. It runs every branch once, knows only strings, lists, records,
// functions and classes, and leaves what a library does to that library's Kit.
package flow

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Source gives the machine a project's files.
type Source interface {
	Sketch(file string) []*facts.Node
	Family(file string) string
	// All lists the files that have sketches, by path.
	All() []string
	// Requires reports whether the package in a folder depends on another.
	Requires(dir, dependency string) bool
	// Setting is the value of a dotted key in a properties or YAML file, or "".
	Setting(file, key string) string
	// Package is the name of the file's package, and the files that share its scope.
	Package(file string) (name string, files []string)
	// Module is a file of the module that an import names, or "" if that is outside the project.
	Module(from, spec string) string
}

// Trigger says which files a library needs to have run.
type Trigger struct {
	Family  string
	Imports []string // prefixes of imports
	Calls   []string // names of calls, which the machine also keeps for Observed
	Paths   []string // parts of the paths of files that need no other evidence
	// Matches, if set, finds any other evidence in a node.
	Matches func(*facts.Node) bool
	// Hint judges by a file's text, in a language that defers its sketches. It
	// must hold where Matches would, and should where the library will ask for the sketch.
	Hint func(file, source string) bool
}

// Hinted reports whether a file's sketch could show any of the triggers.
func Hinted(file, source string, triggers []Trigger) bool {
	var imports, calls []string
	for _, t := range triggers {
		if lex.Contains("/"+file, t.Paths...) || t.Hint == nil && t.Matches != nil || t.Hint != nil && t.Hint(file, source) {
			return true
		}
		imports, calls = append(imports, t.Imports...), append(calls, t.Calls...)
	}
	for at, word := range lex.Occurrences(source, slices.Concat(imports, calls)...) {
		before, after := source[:at], strings.TrimLeft(source[at+len(word):], " \t\r\n")
		if slices.Contains(imports, word) && lex.EndsWith(before, `"`, "'") ||
			slices.Contains(calls, word) && lex.LastWord(before) == "" && lex.StartsWith(after, "(", "<", "?.(") {
			return true
		}
	}
	return false
}

// Triggered reports whether a sketch shows any of the triggers, which are of its family.
func Triggered(file string, sketch []*facts.Node, triggers ...Trigger) (found bool) {
	for _, t := range triggers {
		found = found || lex.Contains("/"+file, t.Paths...)
	}
	visit := func(n *facts.Node) bool {
		for i := 0; i < len(triggers) && !found; i++ {
			t := &triggers[i]
			found = n.Op == facts.Load && lex.StartsWith(n.Text, t.Imports...) || n.Op == facts.Call && slices.Contains(t.Calls, n.Last()) || t.Matches != nil && t.Matches(n)
		}
		return !found
	}
	for _, n := range sketch {
		n.Walk(visit)
	}
	return found
}

const (
	maxDepth = 400       // of nested expressions and calls
	maxSteps = 2_000_000 // in one module or one function run on its own
	maxItems = 10_000    // of a list
	maxText  = 2000
)

// Machine holds the state of one run over a project.
type Machine struct {
	Source
	// Active lists the files that were run, by path.
	Active []string

	kits     []*Kit
	modules  map[string]*Module // by their first file
	scopes   map[string]*scope  // by file
	classes  map[*facts.Node]*Class
	watched  map[string][]*Call
	byName   map[string][]*Function // methods with bodies in active files
	pending  []*Function
	calls    map[*facts.Node]int // how often each function has been entered
	running  map[*facts.Node]int
	root     *facts.Node          // the function being run on its own; nil at the top of a module
	roots    map[*facts.Node]bool // true once such a run was repeated by a caller, who knew more
	routes   []*Route
	settings map[string]Value
	fallback map[*Kit]*Router

	depth, steps int
}

// Run runs the active files, and then each of their functions that nothing called.
func Run(source Source, active []string, kits []*Kit, triggers []Trigger) *Machine {
	m := &Machine{
		Source: source, Active: active, kits: kits,
		modules: map[string]*Module{}, scopes: map[string]*scope{}, classes: map[*facts.Node]*Class{},
		watched: map[string][]*Call{}, byName: map[string][]*Function{}, calls: map[*facts.Node]int{},
		running: map[*facts.Node]int{}, roots: map[*facts.Node]bool{}, fallback: map[*Kit]*Router{},
	}
	for _, t := range triggers {
		for _, name := range t.Calls {
			m.watched[name] = []*Call{}
		}
	}
	for _, file := range active {
		m.module(file)
	}
	for _, file := range active {
		m.execute(m.module(file))
	}
	m.runUncalled()
	for _, kit := range kits {
		if kit.Finish != nil {
			m.steps = 0
			kit.Finish(m, kit)
		}
	}
	return m
}

// runUncalled starts with the functions that no other mentions, so that callers come before what they call.
func (m *Machine) runUncalled() {
	mentioned := map[string]bool{}
	for _, f := range m.pending {
		f.Node.Walk(func(n *facts.Node) bool {
			if n.Op == facts.Call && n.Last() != f.Node.Text {
				mentioned[n.Last()] = true
			}
			return true
		})
	}
	rank := func(f *Function) (rank int) {
		if f.Node.Text != "" && mentioned[f.Node.Text] {
			rank += 2
		}
		if f.Class != nil && !isConstructor(f.Node.Text) {
			rank++
		}
		return rank
	}
	slices.SortStableFunc(m.pending, func(a, b *Function) int { return rank(a) - rank(b) })
	for i := 0; i < len(m.pending); i++ { // it grows meanwhile
		f := *m.pending[i]
		if m.calls[f.Node] > 0 {
			continue
		}
		m.root, m.steps = f.Node, 0
		if f.Class != nil && f.self == nil {
			f.self = m.Instance(f.Class)
		}
		m.apply(&f, &Call{Name: f.Node.Text, Node: f.Node, File: f.File()})
		m.roots[f.Node] = false
	}
	m.root = nil
}

func (m *Machine) isActive(file string) bool {
	_, found := slices.BinarySearch(m.Active, file)
	return found
}

func (m *Machine) observe(c *Call) {
	if seen, ok := m.watched[c.Name]; ok {
		m.watched[c.Name] = append(seen, c)
	}
}

// Observed lists the calls into libraries of a name that a Trigger gave.
func (m *Machine) Observed(name string) []*Call { return m.watched[name] }

// Classes lists the top-level classes of the active files of a family.
func (m *Machine) Classes(family string) (classes []*Class) {
	for _, file := range m.Files(family) {
		for _, n := range m.Sketch(file) {
			if n.Is(facts.Struct) {
				classes = append(classes, m.class(n, m.scopes[file]))
			}
		}
	}
	return classes
}

// Files lists the active files of a family.
func (m *Machine) Files(family string) []string {
	m.steps = 0
	return slices.DeleteFunc(slices.Clone(m.Active), func(file string) bool { return m.Family(file) != family })
}

// Eval evaluates an expression as if it stood at the end of a file.
func (m *Machine) Eval(file string, n *facts.Node) Value {
	m.execute(m.module(file))
	return m.eval(n, m.scopes[file])
}

// Global is the value of a top-level name of a file, or nil.
func (m *Machine) Global(file, name string) Value {
	module := m.module(file)
	m.execute(module)
	return m.exported(module, name)
}

// Invoke calls a function without arguments.
func (m *Machine) Invoke(v Value) Value {
	if f, ok := v.(*Function); ok {
		return m.apply(f, &Call{Node: f.Node, File: f.File()})
	}
	return nil
}

// Declaration is the top-level statement of a file that declares a name, or nil.
func (m *Machine) Declaration(file, name string) *facts.Node {
	if b := m.module(file).scope.names[name]; b != nil {
		return b.node
	}
	return nil
}
