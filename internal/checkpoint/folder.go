package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

const (
	contextName = "CONTEXT.md"
	projectsDir = "projects" // holds one folder for each project of a shared repository
)

// tree reads below a checkout, and follows no link out of it.
type tree struct {
	*os.Root
	faults []error
}

func openTree(dir string) (*tree, error) {
	root, err := os.OpenRoot(dir)
	return &tree{Root: root}, err
}

func (t *tree) read(name string) (string, error) { return markdown.ReadIn(t.Root, name) }

// optional reads a file that the report can do without.
func (t *tree) optional(name string) (text string, found bool) {
	text, err := t.read(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.faults = append(t.faults, err)
	}
	return text, err == nil
}

// names lists a folder, sorted. A missing one is empty.
func (t *tree) names(dir string) []string {
	folder, err := t.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(-1) // what could be read will do
	slices.Sort(names)
	return names
}

// spelling returns the one of names that is name in any case, or "".
func spelling(names []string, name string) string {
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) }); i >= 0 {
		return names[i]
	}
	return ""
}

// folder is one project's folder.
type folder struct {
	*tree
	dir    string // below the checkout
	file   string // the context file, below dir; "" if there is none
	text   string
	claims []claim
}

// asides are folders that hold the notes of the project above them.
var asides = []string{".planning", ".claude", "docs"}

// findFolder goes up from a folder or a context file to the nearest project.
func (t *tree) findFolder(from string, local *time.Location) (folder, error) {
	rel, _ := project.Below(t.Name(), from)
	dir := path.Clean(rel)
	if info, err := t.Stat(dir); err == nil && !info.IsDir() {
		f := folder{tree: t, dir: path.Dir(dir), file: path.Base(dir)}
		if slices.Contains(asides, path.Base(f.dir)) {
			f.dir, f.file = path.Dir(f.dir), path.Join(path.Base(f.dir), f.file)
		}
		err := f.load(local)
		return f, err
	}
	for ; ; dir = path.Dir(dir) {
		if slices.Contains(asides, path.Base(dir)) && path.Base(path.Dir(dir)) != projectsDir {
			continue
		}
		f, err := t.contextIn(dir, local)
		_, listed := f.indexEntry()
		if err != nil || f.file != "" || listed || dir == "." {
			return f, err
		}
	}
}

// contextIn prefers a file that has a "Last session" to a CONTEXT.md that has none.
func (t *tree) contextIn(dir string, local *time.Location) (folder, error) {
	best := folder{tree: t, dir: dir}
	for _, sub := range append([]string{""}, asides...) {
		names := t.names(path.Join(dir, sub))
		for _, name := range []string{contextName, "STATE.md", "context-snapshot.md"} {
			spelt := spelling(names, name)
			if spelt == "" {
				continue
			}
			f := folder{tree: t, dir: dir, file: path.Join(sub, spelt)}
			err := f.load(local)
			if len(f.claims) > 0 {
				return f, nil
			}
			if sub == "" && name == contextName {
				if best = f; err != nil {
					return f, err
				}
			}
		}
	}
	return best, nil
}

func (f *folder) load(local *time.Location) (err error) {
	f.text, err = f.read(path.Join(f.dir, f.file))
	f.claims = readClaims(f.text, local)
	return err
}

// projects lists those in the folder, or in its projects folder.
func (f folder) projects() (ids []string) {
	shared := f.dir
	if path.Base(shared) != projectsDir {
		shared = path.Join(shared, projectsDir)
	}
	for _, id := range f.names(shared) {
		if spelling(f.names(path.Join(shared, id)), contextName) != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// listing is a project's entry in projects/index.yaml.
type listing struct {
	ID     string `yaml:"id"`
	Status string `yaml:"status"`
}

// indexEntry takes an index that does not parse as none: the file is another tool's.
func (f folder) indexEntry() (listing, bool) {
	if path.Base(path.Dir(f.dir)) != projectsDir {
		return listing{}, false
	}
	text, _ := f.read(path.Join(path.Dir(f.dir), "index.yaml"))
	var index struct {
		Projects []listing `yaml:"projects"`
	}
	if yaml.Unmarshal([]byte(text), &index) != nil {
		_ = yaml.Unmarshal([]byte(text), &index.Projects)
	}
	if i := slices.IndexFunc(index.Projects, func(l listing) bool { return l.ID == path.Base(f.dir) }); i >= 0 {
		return index.Projects[i], true
	}
	return listing{}, false
}

// completed reports whether the index, or the lines above the file's first
// section, say that the project is over.
func (f folder) completed(hasClaim bool) bool {
	entry, _ := f.indexEntry()
	status := entry.Status
	for line := range markdown.Lines(f.text) {
		if level, _ := markdown.Heading(line.Text); level > 1 {
			break
		}
		if value, ok := valueOf(line.Text, "status", ""); ok && line.Kind == markdown.Prose {
			status = cmp.Or(status, value)
		}
		if _, ok := valueOf(line.Text, "completed", ""); ok && !hasClaim {
			return true
		}
	}
	status = strings.ToLower(strings.Trim(status, markup))
	return status == "completed" || status == "archived"
}

// HasContext reports whether a folder holds a context file.
func HasContext(dir string) bool {
	t, err := openTree(dir)
	if err != nil {
		return false
	}
	defer t.Close()
	f, _ := t.contextIn(".", time.UTC) // Check reports a fault
	return f.file != ""
}

// Find resolves what a user names from dir: nothing, a folder, a context file,
// or an id in a projects folder there or above.
func Find(dir, name string) (found string, isFile bool, err error) {
	candidates := []string{filepath.Join(dir, name)}
	if filepath.IsAbs(name) {
		candidates[0] = name
	} else if name != "" {
		for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
			candidates = append(candidates, filepath.Join(at, projectsDir, name))
			if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
				break
			}
		}
	}
	for _, candidate := range candidates {
		if info, err := os.Stat(candidate); err == nil && info.IsDir() {
			return project.Resolve(candidate), false, nil
		} else if err == nil {
			return filepath.Join(project.Resolve(filepath.Dir(candidate)), filepath.Base(candidate)), true, nil
		}
	}
	return "", false, fmt.Errorf("%s: no such folder, file or project", cmp.Or(name, dir))
}
