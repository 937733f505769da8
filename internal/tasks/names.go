// Package tasks finds the open work that a project's PRD, roadmap and to-do files state.
package tasks

// PRDNames are the name patterns of requirement and roadmap files.
func PRDNames() []string { return []string{"*prd*.md", "*requirement*.md", "*roadmap*.md"} }

// TodoNames are the name patterns of to-do lists.
func TodoNames() []string { return []string{"*todo*.md", "*task*.md"} }

// Names are the name patterns of all task files.
func Names() []string { return append(PRDNames(), TodoNames()...) }
