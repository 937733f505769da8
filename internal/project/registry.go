package project

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/brainsyncd/brainsyncd/internal/statefile"
)

const (
	registryFormat = 1
	// maxAliases bounds the worktrees remembered; agents make one for each task.
	maxAliases = 200
)

// Registry is the list of projects. It has a file of its own, so that it
// outlives a damaged store and a hook can read it while the daemon has that.
type Registry struct {
	Format     int `json:"format"`
	Registered Set `json:"projects"`
	// Dormant projects were removed, or written to without being registered.
	// They keep their ids, and so their history and their files, for a later add.
	Dormant Set `json:"dormant,omitempty"`
}

// LoadRegistry reads the registry. A missing file is an empty one.
func LoadRegistry(path string) (*Registry, error) {
	registry := &Registry{Format: registryFormat}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return registry, nil
	}
	if err != nil {
		return nil, err
	}
	if last := lastRead.Load(); last != nil && bytes.Equal(last.content, content) {
		return last.registry.clone(), nil
	}
	if err := json.Unmarshal(content, registry); err != nil {
		return nil, fmt.Errorf("%s: %w; mend it, or move it away and add your projects again", path, err)
	}
	if registry.Format > registryFormat {
		return nil, fmt.Errorf("%s has format %d and this brainsyncd reads up to format %d; upgrade brainsyncd", path, registry.Format, registryFormat)
	}
	lastRead.Store(&parsed{content, registry})
	return registry.clone(), nil
}

type parsed struct {
	content  []byte
	registry *Registry
}

// lastRead spares parsing the same bytes again, as one request reads the registry several times.
var lastRead atomic.Pointer[parsed]

func (r *Registry) clone() *Registry {
	own := &Registry{r.Format, slices.Clone(r.Registered), slices.Clone(r.Dormant)}
	for _, set := range []Set{own.Registered, own.Dormant} {
		for i := range set {
			set[i].Aliases = slices.Clone(set[i].Aliases)
		}
	}
	return own
}

// Save writes the registry if it differs from the file, and reports whether it did.
func (r *Registry) Save(path string) (bool, error) {
	content, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return false, err
	}
	content = append(content, '\n')
	if stored, _ := os.ReadFile(path); slices.Equal(stored, content) {
		return false, nil
	}
	return true, statefile.Write(path, content)
}

// ByID returns the project with that id.
func (s Set) ByID(id string) (Project, bool) {
	return s.find(func(p Project) bool { return p.ID == id })
}

// ByName returns the project with that name.
func (s Set) ByName(name string) (Project, bool) {
	return s.find(func(p Project) bool { return strings.EqualFold(p.Name, name) })
}

func (s Set) find(match func(Project) bool) (Project, bool) {
	if i := slices.IndexFunc(s, match); i >= 0 {
		return s[i], true
	}
	return Project{}, false
}

// Roots lists the projects' roots.
func (s Set) Roots() []string {
	roots := make([]string, len(s))
	for i, p := range s {
		roots[i] = p.Root
	}
	return roots
}

// Put stores p as registered or as dormant, in place of its earlier entry.
// A registered project whose root p has taken becomes dormant.
func (r *Registry) Put(p Project, registered bool) {
	into, other := &r.Dormant, &r.Registered
	if registered {
		into, other = other, into
		if ousted, ok := r.Registered.find(func(known Project) bool { return known.Root == p.Root && known.ID != p.ID }); ok {
			r.Put(ousted, false)
		}
	}
	same := func(known Project) bool { return known.ID == p.ID }
	*other = slices.DeleteFunc(*other, same)
	if i := slices.IndexFunc(*into, same); i >= 0 {
		(*into)[i] = p
	} else {
		*into = append(*into, p)
	}
}

// Recognise returns the project at a site, with its places brought up to date:
// a known one, also after a move or a new clone, or else a new one.
func (r *Registry) Recognise(ctx context.Context, site Site) (Project, error) {
	known := slices.Concat(r.Registered, r.Dormant)
	// Any checkout will do: a bare repository has no main one.
	here := func(p Project) bool { return p.Root == site.Root || slices.Contains(site.Aliases, p.Root) }
	p, found := known.find(func(p Project) bool { return here(p) && site.descendsFrom(ctx, p.Origin) })
	if !found || p.Origin.FirstCommit == "" {
		origin, err := site.origin(ctx)
		if err != nil {
			return Project{}, err
		}
		if !found {
			p, found = known.find(func(p Project) bool { return p.Origin.Same(origin) && (here(p) || !exists(p.Root)) })
		}
		if !found {
			others := slices.DeleteFunc(slices.Clone(r.Registered), here)
			p = Project{ID: known.freeID(origin, site.Root), Name: others.FreeName(site.name(), site.Root)}
		}
		p.Origin = origin
	}
	p.settleAt(site)
	return p, nil
}

// Resurvey returns the project with its present worktrees. It fails if its root holds another repository now.
func (p Project) Resurvey(ctx context.Context, home string) (Project, error) {
	scope := WholeRepository
	if p.Origin.Subfolder != "" {
		scope = FolderAlone
	}
	site, err := Survey(ctx, p.Root, home, scope)
	if err != nil {
		return p, err
	}
	found, err := (&Registry{Registered: Set{p}}).Recognise(ctx, site)
	if err == nil && found.ID != p.ID {
		err = errors.New("another repository is in this folder now; run `brainsyncd add` there to register it")
	}
	return found, err
}

func (p *Project) settleAt(site Site) {
	places := slices.Concat(p.Places(), site.Aliases, []string{site.Root})
	if !slices.Contains(site.Aliases, p.Root) || !exists(p.Root) {
		p.Root = site.Root
	}
	p.Aliases = nil
	for _, place := range places {
		if place != "" && place != p.Root && !slices.Contains(p.Aliases, place) {
			p.Aliases = append(p.Aliases, place)
		}
	}
	excess := len(p.Aliases) - maxAliases
	p.Aliases = slices.DeleteFunc(p.Aliases, func(place string) bool {
		if excess <= 0 || exists(place) {
			return false
		}
		excess--
		return true
	})
}

// name is the folder's, except that the worktrees of a bare repository are
// usually named after branches.
func (s Site) name() string {
	if s.repo == nil || s.subfolder != "" || s.repo.GitDir == s.repo.CommonDir || filepath.Dir(s.repo.CommonDir) == s.Root {
		return filepath.Base(s.Root)
	}
	if bare := filepath.Base(s.repo.CommonDir); !strings.HasPrefix(bare, ".") {
		return strings.TrimSuffix(bare, ".git")
	}
	return filepath.Base(filepath.Dir(s.repo.CommonDir))
}

func (s Set) freeID(origin Origin, root string) string {
	id := shortHash(origin.FirstCommit, origin.Subfolder, origin.Remote)
	if origin.FirstCommit == "" {
		id = shortHash(root)
	}
	for {
		if _, taken := s.ByID(id); !taken {
			return id
		}
		id = shortHash(id, root)
	}
}

// FreeName returns name or, if a project has it, one told apart by the parent of root.
func (s Set) FreeName(name, root string) string {
	qualified := filepath.Base(filepath.Dir(root)) + "-" + name
	for n := 1; ; n++ {
		if _, taken := s.ByName(name); !taken {
			return name
		}
		if name = qualified; n > 1 {
			name += "-" + strconv.Itoa(n)
		}
	}
}
