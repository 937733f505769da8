package codemap

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/manifest"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

func (b *builder) readManifests() {
	b.requires = map[[2]string]bool{}
	for _, e := range b.entries {
		if e.standing == testCode || !manifest.Is(e.path) {
			continue
		}
		m, err := manifest.Parse(e.path, b.config(e.path))
		if err != nil {
			b.Problems = append(b.Problems, Problem{e.path, redact.String(markdown.OneLine(err.Error()))})
		}
		b.manifests = append(b.manifests, m)
		for _, d := range m.Dependencies {
			b.requires[[2]string{m.Dir(), d.Name}] = true
		}
	}
	// What the root says comes first.
	slices.SortStableFunc(b.manifests, func(a, b *manifest.Manifest) int {
		return cmp.Compare(strings.Count(a.File, "/"), strings.Count(b.File, "/"))
	})
}

// describeStack lists the packages and what they depend on, leaving out examples and documentation sites.
func (b *builder) describeStack() {
	own := map[string]bool{}
	for _, m := range b.manifests {
		own[m.Name] = true
	}
	var required []manifest.Dependency
	position := map[string]int{}
	for _, m := range b.manifests {
		if b.entries[b.index[m.File]].standing != shipped || lex.StartsWith(m.File, "docs/", "website/") || strings.Contains(m.File, "/docs/") {
			continue
		}
		b.addPackage(m)
		for _, d := range m.Dependencies {
			if d.Local || own[d.Name] {
				continue
			}
			required = append(required, d)
			if i, seen := position[d.Name]; seen {
				b.Dependencies[i].Dev = b.Dependencies[i].Dev && d.Dev
				continue
			}
			position[d.Name] = len(b.Dependencies)
			b.Dependencies = append(b.Dependencies, Dependency{d.Name, redact.String(d.Version), d.Dev, m.File})
		}
	}
	slices.SortFunc(b.Dependencies, func(a, b Dependency) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(b.Packages, func(a, b Package) int { return cmp.Compare(a.Dir, b.Dir) })

	importers := map[string]int{}
	var configs []string
	for i, f := range b.Files {
		if f.Type == TypeConfig && b.entries[i].standing == shipped {
			configs = append(configs, f.Path)
		}
		for _, name := range f.External {
			if importers[name]++; strings.HasPrefix(name, "prisma:") { // the schema names its database
				required = append(required, manifest.Dependency{Name: name})
			}
		}
	}
	b.Stack = manifest.StackOf(required, configs, func(name string) int { return importers[name] })
	b.Stack.Frameworks = preferred(b.Stack.Frameworks, b.Endpoints, func(e Endpoint) string {
		return strings.Replace(e.Framework, "Spring", "Spring Boot", 1)
	})
	b.Stack.ORMs = slices.DeleteFunc(preferred(b.Stack.ORMs, b.Models, func(m Model) string { return m.ORM }), func(name string) bool { return name == "SQL" })
}

func (b *builder) addPackage(m *manifest.Manifest) {
	description := redact.String(markdown.OneLine(m.Description))
	if m.Dir() == "." {
		b.Description, b.Version = cmp.Or(b.Description, description), cmp.Or(b.Version, m.Version)
	}
	switch i := slices.IndexFunc(b.Packages, func(p Package) bool { return p.Dir == m.Dir() }); {
	case path.Base(m.Dir()) == "requirements" || path.Base(m.Dir()) == "gradle":
	case i < 0:
		b.Packages = append(b.Packages, Package{m.Name, description, m.Dir(), m.File})
	case b.Packages[i].Name == "":
		b.Packages[i] = Package{m.Name, description, m.Dir(), m.File}
	}
}

// preferred puts the technologies that the code was seen to use before those that are only depended on.
func preferred[T any](names []string, seen []T, technology func(T) string) []string {
	uses := map[string]int{}
	for _, item := range seen {
		name := technology(item)
		if uses[name]++; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(uses[b], uses[a]) })
	return names
}

// mainLanguages names the languages that hold a tenth of the code or more.
func (m *Map) mainLanguages() (names []string) {
	total := 0
	for _, l := range m.Languages {
		total += l.Lines
	}
	for _, l := range m.Languages {
		if l.Lines*10 >= total && l.Name != "SQL" && l.Name != "Prisma" {
			names = append(names, l.Name)
		}
	}
	return names
}

// Role is a part of the stack, and what fills it.
type Role struct {
	Name         string   `json:"role"`
	Technologies []string `json:"technologies"`
}

// Roles lists the parts of the stack that something fills.
func (m *Map) Roles() []Role {
	s := m.Stack
	if len(s.Frameworks) == 0 {
		s.Frameworks, s.Frontend = s.Frontend, nil
	}
	return slices.DeleteFunc([]Role{
		{"framework", s.Frameworks}, {"language", m.mainLanguages()}, {"frontend", s.Frontend}, {"database", s.Databases}, {"orm", s.ORMs},
		{"auth", s.Auth}, {"styling", s.Styling}, {"services", s.Services}, {"testing", s.Testing}, {"deployment", s.Deployment},
	}, func(r Role) bool { return len(r.Technologies) == 0 })
}
