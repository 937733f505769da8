package architecture

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/diagram"
	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/lex"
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
	maxLabel    = 30
)

// DataFlow draws the way from the main groups of endpoints, through the code
// that they import, to their models, and how those belong together.
func (s *System) DataFlow() *diagram.Diagram {
	const store = "Stored models"
	d := diagram.New(s.Name+": data flow", bandRequests, bandCode, store)
	d.Across = true
	d.Note = "The models are stored in " + cmp.Or(strings.Join(s.ModelStores(), " or "), "a database") + ", through " + s.access() + ". Endpoints are matched to code and models by name."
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
	var owners []string
	for _, m := range kept {
		owners = append(owners, s.owners(m)...)
	}
	alone := len(kept) == 0
	for _, m := range s.Central() {
		if len(kept) < maxFlows+2 && len(d.Nodes) < maxNodes && d.Find(modelID(m.Name)) == nil && (alone || slices.Contains(owners, m.Name)) {
			d.Add(modelCard(m, store))
			kept = append(kept, m)
		}
	}
	s.connectModels(d, kept)
	return d.Layout()
}

// owners lists the models that one belongs to: those it refers to, and those that hold many of it by a key.
func (s *System) owners(m codemap.Model) (names []string) {
	many := func(r codemap.Relation) bool { return r.Many || singular(r.Name) != r.Name }
	for _, r := range m.Relations {
		owned := !hasKey(m, r.Name) && slices.ContainsFunc(s.Models, func(other codemap.Model) bool { return other.Name == r.Target && hasKey(other, m.Name) })
		if !many(r) && r.Target != m.Name && !owned {
			names = append(names, r.Target)
		}
	}
	for _, other := range s.Models {
		holds := slices.ContainsFunc(other.Relations, func(r codemap.Relation) bool { return many(r) && r.Target == m.Name })
		if holds && !slices.Contains(names, other.Name) && hasKey(m, other.Name) {
			names = append(names, other.Name)
		}
	}
	return names
}

// hasKey reports whether a model has a field such as user_id for a name such as User.
func hasKey(m codemap.Model, name string) bool {
	return slices.ContainsFunc(m.Fields, func(f codemap.Field) bool { return nounOf(f.Name) == nounOf(name)+" id" })
}

func modelID(name string) string { return "model:" + name }

func modelCard(m codemap.Model, band string) diagram.Node {
	var fields []string
	for _, f := range m.Fields {
		if words := lex.NameWords(f.Name); !f.Primary && len(words) > 0 && !lex.In(words[len(words)-1], "id at") {
			fields = append(fields, f.Name)
		}
	}
	return diagram.Node{ID: modelID(m.Name), Title: m.Name, Role: diagram.Storage, Band: band, Lines: []string{some(fields, 60)}}
}

// connectModels draws each reference that no longer way implies.
func (s *System) connectModels(d *diagram.Diagram, models []codemap.Model) {
	owners := map[string][]string{}
	for _, m := range models {
		owners[m.Name] = s.owners(m)
	}
	for _, m := range models {
		for _, owner := range owners[m.Name] {
			implied := slices.ContainsFunc(owners[m.Name], func(between string) bool {
				return slices.Contains(owners[between], owner) && !slices.Contains(owners[between], m.Name) && !slices.Contains(owners[owner], between)
			})
			if !implied {
				d.Connect(modelID(m.Name), modelID(owner), "belongs to")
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
		if name := lex.FileStem(file.Path); !lex.In(name, anonymous) {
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
	return strings.Join(byCount(counts), ", ")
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
		return slices.ContainsFunc(f.Endpoints, func(e codemap.Endpoint) bool { return lex.In(e.Method, methods) })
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
	d.Note = "Screens are matched to endpoints by name. One feature uses another if it imports its code."
	features := s.leading(maxFeatures, func(f *Feature) bool { return len(f.Endpoints)+len(f.Pages) > 1 })
	for _, f := range features {
		if screens := f.screens(); len(screens) > 0 {
			d.Add(diagram.Node{ID: "screen:" + f.noun, Title: f.Name, Role: diagram.Client, Band: bandScreens, Lines: screens})
		}
		if len(f.Endpoints) == 0 {
			continue
		}
		n := diagram.Node{ID: "feature:" + f.noun, Title: f.Name, Role: diagram.Backend, Band: bandFeatures, Lines: f.abilities()}
		if lex.In(f.noun, "auth login oauth oauth2 oidc session token webauthn") && (f.Model == nil || f.noun != "session") {
			n.Role = diagram.Security
		}
		d.Add(n)
		d.Connect("screen:"+f.noun, n.ID, markdown.Clip(f.place(), maxLabel))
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
		if name := moduleName(file.Path); !isParameter(name) {
			lines[name] += file.Lines
		}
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
		for last > 0 && (isParameter(segments[last]) || lex.In(segments[last], "id slug")) {
			last--
		}
		if word := nounOf(segments[last]); !strings.HasSuffix(f.noun, word) {
			more[strings.Join(lex.NameWords(segments[last]), " ")]++
			continue
		}
		if last < len(segments)-1 { // a POST to one that exists updates it
			e.Method = strings.Replace(e.Method, "POST", "PUT", 1)
		}
		basic = append(basic, e.Method)
	}
	var verbs []string
	for _, verb := range [][2]string{{"POST", "create"}, {"GET", "read"}, {"PUT PATCH", "update"}, {"DELETE", "delete"}} {
		if f.Model != nil && slices.ContainsFunc(basic, func(method string) bool { return lex.In(method, verb[0]) }) {
			verbs = append(verbs, verb[1])
		}
	}
	count := markdown.Count(len(f.Endpoints), "endpoint")
	if f.Model != nil {
		count += ", model " + f.Model.Name
	}
	further := some(byCount(more), 54)
	if len(verbs) > 0 && further != "" {
		further = "also " + further
	}
	return []string{count, markdown.Capital(strings.Join(verbs, ", ")), markdown.Capital(further)}
}

// connectFeatures joins each feature to that whose model owns its own. One that is then
// still on its own is joined to that whose code it imports most.
func (s *System) connectFeatures(d *diagram.Diagram, features []*Feature) {
	joined := map[string]bool{}
	for _, from := range features {
		if from.Model == nil {
			continue
		}
		owners := s.owners(*from.Model)
		for _, to := range features {
			if to.Model != nil && slices.Contains(owners, to.Model.Name) && d.Connect("feature:"+from.noun, "feature:"+to.noun, "belongs to") {
				joined[from.noun], joined[to.noun] = true, true
				break
			}
		}
	}
	for _, from := range slices.Backward(features) { // the small ones lean on the large
		files := from.handlers()
		for _, file := range from.Code {
			files = append(files, file.Path)
		}
		imports := map[string]int{}
		for _, file := range files {
			for _, imported := range s.imports(file) {
				if to := named(features, imported); to != nil && to != from && named(features, file) == from {
					imports[to.noun]++
				}
			}
		}
		for _, to := range byCount(imports) {
			if joined[from.noun] || d.Connect("feature:"+from.noun, "feature:"+to, "uses") {
				break
			}
		}
	}
}
