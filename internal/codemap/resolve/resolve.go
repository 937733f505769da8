// Package resolve finds the files that imports name, by each language's rules.
package resolve

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/manifest"
)

// File is a source file.
type File struct {
	Path, Family string
	Test         bool
	*facts.File
}

// Resolver answers for one state of a project. Its methods may be called concurrently.
type Resolver struct {
	files     map[string]*File
	manifests map[string]*manifest.Manifest // by file
	named     map[scoped]*manifest.Manifest // by the manifest's file name and the package's name
	listed    []string
	read      func(file string) string

	packages map[scoped]*sharedScope
	python   pythonIndex

	caching   sync.Mutex              // guards what follows, and calls of read
	places    map[string]*scriptPlace // by folder
	goFolders map[string]string       // by import path
}

type scoped struct{ scope, name string }

// New indexes the source files among those listed; both are sorted by path. Read gives the text of a config file, or "".
func New(files []File, listed []string, manifests []*manifest.Manifest, read func(file string) string) *Resolver {
	r := &Resolver{
		files: make(map[string]*File, len(files)), manifests: map[string]*manifest.Manifest{}, named: map[scoped]*manifest.Manifest{},
		listed: listed, read: read, packages: map[scoped]*sharedScope{}, places: map[string]*scriptPlace{}, goFolders: map[string]string{},
	}
	for i := range files {
		f := &files[i]
		r.files[f.Path] = f
		r.addToPackage(f)
	}
	for _, m := range slices.Backward(manifests) {
		r.manifests[m.File] = m
		kind, name := path.Base(m.File), m.Name
		if kind == "Cargo.toml" {
			name = strings.ReplaceAll(name, "-", "_")
		}
		r.named[scoped{kind, name}] = m
	}
	r.python = indexPython(files)
	return r
}

// Module is a file of the module that an import names, or "".
func (r *Resolver) Module(from, spec string) string { return r.module(r.files[from], spec) }

func (r *Resolver) module(f *File, spec string) string {
	switch f.Family {
	case "js":
		if dir := folder(f.Path); !strings.HasPrefix(spec, ".") {
			return r.bareScript(dir, spec)
		} else if strings.HasPrefix(spec, "./") && !strings.Contains(spec[1:], "/.") && !strings.HasSuffix(spec, "/") {
			return r.scriptFile(below(dir, spec[2:]))
		}
		return r.scriptFile(path.Join(folder(f.Path), spec))
	case "python":
		return r.pythonModule(folder(f.Path), spec)
	case "rust":
		return r.rustModule(f.Path, spec, false)
	case "ruby":
		return r.rubyFile(folder(f.Path), spec)
	default:
		if p := r.importedPackage(f, spec); p != nil && len(p.shipped) > 0 {
			return p.shipped[0]
		}
		return ""
	}
}

// folder and below are path.Dir and path.Join for paths that are clean already.
func folder(file string) string {
	if slash := strings.LastIndexByte(file, '/'); slash >= 0 {
		return file[:slash]
	}
	return "."
}

func below(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

// Imports lists, sorted, the project's files that a file uses and the outside packages that it imports.
func (r *Resolver) Imports(from string) (_, external []string) {
	f := r.files[from]
	files := make([]string, 0, 64)
	for i := range f.Imports.All() {
		before := len(files)
		files = r.imported(files, f, i)
		if len(files) > before {
			continue
		}
		if name := externalName(f.Family, i.Spec); name != "" && !r.isOwn(f, i.Spec) {
			external = append(external, name)
		}
	}
	files = r.sameScope(files, f)
	slices.Sort(files)
	slices.Sort(external)
	files = slices.DeleteFunc(slices.Compact(files), func(file string) bool { return file == from })
	return append([]string{}, files...), slices.Compact(external) // a copy without the spare room
}

func (r *Resolver) imported(files []string, f *File, i facts.Import) []string {
	file := ""
	switch f.Family {
	case "go", "java", "php":
		return r.fromPackage(files, f, i)
	case "python":
		return r.pythonImport(files, f, i)
	case "rust":
		file = r.rustModule(f.Path, i.Spec, true)
	case "js", "ruby":
		file = r.module(f, i.Spec)
	}
	if file == "" {
		return files
	}
	return append(files, file)
}

// isOwn reports whether an import that led to no source file is still the project's: a style sheet, say.
func (r *Resolver) isOwn(f *File, spec string) bool {
	return f.Family == "js" && (r.named[scoped{"package.json", externalName("js", spec)}] != nil || r.isAlias(folder(f.Path), spec)) ||
		f.Family == "python" && r.pythonModule(folder(f.Path), externalName("python", spec)) != "" ||
		f.Family == "go" && r.goFolder(spec) != ""
}

// externalName is the package that an import is from; "" for a relative one.
func externalName(family, spec string) string {
	if spec == "" || strings.IndexByte("./#~$", spec[0]) >= 0 || strings.HasPrefix(spec, "@/") {
		return ""
	}
	first := func(separator string, parts int) string {
		end := 0
		for ; parts > 0; parts-- {
			i := strings.Index(spec[end:], separator)
			if i < 0 {
				return spec
			}
			end += i + len(separator)
		}
		return spec[:end-len(separator)]
	}
	switch family {
	case "js", "ruby":
		if spec[0] == '@' {
			return first("/", 2)
		}
		return first("/", 1)
	case "python":
		return first(".", 1)
	case "rust":
		if name := first("::", 1); name != "self" && name != "super" && name != "crate" && strings.ToLower(name) == name {
			return name
		}
		return ""
	case "java", "php":
		return spec[:max(0, strings.LastIndexByte(spec, '.'))]
	}
	return spec
}

// nearest is the manifest of a name in dir or the closest folder above it.
func (r *Resolver) nearest(dir, name string) *manifest.Manifest {
	for ; ; dir = folder(dir) {
		if m := r.manifests[below(dir, name)]; m != nil || dir == "." {
			return m
		}
	}
}

// firstOf is the first file that a path and one of the endings make, or "".
func (r *Resolver) firstOf(base string, endings ...string) string {
	buffer := make([]byte, 0, 256)
	for _, ending := range endings {
		if base == "." {
			buffer = append(buffer[:0], strings.TrimPrefix(ending, "/")...)
		} else {
			buffer = append(append(buffer[:0], base...), ending...)
		}
		if f := r.files[string(buffer)]; f != nil {
			return f.Path
		}
	}
	return ""
}

func (r *Resolver) rubyFile(dir, spec string) string {
	if strings.HasPrefix(spec, "./") {
		return r.firstOf(path.Join(dir, spec), ".rb", "")
	}
	for ; ; dir = path.Dir(dir) {
		if file := r.firstOf(path.Join(dir, "lib", spec), ".rb"); file != "" || dir == "." {
			return file
		}
	}
}
