package routes

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

var django = flow.Kit{
	Name: "Django",
	Trigger: flow.Trigger{Family: "python", Matches: func(n *facts.Node) bool {
		return n.Op == facts.Declare && (n.Text == "urlpatterns" || n.Text == "ROOT_URLCONF") || n.Op == facts.Assign && n.Args[0].Last() == "urlpatterns"
	}},
	Slash: flow.NoSlash,
	Finish: func(m *flow.Machine, kit *flow.Kit) {
		conf := urlConf{m, kit, map[flow.Value]*flow.Router{}, map[*flow.Call]bool{}}
		var others []flow.Value
		for _, file := range m.Files("python") {
			if root, ok := m.Global(file, "ROOT_URLCONF").(string); ok {
				if patterns := m.Member(m.Load(file, root), "urlpatterns"); patterns != nil {
					conf.router(patterns).Part = false
				}
			}
			if patterns := m.Global(file, "urlpatterns"); patterns != nil {
				others = append(others, patterns)
			}
		}
		// The longest lists come first, as they may have been added up from the others.
		slices.SortStableFunc(others, func(a, b flow.Value) int { return len(flow.Items(b)) - len(flow.Items(a)) })
		for _, patterns := range others {
			if !slices.ContainsFunc(flow.Items(patterns), func(pattern flow.Value) bool { return conf.read[flow.Origin(pattern)] }) {
				conf.router(patterns)
			}
		}
	},
}

// urlConf reads lists of URL patterns, each once.
type urlConf struct {
	m       *flow.Machine
	kit     *flow.Kit
	routers map[flow.Value]*flow.Router
	read    map[*flow.Call]bool
}

func (u urlConf) router(patterns flow.Value) *flow.Router {
	r := u.routers[patterns]
	if r == nil {
		r = &flow.Router{Kit: u.kit, Part: true}
		u.routers[patterns] = r
		for _, pattern := range flow.Items(patterns) {
			u.pattern(r, pattern)
		}
	}
	return r
}

func (u urlConf) pattern(r *flow.Router, pattern flow.Value) {
	f := flow.AsForeign(pattern)
	if f == nil || f.Call == nil || !f.Is("", "path", "re_path", "url") {
		u.include(r, "", pattern)
		return
	}
	u.read[f.Call] = true
	route, view := flow.Text(f.Call.Arg(0, "route")), f.Call.Arg(1, "view")
	if f.Name != "path" {
		route = fromRegexp(route)
	}
	if inner := flow.AsForeign(view); inner.Is("", "include", "urls") || f.Call.Node.Arg(1).Is(facts.Member) && f.Call.Node.Arg(1).Text == "urls" || view != nil && len(flow.Items(view)) != 1 {
		u.include(r, route, view)
	} else {
		djangoView(u.m, r, f.Call, route, view)
	}
}

func (u urlConf) include(r *flow.Router, prefix string, target flow.Value) {
	switch t := target.(type) {
	case *flow.Module:
		if patterns := u.m.Member(t, "urlpatterns"); patterns != nil {
			u.m.Mount(r, u.router(patterns), prefix, nil)
		}
	case *flow.List:
		if len(t.Items) > 1 && flow.Text(t.Items[1]) != flow.Hole { // (patterns, app name)
			target = t.Items[0]
		}
		u.m.Mount(r, u.router(target), prefix, nil)
	case *flow.Foreign:
		switch {
		case t.Call != nil && t.Is("", "include"):
			included := t.Call.Arg(0)
			if pair := flow.Items(included); len(pair) > 0 && flow.Text(pair[0]) != flow.Hole {
				included = u.m.Load(t.Call.File, flow.Text(pair[0]))
			}
			u.include(r, prefix, included)
		case t.Call != nil && t.Is("", "i18n_patterns", "format_suffix_patterns"):
			u.include(r, prefix, &flow.List{Items: t.Call.Args})
		case u.m.Router(t) != nil:
			u.m.Mount(r, u.m.Router(t), prefix, nil)
		}
	}
}

// fromRegexp spells a regular expression as path() would: its groups become <name>.
func fromRegexp(pattern string) string {
	pattern = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(pattern, "^"), "$"), `\Z`)
	var path strings.Builder
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\' && i+1 < len(pattern) && strings.IndexByte("./-_@", pattern[i+1]) >= 0:
		case c == '?' && i > 0 && pattern[i-1] == '/', c == '^' && i > 0 && pattern[i-1] == flow.Hole[0]:
		case c == '(':
			group := pattern[i : i+groupLength(pattern[i:])]
			i += len(group) - 1
			if name, ok := strings.CutPrefix(group, "(?P<"); ok {
				name, _, _ = strings.Cut(name, ">")
				group = "<" + name + ">"
			} else if len(group) > 2 {
				group = "(" + fromRegexp(group[1:])
			}
			path.WriteString(group)
		default:
			path.WriteByte(c)
		}
	}
	return path.String()
}

func groupLength(pattern string) int {
	depth := 0
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '\\':
			i++
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(pattern)
}
