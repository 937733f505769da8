package architecture

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Folder names, by what they say of the code inside.
const (
	containers = "src internal pkg apps packages libs crates modules main java kotlin"
	sidelines  = "docs doc website examples example samples scripts script tools tooling dev hack bench benches benchmarks testing docker deploy contrib packaging alembic"
	frontends  = "frontend web webapp client ui www static public assets"
	uiPackages = "react react-dom react-native vue svelte solid-js preact @angular/core @ember/component @glimmer/component"
)

// divide makes the components: it opens each folder that only holds others, or
// too much of the code to be one thing.
func (s *System) divide() {
	serves, declares := map[string]bool{}, map[string]bool{}
	for _, e := range s.Endpoints {
		serves[e.File] = true
	}
	for _, m := range s.Models {
		declares[m.File] = true
	}
	var product, aside []*codemap.File
	for i := range s.Files {
		switch f := &s.Files[i]; {
		case f.Type == codemap.TypeTest || f.Language == "" || strings.HasSuffix(f.Path, ".d.ts") || f.Type == codemap.TypeConfig && !serves[f.Path]:
		case (f.Type == codemap.TypeMigration && !strings.Contains(f.Path, "services/") || f.Language == "SQL") && !declares[f.Path]:
		case isSideline(f.Path):
			aside = append(aside, f)
		default:
			product = append(product, f)
		}
	}
	if len(product) == 0 {
		product = aside
	}
	s.lines = countLines(product)
	s.open(".", product, serves)
}

func isSideline(file string) bool {
	for depth, name := range strings.Split(path.Dir(file), "/") {
		if servesTests(name) || len(name) > 1 && name[0] == '.' && depth == 0 || depth < 2 && lex.In(name, sidelines) && (depth == 0 || lex.In(name, "example examples testing scripts bench alembic")) {
			return true
		}
	}
	return false
}

// servesTests knows folders such as tests_e2e, and Go's habit of names such as httptest.
func servesTests(folder string) bool {
	return slices.ContainsFunc(lex.NameWords(folder), func(word string) bool {
		return lex.In(word, "tests e2e testutil testutils") || len(word) > len("test") && strings.HasSuffix(word, "test") && !lex.In(word, "latest contest attest protest speedtest backtest")
	})
}

func (s *System) open(dir string, files []*codemap.File, serves map[string]bool) {
	var own []*codemap.File
	below := map[string][]*codemap.File{}
	for _, f := range files {
		if name, _, deeper := strings.Cut(strings.TrimPrefix(f.Path, dir+"/"), "/"); deeper {
			below[path.Join(dir, name)] = append(below[path.Join(dir, name)], f)
		} else {
			own = append(own, f)
		}
	}
	s.add(dir, own)
	for _, child := range slices.Sorted(maps.Keys(below)) {
		switch files := below[child]; {
		case s.opens(child, files):
			s.open(child, files, serves)
		case isClient(child, files): // the routes of a full-stack framework lie among its pages
			server := slices.DeleteFunc(slices.Clone(files), func(f *codemap.File) bool { return !serves[f.Path] })
			s.add(child, slices.DeleteFunc(files, func(f *codemap.File) bool { return serves[f.Path] }))
			s.add(homeOf(server), server)
		default:
			s.add(child, files)
		}
	}
}

func (s *System) opens(dir string, files []*codemap.File) bool {
	var own []*codemap.File
	for _, f := range files {
		if path.Dir(f.Path) == dir {
			own = append(own, f)
		}
	}
	name, lines := path.Base(dir), countLines(files)
	share := 100 * lines / max(1, s.lines)
	packages := 0
	for _, p := range s.Packages {
		if strings.HasPrefix(p.Dir, dir+"/") {
			packages++
		}
	}
	switch {
	case 10*countLines(own) > 7*lines:
		return false
	case lex.In(name, containers) || name == "cmd" && len(own) == 0:
		return share >= 15 || path.Dir(dir) == "."
	case isClient(dir, files):
		return share >= 85
	case packages >= 2 && share >= 15:
		return true
	case len(s.Packages) > 4 && slices.ContainsFunc(s.Packages, func(p codemap.Package) bool { return p.Dir == dir }):
		return share >= 70 // among many packages, each is a component
	case kindByName(name) != "" && path.Dir(dir) != "." && !lex.In(path.Base(path.Dir(dir)), "apps packages"):
		return share >= 70
	}
	return share >= 35 || share >= 15 && 2*countLines(own) < lines && s.keepsModels(dir)
}

// keepsModels reports whether most models lie below a folder, as in a server beside a much larger client.
func (s *System) keepsModels(dir string) bool {
	below := 0
	for _, m := range s.Models {
		if strings.HasPrefix(path.Dir(m.File), dir+"/") {
			below++
		}
	}
	return 2*below > len(s.Models) && kindByName(path.Base(dir)) == ""
}

func (s *System) add(dir string, files []*codemap.File) {
	if len(files) == 0 {
		return
	}
	c := &Component{Path: dir, Files: files, Lines: countLines(files), home: dir}
	if deeper := homeOf(files); strings.HasPrefix(deeper, dir+"/") {
		c.home = deeper
	}
	s.Components = append(s.Components, c)
	for _, f := range files {
		s.owner[f.Path] = c
	}
}

// homeOf is the deepest folder that holds most of the files.
func homeOf(files []*codemap.File) string {
	counts, home := map[string]int{}, "."
	for _, f := range files {
		for dir := path.Dir(f.Path); dir != "."; dir = path.Dir(dir) {
			if counts[dir]++; 3*counts[dir] > 2*len(files) && (home == "." || len(dir) > len(home)) {
				home = dir
			}
		}
	}
	return home
}

// isClient reports whether a folder's code runs in a browser or on a phone.
func isClient(dir string, files []*codemap.File) bool {
	scripts, views := 0, 0
	for _, f := range files {
		if isScript(f) {
			scripts++
		}
		if isView(f) {
			views++
		}
	}
	named := slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool { return lex.In(name, frontends) })
	return 2*scripts > len(files) && (10*views >= 3*len(files) || named && (views > 0 || !lex.In(path.Base(dir), "client")))
}

func isScript(f *codemap.File) bool { return lex.In(f.Language, "TypeScript JavaScript Vue Svelte") }

func isView(f *codemap.File) bool {
	return lex.In(string(f.Type), "page layout component hook") || lex.In(path.Ext(f.Path), ".vue .svelte") ||
		slices.ContainsFunc(f.External, func(name string) bool { return lex.In(name, uiPackages) })
}

func countLines(files []*codemap.File) (lines int) {
	for _, f := range files {
		lines += min(f.Lines, 1500) // a table of data is no larger a part of the design than that
	}
	return lines
}
