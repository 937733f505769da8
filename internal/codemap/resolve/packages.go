package resolve

import (
	"hash/maphash"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

// sharedScope is files that see each other's names without an import: a
// package of Go or Java, a namespace of PHP, or all of a project's Ruby.
type sharedScope struct {
	all     []*File
	shipped []string // those that are no tests

	indexed     sync.Once
	seed        maphash.Seed
	defined     map[uint64]int32
	definitions []definition
}

func scopeOf(f *File) (key scoped, shares bool) {
	switch f.Family {
	case "go":
		return scoped{f.Family, folder(f.Path)}, true
	case "java", "php", "ruby":
		return scoped{f.Family, f.Package}, true
	}
	return key, false
}

func (r *Resolver) addToPackage(f *File) {
	key, shares := scopeOf(f)
	if !shares {
		return
	}
	p := r.packages[key]
	if p == nil {
		p = &sharedScope{}
		r.packages[key] = p
	}
	if p.all = append(p.all, f); !f.Test {
		p.shipped = append(p.shipped, f.Path)
	}
}

// Package is the name of a file's package, and the files other than tests that share its scope.
func (r *Resolver) Package(file string) (name string, files []string) {
	f := r.files[file]
	if key, shares := scopeOf(f); shares && !f.Test && (f.Family == "go" || f.Family == "java") {
		return f.Package, r.packages[key].shipped
	}
	return f.Package, []string{file}
}

// definition is a link in the chain of those that share a name.
type definition struct{ file, next int32 } // indexes of all, and of definitions from 1

// index lists what the files define. It goes by hashes of names, which leaves the collector nothing to trace.
func (p *sharedScope) index() {
	size := 0
	for _, f := range p.all {
		size += len(f.Definitions)
	}
	p.seed, p.defined = maphash.MakeSeed(), make(map[uint64]int32, size/64)
	for i, f := range slices.Backward(p.all) {
		for d := range f.Definitions.All() {
			if d.Parent == "" && d.Kind != facts.Module {
				key := maphash.String(p.seed, d.Name)
				p.definitions = append(p.definitions, definition{int32(i), p.defined[key]})
				p.defined[key] = int32(len(p.definitions))
			}
		}
	}
}

// definer adds the file that defines a name for a user: of several, the closest.
func (p *sharedScope) definer(files []string, name string, user *File) []string {
	if p == nil {
		return files
	}
	p.indexed.Do(p.index)
	file, best := "", -1
	for at := p.defined[maphash.String(p.seed, name)]; at > 0; at = p.definitions[at-1].next {
		f := p.all[p.definitions[at-1].file]
		if user.Family == "ruby" && p.definitions[at-1].next > 0 { // its modules are not told apart
			return files
		}
		if shared := sharedPrefix(f.Path, user.Path); shared > best && (!f.Test || user.Test) {
			file, best = f.Path, shared
		}
	}
	if file == "" {
		return files
	}
	return append(files, file)
}

func sharedPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// goFolder is the folder that an import path means in one of the project's modules, or "".
func (r *Resolver) goFolder(spec string) string {
	r.caching.Lock()
	defer r.caching.Unlock()
	dir, known := r.goFolders[spec]
	if known {
		return dir
	}
	for module := spec; !known && module != "." && module != ""; module = folder(module) {
		if m := r.named[scoped{"go.mod", module}]; m != nil {
			dir, known = path.Join(m.Dir(), spec[len(module):]), true
		}
	}
	r.goFolders[spec] = dir
	return dir
}

func (r *Resolver) importedPackage(f *File, spec string) *sharedScope {
	if f.Family == "go" {
		spec = r.goFolder(spec)
	}
	return r.packages[scoped{f.Family, spec}]
}

// fromPackage adds the files that define what an import takes from a package.
func (r *Resolver) fromPackage(files []string, f *File, i facts.Import) []string {
	spec, names := i.Spec, i.Names
	p := r.importedPackage(f, spec)
	for f.Family != "go" && (p == nil || len(names) == 0) && strings.Contains(spec, ".") { // a class, perhaps with a member
		dot := strings.LastIndexByte(spec, '.')
		if spec, names = spec[:dot], []string{spec[dot+1:]}; names[0] == "*" {
			names = slices.Collect(f.Uses.All())
		}
		p = r.importedPackage(f, spec)
	}
	before := len(files)
	for _, name := range names {
		files = p.definer(files, name, f)
	}
	if len(files) == before && f.Family == "go" && p != nil && len(p.shipped) > 0 { // imported for its init
		files = append(files, p.shipped[0])
	}
	return files
}

// sameScope adds the files whose names a file uses without importing them.
func (r *Resolver) sameScope(files []string, f *File) []string {
	if key, shares := scopeOf(f); shares {
		p := r.packages[key]
		for name := range f.Uses.All() {
			files = p.definer(files, name, f)
		}
	}
	return files
}
