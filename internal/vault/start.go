package vault

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// Start plans the folders and files that make a folder a vault, with a
// registry if asked. What is already there stays as it is.
func (v Vault) Start(now time.Time, registry bool) (folders []string, edits []writer.Edit) {
	files := [][2]string{{Memory, MemorySeed + "\n## Active Projects\n"}, {Marker, markerPrefix + string(v.Dialect) + "\n"}}
	if registry {
		folders = []string{Projects, Decisions, Learnings}
		files = append(files, [2]string{MasterIndex, v.IndexSeed(Date(now))}, [2]string{CurrentState, StateSeed(Date(now))})
	}
	for _, file := range files {
		edit := v.Put(file[0], file[1])
		if file[0] == Marker && registry && !v.HasRegistry() {
			// The language may have been set since a plain `vault init`.
			edit = v.Merge(Marker, "", func(string, func(string) string) string { return file[1] })
		} else if v.Has(file[0]) {
			continue
		}
		edit.Target.MakeRoot = true
		edits = append(edits, edit)
	}
	return folders, edits
}

// StateSeed is how a new current-state.md starts.
func StateSeed(date string) string {
	return FrontMatter(date, []string{"memory", "state"}) + "# Current State\n"
}

// IndexHeader heads the table of projects.
func (d Dialect) IndexHeader() string {
	return d.Say("| Project | Registered |", "| Projeto | Registro |") + "\n|---|---|\n"
}

// IndexSeed is how a new MASTER-INDEX.md starts: with the projects that there are.
func (v Vault) IndexSeed(date string) string {
	seed := FrontMatter(date, []string{"index"}) + "# Master Index\n\n" + v.IndexHeader()
	for _, folder := range v.ProjectFolders() {
		seed += "| " + markdown.Pipes(v.ProjectLink(folder)) + " | — |\n"
	}
	return seed
}

// ProjectLink links to a project's hub or, if it has none, names its folder.
func (v Vault) ProjectLink(folder string) string {
	if hub := Projects + "/" + folder + "/" + v.DialectOf(folder).Hub(folder); v.Has(hub) {
		return Link(hub, folder)
	}
	return markdown.Code(Projects + "/" + folder + "/")
}

// LooksLike reports whether a folder shows any sign of being a vault.
func LooksLike(dir string) bool {
	return slices.ContainsFunc([]string{Memory, "SOUL.md", ".obsidian", "daily", "_memory", "_knowledge", Marker}, Vault{Root: dir}.Has)
}

// Within returns dir, unless that is a repository around one Second_Brain, as
// the starter templates are: then it returns the folder with SOUL.md and MEMORY.md.
func Within(dir string) string {
	if outer := (Vault{Root: dir}); outer.Has(Memory) || outer.Has("SOUL.md") || outer.HasRegistry() {
		return dir
	}
	var found []string
	for level, depth := []string{dir}, 0; depth < 2; depth++ {
		var below []string
		for _, parent := range level {
			entries, _ := os.ReadDir(parent) // what cannot be listed holds no vault for us
			for _, entry := range entries {
				if !entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || strings.Contains(strings.ToLower(entry.Name()), "template") {
					continue
				}
				inner := Vault{Root: filepath.Join(parent, entry.Name())}
				if below = append(below, inner.Root); inner.Has("SOUL.md") && inner.Has(Memory) {
					found = append(found, inner.Root)
				}
			}
		}
		level = below
	}
	if len(found) == 1 {
		return found[0]
	}
	return dir
}
