package architecture

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/diagram"
	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

const (
	bandRequests = "Requests"
	bandCode     = "Code on the way"
	bandScreens  = "What the user sees"
	bandFeatures = "What the API offers"

	maxFlows    = 6
	maxFeatures = 7
	maxNodes    = 20
)

// DataFlow draws the way from the main groups of endpoints, through the code
// that they import, to their models, and how those belong together.
func (s *System) DataFlow() *diagram.Diagram {
	store := "Stored in " + s.DatabaseName() + " (" + s.access() + ")"
	d := diagram.New(s.Name+": data flow", bandRequests, bandCode, store)
	d.Across = true
	d.Note = "Endpoints are matched to code and models by name. An arrow between models points to the one that is referred to."
	if len(s.Models) == 0 {
		return d.Layout()
	}
	var kept []codemap.Model
	for _, f := range s.leading(maxFlows, func(f *Feature) bool { return f.Model != nil && len(f.Endpoints) > 0 }) {
		from, model := "requests:"+f.noun, modelCard(*f.Model, store)
		d.Add(diagram.Node{ID: from, Title: f.Name, Role: diagram.Backend, Band: bandRequests, Lines: []string{f.place(), f.methods(), f.guards()}})
		d.Add(model)
		kept = append(kept, *f.Model)
		if len(f.Code) > 0 {
			d.Add(s.codeCard(f))
			d.Connect(from, "code:"+f.noun, "calls")
			from = "code:" + f.noun
		}
		d.Connect(from, model.ID, f.traffic())
	}
	// What most others refer to belongs in the picture, even without endpoints of its own.
	for _, m := range s.Central() {
		if len(kept) < maxFlows+2 && len(d.Nodes) < maxNodes && d.Find(modelID(m.Name)) == nil && (len(kept) == 0 || len(s.Endpoints) == 0 || refersTo(kept, m.Name)) {
			d.Add(modelCard(m, store))
			kept = append(kept, m)
		}
	}
	connectModels(d, kept)
	return d.Layout()
}

func refersTo(models []codemap.Model, name string) bool {
	return slices.ContainsFunc(models, func(m codemap.Model) bool {
		return slices.ContainsFunc(m.Relations, func(r codemap.Relation) bool { return r.Target == name && !r.Many })
	})
}

func modelID(name string) string { return "model:" + name }

func modelCard(m codemap.Model, band string) diagram.Node {
	var fields []string
	for _, f := range m.Fields {
		if words := splitWords(f.Name); !f.Primary && len(words) > 0 && !is(words[len(words)-1], "id at") {
			fields = append(fields, f.Name)
		}
	}
	return diagram.Node{ID: modelID(m.Name), Title: m.Name, Role: diagram.Storage, Band: band, Lines: []string{some(fields, 60)}}
}

// connectModels draws each reference that no longer way implies.
func connectModels(d *diagram.Diagram, models []codemap.Model) {
	for _, m := range models {
		for _, r := range m.Relations {
			implied := slices.ContainsFunc(models, func(between codemap.Model) bool {
				return between.Name != m.Name && between.Name != r.Target && refersTo([]codemap.Model{m}, between.Name) &&
					refersTo([]codemap.Model{between}, r.Target) && !refersTo([]codemap.Model{between}, m.Name)
			})
			if !r.Many && !implied {
				d.Connect(modelID(m.Name), modelID(r.Target), markdown.Clip(r.Name, labelWidth))
			}
		}
	}
}

func (s *System) codeCard(f *Feature) diagram.Node {
	var homes []*Component
	names := map[*Component][]string{}
	for _, file := range f.Code {
		c := s.owner[file.Path]
		if names[c] == nil {
			homes = append(homes, c)
		}
		if name := stem(file.Path); !is(name, anonymous) {
			names[c] = append(names[c], name)
		} else {
			names[c] = append(names[c], moduleName(file.Path))
		}
	}
	slices.SortStableFunc(homes, func(a, b *Component) int {
		return cmp.Compare(slices.Index(Kinds, a.Kind), slices.Index(Kinds, b.Kind))
	})
	n := diagram.Node{ID: "code:" + f.noun, Title: f.Name + " code", Role: diagram.Backend, Band: bandCode}
	for _, c := range homes[max(0, len(homes)-2):] {
		n.Lines = append(n.Lines, path.Base(c.Name)+": "+some(names[c], 44))
	}
	return n
}

// place is the URL that most of a feature's endpoints lie under.
func (f *Feature) place() string {
	counts := map[string]int{}
	for _, e := range f.Endpoints {
		segments := strings.Split(e.Path, "/")
		last := slices.IndexFunc(segments, func(s string) bool { return s != "" && !isParameter(s) && strings.HasSuffix(f.noun, nounOf(s)) })
		counts[strings.Join(segments[:last+1], "/")]++
	}
	return byCount(counts)[0]
}

func (f *Feature) methods() string {
	counts := map[string]int{}
	for _, e := range f.Endpoints {
		counts[e.Method]++
	}
	return markdown.Count(len(f.Endpoints), "endpoint") + ": " + strings.Join(byCount(counts), ", ")
}

