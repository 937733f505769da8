package codemap

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
	"github.com/brainsyncd/brainsyncd/internal/codemap/lang"
	"github.com/brainsyncd/brainsyncd/internal/codemap/models"
	"github.com/brainsyncd/brainsyncd/internal/codemap/routes"
	"github.com/brainsyncd/brainsyncd/internal/parallel"
)

// served is what running the sketches of one family of languages gave, and what it took.
type served struct {
	Endpoints []Endpoint
	Models    []Model
	Problems  []Problem
	Sketches  []string // the files whose sketches were read
	Settings  []string // the config files that were read
	Sum       uint32   // of what it took
	ResultSum uint64
}

// tables stands among the families for the SQL statements of all of them.
const tables = "tables"

func (e *entry) takesPart(family string) bool {
	if family == tables {
		return e.facts.HasSchema
	}
	return e.language != nil && e.language.Family == family
}

// inputSum covers all that a run which read the same files depended on.
func (b *builder) inputSum(family string, s served) uint32 {
	var data []byte
	for i := range b.entries {
		if e := &b.entries[i]; e.takesPart(family) || e.language == nil {
			data = strconv.AppendBool(append(append(data, e.path...), e.facts.Package...), e.facts.Active)
		}
	}
	for _, file := range s.Sketches {
		if i, ok := b.index[file]; ok {
			data = strconv.AppendUint(data, b.entries[i].sketchSum, 36)
		}
	}
	sum := crc32.ChecksumIEEE(data)
	for _, file := range s.Settings {
		sum = crc32.Update(sum, crc32.IEEETable, []byte(b.config(file)))
	}
	return sum
}

// serve finds the endpoints and models, for each family apart.
func (b *builder) serve(ctx context.Context) (map[string]served, error) {
	all := map[string]served{}
	err := b.serveFamilies(ctx, all, lang.Families()...)
	if err == nil && len(b.Models) == 0 { // where an ORM defines the schema, SQL only repeats it
		err = b.serveFamilies(ctx, all, tables)
	}
	slices.SortStableFunc(b.Models, func(a, b Model) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(b.Endpoints, func(a, b Endpoint) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), compareVerbs(a.Method, b.Method))
	})
	b.Endpoints = slices.CompactFunc(b.Endpoints, func(a, b Endpoint) bool { return a.Path == b.Path && a.Method == b.Method })
	return all, err
}

// serveFamilies keeps the last result of a family where nothing that it came from has changed.
func (b *builder) serveFamilies(ctx context.Context, all map[string]served, families ...string) error {
	families = slices.DeleteFunc(families, func(family string) bool {
		return !slices.ContainsFunc(b.entries, func(e entry) bool { return e.takesPart(family) })
	})
	results, failures := make([]served, len(families)), make([]error, len(families))
	err := parallel.Each(ctx, len(families), maxWorkers, func(i int) {
		var known bool
		if results[i], known = b.cache.last.Served[families[i]]; !known || results[i].Sum != b.inputSum(families[i], results[i]) {
			results[i], failures[i] = b.run(families[i])
		}
	})
	for i, s := range results {
		all[families[i]] = s
		b.Endpoints, b.Models, b.Problems = append(b.Endpoints, s.Endpoints...), append(b.Models, s.Models...), append(b.Problems, s.Problems...)
	}
	return cmp.Or(err, errors.Join(failures...))
}

func (b *builder) run(family string) (s served, err error) {
	source := &sketches{builder: b, Resolver: b.resolver, family: family, decoded: map[string][]*facts.Node{}}
	var active []string
	for i := range b.entries {
		if e := &b.entries[i]; e.takesPart(family) && (e.facts.Active || family == tables) {
			active = append(active, e.path)
		}
	}
	if family == tables {
		s.Models = models.Tables(active, source.Sketch)
	} else {
		machine := flow.Run(source, active, routes.Kits(), b.triggers[family])
		s.Models = models.Find(machine)
		s.Endpoints, s.Problems = endpoints(machine.Served())
	}
	s.Sketches, s.Settings = slices.Sorted(maps.Keys(source.decoded)), b.configsRead()
	result, err := json.Marshal([]any{s.Endpoints, s.Models, s.Problems}, jsontext.AllowInvalidUTF8(true))
	s.Sum, s.ResultSum = b.inputSum(family, s), bytesSum(result)
	return s, cmp.Or(source.err, err)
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
	return found, problems
}

func compareVerbs(a, b string) int {
	return cmp.Or(cmp.Compare(slices.Index(facts.Verbs, a), slices.Index(facts.Verbs, b)), cmp.Compare(a, b))
}
