package writer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// neverWritten are the files in which people instruct their agents.
var neverWritten = []string{"CLAUDE.md", "AGENTS.md", "GEMINI.md", "SOUL.md", "USER.md", "HABITS.md", "HEARTBEAT.md"}

// NeverWritten reports whether a file of this name is refused wherever it lies.
func NeverWritten(name string) bool { return containsFold(neverWritten, name) }

const (
	vaultMemory    = "MEMORY.md"
	activeProjects = "Active Projects"
)

// site is a target with its symlinks resolved.
type site struct {
	root, path string
	link       bool // the target itself is a symlink
}

func (s site) abs() string { return filepath.Join(s.root, s.path) }

// resolve follows the symlinks of a path whose last elements may be missing.
func resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	if _, err := os.Lstat(path); err == nil {
		return "", fmt.Errorf("%s is a symlink to something that does not exist", path)
	}
	parent, err := resolve(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

func (r *run) resolvedRoot(t Target) string {
	root, known := r.roots[t.Root]
	if !known {
		var err error
		if root, err = resolve(t.Root); err != nil {
			root = filepath.Clean(t.Root) // locate reports the error
		}
		r.roots[t.Root] = root
	}
	return root
}

func (r *run) checkRoot(t Target) error {
	if !filepath.IsAbs(t.Root) {
		return fmt.Errorf("the folder %q is not an absolute path", t.Root)
	}
	_, err := os.Stat(t.Root)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !t.MakeRoot {
		return fmt.Errorf("the folder %s is missing; is it moved or not mounted?", t.Root)
	}
	return nil
}

// siteBelow resolves a path that must stay below a resolved root.
func siteBelow(root, path string) (site, error) {
	given := filepath.Join(root, path)
	if path = filepath.Clean(path); filepath.IsLocal(path) && linkless(root, path) {
		return site{root: root, path: path}, nil
	}
	resolved, err := resolve(given)
	if err != nil {
		return site{}, err
	}
	below, err := filepath.Rel(root, resolved)
	if err != nil || !filepath.IsLocal(below) {
		return site{}, fmt.Errorf("a symlink leads outside %s, to %s", root, resolved)
	}
	found := site{root: root, path: below}
	if resolved != given {
		info, err := os.Lstat(given)
		found.link = err == nil && info.Mode()&fs.ModeSymlink != 0
	}
	return found, nil
}

// linkless reports whether a local path exists below root, with no symlink on the way.
func linkless(root, path string) bool {
	for ; path != "."; path = filepath.Dir(path) {
		if info, err := os.Lstat(filepath.Join(root, path)); err != nil || info.Mode()&fs.ModeSymlink != 0 {
			return false
		}
	}
	return true
}

// locate resolves a target, and refuses one that is never written.
func (r *run) locate(t Target) (site, error) {
	if err := r.checkRoot(t); err != nil {
		return site{}, err
	}
	if !filepath.IsLocal(t.Path) || cleanPath(t.Path) == "" {
		return site{}, fmt.Errorf("%q is not a file below %s", t.Path, t.Root)
	}
	root, path := r.resolvedRoot(t), t.Path
	if t.Place == Settings {
		root, path = "/", t.Abs()
	}
	found, err := siteBelow(root, path)
	if err != nil {
		return site{}, err
	}
	for _, name := range []string{t.Abs(), found.abs()} {
		if base := filepath.Base(name); NeverWritten(base) {
			return site{}, fmt.Errorf("brainsyncd never writes a file named %s", base)
		}
		if containsFold(strings.Split(name, "/"), ".git") {
			return site{}, errors.New("brainsyncd does not write below .git")
		}
	}
	if t.Place == Settings {
		// Opening "/" as the root would need the right to list every folder on the way.
		found.root, found.path = filepath.Split(found.abs())
	} else if r.isAgentSettings(found.abs()) {
		return site{}, errors.New("an agent's settings change only through brainsyncd setup")
	}
	return found, nil
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// isAgentSettings also knows the files behind symlinks, which may lie in a
// project of dotfiles.
func (r *run) isAgentSettings(path string) bool {
	if r.paths.Home == "" {
		return false
	}
	return slices.ContainsFunc([]string{
		filepath.Join(r.paths.Home, ".claude.json"), filepath.Join(r.paths.Claude, ".claude.json"),
		filepath.Join(r.paths.Claude, "settings.json"), filepath.Join(r.paths.Gemini, "settings.json"),
		filepath.Join(r.paths.Codex, "config.toml"), filepath.Join(r.paths.Codex, "hooks.json"),
	}, func(settings string) bool {
		mayBe := strings.EqualFold(filepath.Base(settings), filepath.Base(path)) || r.isLink(settings)
		return mayBe && strings.EqualFold(r.resolvedRoot(Target{Root: settings}), path)
	})
}

func (r *run) isLink(path string) bool {
	link, known := r.links[path]
	if !known {
		info, err := os.Lstat(path)
		link = err == nil && info.Mode()&fs.ModeSymlink != 0
		r.links[path] = link
	}
	return link
}

// checkAliases refuses a file to which a never-written name links, from beside
// it or from the root.
func (s site) checkAliases() error {
	for _, dir := range slices.Compact([]string{s.root, filepath.Dir(s.abs())}) {
		for _, name := range neverWritten {
			if s.isReachedBy(filepath.Join(dir, name)) {
				return fmt.Errorf("%s is a link to this file, and brainsyncd never writes that", name)
			}
		}
	}
	return nil
}

func (s site) isReachedBy(path string) bool {
	own, err := os.Stat(s.abs())
	if err != nil {
		to, err := os.Readlink(path)
		return err == nil && (to == s.abs() || filepath.Join(filepath.Dir(path), to) == s.abs())
	}
	other, err := os.Stat(path)
	return err == nil && os.SameFile(own, other)
}

// checkVaultMemory refuses a change to MEMORY.md outside its one section.
func (d *draft) checkVaultMemory() error {
	isMemory := containsFold([]string{filepath.Base(d.target.Path), filepath.Base(d.site.path)}, vaultMemory) ||
		d.site.isReachedBy(filepath.Join(d.site.root, vaultMemory))
	if !isMemory || d.target.Place == Memory || d.creates() {
		return nil
	}
	if file := d.run.ledger.record(d.run.fileKey(d.target)); d.removes() && file.Hash == d.before.print() {
		return nil
	}
	if d.removes() || outsideActiveProjects(d.before.data) != outsideActiveProjects(d.after.data) {
		return fmt.Errorf("brainsyncd changes %s only under \"## %s\"", vaultMemory, activeProjects)
	}
	return nil
}

// outsideActiveProjects is the text around the section, less what has to be
// added to the end of a file before a section can follow.
func outsideActiveProjects(data string) string {
	above, below := plain(data), ""
	if section, found := markdown.FindSection(above, activeProjects); found {
		above, below = above[:section.Start], above[section.End:]
	}
	return strings.TrimRight(above+closer(above, len(above)), " \t\r\n") + "\x00" + below
}
