// Package architecture finds the shape of a system in its code map: the
// components and how they depend on each other, its features, and the way its
// data takes. It draws each as a diagram.
package architecture

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/codemap/manifest"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Component is a folder of code that does one kind of work.
type Component struct {
	Path      string // its folder; "." is the root
	Name      string // unique, and shorter than a deep path
	Purpose   string // in the code's own words, else ""
	Kind      Kind
	Files     []*codemap.File
	Lines     int
	Endpoints []codemap.Endpoint
	Models    []codemap.Model
	Pages     []string // URL paths
	Programs  []string // files
	Stack     manifest.Stack
	Uses      []Use // most imports first
	UsedBy    int   // components

	importance int
	home       string // the folder below Path at which its files part ways
}

// Use is one component's imports of another.
type Use struct {
	Component *Component
	Imports   int
}

// System is a code map, read as components.
type System struct {
	*codemap.Map
	Components []*Component // most important first

	owner map[string]*Component // by file
	lines int
}

// Read divides a map into components.
func Read(m *codemap.Map) *System {
	s := &System{Map: m, owner: map[string]*Component{}}
	s.divide()
	for _, e := range m.Endpoints {
		if c := s.owner[e.File]; c != nil {
			c.Endpoints = append(c.Endpoints, e)
		}
	}
	for _, model := range m.Models {
		if c := s.owner[model.File]; c != nil {
			c.Models = append(c.Models, model)
		}
	}
	for _, e := range m.EntryPoints {
		switch c := s.owner[e.File]; {
		case c == nil:
		case e.Type == "page":
			c.Pages = append(c.Pages, e.Path)
		case e.Type == "program" && m.File(e.File) != nil && (lex.FileStem(e.File) == "main" || len(m.File(e.File).ImportedBy) <= 1 && path.Ext(e.File) != ".rs"):
			c.Programs = append(c.Programs, e.File)
		}
	}
	s.describe()
	for _, c := range s.Components {
		s.link(c)
		c.Stack = s.stackOf(c.Files)
	}
	s.classify()
	for _, c := range s.Components {
		c.importance = s.weigh(c)
	}
	slices.SortStableFunc(s.Components, func(a, b *Component) int { return cmp.Compare(b.importance, a.importance) })
	return s
}

func (s *System) describe() {
	purposes := map[string]string{}
	for _, folder := range s.Folders() {
		purposes[folder.Path] = folder.Purpose
	}
	for _, p := range s.Packages {
		purposes[p.Dir] = cmp.Or(p.Description, purposes[p.Dir])
	}
	taken := map[string]bool{}
	for _, c := range s.Components {
		if c.Name = shortName(c.Path); len(c.Files) == 1 && (c.Path == "." || taken[c.Name] || lex.In(path.Base(c.Path), containers)) {
			c.Name, c.Purpose = shortName(c.Files[0].Path), c.Files[0].Purpose
		} else if c.Path == "." {
			c.Name = s.Name + " (root)"
		} else if purposes[c.Path] != s.Description {
			c.Purpose = purposes[c.Path]
		}
		if taken[c.Name] {
			c.Name = c.Path + " (server)"
		}
		taken[c.Name] = true
		if rest, ok := strings.CutPrefix(c.Purpose, "Package "+path.Base(c.Path)+" "); ok {
			c.Purpose = markdown.Capital(strings.TrimPrefix(rest, "is "))
		}
	}
}

// shortName leaves out the folders that every Java project has.
func shortName(dir string) string {
	module, rest, deep := strings.Cut("/"+dir, "/src/main/")
	if !deep {
		return dir
	}
	parts := strings.Split(rest, "/")
	if len(parts) > 5 {
		parts = parts[len(parts)-2:]
	} else {
		parts = parts[len(parts)-1:]
	}
	return path.Join(strings.TrimPrefix(module, "/"), strings.Join(parts, "/"))
}

func (s *System) link(c *Component) {
	imports := map[*Component]int{}
	for _, f := range c.Files {
		for _, imported := range f.Imports {
			if other := s.owner[imported]; other != c {
				imports[other]++
			}
		}
	}
	for _, other := range s.Components {
		if imports[other] > 0 {
			c.Uses = append(c.Uses, Use{other, imports[other]})
			other.UsedBy++
		}
	}
	slices.SortStableFunc(c.Uses, func(a, b Use) int { return cmp.Compare(b.Imports, a.Imports) })
}

// stackOf names those of the project's technologies that some files import.
func (s *System) stackOf(files []*codemap.File) manifest.Stack {
	counts := map[string]int{}
	for _, f := range files {
		for _, imported := range f.External {
			counts[imported]++
		}
	}
	packages := map[string]int{}
	for imported, n := range counts {
		for end, r := range imported + "/" { // an import names its package, then a part of it
			if r == '/' || r == '.' || r == ':' {
				packages[strings.ReplaceAll(imported[:end], "_", "-")] += n
			}
		}
	}
	var dependencies []manifest.Dependency
	for name := range packages {
		dependencies = append(dependencies, manifest.Dependency{Name: name})
	}
	own := manifest.StackOf(dependencies, nil, func(name string) int { return packages[name] })
	within := func(names, all []string) []string {
		return slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(all, name) })
	}
	return manifest.Stack{
		Frameworks: within(own.Frameworks, s.Stack.Frameworks), Frontend: within(own.Frontend, s.Stack.Frontend),
		Databases: within(own.Databases, s.Stack.Databases), ORMs: within(own.ORMs, s.Stack.ORMs),
		Auth: within(own.Auth, s.Stack.Auth), Services: within(own.Services, s.Stack.Services),
	}
}

// weigh counts in thousandths: of the code, the endpoints and the models.
func (s *System) weigh(c *Component) int {
	score := 1000*c.Lines/max(1, s.lines) + 300*len(c.Models)/max(1, len(s.Models)) + 3*min(len(c.Uses), 12)
	switch c.Kind {
	case API:
		return score + 500*len(c.Endpoints)/len(s.Endpoints)
	case Entry: // a program of ten lines may start everything
		started := map[*Component]bool{}
		c.reach(started)
		return 2*score + 60*len(started)/len(s.Components)
	case Auth, Data, Filter:
		return 2*score + 10
	case Shared:
		return score / 2
	default:
		return score
	}
}

// byCount lists the keys, the most frequent first.
func byCount(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
}
