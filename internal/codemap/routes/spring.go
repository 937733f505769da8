package routes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

var spring = flow.Kit{
	Name: "Spring",
	Trigger: flow.Trigger{Family: "java", Matches: func(n *facts.Node) bool {
		return n.Op == facts.Struct && slices.ContainsFunc(n.Tags, func(tag *facts.Node) bool {
			return strings.HasSuffix(tag.Last(), "Controller") || strings.HasSuffix(tag.Last(), "Api") || tag.Last() == "RequestMapping"
		})
	}},
	Finish: func(m *flow.Machine, kit *flow.Kit) {
		var visit func(class *flow.Class)
		visit = func(class *flow.Class) {
			springController(m, kit, class)
			for _, member := range class.Node.Body {
				if member.Is(facts.Struct) {
					if inner, ok := m.Member(class, member.Text).(*flow.Class); ok && inner.Node == member {
						visit(inner)
					}
				}
			}
		}
		for _, class := range m.Classes("java") {
			visit(class)
		}
	},
}

var springMappings = []string{"RequestMapping", "GetMapping", "PostMapping", "PutMapping", "PatchMapping", "DeleteMapping"}

// annotation finds one of the named annotations on a class, or on an annotation of the project that it bears.
func annotation(m *flow.Machine, class *flow.Class, names ...string) (*facts.Node, *flow.Class) {
	if tag := class.Node.Tag(names...); tag != nil {
		return tag, class
	}
	for _, tag := range class.Node.Tags {
		if composed, ok := m.In(class, tag.X).(*flow.Class); ok && composed.Node.Tag(names...) != nil {
			return composed.Node.Tag(names...), composed
		}
	}
	return nil, nil
}

// springController takes mappings from the interfaces and classes that a controller extends, too.
func springController(m *flow.Machine, kit *flow.Kit, class *flow.Class) {
	if tag, _ := annotation(m, class, "RestController", "Controller"); tag == nil || class.Node.Tag("abstract", "Target") != nil {
		return
	}
	lineage, _ := m.Lineage(class)
	r, prefixes := &flow.Router{Kit: kit, Prefix: contextPath(m, class.File())}, []string{""}
	var classVerbs []string
	for _, c := range lineage {
		if mapping, owner := annotation(m, c, "RequestMapping"); mapping != nil {
			prefixes, classVerbs = springPaths(m, owner, mapping), flow.Verbs(m.In(owner, mapping.Option("method")))
			break
		}
	}
	for _, owner := range lineage {
		for _, method := range owner.Methods() {
			for _, tag := range method.Node.Tags {
				mapping := tag
				if composed, ok := m.In(owner, tag.X).(*flow.Class); ok {
					mapping = composed.Node.Tag(springMappings...)
				}
				if !slices.Contains(springMappings, mapping.Last()) {
					continue
				}
				handler := method
				if own, ok := m.Member(class, method.Node.Text).(*flow.Function); ok && own.Class != owner {
					handler = own
				}
				verbs := orElse(orElse(flow.Verbs(strings.TrimSuffix(mapping.Last(), "Mapping"), m.In(owner, mapping.Option("method"))), classVerbs...), Any)
				for _, prefix := range prefixes {
					for _, path := range springPaths(m, owner, tag, mapping) {
						for _, verb := range verbs {
							route := declared(handler, verb, path, springGuards(class.Node, handler.Node))
							route.Purpose = summaryOf(method.Node)
							m.Add(m.Group(r, prefix, nil), route)
						}
					}
				}
			}
		}
	}
}

// springPaths lists the paths of the first mapping that gives any.
func springPaths(m *flow.Machine, class *flow.Class, mappings ...*facts.Node) []string {
	var given *facts.Node
	for _, mapping := range mappings {
		given = cmp.Or(given, mapping.Arg(0), mapping.Option("value"), mapping.Option("path"))
	}
	paths := texts(m.In(class, given))
	for i, path := range paths {
		for strings.Contains(path, "${") { // a property, with or without a default
			before, rest, _ := strings.Cut(path, "${")
			placeholder, after, _ := strings.Cut(rest, "}")
			key, fallback, hasFallback := strings.Cut(placeholder, ":")
			if !hasFallback {
				fallback = flow.Hole
			}
			path = before + cmp.Or(springProperty(m, class.File(), key), fallback) + after
		}
		paths[i] = path
	}
	return paths
}

func springGuards(class, method *facts.Node) (guards []string) {
	for _, tag := range slices.Concat(class.Tags, method.Tags) {
		guards = append(guards, flow.NamedGuards(tag)...)
	}
	return guards
}

func contextPath(m *flow.Machine, file string) string {
	return springProperty(m, file, "server.servlet.context-path") + springProperty(m, file, "spring.webflux.base-path")
}

// springProperty reads a setting from the default profile of the module that a file is in.
func springProperty(m *flow.Machine, file, key string) string {
	module, _, _ := strings.Cut(file, "src/main/")
	for _, name := range [...]string{"application.properties", "application.yml", "application.yaml"} {
		value := m.Setting(module+"src/main/resources/"+name, key)
		if inner, ok := strings.CutPrefix(value, "${"); ok {
			_, value, _ = strings.Cut(strings.TrimSuffix(inner, "}"), ":")
		}
		if value != "" && !strings.Contains(value, "${") {
			return value
		}
	}
	return ""
}
