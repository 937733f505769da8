package tasks

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// List is the work that a project's task files state.
type List struct {
	Documents []Document // those that hold tasks, open or done; the shallowest first
	Faults    []error    // one for each file that could not be read, naming it
}

// Open returns the open tasks of all documents, in file order.
func (l List) Open() []Task {
	var open []Task
	for _, d := range l.Documents {
		open = append(open, d.Open...)
	}
	return open
}

// Read parses those of a project's files that Select picks. The files are
// relative to root, as project.Files lists them.
func Read(root string, files, patterns []string) List {
	var list List
	selected := Select(files, patterns)
	if len(selected) == 0 {
		return list
	}
	dir, err := os.OpenRoot(root)
	if err != nil {
		return List{Faults: []error{err}}
	}
	defer dir.Close()
	seen := map[string]bool{} // a copy of a file, or a link to it, adds no work
	for _, file := range selected {
		text, err := markdown.ReadIn(dir, file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			list.Faults = append(list.Faults, err)
		}
		if err != nil || seen[text] {
			continue
		}
		seen[text] = true
		if d := Parse(file, text); len(d.Open)+len(d.Started)+d.Ticked > 0 {
			list.Documents = append(list.Documents, d)
		}
	}
	return list
}

// Select picks the task files, the shallowest first. A pattern matches a file's
// name in any case or, if it holds a slash, its whole path.
func Select(files, patterns []string) []string {
	var selected []string
	for _, file := range files {
		lower := strings.ToLower(file)
		if slices.ContainsFunc(patterns, func(pattern string) bool { return matches(strings.ToLower(pattern), lower) }) {
			selected = append(selected, file)
		}
	}
	slices.SortFunc(selected, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	})
	return selected
}

func matches(pattern, file string) bool {
	if ext := path.Ext(pattern); ext == ".md" && !strings.HasSuffix(file, ext) {
		return false // most files; spares the slower match
	}
	pattern = strings.TrimPrefix(pattern, "**/")
	if strings.Contains(pattern, "/") {
		ok, _ := path.Match(path.Clean(pattern), file)
		return ok
	}
	ok, _ := path.Match(pattern, path.Base(file))
	return ok && !setAside(file)
}

// setAside reports whether a file's place or name says that its tasks are not
// this project's present work.
func setAside(file string) bool {
	folder, name := path.Split(file)
	// A source folder may be called commands or agents too, and have a plain TODO.md.
	plain := (name == "todo.md" || name == "roadmap.md") && !strings.Contains("/"+folder, "/.")
	for part := range strings.SplitSeq(folder, "/") {
		switch strings.Trim(part, "._") {
		case "archive", "archives", "archived", "old", "attic", "backup", "backups", "deprecated", "done", "completed", "trash",
			"vendor", "vendored", "third_party", "third-party", "thirdparty", "node_modules", "site-packages", "pods",
			"testdata", "fixtures", "template", "templates", "issue_template", "versioned_docs", "worktrees":
			return true
		case "commands", "skills", "agents", "prompts", "rules", "steering", "workflows", "instructions":
			if !plain {
				return true
			}
		}
	}
	return slices.ContainsFunc(phraseOf(name).words(), func(word string) bool {
		return word == "template" || word == "archive" || word == "archived"
	})
}
