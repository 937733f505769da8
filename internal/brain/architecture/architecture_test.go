package architecture

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/brain/diagram"
	"github.com/brainsyncd/brainsyncd/internal/codemap"
)

// shop is a React client, a Go server in layers, and what is no part of the product.
func shop() *codemap.Map {
	m := &codemap.Map{Name: "shop", Stack: codemap.Stack{Frontend: []string{"React"}, Databases: []string{"PostgreSQL"}, ORMs: []string{"GORM"}, Services: []string{"Stripe"}}}
	add := func(file string, kind codemap.FileType, external string, imports ...string) {
		language := "Go"
		if strings.HasSuffix(file, ".tsx") {
			language = "TypeScript"
		}
		m.Files = append(m.Files, codemap.File{Path: file, Language: language, Type: kind, Lines: 100, External: strings.Fields(external), Imports: imports})
	}
	add("main.go", codemap.TypeEntry, "", "internal/api/order.go")
	add("internal/api/order.go", codemap.TypeRoute, "", "internal/billing/order.go", "internal/auth/token.go", "internal/util/text.go")
	add("internal/api/order_test.go", codemap.TypeTest, "", "internal/store/user.go")
	add("internal/api/user.go", codemap.TypeRoute, "", "internal/store/user.go")
	add("internal/auth/token.go", codemap.TypeSource, "", "internal/store/user.go")
	add("internal/billing/order.go", codemap.TypeSource, "github.com/stripe/stripe-go/v80", "internal/store/order.go", "internal/store/user.go")
	add("internal/store/order.go", codemap.TypeModel, "gorm.io/gorm")
	add("internal/store/user.go", codemap.TypeModel, "gorm.io/gorm")
	add("internal/util/text.go", codemap.TypeUtility, "")
	add("internal/storetest/fake.go", codemap.TypeSource, "", "internal/store/user.go")
	add("internal/tests_e2e/pay.go", codemap.TypeSource, "", "internal/api/order.go")
	add("scripts/seed.go", codemap.TypeEntry, "", "internal/store/user.go")
	add("web/src/OrderList.tsx", codemap.TypeComponent, "react")
	add("web/src/App.tsx", codemap.TypeComponent, "react", "web/src/OrderList.tsx")
	slices.SortFunc(m.Files, func(a, b codemap.File) int { return strings.Compare(a.Path, b.Path) })
	for _, e := range []string{"GET /api/orders order", "POST /api/orders order", "POST /api/orders/:id/refund order", "GET /api/users/:id/orders order", "GET /api/users user", "GET /api/users/:id user"} {
		words := strings.Fields(e)
		m.Endpoints = append(m.Endpoints, codemap.Endpoint{Method: words[0], Path: words[1], File: "internal/api/" + words[2] + ".go", Framework: "gin"})
	}
	m.Models = []codemap.Model{
		{Name: "Order", ORM: "GORM", File: "internal/store/order.go", Fields: []codemap.Field{{Name: "ID", Primary: true}, {Name: "Total"}}, Relations: []codemap.Relation{{Name: "Buyer", Target: "User"}}},
		{Name: "User", ORM: "GORM", File: "internal/store/user.go"},
	}
	m.EntryPoints = []codemap.EntryPoint{{Type: "program", File: "main.go"}, {Type: "program", File: "scripts/seed.go"}}
	return m
}

func expectEdges(t *testing.T, d *diagram.Diagram, want ...string) {
	t.Helper()
	var got []string
	for _, e := range d.Edges {
		got = append(got, fmt.Sprintf("%s -%s-> %s", d.Find(e.From).Title, e.Label, d.Find(e.To).Title))
	}
	for _, edge := range want {
		if !slices.Contains(got, edge) {
			t.Errorf("no edge %q among\n%s", edge, strings.Join(got, "\n"))
		}
	}
}

func TestComponents(t *testing.T) {
	want := map[string]Kind{"main.go": Entry, "web": UI, "internal/api": API, "internal/auth": Auth, "internal/billing": Logic, "internal/store": Data, "internal/util": Shared}
	components := Read(shop()).Components
	for _, c := range components {
		if c.Kind != want[c.Name] {
			t.Errorf("%s is %q, want %q", c.Name, c.Kind, want[c.Name])
		}
	}
	if len(components) != len(want) {
		t.Errorf("%d components, want %d", len(components), len(want))
	}
}

func TestOverview(t *testing.T) {
	expectEdges(t, Overview(shop()), "web -HTTP /api-> internal/api", "main.go -serves-> internal/api", "internal/api -checks access-> internal/auth",
		"internal/billing -queries-> internal/store", "internal/store -GORM-> PostgreSQL", "internal/billing -payments-> Stripe")
}

