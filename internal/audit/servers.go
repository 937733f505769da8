package audit

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Scope says where a server or a skill is set up.
type Scope string

// The scopes.
const (
	Global      Scope = "global"
	ProjectUser Scope = "project-user"    // ~/.claude.json, under the project's path
	ProjectFile Scope = "project-mcpjson" // .mcp.json
	Project     Scope = "project"         // a skill in the project's tree
)

const serverFile = ".mcp.json"

// names holds an object's member names, and nothing of their values.
type names map[string]skipped

type skipped struct{}

func (*skipped) UnmarshalJSONFrom(decoder *jsontext.Decoder) error { return decoder.SkipValue() }

func (n names) sorted() []string { return slices.Sorted(maps.Keys(n)) }

// UserServers is what ~/.claude.json says of one project's servers.
type UserServers struct {
	Global       []string `json:"global,omitempty"`
	Local        []string `json:"local,omitempty"`
	Disabled     []string `json:"disabled,omitempty"`      // whatever their scope
	DisabledFile []string `json:"disabled_file,omitempty"` // those of .mcp.json
}

// UserFile is where Claude Code keeps the user's servers.
func UserFile(paths config.Paths) string {
	if paths.Claude == filepath.Join(paths.Home, ".claude") {
		return filepath.Join(paths.Home, ".claude.json")
	}
	return filepath.Join(paths.Claude, ".claude.json")
}

// ReadUserServers reads UserFile for a project that is known by any of places.
func ReadUserServers(file string, places []string) (UserServers, error) {
	var user struct {
		Servers  names `json:"mcpServers"`
		Projects map[string]struct {
			Servers      names    `json:"mcpServers"`
			Disabled     []string `json:"disabledMcpServers"`
			DisabledFile []string `json:"disabledMcpjsonServers"`
		} `json:"projects"`
	}
	if err := readJSON(file, &user); err != nil {
		return UserServers{}, err
	}
	found := UserServers{Global: user.Servers.sorted()}
	for _, place := range places {
		p := user.Projects[place]
		found.Local = append(found.Local, p.Servers.sorted()...)
		found.Disabled = append(found.Disabled, p.Disabled...)
		found.DisabledFile = append(found.DisabledFile, p.DisabledFile...)
	}
	return found, nil
}

// StartFolder is the nearest folder from dir up to the checkout that has a .mcp.json.
func StartFolder(checkout, dir string) string {
	for ; strings.HasPrefix(dir, checkout+"/"); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, serverFile)); err == nil {
			return dir
		}
	}
	return checkout
}

// serversIn lists those of a .mcp.json, which in a plugin has no "mcpServers" around them.
func serversIn(top map[string]jsontext.Value) []string {
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	found := names{}
	if json.Unmarshal(top["mcpServers"], &found, lenient) == nil {
		return found.sorted()
	}
	for name, value := range top {
		var members names
		_ = json.Unmarshal(value, &members, lenient) // what is no object is no server
		if slices.ContainsFunc(members.sorted(), func(member string) bool { return member == "command" || member == "url" }) {
			found[name] = skipped{}
		}
	}
	return found.sorted()
}

// addServers lists each name once, in the scope that Claude Code takes it from.
func (a *auditor) addServers() {
	var file map[string]jsontext.Value
	if err := readJSON(filepath.Join(a.Root, serverFile), &file); err != nil {
		a.fault(err)
		file = nil
	}
	disabled := a.User.DisabledFile
	for _, s := range a.settings {
		disabled = slices.Concat(disabled, s.Disabled)
	}
	scopes := map[string]Scope{}
	for _, name := range a.User.Global {
		scopes[name] = Global
	}
	for _, name := range serversIn(file) {
		if !slices.Contains(disabled, name) {
			scopes[name] = ProjectFile
		}
	}
	for _, name := range a.User.Local {
		scopes[name] = ProjectUser
	}
	earlier := sync.OnceValues(a.earlierServers)
	for _, name := range slices.Sorted(maps.Keys(scopes)) {
		if !slices.Contains(a.User.Disabled, name) {
			a.add(a.server(name, scopes[name], earlier))
		}
	}
}

