package routes

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

var nest = flow.Kit{
	Name:    "NestJS",
	Trigger: flow.Trigger{Family: "js", Calls: []string{"Controller", "Module", "setGlobalPrefix", "enableVersioning"}},
	Slash:   flow.DropSlash,
	Finish: func(m *flow.Machine, kit *flow.Kit) {
		classes := m.Classes("js")
		prefixes := nestModulePaths(m, classes)
		for _, class := range classes {
			if controller := class.Node.Tag("Controller"); controller.Is(facts.Call) {
				nestController(m, m.Default(kit), class, controller, prefixes[class])
			}
		}
	},
}

// nestSetting is the call that configures the application that a file is part
// of: of several in a monorepo, the one in the same source folder.
func nestSetting(m *flow.Machine, name, file string) *flow.Call {
	var found *flow.Call
	for _, call := range m.Observed(name) {
		app, _, inSource := strings.Cut("/"+call.File, "/src/")
		if !inSource {
			app = path.Dir("/" + call.File)
		}
		if strings.HasPrefix("/"+file, strings.TrimSuffix(app, "/")+"/") {
			return call
		}
		if found == nil && !strings.Contains("/"+file, "/apps/") { // a library's controller
			found = call
		}
	}
	return found
}

// nestModulePaths gives each controller the path under which RouterModule.register puts its module.
func nestModulePaths(m *flow.Machine, classes []*flow.Class) map[*flow.Class]string {
	prefixes := map[*flow.Class]string{}
	var register func(entries flow.Value, prefix string, depth int)
	register = func(entries flow.Value, prefix string, depth int) {
		for _, entry := range flow.Items(entries) {
			module, isModule := entry.(*flow.Class)
			full := prefix
			if !isModule && depth < 8 {
				full += "/" + text(m.Member(entry, "path"))
				module, _ = m.Member(entry, "module").(*flow.Class)
				register(m.Member(entry, "children"), full, depth+1)
			}
			if module == nil {
				continue
			}
			for _, controller := range flow.Items(m.In(module, module.Node.Tag("Module").Option("controllers"))) {
				if class, ok := controller.(*flow.Class); ok {
					prefixes[class] = full
				}
			}
		}
	}
	for _, class := range classes {
		class.Node.Tag("Module").Walk(func(n *facts.Node) bool {
			if n.Is(facts.Call) && strings.HasPrefix(n.Dotted(), "RouterModule.") {
				register(m.In(class, n.Arg(0)), "", 0)
			}
			return true
		})
	}
	return prefixes
}

func nestController(m *flow.Machine, app *flow.Router, class *flow.Class, controller *facts.Node, modulePath string) {
	bases, version := m.In(class, controller.Arg(0)), flow.Value(nil)
	if options, ok := bases.(*flow.Object); ok {
		bases, version = m.Member(options, "path"), m.Member(options, "version")
	}
	for _, method := range m.AllMethods(class) {
		own := cmp.Or(m.At(method, method.Node.Tag("Version").Arg(0)), version)
		for _, tag := range method.Node.Tags {
			verb := cmp.Or(flow.Verb(tag.Last()), map[string]string{"All": Any, "Sse": "GET"}[tag.Last()])
			if verb == "" {
				continue
			}
			for _, base := range texts(bases) {
				for _, tail := range texts(m.At(method, tag.Arg(0))) {
					for _, full := range nestPaths(m, class.File(), path.Join("/", modulePath, base, tail), own) {
						route := declared(method, verb, full, nestGuards(class.Node, method.Node))
						route.Purpose = summaryOf(method.Node)
						m.Add(app, route)
					}
				}
			}
		}
	}
}

// nestPaths puts the global prefix and each version before a path.
func nestPaths(m *flow.Machine, file, local string, version flow.Value) (paths []string) {
	prefix := ""
	if global := nestSetting(m, "setGlobalPrefix", file); global != nil && !nestExcluded(m, global.Option("exclude"), local) {
		prefix = text(global.Arg(0))
	}
	versioning := nestSetting(m, "enableVersioning", file)
	if versioning == nil || versioning.Option("type") != nil && !flow.AsForeign(versioning.Option("type")).Is("", "URI") {
		return []string{prefix + local}
	}
	mark := "v"
	if custom := versioning.Option("prefix"); custom != nil {
		mark, _ = custom.(string)
	}
	for _, v := range texts(cmp.Or(version, versioning.Option("defaultVersion"))) {
		if v == "" || v == flow.Hole { // VERSION_NEUTRAL
			paths = append(paths, prefix+local)
		} else {
			paths = append(paths, prefix+"/"+mark+v+local)
		}
	}
	return paths
}

func nestExcluded(m *flow.Machine, exclusions flow.Value, local string) bool {
	return slices.ContainsFunc(flow.Items(exclusions), func(exclusion flow.Value) bool {
		pattern := path.Join("/", flow.Text(cmp.Or(m.Member(exclusion, "path"), exclusion)))
		if wildcard := strings.IndexAny(pattern, "*({"); wildcard >= 0 {
			return strings.HasPrefix(local+"/", strings.TrimSuffix(pattern[:wildcard], "/")+"/")
		}
		return pattern == local
	})
}

func nestGuards(class, method *facts.Node) (guards []string) {
	if method.Tag("Public", "SkipAuth", "AllowAnonymous") != nil {
		return nil
	}
	for _, tag := range slices.Concat(class.Tags, method.Tags) {
		if tag.Last() == "UseGuards" {
			guards = append(guards, flow.NamedGuards(tag.Args...)...)
		} else if !strings.HasPrefix(tag.Last(), "Api") { // those only document
			guards = append(guards, flow.NamedGuards(tag)...)
		}
	}
	return guards
}
