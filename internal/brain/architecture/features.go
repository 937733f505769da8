package architecture

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Feature is one thing that the system is about: the pages, endpoints, code
// and model that share a noun.
type Feature struct {
	Name      string // as the URLs spell it
	Endpoints []codemap.Endpoint
	Pages     []string        // URL paths
	Screens   []*codemap.File // client code, where no page is known by its URL
	Code      []*codemap.File // what the handlers import, directly or at one remove
	Model     *codemap.Model

	noun string
}

// nounOf spells the names of one thing alike: ShoppingList, shopping-lists.
func nounOf(name string) string {
	words := lex.NameWords(name)
	if len(words) > 1 && lex.In(words[len(words)-1], "model entity table") {
		words = words[:len(words)-1]
	}
	for i := range words {
		words[i] = singular(words[i])
	}
	return strings.Join(words, " ")
}

func mentions(name, noun string) bool { return strings.Contains(" "+nounOf(name)+" ", " "+noun+" ") }

// subject finds what a URL is about: the last segment that names a model, else its first word.
func subject(url string, models map[string]*codemap.Model) (name, noun string) {
	previous := ""
	for segment := range strings.SplitSeq(url, "/") {
		version := len(segment) > 1 && segment[0] == 'v' && segment[1] >= '0' && segment[1] <= '9'
		if isParameter(segment) || version || lex.In(segment, "api rest openapi dashboard") || strings.Trim(segment, "0123456789") == "" || strings.Contains(segment, ".") {
			continue
		}
		switch own := nounOf(segment); {
		case own == "":
		case models[nounOf(previous)+" "+own] != nil:
			name, noun = previous+" "+segment, nounOf(previous)+" "+own
		case models[own] != nil || noun == "":
			name, noun = segment, own
		}
		previous = segment
	}
	return strings.Join(lex.NameWords(name), " "), noun
}

// Features lists what the URLs are about, the largest first.
func (s *System) Features() (features []*Feature) {
	models := map[string]*codemap.Model{}
	for i, m := range s.Models {
		models[nounOf(m.Table)] = cmp.Or(models[nounOf(m.Table)], &s.Models[i])
		models[nounOf(m.Name)] = &s.Models[i]
	}
	for _, m := range s.Models { // an API may call a model what its owners do: a user's "activities"
		for _, r := range m.Relations {
			if noun := nounOf(r.Name); r.Many && models[noun] == nil && !lex.In(noun, "item member child children") {
				models[noun] = models[nounOf(r.Target)]
			}
		}
	}
	delete(models, "")
	byNoun := map[string]*Feature{}
	find := func(url string) *Feature {
		name, noun := subject(url, models)
		if byNoun[noun] == nil {
			byNoun[noun] = &Feature{Name: cmp.Or(markdown.Capital(name), "Root"), Model: models[noun], noun: noun}
			features = append(features, byNoun[noun])
		}
		return byNoun[noun]
	}
	for _, e := range s.Endpoints {
		f := find(e.Path)
		f.Endpoints = append(f.Endpoints, e)
	}
	for _, e := range s.EntryPoints {
		if e.Type == "page" && s.owner[e.File] != nil {
			f := find(e.Path)
			f.Pages = append(f.Pages, e.Path)
		}
	}
	size := map[*Feature]int{}
	for _, f := range features {
		if size[f] = len(f.Endpoints) + len(f.Pages); f.Model != nil {
			size[f] *= 2
		}
		for _, handler := range f.handlers() { // few endpoints may do the main work
			if file := s.File(handler); file != nil && named([]*Feature{f}, handler) != nil {
				size[f] += min(file.Lines, 1000) / 80
			}
		}
	}
	slices.SortStableFunc(features, func(a, b *Feature) int { return cmp.Compare(size[b], size[a]) })
	return features
}

// leading gives the largest features, with the files that are theirs.
func (s *System) leading(limit int, keep func(*Feature) bool) []*Feature {
	features := slices.DeleteFunc(s.Features(), func(f *Feature) bool {
		ofProduct := slices.ContainsFunc(f.Endpoints, func(e codemap.Endpoint) bool { return s.owner[e.File] != nil }) || len(f.Pages) > 0
		return f.noun == "" || !ofProduct || lex.In(f.noun, "health healthcheck healthz metric version") || !keep(f)
	})
	features = features[:min(limit, len(features))]
	for _, f := range features {
		s.findCode(f)
	}
	for _, c := range s.Components {
		if c.Kind != UI {
			continue
		}
		for _, file := range c.Files {
			if f := named(features, strings.TrimPrefix(file.Path, c.Path)); f != nil && (file.Type == codemap.TypeComponent || lex.In(path.Ext(file.Path), ".vue .svelte")) {
				f.Screens = append(f.Screens, file)
			}
		}
	}
	return features
}

// named finds the feature that a file is named after, or else its folder.
func named(features []*Feature, file string) (found *Feature) {
	for _, name := range []string{moduleName(file), path.Base(path.Dir(file))} {
		for _, f := range features {
			if mentions(name, f.noun) && (found == nil || len(f.noun) > len(found.noun)) {
				found = f
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// handlers lists the files that answer a feature's endpoints, the busiest first.
func (f *Feature) handlers() []string {
	counts := map[string]int{}
	for _, e := range f.Endpoints {
		counts[e.File]++
	}
	return byCount(counts)
}

func (s *System) findCode(f *Feature) {
	reached := f.handlers()
	seen := map[string]bool{}
	for _, file := range reached {
		seen[file] = true
	}
	for range 3 { // an index file or a factory often lies between
		from := reached
		reached = nil
		for _, file := range from {
			for _, imported := range s.imports(file) {
				if !seen[imported] {
					seen[imported], reached = true, append(reached, imported)
				}
			}
		}
		for _, file := range reached {
			c, source := s.owner[file], s.File(file)
			works := c != nil && c.Kind != UI && c.Kind != Shared && c.Kind != Entry && lex.In(string(source.Type), "source service utility")
			if works && lex.FileStem(file) != "__init__" && named([]*Feature{f}, file) != nil && !slices.ContainsFunc(lex.NameWords(file), func(word string) bool { return lex.In(singular(word), shapes) }) {
				f.Code = append(f.Code, source)
			}
		}
	}
	for _, c := range s.Components { // behind an interface, the store is imported by no handler
		for _, file := range c.Files {
			if c.Kind == Data && !seen[file.Path] && file.Type == codemap.TypeSource && nounOf(lex.FileStem(file.Path)) == f.noun {
				f.Code = append(f.Code, file)
			}
		}
	}
}

// shapes are words for files that declare data and do nothing with it.
const shapes = "dto interface type schema module exception event constant form vo bo"

func (s *System) imports(file string) []string {
	if f := s.File(file); f != nil {
		return f.Imports
	}
	return nil
}