// earlierServers reads .mcp.json as committed before the sessions that count, if it was.
func (a *auditor) earlierServers() (servers []string, known bool) {
	commit, _ := git.Run(a.ctx, a.Root, "rev-list", "-1", "--first-parent", "--before="+a.usage().since.Format(time.RFC3339), "HEAD")
	if len(commit) == 0 {
		return nil, false
	}
	content, err := git.Run(a.ctx, a.Root, "cat-file", "blob", strings.TrimSpace(string(commit))+":./"+serverFile)
	var file map[string]jsontext.Value
	if err != nil || json.Unmarshal([]byte(markdown.Decode(content)), &file) != nil {
		return nil, false
	}
	return serversIn(file), true
}

func (a *auditor) server(name string, scope Scope, earlier func() ([]string, bool)) Item {
	item := Item{Category: MCP, Name: name, Scope: scope, ToolCount: a.Config.DefaultToolCount}
	if count, known := a.Config.KnownToolCounts[name]; known {
		item.ToolCount = count
	}
	item.Tokens = item.ToolCount * a.Config.PerToolTokens
	if slices.Contains(a.Config.Infra.Names, name) {
		item.Verdict, item.Reason = Used, "infra, never trimmed"
		return item
	}
	called := tool{event.ToolMCP, toolName(name)}
	item.Verdict, item.Reason = a.byUse(a.usage().calls[called], true)
	undecided := tooFewSessions
	if item.Verdict == Unused && scope == ProjectFile {
		if servers, known := earlier(); known && !slices.Contains(servers, name) {
			item.Verdict, undecided = "", "added too recently to tell"
		}
	}
	if item.Verdict == "" {
		item.Verdict, item.Reason = a.byConfig(name)
		item.Reason = cmp.Or(item.Reason, undecided)
	}
	if item.Verdict == Unused {
		a.remedy(&item, called)
	}
	return item
}

// byConfig is the verdict of the config file's rules, for want of evidence.
func (a *auditor) byConfig(name string) (Verdict, string) {
	c := a.Config
	earning := slices.Contains(c.ValueEarning.Names, name) || lex.Contains(strings.ToLower(name), c.ValueEarning.Signatures...)
	signals, hasDomain := c.DomainSignals[name]
	present := slices.IndexFunc(signals, a.shows)
	switch {
	case earning && a.report.ProjectType == Code:
		return Used, "value-earning on a code project"
	case earning:
		return Unused, "value-earning on code, and the project type is " + string(a.report.ProjectType)
	case present >= 0:
		return Used, "the project has " + signals[present]
	case hasDomain:
		return Unused, "the project has none of its domain signals"
	default:
		return Uncertain, ""
	}
}

func (a *auditor) remedy(item *Item, called tool) {
	word, err := syntax.Quote(item.Name, syntax.LangBash)
	switch {
	case item.Tokens < a.Config.MinFlagTokens || err != nil:
		item.Reason += "; too small to act on"
	case item.Scope == ProjectFile:
		item.Tier, item.Action = AutoSafe, "add to "+disabledKey+" in project "+SettingsFile
	case item.Scope == ProjectUser:
		item.Tier, item.FixCommand = Recommend, "claude mcp remove "+word
	case slices.ContainsFunc(a.elsewhere(), func(u usage) bool { return u.calls[called].recent > 0 }):
		// Removing it would take it from the projects that need it.
		item.Tier, item.FixCommand = Recommend, "/mcp disable "+word
		item.Reason += "; another project calls it"
	default:
		item.Tier, item.FixCommand = Recommend, "claude mcp remove "+word+" -s user"
	}
}
