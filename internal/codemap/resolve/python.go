package resolve

import (
	"path"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

// pythonIndex lists, for the name of each top-level package, the folders that hold one.
type pythonIndex map[string][]string

func (r *Resolver) indexPython(files []File) pythonIndex {
	index := pythonIndex{}
	for _, f := range files {
		if dir, ok := strings.CutSuffix(f.Path, "/__init__.py"); ok && !f.Test && !r.isPythonPackage(path.Dir(dir)) {
			index[path.Base(dir)] = append(index[path.Base(dir)], path.Dir(dir))
		}
	}
	return index
}

func (r *Resolver) isPythonPackage(dir string) bool { return r.firstOf(dir, "/__init__.py") != "" }

func (r *Resolver) pythonModule(dir, spec string) string {
	name := strings.TrimLeft(spec, ".")
	relative := strings.ReplaceAll(name, ".", "/")
	in := func(root string) string { return r.firstOf(path.Join(root, relative), "/__init__.py", ".py") }
	if dots := len(spec) - len(name); dots > 0 {
		return in(path.Join(dir, strings.Repeat("../", dots-1)))
	}
	// Python searches the folder of the program, which may be any one above
	// the file, and what is installed. A package's own folder is no such place
	// for a bare name: its types.py does not hide the standard library's.
	top, _, dotted := strings.Cut(name, ".")
	for root := dir; ; root = path.Dir(root) {
		if file := in(root); file != "" && (dotted || root == "." || !r.isPythonPackage(root)) {
			return file
		}
		if file := in(path.Join(root, "src")); file != "" {
			return file
		}
		if root == "." {
			break
		}
	}
	for _, root := range r.python[top] {
		if file := in(root); file != "" && (dotted || root == "." || path.Base(root) == "src" || r.manifests[path.Join(root, "pyproject.toml")] != nil) {
			return file
		}
	}
	return ""
}

// pythonImport adds the submodules among the imported names, and the module itself for the others.
func (r *Resolver) pythonImport(files []string, from string, i facts.Import) []string {
	module := r.Module(from, i.Spec)
	needed := len(i.Names) == 0
	for _, name := range i.Names {
		submodule := ""
		if strings.HasSuffix(module, "__init__.py") {
			submodule = r.Module(module, "."+name)
		} else if module == "" && strings.HasSuffix(i.Spec, ".") {
			submodule = r.Module(from, i.Spec+name)
		} else if module == "" && strings.ToLower(name) == name {
			submodule = r.Module(from, i.Spec+"."+name)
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