func TestEachAPIPointsAtTheCodeBehindIt(t *testing.T) {
	m := shop()
	m.Files = append(m.Files, codemap.File{Path: "xml/feed.go", Language: "Go", Lines: 100, Imports: []string{"internal/api/order.go", "internal/api/user.go", "internal/store/user.go"}})
	m.Endpoints = append(m.Endpoints, codemap.Endpoint{Method: "GET", Path: "/feed/a", File: "xml/feed.go"}, codemap.Endpoint{Method: "GET", Path: "/feed/b", File: "xml/feed.go"})
	expectEdges(t, Overview(m), "HTTP clients -HTTP /feed-> xml", "xml -queries-> internal/store", "internal/api --> internal/billing")
}

func TestFlows(t *testing.T) {
	s := Read(shop())
	expectEdges(t, s.DataFlow(), "Orders -calls-> Orders code", "Orders code -reads, writes-> Order", "Order -belongs to-> User", "Users -reads-> User")
	features := s.FeatureFlow()
	expectEdges(t, features, "Orders -/api/orders-> Orders", "Orders -belongs to-> Users")
	if got := features.Find("feature:order").Lines; !slices.Equal(got, []string{"4 endpoints, model Order", "Create, read", "Also refund"}) {
		t.Errorf("the feature reads %q", got)
	}
}

func TestFeatureWithoutAnOwnerLeansOnWhatItImports(t *testing.T) {
	m := shop()
	m.Models[0].Relations = nil
	expectEdges(t, Read(m).FeatureFlow(), "Orders -uses-> Users")
}

func TestOneToOneBelongsToTheSideWithoutTheKey(t *testing.T) {
	order := codemap.Model{Name: "Order", Relations: []codemap.Relation{{Name: "receipt", Target: "Receipt"}}}
	receipt := codemap.Model{Name: "Receipt", Fields: []codemap.Field{{Name: "order_id"}}, Relations: []codemap.Relation{{Name: "order", Target: "Order"}}}
	s := Read(&codemap.Map{Models: []codemap.Model{order, receipt}})
	if ofOrder, ofReceipt := s.owners(order), s.owners(receipt); len(ofOrder) > 0 || !slices.Equal(ofReceipt, []string{"Order"}) {
		t.Errorf("an order belongs to %v, and a receipt to %v", ofOrder, ofReceipt)
	}
}

func TestDatabaseOfAnotherKindHasItsOwnCard(t *testing.T) {
	m := shop()
	m.Stack.Databases = append(m.Stack.Databases, "ClickHouse")
	m.File("internal/billing/order.go").External = []string{"github.com/clickhouse/clickhouse-go"}
	expectEdges(t, Overview(m), "internal/store -GORM-> PostgreSQL", "internal/billing -database-> ClickHouse")
}

func TestSmallServerWithUnreadRoutesShowsItsLayers(t *testing.T) {
	file := func(path string, lines int, external string, imports ...string) codemap.File {
		return codemap.File{Path: path, Language: "TypeScript", Type: codemap.TypeSource, Lines: lines, External: strings.Fields(external), Imports: imports}
	}
	expectEdges(t, Overview(&codemap.Map{
		Stack:  codemap.Stack{Frameworks: []string{"Fastify"}, Databases: []string{"PostgreSQL"}},
		Models: []codemap.Model{{Name: "users", ORM: "Drizzle", File: "server/db/schema.ts"}},
		Files: []codemap.File{
			file("client/App.tsx", 1400, "react"), file("server/db/schema.ts", 100, "pg"), file("server/plugins/chat.ts", 300, "fastify", "server/db/schema.ts"),
		},
	}), "client -HTTP-> server/plugins", "server/plugins -queries-> server/db")
}

func TestNoCodeDrawsNothing(t *testing.T) {
	s := Read(&codemap.Map{})
	if n := len(s.Overview().Nodes) + len(s.DataFlow().Nodes) + len(s.FeatureFlow().Nodes); n != 0 {
		t.Errorf("%d nodes", n)
	}
}

func TestLargeSystemKeepsToAboutTwentyNodes(t *testing.T) {
	m := &codemap.Map{}
	for i := range 500 {
		m.Files = append(m.Files, codemap.File{Path: fmt.Sprintf("p%03d/a.go", i), Language: "Go", Lines: 100, Imports: []string{fmt.Sprintf("p%03d/a.go", (i+1)%500)}})
	}
	if n := len(Overview(m).Nodes); n < 10 || n > 22 {
		t.Errorf("%d nodes", n)
	}
}
