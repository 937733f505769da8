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
	held      *Router // among the arguments, once searched
	searched  bool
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

// Keys lists the names of an object's fields, in the order in which they were set.
func (o *Object) Keys() []string { return o.keys }
