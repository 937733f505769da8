package facts

import "strings"

// Op says what a Node is, and so what its fields mean.
type Op uint8

// The operations, each with the fields it uses. A nil Node is an expression
// of which nothing is known.
const (
	Name    Op = iota + 1 // Text
	String                // Text
	Concat                // Args, added or interpolated
	Member                // X.Text
	Index                 // X[Args]; also a type with its arguments
	Call                  // X(Args)
	Pair                  // Text: X, a keyword argument or an entry of a Record
	Spread                // the items of X
	List                  // Args
	Record                // Args, which are Pairs and Spreads; Type
	Either                // the first of Args that is known
	Load                  // the module that the import Text names
	LoadAll               // binds every name of the module X
	Lambda                // function Text; Args are Declares; Type is the result; X the receiver; Tags, Body, Doc, Verbs
	Struct                // class Text; Args are its bases; Tags; Body holds Declares and Lambdas
	Declare               // new variable, parameter or field Text = X; Type, Tags; Args are Pairs that take X apart; Doc is a Go struct tag
	Assign                // Args[0] = X
	Return                // X
	Loop                  // Body, with Args[0] bound to each item of X; to each key and item if Text is "entries"
	When                  // Body, unless X is a flag passed as false, or an HTTP method that is not among the Verbs
	Schema                // an SQL statement on table Text; Doc is what it does; Body holds columns; X is a new name
)

// Node is a piece of a sketch: a file cut down to the declarations and calls
// that can bear on routes and models, in one form for all languages. Function
// bodies that show no sign of routing are left out, and so are strings that
// could not be part of a path or a name.
type Node struct {
	Op    Op
	Line  int
	Text  string
	Doc   string
	Verbs string // the HTTP methods that a function's body or a When tests for, separated by spaces
	X     *Node
	Type  *Node
	Args  []*Node
	Tags  []*Node // decorators, annotations and attributes
	Body  []*Node
}

// Is reports whether the node exists and has this operation.
func (n *Node) Is(op Op) bool { return n != nil && n.Op == op }

// Last is the final name of a name, member, call or generic type: "Column" for sa.Column(x).
func (n *Node) Last() string {
	switch {
	case n.Is(Name), n.Is(Member):
		return n.Text
	case n.Is(Call), n.Is(Index):
		return n.X.Last()
	}
	return ""
}

// Dotted spells a name, member or callee: "sa.Column" for sa.Column(x).
func (n *Node) Dotted() string {
	switch {
	case n.Is(Member):
		return strings.TrimPrefix(n.X.Dotted()+"."+n.Text, ".")
	case n.Is(Call), n.Is(Index):
		return n.X.Dotted()
	}
	return n.Last()
}

// Arg is the positional argument at i.
func (n *Node) Arg(i int) *Node {
	if n == nil {
		return nil
	}
	for _, arg := range n.Args {
		if !arg.Is(Pair) {
			if i == 0 {
				return arg
			}
			i--
		}
	}
	return nil
}

// Option is the value of a keyword argument, or of an entry in a record that
// is the node or one of its arguments.
func (n *Node) Option(key string) *Node {
	if n == nil {
		return nil
	}
	for _, arg := range n.Args {
		if arg.Is(Pair) && arg.Text == key {
			return arg.X
		}
		if arg.Is(Record) {
			if value := arg.Option(key); value != nil {
				return value
			}
		}
	}
	return nil
}

// Literal is the text of a string, or "".
func (n *Node) Literal() string {
	if n.Is(String) {
		return n.Text
	}
	return ""
}

// Tag is the first decorator or annotation with one of these names.
func (n *Node) Tag(names ...string) *Node {
	if n == nil {
		return nil
	}
	for _, tag := range n.Tags {
		for _, name := range names {
			if tag.Last() == name {
				return tag
			}
		}
	}
	return nil
}

// Walk visits n and all below it, not descending where visit returns false.
func (n *Node) Walk(visit func(*Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	n.X.Walk(visit)
	n.Type.Walk(visit)
	for _, nodes := range [...][]*Node{n.Args, n.Tags, n.Body} {
		for _, child := range nodes {
			child.Walk(visit)
		}
	}
}

// Verbs are the HTTP methods, in the order in which endpoints are listed.
var Verbs = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "CONNECT"}

// ExportedVerbs is the name under which a script's sketch lists those of its
// exports that are named after HTTP methods. No program can spell it.
const ExportedVerbs = "exported verbs"
