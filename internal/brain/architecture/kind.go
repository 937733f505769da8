package architecture

import (
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Kind is the work that a component does.
type Kind string

// The kinds, in the order in which a request meets them.
const (
	UI     Kind = "User interface"
	Entry  Kind = "Start-up"
	API    Kind = "HTTP API"
	Filter Kind = "Middleware"
	Auth   Kind = "Authentication"
	Logic  Kind = "Application logic"
	Data   Kind = "Data access"
	Shared Kind = "Shared code"
)

// Kinds lists them in that order.
var Kinds = []Kind{UI, Entry, API, Filter, Auth, Logic, Data, Shared}

// kindByName is what a folder's name promises, or "".
func kindByName(name string) Kind {
	words := lex.NameWords(name)
	if len(words) == 0 {
		return ""
	}
	switch last := singular(words[len(words)-1]); {
	case lex.In(last, "auth oauth oauth2 oidc sso authn authz authentication security permission"):
		return Auth
	case lex.In(last, "middleware interceptor guard"):
		return Filter
	case lex.In(last, "db database storage store repo repository dao dal query persistence prisma entity postgre sqlite mysql"):
		return Data
	case lex.In(last, "util helper common shared lib type constant config locale i18n lang error http log logger logging model schema dto interface"):
		return Shared
	case lex.In(last, "service route router controller handler integration component worker job task plugin provider"):
		return Logic
	}
	return ""
}

func (s *System) classify() {
	for _, c := range s.Components {
		named := kindByName(path.Base(c.Path))
		stores := len(c.Models) > 0 || c.talksToDatabase()
		switch {
		case len(c.Endpoints) >= 8 || len(c.Endpoints) > 0 && 6*len(c.Endpoints) >= len(s.Endpoints):
			c.Kind = API
		case len(c.Endpoints) == 0 && isClient(c.Path, c.Files):
			c.Kind = UI
		case len(c.Programs) > 0 && c.UsedBy <= 1 && len(c.Uses) > 0 || len(c.Programs) > 0 && len(c.Files) <= 3:
			c.Kind = Entry
		case len(c.Models) > 0 && !c.talksToDatabase() && c.Language() == "Go" && c.Models[0].ORM != "SQL": // only the structs
			c.Kind = Shared
		case named == Data && (stores || len(s.Models)+len(s.Stack.Databases) > 0), len(c.Models) > 0 && (2*len(c.Models) > len(c.Files) || singular(path.Base(c.Path)) == "model"):
			c.Kind = Data
		case named == Auth || named == Filter || named == Shared && (len(c.Stack.Databases) == 0 || singular(path.Base(c.Path)) == "model"):
			c.Kind = named
		case named == "" && !stores && c.UsedBy >= 4 && 3*c.UsedBy >= len(s.Components) && len(c.Uses) <= 2:
			c.Kind = Shared
		default:
			c.Kind = Logic
		}
	}
	// What mounts the API, and is not used by it, comes before it.
	behind := map[*Component]bool{}
	for _, c := range s.Components {
		if c.Kind == API {
			c.reach(behind)
		}
	}
	for _, c := range s.Components {
		if c.Kind == Logic && !behind[c] && len(c.Models) == 0 && (kindByName(path.Base(c.Path)) == "" || lex.In(path.Base(c.Path), "router routers routes")) && slices.ContainsFunc(c.Uses, func(u Use) bool { return u.Component.Kind == API }) {
			c.Kind = Entry
		}
	}
}

func (c *Component) reach(seen map[*Component]bool) {
	for _, use := range c.Uses {
		if !seen[use.Component] {
			seen[use.Component] = true
			use.Component.reach(seen)
		}
	}
}

func (c *Component) talksToDatabase() bool { return len(c.Stack.Databases)+len(c.Stack.ORMs) > 0 }

// Contents names what a component is made of: its largest folders or files or, if it is one file, what that exports.
func (c *Component) Contents() (names []string) {
	lines := map[string]int{}
	for _, f := range c.Files {
		lines[c.partOf(f.Path)] += f.Lines
	}
	if delete(lines, ""); len(c.Files) > 1 && len(lines) > 0 {
		return byCount(lines)
	}
	for _, f := range c.Files {
		for d := range f.Definitions.All() {
			if d.Exported && d.Parent == "" {
				names = append(names, d.Name)
			}
		}
	}
	return names
}

// partOf names the folder or file of a component that holds a file, or is "" if that name says nothing.
func (c *Component) partOf(file string) string {
	rest, inside := strings.CutPrefix(file, c.home+"/")
	name, _, deeper := strings.Cut(rest, "/")
	if !deeper {
		name = moduleName(name)
	}
	if !inside && c.home != "." || name == path.Base(c.home) || lex.In(name, anonymous+" src migrations .") {
		return ""
	}
	return strings.Trim(name, "()")
}
