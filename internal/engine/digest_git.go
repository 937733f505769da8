package engine

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/source/gitlog"
)

// gitState says where the checkout that is being worked in stands, and which
// that is. Outside git the state is nil.
func (j *job) gitState() (*digest.Git, string, error) {
	at := j.project
	at.Root = j.workplace()
	repo, ok, err := j.repo(at.Root)
	if !ok {
		return nil, at.Root, err
	}
	refs, err := gitlog.ReadRefs(j.ctx, at)
	if err != nil {
		return nil, at.Root, err
	}
	state := &digest.Git{Default: refs.Default, DefaultTip: refs.DefaultTip, Head: refs.Head, Operation: repo.Operation()}
	if refs.Tag.Name != "" && at.Origin.Subfolder == "" {
		state.Release = &digest.Release{Name: refs.Tag.Name, Time: refs.Tag.Time}
	}
	if at.Root == j.project.Root {
		state.Status, err = j.status()
	} else {
		state.Worktree = filepath.Base(repo.Top)
		state.Status, err = git.ReadStatus(j.ctx, at.Root)
	}
	if state.Status.Branch = redact.String(state.Status.Branch); err == nil {
		state.Status.Changes, err = j.eachFile(at.Root, state.Status.Changes)
	}
	if err == nil && refs.Head != refs.DefaultTip && refs.Head != "" && refs.DefaultTip != "" {
		state.Ahead, state.Behind, err = j.distance(refs.Head, refs.DefaultTip)
	}
	return state, at.Root, err
}

// workplace is the worktree that the call came from or, failing that, the one
// on the branch of the latest prompt.
func (j *job) workplace() string {
	if j.checkout != j.project.Root || len(j.project.Aliases) == 0 {
		return j.checkout
	}
	last, _ := event.Collect(j.trace, event.Query{Kinds: []event.Kind{event.Prompt}, Until: j.now, NewestFirst: true}, 1) // the digest reports a fault
	for _, place := range j.project.Aliases {
		gitDir, _ := git.LinkedDir(strings.TrimSuffix(place, "/"+j.project.Origin.Subfolder)) // only a linked worktree has one
		if gitDir == "" || len(last) == 0 {
			continue
		}
		if head, _ := markdown.ReadBytes(filepath.Join(gitDir, "HEAD")); string(head) == "ref: refs/heads/"+last[0].Branch+"\n" {
			return place
		}
	}
	return j.project.Root
}

// eachFile makes git's paths relative to root, and lists the files of each untracked folder.
func (j *job) eachFile(root string, changes []git.Change) ([]git.Change, error) {
	var files []git.Change
	var folders []string
	for _, c := range changes {
		c.Path = strings.TrimPrefix(c.Path, j.project.Origin.Subfolder+"/")
		if c.Path == "" || strings.HasSuffix(c.Path, "/") {
			folders = append(folders, ":(literal)./"+c.Path)
		} else {
			files = append(files, c)
		}
	}
	for some := range slices.Chunk(folders, 500) {
		out, err := git.Run(j.ctx, root, append([]string{"ls-files", "-z", "--others", "--exclude-standard", "--"}, some...)...)
		if err != nil {
			return nil, err
		}
		for _, file := range git.Fields(out) {
			files = append(files, git.Change{Path: file, State: git.Added})
		}
	}
	for i := range files {
		files[i].Path = redact.String(files[i].Path)
	}
	return files, nil
}

func (j *job) distance(head, tip string) (ahead, behind int, err error) {
	counts, err := cached(j, "digest/distance", head+tip, func() (counts [2]int, err error) {
		args := []string{"rev-list", "--count", "--left-right", head + "..." + tip, "--"}
		if j.project.Origin.Subfolder != "" {
			args = append(args, ".")
		}
		out, err := git.Run(j.ctx, j.project.Root, args...)
		if err == nil {
			_, err = fmt.Sscan(string(out), &counts[0], &counts[1])
		}
		return counts, err
	})
	return counts[0], counts[1], err
}

// repo finds the checkout that holds dir. It reports false where there is none, or no git.
func (j *job) repo(dir string) (git.Repo, bool, error) {
	repo, err := git.Open(j.ctx, dir)
	if errors.Is(err, git.ErrNotRepository) || errors.Is(err, exec.ErrNotFound) {
		return repo, false, nil
	}
	return repo, err == nil, err
}

// midOperation reports whether a merge, a rebase or the like is under way in the main checkout.
func (j *job) midOperation() (bool, error) {
	repo, inGit, err := j.repo(j.project.Root)
	return inGit && repo.Operation() != "", err
}