func (f *Feature) guards() string {
	counts := map[string]int{}
	for _, e := range f.Endpoints {
		for guard := range strings.SplitSeq(e.Auth, ", ") {
			counts[guard]++
		}
	}
	if delete(counts, ""); len(counts) == 0 {
		return ""
	}
	return "Auth: " + some(byCount(counts), 30)
}

// traffic says which ways data goes, as far as the methods tell.
func (f *Feature) traffic() string {
	uses := func(methods string) bool {
		return slices.ContainsFunc(f.Endpoints, func(e codemap.Endpoint) bool { return is(e.Method, methods) })
	}
	switch reads, writes := uses("GET"), uses("POST PUT PATCH DELETE"); {
	case reads && writes:
		return "reads, writes"
	case reads:
		return "reads"
	case writes:
		return "writes"
	}
	return "uses"
}

// FeatureFlow draws the main features: where a user meets each, what can be
// done with it, and which other features its code relies on.
func (s *System) FeatureFlow() *diagram.Diagram {
	d := diagram.New(s.Name+": features", bandScreens, bandFeatures)
	d.Note = "Screens are matched to endpoints by name. An arrow between features means that the code of one imports that of the other."
	features := s.leading(maxFeatures, func(f *Feature) bool { return len(f.Endpoints)+len(f.Pages) > 1 })
	for _, f := range features {
		if screens := f.screens(); len(screens) > 0 {
			d.Add(diagram.Node{ID: "screen:" + f.noun, Title: f.Name, Role: diagram.Client, Band: bandScreens, Lines: screens})
		}
		if len(f.Endpoints) == 0 {
			continue
		}
		n := diagram.Node{ID: "feature:" + f.noun, Title: f.Name, Role: diagram.Backend, Band: bandFeatures, Lines: f.abilities()}
		if is(f.noun, "auth login oauth oauth2 oidc session token webauthn") && (f.Model == nil || f.noun != "session") {
			n.Role = diagram.Security
		}
		d.Add(n)
		d.Connect("screen:"+f.noun, n.ID, markdown.Clip(f.place(), labelWidth+6))
	}
	s.connectFeatures(d, features)
	return d.Layout()
}

func (f *Feature) screens() []string {
	if len(f.Pages) > 0 {
		pages := slices.SortedStableFunc(slices.Values(f.Pages), func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		return []string{markdown.Count(len(pages), "page"), some(pages, 60)}
	}
	lines := map[string]int{}
	for _, file := range f.Screens {
		lines[moduleName(file.Path)] += file.Lines
	}
	if len(lines) == 0 {
		return nil
	}
	return []string{some(byCount(lines), 60)}
}

// abilities says what the endpoints do: by their methods, then by the words that follow the noun.
func (f *Feature) abilities() []string {
	var basic []string
	more := map[string]int{}
	for _, e := range f.Endpoints {
		segments := slices.DeleteFunc(strings.Split(e.Path, "/"), func(s string) bool { return s == "" })
		last := len(segments) - 1
		for last > 0 && isParameter(segments[last]) {
			last--
		}
		if word := nounOf(segments[last]); !strings.HasSuffix(f.noun, word) {
			more[strings.Join(splitWords(segments[last]), " ")]++
			continue
		}
		basic = append(basic, e.Method)
	}
	var verbs []string
	for _, verb := range [][2]string{{"POST", "create"}, {"GET", "read"}, {"PUT PATCH", "update"}, {"DELETE", "delete"}} {
		if f.Model != nil && slices.ContainsFunc(basic, func(method string) bool { return is(method, verb[0]) }) {
			verbs = append(verbs, verb[1])
		}
	}
	count := markdown.Count(len(f.Endpoints), "endpoint")
	if f.Model != nil {
		count += ", model " + f.Model.Name
	}
	return []string{count, capital(strings.Join(verbs, ", ")), capital(some(byCount(more), 60))}
}

func (s *System) connectFeatures(d *diagram.Diagram, features []*Feature) {
	type reliance struct {
		from, to *Feature
		modules  map[string]int
		imports  int
	}
	var found []reliance
	for _, from := range features {
		files := from.Handlers()
		for _, file := range from.Code {
			files = append(files, file.Path)
		}
		files = slices.DeleteFunc(files, func(file string) bool { return named(features, file) != from })
		for _, to := range features {
			r := reliance{from, to, map[string]int{}, 0}
			for _, file := range files {
				for _, imported := range s.imports(file) {
					if to != from && named(features, imported) == to {
						r.modules[stem(imported)]++
						r.imports++
					}
				}
			}
			if delete(r.modules, "__init__"); r.imports > 0 {
				found = append(found, r)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b reliance) int { return cmp.Compare(b.imports, a.imports) })
	for _, r := range found {
		from, to := "feature:"+r.from.noun, "feature:"+r.to.noun
		if _, out := d.Degree(from); out == 0 {
			d.Connect(from, to, Use{Imports: r.imports, Modules: byCount(r.modules)}.label())
		}
	}
}
