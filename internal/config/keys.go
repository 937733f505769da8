package config

import (
	"fmt"
	"strconv"
	"strings"
)

// Key is one setting, as `config get` and `config set` know it.
type Key struct {
	Name, Help string
	// PerProject keys can also stand in a [project.NAME] table.
	PerProject bool
	text       bool // a TOML string, not a number or a boolean
	value      func(Settings, Paths, Outputs) string
}

// Keys lists the settings.
func Keys() []Key {
	text := func(name, help string, value func(Settings, Paths) string) Key {
		return Key{Name: name, Help: help, text: true, value: func(s Settings, p Paths, _ Outputs) string { return value(s, p) }}
	}
	output := func(name, help string, on func(Outputs) bool) Key {
		return Key{Name: name, Help: help, PerProject: true, value: func(_ Settings, _ Paths, o Outputs) string { return strconv.FormatBool(on(o)) }}
	}
	return []Key{
		text("second_brain_path", `the vault; "" turns dispatch off`, func(s Settings, p Paths) string { return p.Vault(s) }),
		text("vault_language", "en or pt, for a new registry", func(s Settings, _ Paths) string { return string(s.VaultLanguage) }),
		text("schedule", "when to analyse, in cron's notation", func(s Settings, _ Paths) string { return s.Schedule.String() }),
		text("quiet", "how long a project rests before it is synced", func(s Settings, _ Paths) string { return s.Quiet.String() }),
		text("log_level", "debug, info, warn or error", func(s Settings, _ Paths) string { return string(s.LogLevel) }),
		{
			Name: "retain_days", Help: "how long file changes and undo entries are kept",
			value: func(s Settings, _ Paths, _ Outputs) string { return strconv.Itoa(s.RetainDays) },
		},
		output("report", "write Synapse_RECOMMENDATIONS.md", func(o Outputs) bool { return o.Report }),
		output("skills", "generate skills unprompted", func(o Outputs) bool { return o.Skills }),
		output("status", "write STATUS.md", func(o Outputs) bool { return o.Status }),
		output("changelog", "write CHANGELOG.md", func(o Outputs) bool { return o.Changelog }),
		output("brain", "write brain.md", func(o Outputs) bool { return o.Brain }),
		output("memory", "write typed memory files", func(o Outputs) bool { return o.Memory }),
		output("write_tracked", "let the daemon change files that git tracks", func(o Outputs) bool { return o.WriteTracked }),
	}
}

// FindKey returns the setting with that name.
func FindKey(name string) (Key, error) {
	for _, key := range Keys() {
		if key.Name == name {
			return key, nil
		}
	}
	return Key{}, unknownKey(name)
}

func unknownKey(name string) error {
	var names []string
	for _, key := range Keys() {
		names = append(names, key.Name)
	}
	return fmt.Errorf("there is no setting %q; the settings are %s", name, strings.Join(names, ", "))
}

// Value is the value in force for a project, or for none if project is "".
func (k Key) Value(s Settings, p Paths, project string) string { return k.value(s, p, s.For(project)) }
