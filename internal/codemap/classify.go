package codemap

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/routes"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/parallel"
)

// sharedBy is how many other folders must use a helper for it to count as shared.
const sharedBy = 3

// classify gives each file its type, and lists the entry points.
func (b *builder) classify(ctx context.Context) error {
	declared := map[string]FileType{}
	for _, m := range b.Models {
		declared[m.File] = TypeModel
	}
	for _, e := range b.Endpoints {
		declared[e.File] = TypeRoute
	}
	for _, m := range b.manifests {
		for _, program := range m.Programs {
			declared[path.Join(m.Dir(), program)] = TypeEntry
		}
	}
	entryPoints := make([][]EntryPoint, len(b.Files))
	err := parallel.Each(ctx, len(b.Files), maxWorkers, func(i int) {
		f, e := &b.Files[i], &b.entries[i]
		switch {
		case e.standing == testCode:
			f.Type, f.Targets = TypeTest, b.targets(f)
		case e.language == nil || isConfigCode(f.Path):
			f.Type = TypeConfig
		default:
			role, url := b.byFramework(f)
			if f.Type = cmp.Or(role, declared[f.Path], byConvention(f)); role == TypePage {
				entryPoints[i] = append(entryPoints[i], EntryPoint{"page", url, f.Path})
			}
			if e.standing == shipped && (e.facts.Main || declared[f.Path] == TypeEntry || startsProgram(f)) {
				entryPoints[i] = append(entryPoints[i], EntryPoint{Type: "program", File: f.Path})
				if f.Type != TypeRoute && !isChore(f.Path) {
					f.Type = TypeEntry
				}
			}
			f.Shared = b.isShared(f)
		}
	})
	b.EntryPoints = slices.Concat(entryPoints...)
	for i, e := range b.Endpoints {
		if i == 0 || e.Path != b.Endpoints[i-1].Path {
			b.EntryPoints = append(b.EntryPoints, EntryPoint{"api", e.Path, e.File})
		}
	}
	slices.SortStableFunc(b.EntryPoints, func(a, b EntryPoint) int {
		if a.Type == "program" && b.Type == a.Type { // the product's own come first
			return cmp.Or(falseFirst(isChore(a.File), isChore(b.File)), cmp.Compare(strings.Count(a.File, "/"), strings.Count(b.File, "/")))
		}
		return cmp.Or(cmp.Compare(b.Type, a.Type), cmp.Compare(a.Path, b.Path))
	})
	return err
}

// byFramework types a file that Next.js knows by its place, which also gives its purpose.
func (b *builder) byFramework(f *File) (_ FileType, url string) {
	role, url := routes.NextRole(f.Path, b)
	switch role {
	case "":
		return "", ""
	case "page":
		f.Purpose = cmp.Or(f.Purpose, "Page at "+url)
		return TypePage, url
	case "route", "api":
		f.Purpose = cmp.Or(f.Purpose, "API route at "+url)
		return TypeRoute, url
	case "layout", "template":
		f.Purpose = cmp.Or(f.Purpose, "Layout of the pages under "+url)
		return TypeLayout, url
	}
	return TypeComponent, url
}

// isChore reports whether a program serves the project's developers rather than its users.
func isChore(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
		return slices.Contains([]string{"scripts", "script", "tools", "dev", "hack", ".github"}, folder)
	})
}

// startsProgram reports whether a file has an entry point's name, and nothing imports it.
func startsProgram(f *File) bool {
	dir, _ := path.Split(f.Path)
	stem, folder := lex.FileStem(f.Path), path.Base(dir)
	switch f.Language {
	case "Python":
		return stem == "wsgi" || stem == "asgi" || stem == "main" && len(f.Imports) > 0
	case "TypeScript", "JavaScript":
		return len(f.ImportedBy) == 0 && len(f.Imports) > 0 && (stem == "main" || (stem == "server" || stem == "index" && !exportsAny(f) && len(f.External) > 0) && (folder == "." || folder == "src" || folder == "server"))
	}
	return false
}

