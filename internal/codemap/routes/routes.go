// Package routes knows how each web framework declares its endpoints. Each
// has a file of its own, and a line in Kits.
package routes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Any is the method of an endpoint whose code does not tell methods apart.
const Any = "ANY"

// Kits lists the frameworks.
func Kits() []*flow.Kit {
	return []*flow.Kit{&express, &fastify, &hono, &nest, &next, &fastAPI, &flask, &django, &restFramework, &netHTTP, &gin, &echo, &chi, &gorilla, &fiber, &spring, &axum}
}

// declaresRoute matches x.get("/path", handler), also as a decorator, on
// whatever x: the file need not import its framework.
func declaresRoute(n *facts.Node) bool {
	isRoute := func(call *facts.Node) bool {
		if !call.Is(facts.Call) || !call.X.Is(facts.Member) {
			return false
		}
		first := call.Arg(0)
		if first.Is(facts.Concat) {
			first = first.Arg(0)
		}
		isPath := !first.Is(facts.String) || first.Text == "" || first.Text[0] == '/'
		return (flow.Verb(call.X.Text) != "" || slices.Contains([]string{"route", "api_route", "use", "all", "Any"}, call.X.Text)) &&
			(isRouterName(call.X.X.Last()) && isPath || strings.HasPrefix(first.Literal(), "/") && (n != call || len(call.Args) > 1 && !call.Arg(1).Is(facts.Record)))
	}
	return isRoute(n) || n.Op == facts.Lambda && slices.ContainsFunc(n.Tags, isRoute)
}

func isRouterName(name string) bool {
	name = strings.ToLower(name)
	return name == "app" || strings.Contains(name, "route")
}

// mentionsRoute holds for any script in which declaresRoute could match.
func mentionsRoute(_, source string) bool {
	for at, method := range lex.Occurrences(source, ".get", ".head", ".post", ".put", ".patch", ".delete", ".options", ".trace", ".connect", ".route", ".use", ".all") {
		owner, arguments := strings.TrimRight(source[:at], "?! \t\r\n"), source[at+len(method):]
		if !lex.StartsWith(arguments, "(", "<", " (", "?.(") {
			continue
		}
		if line := owner[strings.LastIndexByte(owner, '\n')+1:]; isRouterName(lex.LastWord(owner)) || lex.EndsWith(owner, ")", "]") && isRouterName(line) {
			return true
		}
		if arguments[0] == '<' {
			_, arguments, _ = strings.Cut(arguments, ">(")
		}
		if lex.StartsWith(strings.TrimLeft(arguments, "?.( \t\r\n"), "'/", `"/`, "`/", "/") { // a comment may stand before the path
			return true
		}
	}
	return false
}

// text is a string that may be left out.
func text(v flow.Value) string {
	if v == nil || flow.AsForeign(v).Is("", "None", "undefined", "null") {
		return ""
	}
	return flow.Text(v)
}

// texts lists the strings of a string or list; one empty string if there are none.
func texts(v flow.Value) (all []string) {
	for _, item := range flow.Items(v) {
		all = append(all, flow.Text(item))
	}
	if len(all) == 0 {
		return []string{""}
	}
	return all
}

// listedMethods reads methods=[...], which may name those of WebDAV too.
func listedMethods(c *flow.Call) (methods []string) {
	for _, item := range flow.Items(c.Option("methods")) {
		if method := cmp.Or(flow.Verb(item), strings.ToUpper(flow.Text(item))); !strings.Contains(method, flow.Hole) {
			methods = append(methods, method)
		}
	}
	return methods
}

func orElse(verbs []string, fallback ...string) []string {
	if len(verbs) == 0 {
		return fallback
	}
	return verbs
}

// testedVerbs lists the methods that a handler's body compares the request's with.
func testedVerbs(f *flow.Function) []string {
	if f == nil || f.Node.Verbs == "OPTIONS" { // it answers a preflight, and goes on
		return nil
	}
	return strings.Fields(strings.ReplaceAll(f.Node.Verbs, "!", ""))
}

// verbMethods lists the methods of a class that are named after HTTP methods, inherited ones too.
func verbMethods(m *flow.Machine, class *flow.Class) (methods []*flow.Function) {
	for _, verb := range facts.Verbs {
		if method, ok := m.Member(class, strings.ToLower(verb)).(*flow.Function); ok {
			methods = append(methods, method)
		}
	}
	return methods
}

// declared is the route that a handler's own declaration makes.
func declared(f *flow.Function, method, path string, guards []string) flow.Route {
	return flow.Route{Method: method, Path: path, Handler: flow.Handler{Function: f}, Guards: guards, File: f.File(), Line: f.Node.Line}
}

// summaryOf is what an OpenAPI annotation says of a handler.
func summaryOf(n *facts.Node) string {
	for _, tag := range n.Tags {
		if summary := tag.Option("summary").Literal(); summary != "" {
			return summary
		}
	}
	return ""
}
