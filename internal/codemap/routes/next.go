package routes

import (
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

var next = flow.Kit{
	Name:    "Next.js",
	Trigger: flow.Trigger{Family: "js", Hint: func(file, _ string) bool { return lex.Contains(file, "pages/api/", "/route.") }},
	Slash:   flow.DropSlash,
	Finish: func(m *flow.Machine, kit *flow.Kit) {
		for _, file := range m.All() {
			switch role, url := NextRole(file, m.Source); role {
			case "route":
				for _, verb := range flow.Verbs(m.Global(file, facts.ExportedVerbs)) {
					nextRoute(m, m.Default(kit), file, verb, url, m.Global(file, verb))
				}
			case "api":
				if m.Declaration(file, "default") != nil {
					nextRoute(m, m.Default(kit), file, "default", url, m.Global(file, "default"))
				}
			}
		}
	},
}

func nextRoute(m *flow.Machine, app *flow.Router, file, verb, url string, exported flow.Value) {
	handler := m.Handler(exported)
	verbs := []string{verb}
	if verb == "default" {
		verbs = orElse(testedVerbs(handler.Function), nextVerbTable(m.Sketch(file))...)
	}
	route := flow.Route{Path: url, File: file, Handler: handler}
	if handler.Function != nil && handler.Function.File() != file {
		route.Handler.Function, route.Handler.Name = nil, handler.Function.Name() // the file is the route, whatever it delegates to
	}
	for _, route.Method = range orElse(verbs, Any) {
		m.Add(app, route)
	}
}

// nextVerbTable finds the methods of a handler that is made from a table or a chain of them.
func nextVerbTable(sketch []*facts.Node) (verbs []string) {
	for _, statement := range sketch {
		statement.Walk(func(n *facts.Node) bool {
			if n.Is(facts.Pair) && slices.Contains(facts.Verbs, n.Text) {
				verbs = append(verbs, n.Text)
			} else if n.Is(facts.Call) && n.X.Is(facts.Member) && flow.Verb(n.X.Text) != "" && !n.Arg(0).Is(facts.String) {
				verbs = append(verbs, flow.Verb(n.X.Text))
			}
			return n.Op != facts.Lambda
		})
	}
	return verbs
}

// Dependents says whether the package in a folder depends on another.
type Dependents interface {
	Requires(dir, dependency string) bool
}

// NextRole says what Next.js makes of a file, and at which URL path: "page",
// "route" in the App Router, "api" in the Pages Router, another special name
// such as "layout", or "".
func NextRole(file string, project Dependents) (role, url string) {
	extension := path.Ext(file)
	if !slices.Contains([]string{".ts", ".tsx", ".js", ".jsx", ".mjs"}, extension) || strings.HasSuffix(file, ".d.ts") ||
		!strings.Contains(file, "app/") && !strings.Contains(file, "pages/") {
		return "", ""
	}
	parts := strings.Split(strings.TrimSuffix(file, extension), "/")
	for i, part := range slices.Backward(parts[:len(parts)-1]) {
		if part != "app" && part != "pages" || !project.Requires(path.Clean(strings.TrimSuffix("./"+path.Join(parts[:i]...), "/src")), "next") {
			continue
		}
		if part == "app" {
			return appRouterRole(parts[i+1:])
		}
		url = path.Join("/", strings.TrimSuffix("/"+path.Join(parts[i+1:]...), "/index"))
		switch {
		case parts[i+1] == "api":
			return "api", url
		case parts[len(parts)-1][0] == '_':
			return "layout", "/"
		}
		return "page", url
	}
	return "", ""
}

func appRouterRole(parts []string) (role, url string) {
	role = parts[len(parts)-1]
	if !slices.Contains([]string{"page", "route", "layout", "template", "loading", "error", "not-found"}, role) {
		return "", ""
	}
	url = "/"
	for _, folder := range parts[:len(parts)-1] {
		switch {
		case folder[0] == '_', strings.HasPrefix(folder, "(."): // private, or intercepts another route
			return "", ""
		case folder[0] != '(' && folder[0] != '@':
			url = path.Join(url, strings.ReplaceAll(folder, "%5F", "_"))
		}
	}
	return role, url
}
