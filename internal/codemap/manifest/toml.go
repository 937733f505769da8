package manifest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// requirements maps names to a version, or to a table that may hold one.
type requirements map[string]any

func (r requirements) addTo(m *Manifest, dev bool) {
	for _, name := range slices.Sorted(maps.Keys(r)) {
		d := Dependency{Name: name, Dev: dev}
		d.Version, _ = r[name].(string)
		if table, ok := r[name].(map[string]any); ok {
			d.Version, _ = table["version"].(string)
			d.Local = table["path"] != nil
			features, _ := table["features"].([]any)
			for _, feature := range features {
				if name, ok := feature.(string); ok {
					d.Features = append(d.Features, name)
				}
			}
		}
		if name != "python" {
			m.Dependencies = append(m.Dependencies, d)
		}
	}
}

// about describes a package. In a Cargo workspace a value may be a table that defers to the root.
type about struct{ Name, Description, Version any }

func (a about) addTo(m *Manifest) {
	text := func(v any) string { s, _ := v.(string); return s }
	m.Name, m.Description, m.Version = cmp.Or(m.Name, text(a.Name)), cmp.Or(m.Description, text(a.Description)), cmp.Or(m.Version, text(a.Version))
}

func parseCargo(m *Manifest, text string) error {
	var cargo struct {
		Package      about
		Lib          struct{ Path string }
		Dependencies requirements
		Dev          requirements `toml:"dev-dependencies"`
		Workspace    struct {
			Package      about
			Dependencies requirements
		}
	}
	if err := toml.Unmarshal([]byte(text), &cargo); err != nil {
		return err
	}
	cargo.Package.addTo(m)
	cargo.Workspace.Package.addTo(m)
	cargo.Workspace.Dependencies.addTo(m, false)
	cargo.Dependencies.addTo(m, false)
	cargo.Dev.addTo(m, true)
	m.Entries = map[string][]string{".": {cmp.Or(cargo.Lib.Path, "src/lib.rs"), "src/main.rs"}}
	return nil
}

func parsePyproject(m *Manifest, text string) error {
	var file struct {
		Project struct {
			about
			Dependencies []any
			Optional     map[string][]any `toml:"optional-dependencies"`
		}
		Groups map[string][]any `toml:"dependency-groups"`
		Tool   struct {
			Poetry struct {
				about
				Dependencies requirements
				Dev          requirements `toml:"dev-dependencies"`
				Group        map[string]struct{ Dependencies requirements }
			}
		}
		Packages    requirements // of a Pipfile
		DevPackages requirements `toml:"dev-packages"`
	}
	if err := toml.Unmarshal([]byte(text), &file); err != nil {
		return err
	}
	addAll := func(lines []any, dev bool) {
		for _, line := range lines {
			if requirement, ok := line.(string); ok {
				m.require(requirement, dev)
			}
		}
	}
	poetry := file.Tool.Poetry
	file.Project.addTo(m)
	poetry.addTo(m)
	addAll(file.Project.Dependencies, false)
	poetry.Dependencies.addTo(m, false)
	file.Packages.addTo(m, false)
	for _, extra := range slices.Sorted(maps.Keys(file.Project.Optional)) {
		addAll(file.Project.Optional[extra], isDevGroup(extra))
	}
	for _, group := range slices.Sorted(maps.Keys(file.Groups)) {
		addAll(file.Groups[group], true)
	}
	for _, group := range slices.Sorted(maps.Keys(poetry.Group)) {
		poetry.Group[group].Dependencies.addTo(m, true)
	}
	poetry.Dev.addTo(m, true)
	file.DevPackages.addTo(m, true)
	return nil
}

func isDevGroup(name string) bool {
	return lex.Contains(name, "dev", "test", "lint", "docs")
}

func parseRequirements(m *Manifest, text string) error {
	for line := range strings.Lines(text) {
		m.require(line, isDevGroup(m.File))
	}
	return nil
}

// require adds a Python requirement such as "name[extra]>=1.2 ; marker".
func (m *Manifest) require(line string, dev bool) {
	line = strings.TrimSpace(line[:strings.IndexAny(line+"#", "#;\\@")])
	if line == "" || line[0] == '-' || line[0] == '.' || strings.Contains(line, "/") {
		return
	}
	end := strings.IndexAny(line+" ", " [(<>=!~")
	version := line[end:]
	if _, afterExtras, ok := strings.Cut(version, "]"); ok {
		version = afterExtras
	}
	name := strings.ReplaceAll(strings.ToLower(line[:end]), "_", "-")
	m.Dependencies = append(m.Dependencies, Dependency{Name: name, Version: strings.TrimPrefix(strings.Trim(version, " ()"), "=="), Dev: dev})
}
