package resolve

import (
	"path"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

// pythonIndex lists, for each name of a module or a folder of modules, the folders that hold one.
type pythonIndex map[string][]string

func indexPython(files []File) pythonIndex {
	index, seen := pythonIndex{}, map[string]bool{}
	for _, f := range files {
		if f.Family != "python" {
			continue
		}
		for module := strings.TrimSuffix(f.Path, ".py"); module != "." && !seen[module]; module = folder(module) {
			seen[module] = true
			index[path.Base(module)] = append(index[path.Base(module)], folder(module))
		}
	}
	return index
}

func (r *Resolver) isPythonPackage(dir string) bool { return r.firstOf(dir, "/__init__.py") != "" }

func holds(dir, other string) bool {
	return dir == "." || strings.HasPrefix(other, dir) && (len(other) == len(dir) || other[len(dir)] == '/')
}

func (r *Resolver) pythonModule(dir, spec string) string {
	name := strings.TrimLeft(spec, ".")
	in := func(root string) string {
		if name != "" {
			root = below(root, strings.ReplaceAll(name, ".", "/"))
		}
		return r.firstOf(root, "/__init__.py", ".py")
	}
	if dots := len(spec) - len(name); dots > 0 {
		for range dots - 1 {
			dir = folder(dir)
		}
		return in(dir)
	}
	// Python searches the folder of the program, which may be any one above
	// the file, and what is installed. A package's own folder is no such place
	// for a bare name: its types.py does not hide the standard library's.
	top, _, dotted := strings.Cut(name, ".")
	found, best := "", 0
	for _, root := range r.python[top] {
		rank := 0
		switch above, isSource := holds(root, dir), path.Base(root) == "src"; {
		case above && (root == "." || !r.isPythonPackage(root)), isSource && holds(folder(root), dir):
			rank = 3 + len(root)
		case above && dotted:
			rank = 2
		case !above && best == 0 && (dotted || isSource || r.manifests[below(root, "pyproject.toml")] != nil) && !r.isPythonPackage(root) && r.isPythonPackage(below(root, top)):
			rank = 1
		}
		if rank > best {
			if file := in(root); file != "" {
				found, best = file, rank
			}
		}
	}
	return found
}

// pythonImport adds the submodules among the imported names, and the module itself for the others.
func (r *Resolver) pythonImport(files []string, f *File, i facts.Import) []string {
	module := r.module(f, i.Spec)
	needed := len(i.Names) == 0
	for _, name := range i.Names {
		submodule := ""
		switch top, _, _ := strings.Cut(i.Spec, "."); {
		case strings.HasSuffix(module, "__init__.py"):
			submodule = r.firstOf(below(folder(module), name), "/__init__.py", ".py")
		case module == "" && strings.HasSuffix(i.Spec, "."):
			submodule = r.module(f, i.Spec+name)
		case module == "" && (top == "" || r.python[top] != nil): // a package without __init__.py
			submodule = r.module(f, i.Spec+"."+name)
		}
		if submodule == "" {
			needed = true
		} else {
			files = append(files, submodule)
		}
	}
	if needed && module != "" {
		files = append(files, module)
	}
	return files
}