func exportsAny(f *File) bool {
	for d := range f.Definitions.All() {
		if d.Exported {
			return true
		}
	}
	return false
}

func byConvention(f *File) FileType {
	dir, _ := path.Split(f.Path)
	stem, folders, folder := strings.ToLower(lex.FileStem(f.Path)), "/"+dir, path.Base(dir)
	is := func(words ...string) bool { return lex.EndsWith(stem, words...) || slices.Contains(words, folder) }
	switch {
	case lex.Contains(folders, "/migrations/", "/migration/", "/migrate/", "/alembic/versions/"):
		return TypeMigration
	case is("middleware", "middlewares", ".guard"):
		return TypeMiddleware
	case len(components(f)) > 0 || strings.HasSuffix(stem, ".component") || lex.EndsWith(f.Path, ".vue", ".svelte"):
		return TypeComponent
	case len(hooks(f)) > 0:
		return TypeHook
	case is("service", "services", "serviceimpl"):
		return TypeService
	case is("utils", "util", "helpers", "helper"):
		return TypeUtility
	case strings.HasSuffix(f.Path, ".d.ts") || is("types"):
		return TypeTypes
	}
	return TypeSource
}

func exportedNames(f *File, keep func(Definition) bool) (names []string) {
	for d := range f.Definitions.All() {
		if d.Exported && d.Parent == "" && keep(d) {
			names = append(names, d.Name)
		}
	}
	return names
}

// components lists the React components that a file exports.
func components(f *File) []string {
	if !lex.EndsWith(f.Path, ".tsx", ".jsx") {
		return nil
	}
	return exportedNames(f, func(d Definition) bool {
		return d.Name[0] >= 'A' && d.Name[0] <= 'Z' && strings.ToUpper(d.Name) != d.Name && !strings.HasSuffix(d.Name, "Context") &&
			(d.Kind == facts.Function || d.Kind == facts.Constant || d.Kind == facts.Class)
	})
}

func hooks(f *File) []string {
	if f.Language != "TypeScript" && f.Language != "JavaScript" {
		return nil
	}
	return exportedNames(f, func(d Definition) bool {
		return len(d.Name) > 3 && strings.HasPrefix(d.Name, "use") && d.Name[3] >= 'A' && d.Name[3] <= 'Z'
	})
}

func (b *builder) isShared(f *File) bool {
	if len(f.ImportedBy) < sharedBy || !slices.Contains([]FileType{TypeSource, TypeUtility, TypeComponent, TypeHook}, f.Type) {
		return false
	}
	own, _ := path.Split(f.Path)
	folders := []string{own}
	for _, user := range f.ImportedBy {
		if dir, _ := path.Split(user); !slices.Contains(folders, dir) && b.entries[b.index[user]].standing == shipped {
			if folders = append(folders, dir); len(folders) > sharedBy {
				return true
			}
		}
	}
	return false
}

// targets lists what a test tests: the file that it is named after, or else the code that it imports.
func (b *builder) targets(test *File) (targets []string) {
	subject := strings.TrimPrefix(lex.FileStem(test.Path), "test_")
	for _, mark := range [...]string{".test", ".spec", "_test", "_spec", "Tests", "Test", "IT"} {
		subject = strings.TrimSuffix(subject, mark)
	}
	if subject == lex.FileStem(test.Path) && !isTestName(path.Base(test.Path)) { // a helper of tests
		return nil
	}
	if sibling, ok := b.index[path.Join(path.Dir(test.Path), subject+path.Ext(test.Path))]; ok && b.entries[sibling].standing != testCode {
		return []string{b.entries[sibling].path}
	}
	for _, imported := range test.Imports {
		if b.entries[b.index[imported]].standing == testCode {
			continue
		}
		if lex.FileStem(imported) == subject {
			return []string{imported}
		}
		targets = append(targets, imported)
	}
	return targets
}
