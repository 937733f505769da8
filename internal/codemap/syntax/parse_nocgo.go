//go:build !cgo

package syntax

import "errors"

// Available reports whether this build can parse.
const Available = false

// Parse fails: tree-sitter is written in C.
func Parse(Grammar, string, []Fold, func(*Tree)) error { return errors.ErrUnsupported }

// Release has nothing to release.
func Release() {}
