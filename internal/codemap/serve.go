package codemap

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
	"github.com/brainsyncd/brainsyncd/internal/codemap/manifest"
	"github.com/brainsyncd/brainsyncd/internal/codemap/models"
	"github.com/brainsyncd/brainsyncd/internal/codemap/resolve"
	"github.com/brainsyncd/brainsyncd/internal/codemap/routes"
)

// served is what running the sketches gave, and what it took.
type served struct {
	Endpoints []Endpoint
	Models    []Model
	Problems  []Problem
	Sketches  []string // the files whose sketches were read
	Settings  []string // the config files that were read
	Sum       uint32
}

// inputSum covers all that a run which read the same files depended on.
func (b *builder) inputSum(s served) uint32 {
	var data []byte
	for _, e := range b.entries {
		data = strconv.AppendBool(append(append(data, e.path...), e.facts.Package...), e.facts.Active)
	}
	for _, file := range s.Sketches {
		if i, ok := b.index[file]; ok {
			data = strconv.AppendUint(data, b.entries[i].facts.SketchSum, 36)
			data = strconv.AppendInt(data, int64(len(exportedNames(&b.Files[i], func(Definition) bool { return true }))), 36)
		}
	}
	sum := crc32.ChecksumIEEE(data)
	for _, file := range s.Settings {
		sum = crc32.Update(sum, crc32.IEEETable, []byte(b.config(file)))
	}
	return sum
}

// serve finds the endpoints and models, unless nothing that they were found from has changed.
func (b *builder) serve() (served, error) {
	if last := b.cache.last.Served; last.Sum != 0 && last.Sum == b.inputSum(last) {
		return last, nil
	}
	source := &sketches{builder: b, Resolver: b.resolver, decoded: map[string][]*facts.Node{}}
	var active []string
	for _, e := range b.entries {
		if e.facts.Active {
			active = append(active, e.path)
		}
	}
	machine := flow.Run(source, active, routes.Kits(), b.triggers)
	s := served{Models: models.Find(machine)}
	s.Endpoints, s.Problems = endpoints(machine.Served())
	s.Sketches, s.Settings = slices.Sorted(maps.Keys(source.decoded)), slices.Sorted(maps.Keys(b.configs))
	s.Sum = b.inputSum(s)
	return s, source.err
}

func endpoints(all []flow.Served) (found []Endpoint, problems []Problem) {
	for _, s := range all {
		if s.Computed || s.Stray {
			p := Problem{s.File, "routes left out: nothing was seen to mount their router"}
			if s.Computed {
				p.Cause = fmt.Sprintf("route at line %d left out: its path is only known when the program runs", s.Line)
			}
			if !slices.Contains(problems, p) {
				problems = append(problems, p)
			}
			continue
		}
		e := Endpoint{Method: s.Method, Path: s.Path, Purpose: s.Purpose, File: s.File, Line: s.Line, Handler: s.Handler.Name, Framework: s.Framework}
		// An inherited method says less about an endpoint than the class that inherits it.
		if f := s.Handler.Function; f != nil && (s.Handler.Class == nil || s.Handler.Class == f.Class) {
			e.File, e.Line, e.Handler, e.Purpose = f.File(), f.Node.Line, f.Name(), cmp.Or(e.Purpose, f.Node.Doc)
		} else if c := s.Handler.Class; c != nil {
			e.File, e.Line, e.Handler, e.Purpose = c.File(), c.Node.Line, c.Node.Text, cmp.Or(e.Purpose, c.Node.Doc)
		}
		var guards []string
		for _, guard := range s.Guards {
			if !slices.Contains(guards, guard) {
				guards = append(guards, guard)
			}
		}
		e.Auth = strings.Join(guards, ", ")
		found = append(found, e)
	}
	slices.SortStableFunc(found, func(a, b Endpoint) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), compareVerbs(a.Method, b.Method))
	})
	return slices.CompactFunc(found, func(a, b Endpoint) bool { return a.Path == b.Path && a.Method == b.Method }), problems
}

func compareVerbs(a, b string) int {
	return cmp.Or(cmp.Compare(slices.Index(facts.Verbs, a), slices.Index(facts.Verbs, b)), cmp.Compare(a, b))
}

// sketches is the project as the flow machine sees it.
type sketches struct {
	*builder
	*resolve.Resolver
	decoded map[string][]*facts.Node
	err     error
}

func (s *sketches) Sketch(file string) []*facts.Node {
	statements, ok := s.decoded[file]
	if !ok {
		data, err := s.cache.sketch(file)
		if err == nil && data != nil {
			statements, err = facts.DecodeSketch(string(data))
		}
		s.decoded[file], s.err = statements, cmp.Or(s.err, err)
	}
	return statements
}

func (s *sketches) Family(file string) string { return s.entries[s.index[file]].language.Family }

func (s *sketches) All() (files []string) {
	for _, e := range s.entries {
		if e.language != nil && e.standing == shipped {
			files = append(files, e.path)
		}
	}
	return files
}

func (s *sketches) Private(file, name string) bool {
	return slices.ContainsFunc(s.Files[s.index[file]].Definitions, func(d Definition) bool { return d.Name == name && d.Parent == "" && !d.Exported })
}

func (s *sketches) Setting(file, key string) string {
	return manifest.Setting(file, s.config(file), key)
}

// Requires reports whether the package in a folder depends on another.
func (b *builder) Requires(dir, dependency string) bool {
	if b.requires[[2]string{dir, dependency}] {
		return true
	}
	// In some monorepos only the root has dependencies, and an app is known by its config.
	prefix := strings.TrimPrefix(dir+"/", "./") + dependency + ".config."
	i, _ := slices.BinarySearch(b.listed, prefix)
	return i < len(b.listed) && strings.HasPrefix(b.listed[i], prefix)
}
