package resolve

import (
	"cmp"
	"path"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/manifest"
)

// rustModule follows a path of modules. With items, it may end in names that are not modules.
func (r *Resolver) rustModule(from, spec string, items bool) string {
	file := from
	for i, name := range strings.Split(spec, "::") {
		var next string
		switch name {
		case "self":
			next = file
		case "crate":
			next = r.crateRoot(from)
		case "super":
			next = r.rustParent(file)
		default:
			if next = r.firstOf(below(rustChildren(file), name), ".rs", "/mod.rs"); next == "" && i == 0 {
				next = r.crateEntry(r.named[scoped{"Cargo.toml", name}])
			}
		}
		if next == "" {
			if items && i > 0 {
				return file
			}
			return ""
		}
		file = next
	}
	return file
}

func isCrateRoot(file string) bool {
	name, dir := path.Base(file), path.Base(folder(file))
	return name == "lib.rs" || name == "main.rs" || dir == "bin" || dir == "examples"
}

// rustChildren is the folder that holds a module's submodules.
func rustChildren(file string) string {
	if isCrateRoot(file) || path.Base(file) == "mod.rs" {
		return folder(file)
	}
	return strings.TrimSuffix(file, ".rs")
}

func (r *Resolver) rustParent(file string) string {
	return r.firstOf(folder(rustChildren(file)), "/mod.rs", ".rs", "/lib.rs", "/main.rs")
}

func (r *Resolver) crateRoot(file string) string {
	root := file
	for depth := 0; root != "" && !isCrateRoot(root) && depth < 32; depth++ {
		root = r.rustParent(root)
	}
	return cmp.Or(root, r.crateEntry(r.nearest(folder(file), "Cargo.toml")))
}

func (r *Resolver) crateEntry(crate *manifest.Manifest) string {
	if crate == nil {
		return ""
	}
	for _, entry := range crate.Entries["."] {
		if file := r.firstOf(path.Join(crate.Dir(), entry), ""); file != "" {
			return file
		}
	}
	return ""
}
