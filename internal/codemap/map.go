// Package codemap maps a codebase: its files, what they define and import,
// the HTTP endpoints it serves and its database models. Each file is read once
// into cached facts, which are linked into a Map on every build.
package codemap

import (
	"cmp"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/manifest"
	"github.com/brainsyncd/brainsyncd/internal/codemap/models"
)

// Map is the whole of a project's code. All its lists are in a stable order,
// and all its paths are slash-separated and relative to the project's root.
type Map struct {
	Name        string
	Description string // from the root manifest
	Version     string

	Stack        Stack
	Languages    []Language   // most lines first
	Packages     []Package    // each folder with a manifest, by path
	Dependencies []Dependency // by name
	Commands     []Command

	Files       []File // source, schema and config files, by path
	Endpoints   []Endpoint
	Models      []Model
	EntryPoints []EntryPoint

	Problems []Problem // files that could not be read in full
	Unparsed []string  // languages present that this build has no parser for

	// Modified is when a file last changed in a way that shows in the map.
	Modified time.Time
}

// File finds a file by its path.
func (m *Map) File(path string) *File {
	i, found := slices.BinarySearchFunc(m.Files, path, func(f File, path string) int { return cmp.Compare(f.Path, path) })
	if !found {
		return nil
	}
	return &m.Files[i]
}

// FileType is the part that a file plays.
type FileType string

// The file types.
const (
	TypeSource     FileType = "source" // nothing more particular is evident
	TypePage       FileType = "page"
	TypeLayout     FileType = "layout"
	TypeRoute      FileType = "api-route"
	TypeMiddleware FileType = "middleware"
	TypeComponent  FileType = "component"
	TypeHook       FileType = "hook"
	TypeModel      FileType = "model"
	TypeMigration  FileType = "migration"
	TypeService    FileType = "service"
	TypeEntry      FileType = "entry-point"
	TypeUtility    FileType = "utility"
	TypeTypes      FileType = "types"
	TypeConfig     FileType = "config"
	TypeTest       FileType = "test"
)

// Definition is a top-level declaration, or a method of one.
type Definition = facts.Definition

// File is one mapped file.
type File struct {
	Path        string
	Language    string // "" for a config file that is not code
	Type        FileType
	Purpose     string // from its doc comment or a framework's convention, else ""
	Lines       int
	Definitions facts.Definitions
	Imports     []string // files of the project that it uses
	External    []string // outside packages that it imports, as written
	ImportedBy  []string
	Targets     []string // of a test: the files that it tests
	Shared      bool     // a helper that several other folders use
}

// Endpoint is one HTTP method on one path.
type Endpoint struct {
	Method    string `json:"method"` // ANY where the code does not tell methods apart
	Path      string `json:"path"`   // in full, with parameters as the framework spells them
	Purpose   string `json:"purpose,omitempty"`
	Auth      string `json:"auth,omitempty"` // the guards that are evident, by name; "" is not proof of none
	File      string `json:"file"`           // of the handler, or else of the declaration
	Line      int    `json:"line,omitzero"`
	Handler   string `json:"handler,omitempty"`
	Framework string `json:"framework"`
}

// The database's types.
type (
	Model    = models.Model
	Field    = models.Field
	Relation = models.Relation
)

// EntryPoint is where a user or the system comes in.
type EntryPoint struct {
	Type string `json:"type"`           // "page", "api" or "program"
	Path string `json:"path,omitempty"` // the URL path of a page or an API
	File string `json:"file"`
}

// Stack is the technology in use, by role.
type Stack = manifest.Stack

// Language is the share of one language.
type Language struct {
	Name  string `json:"name"`
	Files int    `json:"files"`
	Lines int    `json:"lines"`
}

// Package is a folder with a manifest.
type Package struct {
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	Dir         string `json:"dir"` // "." is the root
	Manifest    string `json:"manifest"`
}

// Dependency is an outside package that a manifest asks for.
type Dependency struct {
	Name     string
	Version  string // as written; "" for any
	Dev      bool
	Manifest string // the first that names it
}

// Command is a way to run, build, test or lint the project.
type Command struct {
	Purpose string `json:"purpose"`
	Line    string `json:"command"`
	Source  string `json:"source"`
}

// Problem names a file and what was wrong with it.
type Problem struct {
	File  string `json:"file"`
	Cause string `json:"cause"`
}
