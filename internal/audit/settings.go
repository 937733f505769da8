package audit

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/jsonedit"
)

// SettingsFile is the one file that an audit edits, below the project's root.
const SettingsFile = ".claude/settings.json"

const disabledKey = "disabledMcpjsonServers"

// settings is what one of Claude Code's settings files says.
type settings struct {
	source string

	Disabled       []string                  `json:"disabledMcpjsonServers"`
	Plugins        plugins                   `json:"enabledPlugins"`
	Hooks          map[string]jsontext.Value `json:"hooks"`
	NoHooks        *bool                     `json:"disableAllHooks"`
	SkillOverrides map[string]string         `json:"skillOverrides"`
}

// plugins says which are on. It is written as an object, or as a list of names.
type plugins map[string]bool

func (p *plugins) UnmarshalJSON(data []byte) error {
	*p = plugins{}
	var listed []string
	if json.Unmarshal(data, &listed) == nil {
		for _, name := range listed {
			(*p)[name] = true
		}
		return nil
	}
	var switches map[string]jsontext.Value
	err := json.Unmarshal(data, &switches, jsontext.AllowDuplicateNames(true))
	for name, value := range switches {
		(*p)[name] = value.Kind() != 'f'
	}
	return err
}

func (a *auditor) readSettings() {
	for _, file := range [][2]string{
		{filepath.Join(a.Paths.Claude, "settings.json"), "the user's settings"},
		{filepath.Join(a.Root, SettingsFile), SettingsFile},
		{filepath.Join(a.Root, ".claude/settings.local.json"), ".claude/settings.local.json"},
	} {
		s := settings{source: file[1]}
		err := readJSON(file[0], &s)
		if a.fault(err); err == nil {
			a.settings = append(a.settings, s)
		}
	}
}

// addPlugins never calls one unused: its hooks and language servers work without a call.
func (a *auditor) addPlugins() {
	sources := map[string]string{}
	for _, s := range a.settings {
		for id, on := range s.Plugins {
			if sources[id] = s.source; !on {
				delete(sources, id)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(sources)) {
		name, _, _ := strings.Cut(id, "@")
		var total calls
		for t, c := range a.usage().calls {
			if strings.HasPrefix(t.name, name+":") || t.kind == event.ToolMCP && strings.HasPrefix(t.name, "plugin_"+toolName(name)+"_") {
				total = total.plus(c)
			}
		}
		item := Item{Category: Plugin, Name: id}
		if item.Verdict, item.Reason = a.byUse(total, false); slices.Contains(a.Config.Infra.Plugins, name) {
			item.Verdict, item.Reason = Used, "infra, never trimmed"
		} else if item.Verdict == "" {
			item.Verdict, item.Reason = Uncertain, "no call seen; from "+sources[id]
		}
		a.add(item)
	}
}

func (a *auditor) addHooks() {
	off := false
	for _, s := range a.settings {
		if s.NoHooks != nil {
			off = *s.NoHooks
		}
	}
	for _, s := range a.settings {
		for _, name := range slices.Sorted(maps.Keys(s.Hooks)) {
			var entries []skipped
			if err := json.Unmarshal(s.Hooks[name], &entries); err == nil && len(entries) > 0 && !off {
				a.add(Item{Category: Hook, Name: fmt.Sprintf("%s(%d)", name, len(entries)), Verdict: Info, Reason: "from " + s.source})
			}
		}
	}
}

// Disableable names the unused servers that SettingsFile can switch off.
func (r Report) Disableable() (servers []string) {
	for _, item := range r.Items {
		if item.Category == MCP && item.Tier == AutoSafe {
			servers = append(servers, item.Name)
		}
	}
	return servers
}

// Disable returns the text of SettingsFile with the servers switched off.
func Disable(text string, servers []string) (string, error) {
	d, err := jsonedit.Parse(text)
	if err != nil {
		return "", err
	}
	var present []string
	if _, err := d.Get(&present, disabledKey); err != nil {
		return "", errors.New(disabledKey + " is not a list of names")
	}
	for _, name := range servers {
		if !slices.Contains(present, name) {
			if err := d.Append(name, disabledKey); err != nil {
				return "", err
			}
		}
	}
	return d.String(), nil
}
