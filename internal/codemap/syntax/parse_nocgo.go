//go:build !cgo

package syntax

// Available reports whether this build can parse.
const Available = false

// Parse fails: tree-sitter is written in C.
func Parse(Grammar, string) (*Tree, error) { return nil, ErrUnavailable }

// Release has nothing to release.
func Release() {}
