// Package syntax parses source code with tree-sitter and hands it over as a
// flat array. A file costs one call into C, where a call for each node would
// cost more than the parse.
package syntax

import "iter"

// Grammar names a tree-sitter grammar.
type Grammar int

// The grammars. TSX also reads JavaScript.
const (
	TypeScript Grammar = iota
	TSX
	Python
	Rust
	Java
	Ruby
	PHP
	grammarCount
)

// record is one named node, in document order. Its layout is shared with C.
type record struct {
	start, end uint32
	row        uint32
	after      uint32 // index of the first record outside this node
	kind       uint16
	field      uint16
	folded     bool
}

// vocabulary holds a grammar's names for node kinds and fields.
type vocabulary struct {
	kinds, fields []string
	ids           map[string]uint16 // of named kinds
}

// Tree is a parsed file.
type Tree struct {
	// ErrorLine is the line of the first syntax error, or 0.
	ErrorLine int

	source     string
	records    []record
	words      *vocabulary
	distrusted bool // the folds may have hidden something
}

// Distrust has the file parsed again if any of it was folded.
func (t *Tree) Distrust() { t.distrusted = true }

// Root is the node of the whole file.
func (t *Tree) Root() Node { return Node{t, 0} }

// Node is a named node of a tree. The zero Node is absent: its kind and text
// are empty and it has no children, so lookups can be chained.
type Node struct {
	tree  *Tree
	index uint32
}

// Exists reports whether the node is present.
func (n Node) Exists() bool { return n.tree != nil }

func (n Node) record() record {
	if n.tree == nil {
		return record{}
	}
	return n.tree.records[n.index]
}

// Kind is the grammar's name for the node.
func (n Node) Kind() string {
	if n.tree == nil {
		return ""
	}
	if kind := int(n.record().kind); kind < len(n.tree.words.kinds) {
		return n.tree.words.kinds[kind]
	}
	return "ERROR"
}

// Role is the name of the field that the node fills in its parent, if any.
func (n Node) Role() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.words.fields[n.record().field]
}

// Start is the offset of the node's first byte.
func (n Node) Start() int { return int(n.record().start) }

// End is the offset just past the node.
func (n Node) End() int { return int(n.record().end) }

// Line is the line on which the node starts, from 1.
func (n Node) Line() int { return int(n.record().row) + 1 }

// Text is the node's source.
func (n Node) Text() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.source[n.Start():n.End()]
}

// Folded reports whether the node is brackets whose content was not parsed.
func (n Node) Folded() bool { return n.record().folded }

// Children visits the named children, comments included.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.Folded() {
			n.tree.Distrust()
		}
		for i, end := n.index+1, n.record().after; i < end; i = n.tree.records[i].after {
			if !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// Descendants visits every node of a kind below n, but for those in folds.
func (n Node) Descendants(kind string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.tree == nil {
			return
		}
		id, ok := n.tree.words.ids[kind]
		for i, end := n.index+1, n.record().after; ok && i < end; i++ {
			if n.tree.records[i].kind == id && !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// IsComment reports whether the node is a comment of any style.
func (n Node) IsComment() bool {
	kind := n.Kind()
	return kind == "comment" || kind == "line_comment" || kind == "block_comment"
}

// Field is the first child in the named role.
func (n Node) Field(role string) Node {
	for child := range n.Children() {
		if child.Role() == role {
			return child
		}
	}
	return Node{}
}

// Child is the first child of a kind.
func (n Node) Child(kind string) Node {
	for child := range n.Children() {
		if child.Kind() == kind {
			return child
		}
	}
	return Node{}
}

// Nth is the child at a position, not counting comments.
func (n Node) Nth(position int) Node {
	for child := range n.Children() {
		if child.IsComment() {
			continue
		}
		if position == 0 {
			return child
		}
		position--
	}
	return Node{}
}
