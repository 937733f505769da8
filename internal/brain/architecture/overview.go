package architecture

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/diagram"
	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// The bands of the overview.
const (
	bandEntry   = "Ways in"
	bandAPI     = "API"
	bandLogic   = "Application"
	bandData    = "Data access"
	bandOutside = "Stores and outside services"
	bandShared  = "Shared code"
)

const (
	maxComponents = 15
	maxPerKind    = 4 // of the kinds that would crowd out the rest
	maxServices   = 4

	callersID  = "callers"
	databaseID = "database"

	httpClients = "axios ky swr @tanstack/react-query @trpc/client @trpc/react-query @angular/common/http @apollo/client"
)

// Overview draws the architecture of a map, laid out. It has no nodes if the map has no code.
func Overview(m *codemap.Map) *diagram.Diagram { return Read(m).Overview() }

// Overview draws the most important components, the strongest imports between
// them, and the stores and services that they use.
func (s *System) Overview() *diagram.Diagram {
	d := diagram.New(s.Name+": architecture", bandEntry, bandAPI, bandLogic, bandData, bandOutside, bandShared)
	d.Note = "An arrow between components stands for imports; only the strongest are drawn."
	drawn := s.drawn()
	for _, c := range drawn {
		d.Add(c.card())
	}
	s.connectClients(d, drawn)
	connectImports(d, drawn)
	s.connectDatabase(d, drawn)
	s.connectServices(d, drawn)
	left := len(s.Components) - len(drawn)
	for _, c := range drawn { // a small card without an arrow explains nothing
		if in, out := d.Degree(c.id()); in+out == 0 && (c.Kind == Logic || c.Kind == UI) && c.importance < 60 && len(d.Edges) > 3 {
			d.Nodes, left = slices.DeleteFunc(d.Nodes, func(n diagram.Node) bool { return n.ID == c.id() }), left+1
		}
	}
	if left > 0 {
		d.Note += " Left out: " + markdown.Count(left, "smaller component") + "."
	}
	return d.Layout()
}

func (s *System) drawn() (drawn []*Component) {
	counts := map[Kind]int{}
	for _, c := range s.Components {
		crowded := counts[c.Kind] >= maxPerKind && c.Kind != Logic && c.Kind != API
		slight := c.importance < 20 && (len(drawn) >= 10 || len(drawn) >= 5 && c.Kind == Logic && c.UsedBy == 0)
		schema := c.Language() == "SQL" || c.Language() == "Prisma" // the database's card stands for it
		if len(drawn) < maxComponents && !crowded && !slight && !schema {
			drawn, counts[c.Kind] = append(drawn, c), counts[c.Kind]+1
		}
	}
	// By name, so that the layout stays as it is while the components only grow.
	slices.SortFunc(drawn, func(a, b *Component) int { return cmp.Compare(a.Name, b.Name) })
	return drawn
}

func (c *Component) id() string { return "code:" + c.Name }

func (c *Component) card() diagram.Node {
	n := diagram.Node{ID: c.id(), Title: c.Name, Role: diagram.Backend, Band: bandLogic}
	switch c.Kind {
	case UI:
		n.Role, n.Band = diagram.Client, bandEntry
	case Entry:
		n.Role, n.Band = diagram.Gateway, bandEntry
	case API:
		n.Band = bandAPI
	case Filter:
		n.Role = diagram.Gateway
	case Auth:
		n.Role = diagram.Security
	case Data:
		n.Role, n.Band = diagram.Storage, bandData
	case Shared:
		n.Role, n.Band = diagram.Plain, bandShared
	case Logic:
	}
	n.Lines = []string{c.Summary(), cmp.Or(c.Purpose, some(c.Contents(), 60))}
	if n.Lines[0] == string(Logic) && n.Lines[1] != "" { // its band says so already
		n.Lines = n.Lines[1:]
	}
	if len(c.Models) > 0 {
		n.Lines = append(n.Lines, markdown.Count(len(c.Models), "model")+": "+some(modelNames(central(c.Models)), 24))
	}
	if len(c.Stack.Auth) > 0 && c.Kind != UI {
		n.Lines = append(n.Lines, "Auth: "+some(c.Stack.Auth, 30))
	}
	return n
}

// Summary says in a few words what kind of code a component is.
func (c *Component) Summary() string {
	switch {
	case c.Kind == API:
		frameworks := map[string]int{}
		for _, e := range c.Endpoints {
			frameworks[e.Framework]++
		}
		return markdown.Count(len(c.Endpoints), "endpoint") + " (" + byCount(frameworks)[0] + ")"
	case c.Kind == UI && len(c.Pages) > 0:
		return markdown.Count(len(c.Pages), "page") + note(slices.Concat(c.Stack.Frameworks, c.Stack.Frontend))
	case c.Kind == UI:
		return string(UI) + note(slices.Concat(c.Stack.Frontend, c.Stack.Frameworks))
	case c.Kind == Entry && len(c.Programs) == 0 && len(c.Endpoints) > 0:
		return "Router"
	case c.Kind == Entry && len(c.Programs) > 0:
		return "Program" + note([]string{c.Language()})
	case c.Kind == Shared && c.UsedBy > 1:
		return "Shared by " + markdown.Count(c.UsedBy, "component")
	case len(c.Endpoints) > 0:
		return string(c.Kind) + ", " + markdown.Count(len(c.Endpoints), "endpoint")
	case c.Kind == Data:
		return string(Data) + note(c.Stack.ORMs)
	}
	return string(c.Kind)
}

// Language is that of most of a component's lines.
func (c *Component) Language() string {
	lines := map[string]int{}
	for _, f := range c.Files {
		lines[f.Language] += f.Lines
	}
	return byCount(lines)[0]
}

