package codemap

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Symbol is a definition and the file that holds it.
type Symbol struct {
	File string `json:"file"`
	Definition
}

// Symbols finds the definitions of a name, or of Type.method. Without an exact
// match it ignores case, and then takes names that contain the query. Exported
// ones of files that much depends on come first, and those of tests last.
func (m *Map) Symbols(query string) (found []Symbol, exact bool) {
	query = strings.NewReplacer("::", ".", "#", ".").Replace(strings.TrimSuffix(strings.TrimSpace(query), "()"))
	owner, name := "", query
	if dot := strings.LastIndexByte(query, '.'); dot >= 0 {
		owner, name = query[:dot], query[dot+1:]
		owner = owner[strings.LastIndexByte(owner, '.')+1:]
	}
	lower := strings.ToLower(name)
	for level, matches := range []func(string) bool{
		func(defined string) bool { return defined == name },
		func(defined string) bool { return strings.EqualFold(defined, name) },
		func(defined string) bool { return lower != "" && strings.Contains(strings.ToLower(defined), lower) },
	} {
		for _, f := range m.Files {
			for d := range f.Definitions.All() {
				// The owner may also be a package or a module.
				if matches(d.Name) && (owner == "" || strings.EqualFold(owner, d.Parent) || d.Parent == "" && (owner == lex.FileStem(f.Path) || owner == path.Base(path.Dir(f.Path)))) {
					found = append(found, Symbol{f.Path, d})
				}
			}
		}
		if exact = level == 0; len(found) > 0 {
			break
		}
	}
	slices.SortStableFunc(found, func(a, b Symbol) int {
		x, y := m.File(a.File), m.File(b.File)
		return cmp.Or(falseFirst(x.Type == TypeTest, y.Type == TypeTest), cmp.Compare(len(a.Name), len(b.Name)),
			falseFirst(!a.Exported, !b.Exported), cmp.Compare(len(y.ImportedBy), len(x.ImportedBy)))
	})
	return found, exact
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// Find lists the files that a name means: the file at that path, those below
// the folder at that path, or the only file whose path ends so.
func (m *Map) Find(name string) ([]*File, error) {
	name = path.Clean(name)
	if f := m.File(name); f != nil {
		return []*File{f}, nil
	}
	var below, ending []*File
	for i := range m.Files {
		f := &m.Files[i]
		if name == "." || strings.HasPrefix(f.Path, name+"/") {
			below = append(below, f)
		} else if lex.EndsWith("/"+f.Path, "/"+name, "/"+name+path.Ext(f.Path)) {
			ending = append(ending, f)
		}
	}
	switch {
	case len(below) > 0:
		return below, nil
	case len(ending) == 1:
		return ending, nil
	case len(ending) > 1:
		return nil, fmt.Errorf("%s could be %d files, such as %s and %s", name, len(ending), ending[0].Path, ending[1].Path)
	}
	return nil, fmt.Errorf("%s is not in the map: it is missing, ignored, generated or in a language that is not read", name)
}

// Importer is a file that uses another.
type Importer struct {
	File string `json:"file"`
	Test bool   `json:"test,omitempty"`
}

// Importers lists the files, other than themselves, that use any of the files. Tests come last.
func (m *Map) Importers(files []*File) (importers []Importer) {
	seen := map[string]bool{}
	for _, f := range files {
		seen[f.Path] = true
	}
	for _, f := range files {
		for _, user := range f.ImportedBy {
			if !seen[user] {
				seen[user] = true
				importers = append(importers, Importer{File: user, Test: m.File(user).Type == TypeTest})
			}
		}
	}
	slices.SortFunc(importers, func(a, b Importer) int { return cmp.Or(falseFirst(a.Test, b.Test), cmp.Compare(a.File, b.File)) })
	return importers
}
