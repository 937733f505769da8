package resolve

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/brainsyncd/brainsyncd/internal/codemap/manifest"
)

func (r *Resolver) scriptFile(base string) string {
	if extension := path.Ext(base); strings.HasSuffix(extension, "js") || extension == ".jsx" { // TypeScript imports what it will become
		if file := r.firstOf(strings.TrimSuffix(base, extension), strings.Replace(extension, "j", "t", 1), ".tsx"); file != "" {
			return file
		}
	}
	return r.firstOf(base, ".ts", ".tsx", "", ".js", ".jsx", "/index.ts", "/index.tsx", "/index.js", "/index.jsx", ".mjs", ".cjs", ".mts", ".d.ts")
}

// scriptPlace is the folders in which an import that is not relative means the same.
type scriptPlace struct {
	tsconfig
	own   *manifest.Manifest
	found map[string]string // by import
}

// bareScript resolves an import that is not relative.
func (r *Resolver) bareScript(dir, spec string) string {
	r.caching.Lock()
	defer r.caching.Unlock()
	p := r.place(dir)
	file, ok := p.found[spec]
	if !ok {
		file = r.script(p.tsconfig, p.own, spec)
		p.found[spec] = file
	}
	return file
}

func (r *Resolver) script(config tsconfig, own *manifest.Manifest, spec string) string {
	if file := r.throughTable(cmp.Or(config.baseURL, config.pathsDir), config.paths, spec); file != "" {
		return file
	}
	if config.baseURL != "" {
		if file := r.scriptFile(path.Join(config.baseURL, spec)); file != "" {
			return file
		}
	}
	name := externalName("js", spec)
	if p := r.named[scoped{"package.json", name}]; p != nil && name != "" {
		inner := "." + spec[len(name):]
		return cmp.Or(r.throughTable(p.Dir(), p.Entries, inner), r.scriptFile(path.Join(p.Dir(), inner)), r.scriptFile(path.Join(p.Dir(), "src", inner)))
	}
	if own == nil {
		return ""
	}
	if file := r.throughTable(own.Dir(), own.Entries, spec); file != "" {
		return file
	}
	// These aliases are usually set in a bundler's config, which is a program, or in a generated tsconfig.
	if alias, rest, _ := strings.Cut(spec, "/"); alias == "@" || alias == "~" || alias == "~~" || alias == "$lib" {
		if alias == "$lib" {
			rest = "lib/" + rest
		}
		return cmp.Or(r.scriptFile(path.Join(own.Dir(), "src", rest)), r.scriptFile(path.Join(own.Dir(), "app", rest)), r.scriptFile(path.Join(own.Dir(), rest)))
	}
	return ""
}

// match finds the key of a table that covers spec, and what its * stands for. The longest prefix wins.
func match(table map[string][]string, spec string) (key, star string) {
	if _, ok := table[spec]; ok {
		return spec, ""
	}
	longest := -1
	for pattern := range table {
		prefix, suffix, ok := strings.Cut(pattern, "*")
		if ok && len(spec) >= len(prefix)+len(suffix) && strings.HasPrefix(spec, prefix) && strings.HasSuffix(spec, suffix) &&
			(len(prefix) > longest || len(prefix) == longest && pattern > key) {
			key, star, longest = pattern, spec[len(prefix):len(spec)-len(suffix)], len(prefix)
		}
	}
	return key, star
}

func (r *Resolver) throughTable(dir string, table map[string][]string, spec string) string {
	key, star := match(table, spec)
	for _, target := range table[key] {
		target = path.Clean(strings.Replace(target, "*", star, 1))
		if file := r.scriptFile(path.Join(dir, target)); file != "" {
			return file
		}
		if _, built, ok := strings.Cut(target, "/"); ok { // dist/x.js is made from src/x.ts
			if file := r.scriptFile(path.Join(dir, "src", strings.TrimSuffix(built, ".d.ts"))); file != "" {
				return file
			}
		}
	}
	return ""
}

// tsconfig is what a tsconfig.json and those it extends say of imports.
type tsconfig struct {
	baseURL, pathsDir string
	paths             map[string][]string
}

func (r *Resolver) isAlias(dir, spec string) bool {
	r.caching.Lock()
	defer r.caching.Unlock()
	key, _ := match(r.place(dir).paths, spec)
	return key != "" && key != "*"
}

func (r *Resolver) place(dir string) *scriptPlace {
	p := r.places[dir]
	if p != nil {
		return p
	}
	if p = new(scriptPlace); dir != "." {
		p = r.place(folder(dir))
	}
	var c tsconfig
	configured := r.readConfig(&c, below(dir, "tsconfig.json"), 0) || r.readConfig(&c, below(dir, "jsconfig.json"), 0) || r.readConfig(&c, below(dir, "tsconfig.base.json"), 0) || r.readVariant(&c, dir)
	if own := r.manifests[below(dir, "package.json")]; configured || own != nil || dir == "." {
		if !configured {
			c = p.tsconfig
		}
		p = &scriptPlace{c, cmp.Or(own, p.own), map[string]string{}}
	}
	r.places[dir] = p
	return p
}

// readVariant serves a project whose build copies one of several configs to tsconfig.json.
func (r *Resolver) readVariant(c *tsconfig, dir string) bool {
	prefix := below(dir, "tsconfig.")
	i, _ := slices.BinarySearch(r.listed, prefix)
	for ; i < len(r.listed) && strings.HasPrefix(r.listed[i], prefix); i++ {
		if r.readConfig(c, r.listed[i], 0) && c.paths != nil {
			return true
		}
	}
	return false
}

func (r *Resolver) readConfig(c *tsconfig, file string, depth int) bool {
	text := r.read(file)
	if text == "" || depth > 8 {
		return false
	}
	var config struct {
		Extends         json.RawMessage
		References      []struct{ Path string }
		CompilerOptions struct {
			BaseURL *string
			Paths   map[string][]string
		}
	}
	standard, err := hujson.Standardize([]byte(text))
	if err != nil || json.Unmarshal(standard, &config) != nil {
		return false
	}
	dir, parents := path.Dir(file), make([]string, 1)
	if json.Unmarshal(config.Extends, &parents[0]) != nil && json.Unmarshal(config.Extends, &parents) != nil {
		parents = nil
	}
	for _, parent := range parents {
		base := path.Join(dir, parent)
		if name := externalName("js", parent); name != "" && r.named[scoped{"package.json", name}] != nil {
			base = path.Join(r.named[scoped{"package.json", name}].Dir(), parent[len(name):])
		}
		_ = r.readConfig(c, base, depth+1) || r.readConfig(c, base+".json", depth+1) || r.readConfig(c, base+"/tsconfig.json", depth+1)
	}
	options := config.CompilerOptions
	if options.BaseURL != nil {
		c.baseURL = path.Join(dir, *options.BaseURL)
	}
	if options.Paths != nil {
		c.paths, c.pathsDir = options.Paths, dir
	}
	// A config that only lists others, as Vite's does, leaves its paths to them.
	for _, reference := range config.References {
		if sibling := path.Join(dir, reference.Path); c.paths == nil && depth == 0 && path.Dir(sibling) == dir {
			r.readConfig(c, sibling, depth+1)
		}
	}
	return true
}
