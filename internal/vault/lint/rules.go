package lint

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/registry"
	"github.com/brainsyncd/brainsyncd/internal/vault/wikilink"
)

func inRegistryFolders(path string) bool {
	return vault.In(path, "_knowledge", vault.Decisions, vault.Learnings, vault.Patterns, vault.Features, "_pipeline", "_wiki")
}

// isFolderReadme is true for a README that explains a folder, and is no project's hub.
func isFolderReadme(path string) bool {
	return strings.EqualFold(vault.NoteName(path), "README") && !isProjectFile(path)
}

// isProjectFile is true directly in a project's folder, where a file needs no link to be found.
func isProjectFile(path string) bool {
	return vault.In(path, vault.Projects) && strings.Count(path, "/") == strings.Count(vault.Projects, "/")+2
}

// isKnowledge is true for a note that should be linked to and kept up to date.
func (a *audit) isKnowledge(path string) bool {
	return !isFolderReadme(path) && (inRegistryFolders(path) || !a.registry && vault.IsTopical(path))
}

// withoutKeptProjects drops the stale files of projects that brainsyncd
// registered and whose work log is alive: they are old because they still hold.
func (a *audit) withoutKeptProjects(stale []Defect) []Defect {
	kept := map[string]bool{}
	for _, folder := range a.vault.ProjectFolders() {
		hub, _ := a.vault.Read(vault.Projects + "/" + folder + "/" + a.vault.DialectOf(folder).Hub(folder)) // reported as unreadable
		kept[folder] = registry.IsOurs(hub)
	}
	for _, defect := range stale {
		if isProjectFile(defect.Note) && vault.NoteName(defect.Note) == "work-log" {
			delete(kept, entryOf(defect.Note, vault.Projects))
		}
	}
	return slices.DeleteFunc(stale, func(defect Defect) bool { return kept[entryOf(defect.Note, vault.Projects)] })
}

// checkFrontMatter requires the registry's properties of notes in its folders,
// and valid YAML of all.
func checkFrontMatter(path, front string) string {
	if !plainlyValid(front) {
		var properties map[string]any
		if err := yaml.Unmarshal([]byte(front), &properties); err != nil {
			return "invalid YAML: " + strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " ")
		}
	}
	var required []string
	switch {
	case isFolderReadme(path):
	case vault.In(path, vault.Sources):
		required = []string{"tags", "source_url", "source_type", "author", "ingested"}
	case isProjectFile(path) && vault.NoteName(path) == "state":
		required = []string{"updated"}
	case inRegistryFolders(path) || vault.In(path, vault.Sessions):
		required = []string{"tags", "status", "created"}
	}
	missing := slices.DeleteFunc(required, func(key string) bool { return vault.Property(front, key) != "" })
	if len(missing) == 0 {
		return ""
	}
	return "missing " + strings.Join(missing, ", ")
}

// plainlyValid spares the YAML parser, which would take most of an audit's
// time, the front matter that is only distinct keys with simple values.
func plainlyValid(front string) bool {
	keys := make([]string, 0, 32)
	inList := false
	for line := range strings.Lines(front) {
		line = strings.TrimRight(line, " \r\n")
		if item, listed := strings.CutPrefix(line, "  - "); listed && inList && isSimple(item) {
			continue
		}
		key, value, found := strings.Cut(line, ":")
		if !found || key == "" || strings.ContainsAny(key, "[#") || key[len(key)-1] == ' ' || !isSimple(key) || slices.Contains(keys, key) || len(keys) == cap(keys) {
			return false
		}
		keys, inList = append(keys, key), value == ""
		if value, spaced := strings.CutPrefix(value, " "); !inList && (!spaced || !isSimple(value)) {
			return false
		}
	}
	return true
}

func isSimple(value string) bool {
	last := len(value) - 1
	switch {
	case last < 0:
		return true
	case last > 0 && value[0] == '"' && value[last] == '"':
		return !strings.ContainsAny(value[1:last], `"\`)
	case last > 0 && value[0] == '[' && value[last] == ']':
		for item := range strings.SplitSeq(value[1:last], ",") {
			if item = strings.TrimSpace(item); item == "" || item[0] == '"' || strings.ContainsAny(item, "[]{}:#?") || !isSimple(item) {
				return last == 1
			}
		}
		return true
	}
	return !strings.ContainsAny(value[:1], "[]{},#&*!|>'\"%@`?-: \t") && !strings.Contains(value, ": ") && value[last] != ':'
}

// checkIndexes compares each index that the vault has with the files that it stands for.
func (a *audit) checkIndexes(r *Result) error {
	compare := func(index, folder string, listed, present map[string]bool) {
		for _, name := range slices.Sorted(maps.Keys(present)) {
			if !listed[name] {
				r.Indexes = append(r.Indexes, Defect{index, "does not list " + folder + "/" + name})
			}
		}
		for _, name := range slices.Sorted(maps.Keys(listed)) {
			if !present[name] && !vault.IsTemplate(name) && !a.vault.Has(folder+"/"+name) && !a.vault.Has(folder+"/"+name+".md") {
				r.Indexes = append(r.Indexes, Defect{index, "lists " + folder + "/" + name + ", which does not exist"})
			}
		}
	}
	for _, pair := range [][2]string{{vault.MasterIndex, vault.Projects}, {vault.PatternMatrix, vault.Patterns}, {vault.FeatureCatalog, vault.Features}} {
		index, folder := pair[0], pair[1]
		text, err := a.vault.Read(index)
		if err != nil {
			return err
		}
		if !a.vault.Has(index) {
			continue
		}
		listed, present := a.linkedFrom(index, text, folder), map[string]bool{}
		if folder == vault.Projects {
			maps.Copy(listed, registry.Indexed(text))
			for _, name := range a.vault.ProjectFolders() {
				present[name] = true
			}
		}
		for _, file := range a.files {
			if path := strings.TrimPrefix(file, a.prefix); folder != vault.Projects && vault.In(path, folder) && vault.IsNote(path) && !vault.IsTemplate(path) && !isFolderReadme(path) {
				present[entryOf(path, folder)] = true
			}
		}
		compare(index, folder, listed, present)
	}
	return nil
}

// linkedFrom returns the entries of a folder that an index links to, whether they exist or not.
func (a *audit) linkedFrom(index, text, folder string) map[string]bool {
	entries := map[string]bool{}
	for _, link := range wikilink.Scan(text).Links {
		target := link.Target
		if file, exists := a.resolver.Resolve(a.prefix+index, target); exists {
			target = a.files[file]
		}
		if entry := entryOf(target, folder); entry != "" {
			entries[entry] = true
		}
	}
	return entries
}

// entryOf is the project, pattern or feature that a path in folder belongs to, or "".
func entryOf(path, folder string) string {
	_, below, _ := strings.Cut(path, folder+"/")
	entry, _, _ := strings.Cut(below, "/")
	return strings.TrimSuffix(entry, ".md")
}
