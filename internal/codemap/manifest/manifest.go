// Package manifest reads what a package says of itself and its dependencies,
// and names the technology that those stand for.
package manifest

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Manifest is one package.json, go.mod, Cargo.toml or the like.
type Manifest struct {
	File                       string
	Name, Description, Version string
	Dependencies               []Dependency
	// Entries maps what may be imported from the package ("." or "./name",
	// "#name" from within it) to files, the likeliest first. A key may hold a *.
	Entries  map[string][]string
	Programs []string
}

// Dir is the package's folder.
func (m *Manifest) Dir() string { return path.Dir(m.File) }

// Dependency is a package that a manifest asks for.
type Dependency struct {
	Name, Version string
	Dev           bool
	Local         bool // it is part of the same workspace
	Features      []string
}

func parserOf(file string) func(*Manifest, string) error {
	switch name := path.Base(file); name {
	case "package.json", "composer.json":
		return parsePackageJSON
	case "go.mod":
		return parseGoMod
	case "Cargo.toml":
		return parseCargo
	case "pyproject.toml", "Pipfile":
		return parsePyproject
	case "pom.xml":
		return parsePOM
	case "build.gradle", "build.gradle.kts", "libs.versions.toml":
		return parseGradle
	case "Gemfile":
		return parseGemfile
	default:
		if strings.HasSuffix(name, ".txt") && (strings.Contains(name, "requirements") || path.Base(path.Dir(file)) == "requirements") {
			return parseRequirements
		}
	}
	return nil
}

// Is reports whether a file is a manifest.
func Is(file string) bool { return parserOf(file) != nil }

// Parse reads a file for which Is holds.
func Parse(file, text string) (*Manifest, error) {
	m := &Manifest{File: file}
	return m, parserOf(file)(m, text)
}

func parsePackageJSON(m *Manifest, text string) error {
	var p struct {
		Name, Description, Version    string
		Main, Module, Types, Source   json.RawMessage
		Exports, Imports, Bin         json.RawMessage
		Dependencies, DevDependencies map[string]string
		Require                       map[string]string
		RequireDev                    map[string]string `json:"require-dev"`
		Aliases                       map[string]string `json:"_moduleAliases"`
	}
	if err := json.Unmarshal([]byte(text), &p); err != nil {
		return err
	}
	m.Name, m.Description, m.Version, m.Programs = p.Name, p.Description, p.Version, leaves(p.Bin)
	for i, versions := range []map[string]string{p.Dependencies, p.Require, p.DevDependencies, p.RequireDev} {
		for _, name := range slices.Sorted(maps.Keys(versions)) {
			kind, _, _ := strings.Cut(versions[name], ":")
			m.Dependencies = append(m.Dependencies, Dependency{Name: name, Version: versions[name], Dev: i > 1, Local: kind == "workspace" || kind == "file" || kind == "link"})
		}
	}
	m.Entries = map[string][]string{}
	for _, table := range []json.RawMessage{p.Exports, p.Imports} {
		var entries map[string]json.RawMessage
		if json.Unmarshal(table, &entries) != nil {
			entries = map[string]json.RawMessage{".": table}
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			entry := key
			if !strings.HasPrefix(key, ".") && !strings.HasPrefix(key, "#") { // a condition, such as "import"
				entry = "."
			}
			m.Entries[entry] = append(m.Entries[entry], leaves(entries[key])...)
		}
	}
	m.Entries["."] = slices.Concat(m.Entries["."], leaves(p.Source), leaves(p.Module), leaves(p.Main), leaves(p.Types))
	for alias, dir := range p.Aliases {
		m.Entries[alias+"/*"] = []string{dir + "/*"}
	}
	return nil
}

// leaves lists the strings in a value, which may be a string or nest them under conditions.
func leaves(raw json.RawMessage) (found []string) {
	var one string
	var nested map[string]json.RawMessage
	switch {
	case len(raw) == 0:
	case json.Unmarshal(raw, &one) == nil:
		return []string{one}
	case json.Unmarshal(raw, &nested) == nil:
		for _, key := range slices.Sorted(maps.Keys(nested)) {
			found = append(found, leaves(nested[key])...)
		}
	}
	return found
}

func parseGoMod(m *Manifest, text string) error {
	m.Name = modfile.ModulePath([]byte(text))
	file, err := modfile.ParseLax(m.File, []byte(text), nil)
	if err != nil {
		return err
	}
	for _, r := range file.Require {
		if !r.Indirect {
			m.Dependencies = append(m.Dependencies, Dependency{Name: r.Mod.Path, Version: r.Mod.Version})
		}
	}
	return nil
}

func parsePOM(m *Manifest, text string) error {
	type artifact struct {
		Group   string `xml:"groupId"`
		Name    string `xml:"artifactId"`
		Version string `xml:"version"`
		Scope   string `xml:"scope"`
	}
	var pom struct {
		artifact
		Parent       artifact   `xml:"parent"`
		Description  string     `xml:"description"`
		Dependencies []artifact `xml:"dependencies>dependency"`
		Properties   struct {
			All []struct {
				XMLName xml.Name
				Value   string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"properties"`
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil } // already decoded
	if err := decoder.Decode(&pom); err != nil {
		return err
	}
	expand := func(value string) string {
		for _, property := range pom.Properties.All {
			value = strings.ReplaceAll(value, "${"+property.XMLName.Local+"}", property.Value)
		}
		if strings.Contains(value, "${") {
			return ""
		}
		return value
	}
	m.Name, m.Description, m.Version = pom.Name, pom.Description, expand(pom.Version)
	for _, d := range pom.Dependencies {
		local := d.Group == "${project.groupId}" || d.Group == cmp.Or(pom.Group, pom.Parent.Group)
		m.Dependencies = append(m.Dependencies, Dependency{Name: d.Group + ":" + d.Name, Version: expand(d.Version), Dev: d.Scope == "test", Local: local})
	}
	return nil
}

// quoted lists the quoted strings of a line.
func quoted(line string) (found []string) {
	for i, part := range strings.Split(strings.ReplaceAll(line, "'", `"`), `"`) {
		if i%2 == 1 {
			found = append(found, part)
		}
	}
	return found
}

// parseGradle finds "group:name:version" in a build script, which is a program, or a version catalogue.
func parseGradle(m *Manifest, text string) error {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		for _, coordinates := range quoted(line) {
			parts := append(strings.Split(coordinates, ":"), "")
			if len(parts) > 2 && strings.Contains(parts[0], ".") && !strings.ContainsAny(parts[0]+parts[1], " /$=") && !strings.HasPrefix(line, "//") {
				version, _, _ := strings.Cut(parts[2], "$")
				m.Dependencies = append(m.Dependencies, Dependency{Name: parts[0] + ":" + parts[1], Version: version, Dev: strings.HasPrefix(line, "test")})
			}
		}
	}
	return nil
}

func parseGemfile(m *Manifest, text string) error {
	dev := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch parts := append(quoted(line), "", ""); {
		case strings.HasPrefix(line, "group "), line == "end":
			dev = (strings.Contains(line, ":test") || strings.Contains(line, ":development")) && !strings.Contains(line, ":production")
		case strings.HasPrefix(line, "gem "):
			if strings.IndexAny(parts[1], "0123456789~<>=") != 0 {
				parts[1] = ""
			}
			m.Dependencies = append(m.Dependencies, Dependency{Name: parts[0], Version: parts[1], Dev: dev})
		}
	}
	return nil
}
