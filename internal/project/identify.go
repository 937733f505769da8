package project

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/git"
)

// Scope says how much of a repository a folder inside it stands for.
type Scope int

// The scopes.
const (
	WholeRepository Scope = iota
	FolderIfMarked        // the folder alone, if it has a manifest of its own
	FolderAlone
)

// Site is a folder looked at as a possible project.
type Site struct {
	Root      string
	Aliases   []string
	repo      *git.Repo // nil for a plain folder
	subfolder string
}

// CheckFolder says in a user's words why dir is no folder to work in.
func CheckFolder(dir string) error {
	switch info, err := os.Stat(dir); {
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("%s does not exist; name a project's folder", dir)
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s is a file; name a project's folder", dir)
	default:
		return err
	}
}

// Survey finds the project root that dir stands for.
func Survey(ctx context.Context, dir, home string, scope Scope) (Site, error) {
	if err := CheckFolder(dir); err != nil {
		return Site{}, err
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return Site{}, err
	}
	entries, err := os.ReadDir(resolved)
	if err != nil {
		return Site{}, err
	}
	site := Site{Root: resolved}
	switch repo, err := git.Open(ctx, resolved); {
	case errors.Is(err, git.ErrNotRepository):
	case err != nil:
		return Site{}, err
	default:
		site.repo = &repo
		// A home folder kept in git does not make one project of all that lies in it.
		if scope == FolderAlone || scope == FolderIfMarked && Marked(entries) || OffLimits(repo.Top, home) {
			site.subfolder, _ = Below(repo.Top, resolved)
		}
		if err := site.findCheckouts(ctx); err != nil {
			return Site{}, err
		}
	}
	site.addSpelling(dir)
	return site, nil
}

func (s *Site) findCheckouts(ctx context.Context) error {
	tops, err := s.repo.Checkouts(ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(tops, s.repo.Top) {
		tops = append(tops, s.repo.Top)
	}
	for _, top := range tops {
		s.Aliases = append(s.Aliases, filepath.Join(top, s.subfolder))
	}
	first := max(0, slices.IndexFunc(s.Aliases, exists))
	s.Root = s.Aliases[first]
	s.Aliases = slices.Delete(s.Aliases, first, first+1)
	return nil
}

// addSpelling keeps the way by which dir reaches the root through a symlink,
// since an agent may record its working directory that way.
func (s *Site) addSpelling(dir string) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if resolved, _ := filepath.EvalSymlinks(dir); resolved == s.Root && dir != s.Root {
			s.Aliases = append(s.Aliases, dir)
			return
		}
	}
}

// Superproject returns the work tree of which the site is a submodule, or "".
func (s Site) Superproject(ctx context.Context) (string, error) {
	if s.repo == nil {
		return "", nil
	}
	out, err := git.Run(ctx, s.repo.Top, "rev-parse", "--show-superproject-working-tree")
	return strings.TrimSuffix(string(out), "\n"), err
}

func (s Site) origin(ctx context.Context) (Origin, error) {
	if s.repo == nil {
		return Origin{}, nil
	}
	first, err := s.repo.FirstCommit(ctx)
	if err != nil {
		return Origin{}, err
	}
	origin := Origin{FirstCommit: first, Subfolder: s.subfolder}
	if url, err := git.Run(ctx, s.repo.Top, "config", "--get", "remote.origin.url"); err == nil {
		origin.Remote = shortHash(plainRemote(string(url)))
	}
	return origin, nil
}

// descendsFrom reports whether the site can be the repository that origin describes.
func (s Site) descendsFrom(ctx context.Context, origin Origin) bool {
	if s.repo == nil || origin.FirstCommit == "" {
		return true
	}
	_, err := git.Run(ctx, s.repo.Top, "cat-file", "-e", origin.FirstCommit)
	return err == nil
}

// Same reports whether two origins are of one repository. Repositories made
// from one template share a first commit, but not a remote.
func (o Origin) Same(other Origin) bool {
	if o.FirstCommit == "" || o.Subfolder != other.Subfolder {
		return false
	}
	if o.Remote != "" && other.Remote != "" {
		return o.Remote == other.Remote
	}
	return o.FirstCommit == other.FirstCommit
}

// plainRemote reduces the SSH and HTTPS spellings of a remote to one.
func plainRemote(url string) string {
	url = strings.ToLower(strings.TrimSpace(url))
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	url = url[strings.LastIndex(url, "@")+1:]
	return strings.TrimSuffix(strings.TrimSuffix(strings.Replace(url, ":", "/", 1), "/"), ".git")
}

func shortHash(parts ...string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// IsMissing reports whether there is no file at a path, not even a broken link.
func IsMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, os.ErrNotExist)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}
