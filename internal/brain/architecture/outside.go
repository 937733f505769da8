package architecture

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/diagram"
	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// ModelStores names those of the project's databases that its models can lie in.
func (s *System) ModelStores() []string {
	stores := slices.DeleteFunc(slices.Clone(s.Stack.Databases), func(name string) bool {
		if s.access() == "Mongoose" {
			return name != "MongoDB"
		}
		return lex.In(name, "MongoDB ClickHouse bbolt")
	})
	if len(stores) == 0 {
		return s.Stack.Databases
	}
	return stores
}

// access says how the code talks to its database.
func (s *System) access() string {
	if len(s.Stack.ORMs) > 0 {
		return s.Stack.ORMs[0]
	}
	if len(s.Models) > 0 {
		return s.Models[0].ORM
	}
	return "driver"
}

func (s *System) connectDatabase(d *diagram.Diagram, drawn []*Component) {
	if len(s.Models)+len(s.Stack.Databases) == 0 {
		return
	}
	n := diagram.Node{ID: databaseID, Title: cmp.Or(strings.Join(s.ModelStores(), ", "), "Database"), Role: diagram.Storage, Band: bandOutside}
	if len(s.Models) > 0 {
		n.Lines = []string{markdown.Count(len(s.Models), "model"), some(modelNames(central(s.Models)), 60)}
	}
	d.Add(n)
	// The last component on the way to the database gets the arrow.
	var users []*Component
	for _, c := range drawn {
		if c.Kind == Data || len(c.Models) > 0 && c.Kind != Shared {
			users = append(users, c)
		}
	}
	if len(users) == 0 {
		users = slices.DeleteFunc(slices.Clone(drawn), func(c *Component) bool {
			return c.Kind == UI || c.Kind == Shared || !c.talksToDatabase()
		})
		files := map[*Component]int{}
		for _, c := range users {
			files[c] = c.queries(s)
		}
		slices.SortStableFunc(users, func(a, b *Component) int { return cmp.Compare(files[b], files[a]) })
		users = users[:min(len(users), 2)]
	}
	for _, c := range users {
		passesOn := slices.ContainsFunc(users, func(other *Component) bool {
			return other != c && other.Kind == Data && other.talksToDatabase() && d.Reaches(c.id(), other.id())
		})
		if !passesOn {
			d.Connect(c.id(), databaseID, s.access())
		}
	}
}

// queries counts the files of a component that import a driver or an ORM.
func (c *Component) queries(s *System) (files int) {
	known := map[string]bool{}
	for _, f := range c.Files {
		if slices.ContainsFunc(f.External, func(name string) bool {
			if _, seen := known[name]; !seen {
				stack := s.stackOf([]*codemap.File{{External: []string{name}}})
				known[name] = len(stack.Databases)+len(stack.ORMs) > 0
			}
			return known[name]
		}) {
			files++
		}
	}
	return files
}

// serviceUse says what a service is for, and whether it keeps the project's data.
func serviceUse(name string) (use string, role diagram.Role) {
	switch {
	case lex.In(name, "MongoDB ClickHouse bbolt") || strings.Contains(name, "SQL") || name == "H2":
		return "Database", diagram.Storage
	case name == "Redis":
		return "Cache or queue", diagram.Storage
	case lex.In(name, "Kafka RabbitMQ NATS"):
		return "Message broker", diagram.Storage
	case lex.In(name, "Celery BullMQ Sidekiq"):
		return "Job queue", diagram.Gateway
	case lex.In(name, "Elasticsearch Meilisearch"):
		return "Search index", diagram.Storage
	case name == "Stripe":
		return "Payments", diagram.External
	case lex.In(name, "OpenAI Anthropic"):
		return "Language models", diagram.External
	case lex.In(name, "Resend SendGrid Twilio"):
		return "Messages to users", diagram.External
	case lex.In(name, "Sentry PostHog"):
		return "Monitoring", diagram.External
	case lex.In(name, "Clerk Auth0"):
		return "Sign-in", diagram.Security
	}
	return "Outside service", diagram.External
}

func (s *System) connectServices(d *diagram.Diagram, drawn []*Component) {
	services := slices.DeleteFunc(slices.Concat(s.Stack.Databases, s.Stack.Services), func(name string) bool { return slices.Contains(s.ModelStores(), name) })
	for _, name := range s.Stack.Auth {
		if _, role := serviceUse(name); role == diagram.Security {
			services = append(services, name)
		}
	}
	rank := func(name string) int {
		use, _ := serviceUse(name)
		return slices.Index([]string{"Outside service", "Monitoring"}, use) // these say least of the design
	}
	slices.SortStableFunc(services, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	for _, name := range services[:min(len(services), maxServices)] {
		use, role := serviceUse(name)
		n := diagram.Node{ID: "service:" + name, Title: name, Role: role, Band: bandOutside, Lines: []string{use}}
		var users []*Component
		var names []string
		for _, c := range s.Components {
			onlyTypes := c.Kind == UI && (role == diagram.Storage || role == diagram.Gateway)
			if !onlyTypes && slices.Contains(slices.Concat(c.Stack.Databases, c.Stack.Services, c.Stack.Auth), name) {
				users, names = append(users, c), append(names, c.Name)
			}
		}
		if len(names) > 0 {
			n.Lines = append(n.Lines, "Used by "+some(names, 50))
		}
		d.Add(n)
		// One arrow, from the user that lies nearest.
		slices.SortStableFunc(users, func(a, b *Component) int {
			return cmp.Compare(slices.Index(Kinds, b.Kind), slices.Index(Kinds, a.Kind))
		})
		for _, c := range users {
			if slices.Contains(drawn, c) && d.Connect(c.id(), n.ID, strings.ToLower(use)) {
				break
			}
		}
	}
}

// Central orders the models by how many relations they take part in.
func (s *System) Central() []codemap.Model { return central(s.Models) }

func central(models []codemap.Model) []codemap.Model {
	degree := map[string]int{}
	for _, m := range models {
		for _, r := range m.Relations {
			degree[m.Name]++
			degree[r.Target] += 2
		}
	}
	return slices.SortedStableFunc(slices.Values(models), func(a, b codemap.Model) int {
		return cmp.Or(cmp.Compare(degree[b.Name], degree[a.Name]), cmp.Compare(len(b.Fields), len(a.Fields)))
	})
}

func modelNames(models []codemap.Model) (names []string) {
	for _, m := range models {
		names = append(names, m.Name)
	}
	return names
}
