package watch

import (
	"path"
	"slices"
	"strings"
	"time"
)

// Project is the Root for a project's folder. Git decides what is ignored or,
// outside git, the rules for plain folders do. Commits, fetches and branch
// switches, in any of the repository's checkouts, come as Git hints.
//
// Inputs names the files that are hinted even if git ignores them, as it often
// does a private TODO.md. It may be nil, and does not reach into ignored folders.
func Project(dir string, inputs func(rel string) bool) Root {
	return Root{Path: dir, project: true, always: inputs}
}

// Vault is the Root for a folder of notes. Of what is hidden, only Obsidian's
// settings are watched, without its ever-changing window layout.
func Vault(dir string) Root {
	const settings = ".obsidian"
	hidden := func(rel string) bool { return strings.HasPrefix(path.Base(rel), ".") }
	return Root{
		Path: dir,
		Prune: without(func(rel string) bool {
			return hidden(rel) && rel != settings || path.Dir(rel) == settings || path.Base(rel) == "node_modules"
		}),
		Keep: func(rel string) bool { return !hidden(rel) && !strings.HasPrefix(rel, settings+"/workspace") },
	}
}

// Transcripts is the Root for the folder below which an agent keeps its logs.
func Transcripts(dir string) Root {
	return Root{
		Path:    dir,
		Prune:   without(func(rel string) bool { return path.Base(rel) == "tool-results" }),
		Keep:    func(rel string) bool { return slices.Contains([]string{".jsonl", ".json", ".zst"}, path.Ext(rel)) },
		Quiet:   300 * time.Millisecond,
		MaxWait: 3 * time.Second, // a busy agent never pauses
	}
}

// File is the Root for a single file, such as the settings, which editors
// replace rather than write.
func File(name string) Root {
	return Root{
		Path:  path.Dir(name),
		Prune: func([]string) []string { return nil },
		Keep:  func(rel string) bool { return rel == path.Base(name) },
		Quiet: 100 * time.Millisecond,
	}
}

func without(drop func(rel string) bool) func([]string) []string {
	return func(dirs []string) []string { return slices.DeleteFunc(dirs, drop) }
}
