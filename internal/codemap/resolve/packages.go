package resolve

import (
	"hash/maphash"
	"math/bits"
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

	indexed  sync.Once
	seed     maphash.Seed
	fileMask uint64
	defined  []uint64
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

// DropIndexes frees what only Imports needs, which must not be called afterwards.
func (r *Resolver) DropIndexes() {
	for _, p := range r.packages {
		p.defined = nil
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

// index lists what the files define. In a number, the hash of a name stands
// above the position of its file: a map would take four times the memory.
func (p *sharedScope) index() {
	p.seed, p.fileMask = maphash.MakeSeed(), 1<<bits.Len(uint(len(p.all)))-1
	for i, f := range p.all {
		for d := range f.Definitions.All() {
			if d.Parent == "" && d.Kind != facts.Module {
				p.defined = append(p.defined, p.hash(d.Name)|uint64(i))
			}
		}
	}
	slices.Sort(p.defined)
}

func (p *sharedScope) hash(name string) uint64 { return maphash.String(p.seed, name) &^ p.fileMask }

// definer adds the file that defines a name for a user: of several, the closest.
func (p *sharedScope) definer(files []string, name string, user *File) []string {
	if p == nil {
		return files
	}
	p.indexed.Do(p.index)
	file, best, hash := "", -1, p.hash(name)
	first, _ := slices.BinarySearch(p.defined, hash)
	for at := first; at < len(p.defined) && p.defined[at]&^p.fileMask == hash; at++ {
		f := p.all[p.defined[at]&p.fileMask]
		if user.Family == "ruby" && at > first { // its modules are not told apart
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
