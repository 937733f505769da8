package gitlog

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// Refs says where a project's history stands. Each hash is the id of a Commit
// event, so for a folder in a larger repository it names the last first-parent
// commit that touched the folder.
type Refs struct {
	Default    string // the default branch's name
	DefaultTip string // of the local branch or the remote one, whichever moved last
	Branch     string // what is checked out; "" when detached
	Head       string
	Tag        Tag // the tag on the newest tagged commit
}

// Tag is a tag and the commit it names.
type Tag struct {
	Name   string
	Commit string
	Time   time.Time // the commit's
}

// ReadRefs reads a project's refs, as a rule with one git process. Without git
// or before the first commit they are empty.
func ReadRefs(ctx context.Context, p project.Project) (Refs, error) {
	listing, err := listRefs(ctx, p.Root)
	if err != nil || len(listing) == 0 {
		return Refs{}, err
	}
	return parseRefs(ctx, p.Root, listing).within(ctx, p)
}

// Prefetch asks git what Scan and ReadRefs will, so that a context that
// remembers has the answer ready.
func Prefetch(ctx context.Context, p project.Project) { _, _ = listRefs(ctx, p.Root) }

const (
	branchPrefix = "refs/heads/"
	remotePrefix = "refs/remotes/"
)

// usualDefaults stand in, in this order, where no remote names its default branch.
var usualDefaults = []string{"main", "master", "trunk", "develop"}

// listRefs asks log rather than for-each-ref, which knows no detached HEAD.
func listRefs(ctx context.Context, root string) ([]byte, error) {
	args := []string{
		"log", "--no-walk", "--ignore-missing", "--encoding=UTF-8", "--format=%H%x00%ct%x00%P%x00%D", "--decorate=full",
		"--decorate-refs=HEAD", "--decorate-refs=refs/heads", "--decorate-refs=refs/remotes", "--decorate-refs=refs/tags",
		"--exclude=refs/*", "--all", // leaves the HEAD of each checkout
		"--branches", "--tags", "--remotes=*/HEAD",
	}
	for _, name := range usualDefaults {
		args = append(args, "--remotes=*/"+name)
	}
	out, err := git.Ask(ctx, root, append(args, "--")...)
	if errors.Is(err, git.ErrNotRepository) || errors.Is(err, exec.ErrNotFound) {
		return nil, nil
	}
	return out, err
}

// tip is a commit that a ref names.
type tip struct {
	hash    string
	time    int64
	parents []string
}

// refTable is the whole repository's Refs, and the tips whose history we record.
type refTable struct {
	Refs
	named    map[string]tip // by full ref name
	branches []string       // tips of the local branches and the remote default branch
	detached []string
}

func parseRefs(ctx context.Context, root string, listing []byte) refTable {
	table := refTable{named: map[string]tip{}}
	for line := range strings.Lines(string(listing)) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\x00"); len(fields) == 4 {
			seconds, _ := strconv.ParseInt(fields[1], 10, 64) // git prints a broken date as nothing
			table.note(tip{fields[0], seconds, strings.Fields(fields[2])}, fields[3])
		}
	}
	remote := table.mainRemote()
	table.Default = table.defaultName(ctx, root, remote)
	local, fetched := table.named[branchPrefix+table.Default], table.named[remote+table.Default]
	table.DefaultTip = cmp.Or(local.hash, fetched.hash, table.Head)
	if fetched.hash != "" {
		table.branches = append(table.branches, fetched.hash)
		if fetched.time > local.time || slices.Contains(fetched.parents, local.hash) {
			table.DefaultTip = fetched.hash
		}
	}
	return table
}

func (t *refTable) note(at tip, decorations string) {
	explained := false // by a ref that listRefs asks for; else it is another checkout's HEAD
	for name := range strings.SplitSeq(decorations, ", ") {
		if branch, ok := strings.CutPrefix(name, "HEAD -> "); ok {
			t.Head, t.Branch, name = at.hash, strings.TrimPrefix(branch, branchPrefix), branch
		}
		switch tag, isTag := strings.CutPrefix(name, "tag: refs/tags/"); {
		case name == "HEAD":
			t.Head = at.hash
			t.detached = append(t.detached, at.hash)
			explained = true
		case isTag:
			t.noteTag(Tag{redact.String(tag), at.hash, time.Unix(at.time, 0)})
			explained = true
		case strings.HasPrefix(name, branchPrefix):
			t.named[name] = at
			t.branches = append(t.branches, at.hash)
			explained = true
		case strings.HasPrefix(name, remotePrefix):
			t.named[name] = at
			explained = explained || path.Base(name) == "HEAD" || slices.Contains(usualDefaults, path.Base(name))
		}
	}
	if !explained {
		t.detached = append(t.detached, at.hash)
	}
}

// noteTag keeps the newer tag. On one commit, v1.2.0 beats v1.2.0-rc1, v1 and "latest".
func (t *refTable) noteTag(tag Tag) {
	precision := func(name string) int {
		release, _, _ := strings.Cut(path.Base(name), "-")
		return strings.Count(release, ".")
	}
	old := t.Tag
	if old.Name == "" || cmp.Or(
		tag.Time.Compare(old.Time),
		cmp.Compare(precision(tag.Name), precision(old.Name)),
		cmp.Compare(strings.Count(old.Name, "-"), strings.Count(tag.Name, "-")),
		cmp.Compare(len(tag.Name), len(old.Name)),
		cmp.Compare(tag.Name, old.Name),
	) > 0 {
		t.Tag = tag
	}
}

// mainRemote returns the ref prefix of origin or, failing that, the first remote.
func (t *refTable) mainRemote() string {
	const origin = remotePrefix + "origin/"
	first := ""
	for _, name := range slices.Sorted(maps.Keys(t.named)) {
		if strings.HasPrefix(name, origin) {
			return origin
		}
		if rest, ok := strings.CutPrefix(name, remotePrefix); ok && first == "" {
			remote, _, _ := strings.Cut(rest, "/")
			first = remotePrefix + remote + "/"
		}
	}
	return cmp.Or(first, origin)
}

func (t *refTable) defaultName(ctx context.Context, root, remote string) string {
	var level []string // the remote's branches that stand where its HEAD does
	for name, at := range t.named {
		if branch, ok := strings.CutPrefix(name, remote); ok && branch != "HEAD" && at.hash == t.named[remote+"HEAD"].hash {
			level = append(level, branch)
		}
	}
	if len(level) == 1 {
		return level[0]
	}
	if len(level) > 1 {
		if out, err := git.Run(ctx, root, "symbolic-ref", "-q", remote+"HEAD"); err == nil {
			return strings.TrimPrefix(strings.TrimSpace(string(out)), remote)
		}
	}
	for _, name := range usualDefaults {
		if t.named[branchPrefix+name].hash != "" || t.named[remote+name].hash != "" {
			return name
		}
	}
	return t.Branch
}

// within returns the refs as the project sees them.
func (t refTable) within(ctx context.Context, p project.Project) (Refs, error) {
	refs := t.Refs
	if p.Origin.Subfolder == "" {
		return refs, nil
	}
	folder := newSubfolder(p.Root)
	for _, hash := range []*string{&refs.DefaultTip, &refs.Head, &refs.Tag.Commit} {
		var err error
		if *hash, err = folder.lastTouch(ctx, *hash); err != nil {
			return Refs{}, err
		}
	}
	return refs, nil
}