func note(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return " (" + names[0] + ")"
}

// connectClients joins each client that makes requests to the API nearest to it in the tree.
func (s *System) connectClients(d *diagram.Diagram, drawn []*Component) {
	apis := slices.DeleteFunc(slices.Clone(drawn), func(c *Component) bool { return c.Kind != API })
	known := len(apis) > 0
	if !known { // where the routes cannot be read, the server's framework still shows
		apis = slices.DeleteFunc(slices.Clone(drawn), func(c *Component) bool {
			return c.Kind == UI || c.Kind == Shared || len(c.Stack.Frameworks) == 0
		})
		slices.SortStableFunc(apis, func(a, b *Component) int { return cmp.Compare(b.importance, a.importance) })
	}
	if len(apis) == 0 {
		return
	}
	first := true
	for _, c := range s.Components {
		isLibrary := slices.ContainsFunc(drawn, func(user *Component) bool {
			return user.Kind == UI && user.UsedBy < c.UsedBy && slices.ContainsFunc(user.Uses, func(u Use) bool { return u.Component == c })
		})
		if c.Kind != UI || !slices.Contains(drawn, c) || isLibrary || !first && !c.makesRequests() {
			continue
		}
		api := slices.MaxFunc(apis, func(a, b *Component) int {
			return cmp.Or(cmp.Compare(sharedFolders(a.Path, c.Path), sharedFolders(b.Path, c.Path)), cmp.Compare(len(a.Endpoints), len(b.Endpoints)))
		})
		d.Connect(c.id(), api.id(), strings.TrimSpace("HTTP "+prefixOf(api.Endpoints)))
		first = false
	}
	for _, api := range apis {
		if in, _ := d.Degree(api.id()); in == 0 && known {
			d.Add(diagram.Node{ID: callersID, Title: "HTTP clients", Role: diagram.Client, Band: bandEntry, Lines: []string{"Browsers, apps and other services"}})
			d.Connect(callersID, api.id(), strings.TrimSpace("HTTP "+prefixOf(api.Endpoints)))
		}
	}
}

func (c *Component) makesRequests() bool {
	return slices.ContainsFunc(c.Files, func(f *codemap.File) bool {
		return slices.ContainsFunc(f.External, func(name string) bool { return lex.In(name, httpClients) })
	})
}

func sharedFolders(a, b string) (n int) {
	left, right := strings.Split(a, "/"), strings.Split(b, "/")
	for n < min(len(left), len(right)) && left[n] == right[n] {
		n++
	}
	return n
}

// prefixOf is the longest path that nearly all the endpoints lie under.
func prefixOf(endpoints []codemap.Endpoint) (prefix string) {
	counts := map[string]int{}
	for _, e := range endpoints {
		for end, r := range e.Path + "/" {
			if isParameter(string(r)) {
				break
			}
			if r == '/' && end > 1 {
				counts[e.Path[:end]]++
			}
		}
	}
	for _, candidate := range slices.Sorted(maps.Keys(counts)) {
		if 5*counts[candidate] >= 4*len(endpoints) {
			prefix = candidate
		}
	}
	return prefix
}

func isParameter(segment string) bool { return strings.ContainsAny(segment, ":{<[*(") }

// label says what one component wants of another, where their kinds tell.
func (u Use) label(from *Component) string {
	switch to := u.Component; {
	case from.Kind == Entry && to.Kind == API:
		return "serves"
	case from.Kind == Entry && to.Kind == Entry:
		return "starts"
	case to.Kind == Auth && from.Kind != Entry:
		return "checks access"
	case to.Kind == Filter:
		return "passes through"
	case to.Kind == Data && from.Kind != Data && from.Kind != Entry:
		return "queries"
	}
	return ""
}

// connectImports draws the strongest import into and out of each component,
// then those that add a way which the picture does not show yet.
func connectImports(d *diagram.Diagram, drawn []*Component) {
	type edge struct {
		from *Component
		Use
	}
	var edges []edge
	served := slices.ContainsFunc(drawn, func(c *Component) bool { return c.Kind == API }) // then a client imports only the server's types
	for _, c := range drawn {
		for _, use := range c.Uses {
			other := use.Component
			siblings := c.Kind == API && other.Kind == API // they only borrow each other's helpers
			if slices.Contains(drawn, other) && !siblings && c.Kind != Shared && other.Kind != Shared && (c.Kind != UI || other.Kind == UI || !served) {
				edges = append(edges, edge{c, use})
			}
		}
	}
	slices.SortStableFunc(edges, func(a, b edge) int { return cmp.Compare(b.Imports, a.Imports) })
	entered, left := map[*Component]bool{}, map[*Component]bool{}
	connect := func(e edge) {
		if d.Connect(e.from.id(), e.Component.id(), e.label(e.from)) {
			entered[e.Component], left[e.from] = true, true
		}
	}
	for _, e := range edges {
		// Start-up code touches everything: its arrow to the API says the most.
		if e.from.Kind == Entry && (e.Component.Kind == API || e.Component.Kind == Entry) || e.from.Kind != Entry && (!left[e.from] || !entered[e.Component]) {
			connect(e)
		}
	}
	for _, e := range edges {
		if !left[e.from] || !entered[e.Component] {
			connect(e)
		}
	}
	for _, e := range edges {
		if _, out := d.Degree(e.from.id()); out < 4 && len(d.Edges) < len(drawn)*5/4 && e.from.Kind != Entry && !d.Reaches(e.from.id(), e.Component.id()) {
			connect(e)
		}
	}
}
