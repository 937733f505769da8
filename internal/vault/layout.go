package vault

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The files and folders of a vault with a registry.
const (
	Projects     = "_knowledge/projects"
	Decisions    = "_decisions"
	Learnings    = "_learnings"
	Sources      = "_sources"
	Sessions     = "_sessions"
	Patterns     = "_patterns"
	Features     = "_features"
	CurrentState = "_memory/current-state.md"
	ActivityLog  = "_memory/activity-log.md"
	LintReport   = "_memory/lint-latest.md"
	Heartbeat    = "_memory/heartbeat-latest.md"

	MasterIndex    = "_index/MASTER-INDEX.md"
	PatternMatrix  = "_index/PATTERN-MATRIX.md"
	FeatureCatalog = "_index/FEATURE-CATALOG.md"
	KnowledgeIndex = "_index/KNOWLEDGE-INDEX.md" // the approved decisions and learnings

	// Marker is left by `vault init`, and holds the dialect of a registry that it started.
	Marker = ".brainsyncd"
)

// SessionFlags are the files by which a starter vault's hooks note that a
// session was not ended.
func SessionFlags() []string {
	return []string{"_memory/.needs-end-session", "_memory/.compacted-without-end-session"}
}

// Dialect is one of the three layouts in which registries are kept.
type Dialect string

// The dialects.
const (
	HSEOS      Dialect = "hseos" // Portuguese labels, README.md as hub, entries inline
	Portuguese Dialect = "pt"    // <project>.md as hub, state.md, a file for each entry
	English    Dialect = "en"    // index.md as hub, entries inline
)

// Say picks the wording that the dialect uses.
func (d Dialect) Say(english, portuguese string) string {
	if d == English {
		return english
	}
	return portuguese
}

// Hub is the name of the note that introduces the project in a folder.
func (d Dialect) Hub(folder string) string {
	return map[Dialect]string{HSEOS: "README", Portuguese: folder, English: "index"}[d] + ".md"
}

// Vault is a folder and the dialect that it is written in.
type Vault struct {
	Root string
	Dialect
}

// Open finds a vault's dialect: that of most of its projects, else that of its
// template, else what its other files suggest, else fallback.
func Open(root string, fallback Dialect) Vault {
	v := Vault{Root: root}
	votes := map[Dialect]int{}
	for _, folder := range v.folders() {
		weight := 10
		if IsTemplate(folder) {
			weight = 1
		}
		votes[v.DialectOf(folder)] += weight
	}
	v.Dialect = slices.MaxFunc([]Dialect{English, Portuguese, HSEOS}, func(a, b Dialect) int { return votes[a] - votes[b] })
	if votes[v.Dialect] == 0 {
		v.Dialect = cmp.Or(v.suggested(), fallback)
	}
	return v
}

// DialectOf reads the dialect of one project's folder, and is "" if that shows none.
func (v Vault) DialectOf(folder string) Dialect {
	has := func(name string) bool { return v.Has(Projects + "/" + folder + "/" + name) }
	switch {
	case has("index.md"):
		return English
	case has(folder+".md") || has("state.md"):
		return Portuguese
	case has("README.md"):
		return HSEOS
	}
	log, _ := v.Read(Projects + "/" + folder + "/work-log.md") // whoever writes to it reports why it is unreadable
	switch {
	case strings.Contains(log, "Descrição") || strings.Contains(log, "concluído"):
		return HSEOS
	case strings.Contains(log, "Description"):
		return English
	}
	return ""
}

func (v Vault) suggested() Dialect {
	marker, _ := v.Read(Marker) // an unreadable file suggests nothing
	state, _ := v.Read(CurrentState)
	switch marked := Dialect(strings.TrimSpace(strings.TrimPrefix(marker, markerPrefix))); {
	case v.HasRegistry() && (marked == English || marked == Portuguese || marked == HSEOS):
		return marked
	case strings.Contains(state, "## Projetos Ativos"):
		return Portuguese
	case strings.Contains(state, "## Active Projects") || strings.Contains(state, "## Recent context"):
		return English
	case strings.Contains(state, "## What Was Done") || strings.Contains(state, "## HSEOS") || v.Has(Decisions+"/hseos"):
		return HSEOS
	}
	return ""
}

const markerPrefix = "dialect: "

// HasRegistry reports whether the vault keeps a registry of projects.
func (v Vault) HasRegistry() bool { return v.Has(Projects) || v.Has(MasterIndex) }

// ProjectFolders lists the registry's projects, without templates.
func (v Vault) ProjectFolders() []string { return slices.DeleteFunc(v.folders(), IsTemplate) }

func (v Vault) folders() []string {
	entries, _ := os.ReadDir(filepath.Join(v.Root, Projects)) // no registry, no projects
	var folders []string
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			folders = append(folders, entry.Name())
		}
	}
	return folders
}

// IsTemplate reports whether a path is, or lies in, one of the samples that
// starter vaults ship with.
func IsTemplate(path string) bool {
	for part := range strings.SplitSeq(strings.TrimSuffix(path, ".md"), "/") {
		if part == "_template" || part == "_example" || part == "_exemplo" {
			return true
		}
	}
	return false
}

// Has reports whether a file or folder exists.
func (v Vault) Has(path string) bool {
	_, err := os.Lstat(filepath.Join(v.Root, path))
	return err == nil
}

// Read returns a note by its path from the root, as the function Read does.
func (v Vault) Read(path string) (string, error) { return Read(v.Root, path) }
