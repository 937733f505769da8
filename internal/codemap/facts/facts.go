// Package facts holds what is known of one source file without looking at any
// other. Facts are small, hold no file contents, and are what gets cached.
package facts

// Kind says what a definition defines.
type Kind string

// The kinds of definition.
const (
	Function  Kind = "function"
	Method    Kind = "method"
	Class     Kind = "class"
	Interface Kind = "interface"
	Type      Kind = "type"
	Enum      Kind = "enum"
	Constant  Kind = "constant"
	Variable  Kind = "variable"
	Module    Kind = "module"
)

// Definition is a top-level declaration, or a method of one.
type Definition struct {
	Name      string `json:"name"`
	Kind      Kind   `json:"kind"`
	Parent    string `json:"parent,omitempty"`    // the type that a method belongs to
	Signature string `json:"signature,omitempty"` // the declaration on one line, without body or value
	Line      int    `json:"line"`
	Exported  bool   `json:"exported,omitempty"`
}

// FullName is the name, after its parent's if it has one.
func (d Definition) FullName() string {
	if d.Parent == "" {
		return d.Name
	}
	return d.Parent + "." + d.Name
}

// Import is one import as it is written.
type Import struct {
	Spec  string
	Names []string // what the file takes from it, where the language shows that
}

// File is the summary of one file.
type File struct {
	Purpose     string // the first sentence of the file's own doc comment
	Package     string // in languages whose files declare one
	Lines       int
	Definitions Definitions
	Imports     Imports
	Uses        Names  // names that may be defined by other files of the same package
	Main        bool   // it can be run as a program
	Skipped     bool   // generated or minified: not part of the map
	Problem     string // why the file could not be read, or not in full
	Active      bool   // its sketch may declare routes or models
	HasSchema   bool   // its sketch holds SQL statements
	Deferred    bool   // its sketch is only made if something asks for it
}
