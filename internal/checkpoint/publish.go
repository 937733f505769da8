package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// Publish commits a context file whose date is right and not yet committed,
// and no other file; with push, it then pushes the branch. It notes in
// r.Action how far it came.
//
// Call it in the user's own process: hooks, signing and the remote need their
// terminal and their keys, which the daemon does not have.
func Publish(ctx context.Context, r *Report, push bool) error {
	if r.Verdict != Fresh && !r.Action.Fixed {
		return nil
	}
	repo, err := git.Open(ctx, r.Folder)
	if err != nil {
		return err
	}
	file, inside := project.Below(repo.Top, project.Resolve(filepath.Join(r.Folder, r.Context.File)))
	if !inside {
		return fmt.Errorf("%s is a link out of the repository, so it cannot be committed", r.Context.File)
	}
	p := publisher{ctx, repo, file, r}
	if p.dateChanged() {
		if err := p.commit(); err != nil {
			return fmt.Errorf("%s is corrected but not committed: %s", file, redact.String(err.Error()))
		}
	}
	if !push || !r.Action.Committed && p.ask("log", "-1", "--format=%s") != digest.DateCorrection+file {
		return nil
	}
	if err := p.push(); err != nil {
		return fmt.Errorf("%s is committed but not pushed: %s", file, redact.String(err.Error()))
	}
	return nil
}

type publisher struct {
	ctx    context.Context
	repo   git.Repo
	file   string // below the repository's top
	report *Report
}

// ask returns git's answer, or "" if it has none.
func (p publisher) ask(args ...string) string {
	out, err := git.Run(p.ctx, p.repo.Top, args...)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

func (p publisher) run(args ...string) error {
	_, err := git.RunAsUser(p.ctx, p.repo.Top, args...)
	return err
}

// dateChanged reports whether the file's date differs from the committed one.
func (p publisher) dateChanged() bool {
	local := p.report.Now.Location()
	committed := readClaims(markdown.Decode([]byte(p.ask("cat-file", "blob", "HEAD:"+p.file))), local)
	if len(committed) == 0 {
		return true
	}
	if p.report.Action.Fixed {
		return day(governing(committed).date.at.In(local)) != day(p.report.LastCommit.Time)
	}
	return governing(committed).said() != p.report.Context.Said
}

func (p publisher) commit() error {
	if operation := p.repo.Operation(); operation != "" {
		return fmt.Errorf("a %s is under way", operation)
	}
	action, pathspec := &p.report.Action, ":(literal)"+p.file
	tracked := p.ask("ls-files", "--", pathspec) != ""
	if !tracked && p.ask("check-ignore", "--", p.file) != "" {
		return errors.New("git ignores it")
	}
	if action.DryRun {
		action.Committed = true
		return nil
	}
	if !tracked {
		if err := p.run("add", "--intent-to-add", "--", pathspec); err != nil {
			return err
		}
	}
	if err := p.run("commit", "--quiet", "--only", "--message", digest.DateCorrection+p.file, "--", pathspec); err != nil {
		if !tracked {
			err = errors.Join(err, p.run("rm", "--quiet", "--cached", "--", pathspec))
		}
		return err
	}
	action.Committed, action.Commit = true, p.ask("rev-parse", "--short", "HEAD")
	return nil
}

// push names the branch, so that no setting sends others along.
func (p publisher) push() error {
	branch := p.ask("symbolic-ref", "--quiet", "HEAD")
	if branch == "" {
		return errors.New("no branch is checked out")
	}
	remote := p.ask("for-each-ref", "--format=%(push:remotename)", branch)
	if remotes := strings.Fields(p.ask("remote")); len(remotes) == 1 {
		remote = cmp.Or(remote, remotes[0])
	} else if slices.Contains(remotes, "origin") {
		remote = cmp.Or(remote, "origin")
	}
	if remote == "" {
		return errors.New("the branch has no remote to push to")
	}
	action := &p.report.Action
	unpushed, _ := strconv.Atoi(p.ask("rev-list", "--count", "HEAD", "--not", "--remotes="+remote)) // only for the report
	if action.DryRun && action.Committed {
		unpushed++
	}
	if unpushed == 0 && !action.Committed {
		return nil
	}
	if !action.DryRun {
		if err := p.run("push", "--quiet", "--no-follow-tags", "--", remote, branch); err != nil {
			return err
		}
	}
	action.Pushed, action.Earlier = redact.String(remote), max(0, unpushed-1)
	return nil
}
