// Package checkpoint verifies what a project's CONTEXT.md says of its last
// session against git, and gathers what is needed to carry on from there.
package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

// Verdict is how "Last session" compares with git, by local calendar day.
type Verdict string

// The verdicts.
const (
	Fresh   Verdict = "fresh"
	Stale   Verdict = "stale" // git has a later session
	Ahead   Verdict = "ahead" // later than git's last session
	Unknown Verdict = "unknown"
)

const maxText = 120

// Report is one checkpoint. Its text is redacted, and its files are relative to Folder.
type Report struct {
	Verdict Verdict   `json:"verdict"`
	Reason  string    `json:"reason"` // one sentence, without its full stop
	Now     time.Time `json:"now"`
	Zone    string    `json:"zone"`
	Folder  string    `json:"folder"`            // absolute
	Project string    `json:"project,omitempty"` // Folder below the repository's top

	Context     *Context `json:"context,omitempty"`
	LastCommit  *Commit  `json:"last_commit,omitempty"` // the newest that counts as a session
	Interval    string   `json:"interval,omitempty"`    // since LastCommit
	Commits     []Commit `json:"commits,omitempty"`     // the newest ten
	Passed      []Passed `json:"passed_over,omitempty"` // newer than LastCommit, and no sessions
	Uncommitted []string `json:"uncommitted,omitempty"` // read only when the date is ahead

	SessionLog *Entry     `json:"session_log,omitempty"`
	Reference  *Reference `json:"reference,omitempty"`
	Plans      []Plan     `json:"plans,omitempty"`
	InProgress []Task     `json:"in_progress,omitempty"`
	Next       *Task      `json:"next,omitempty"`
	Projects   []string   `json:"projects,omitempty"` // those below Folder, if it has no context file

	Action Action `json:"action,omitzero"`
}

// Context is what the context file says.
type Context struct {
	File        string `json:"file"`
	Line        int    `json:"line,omitempty"`
	Said        string `json:"said,omitempty"`
	LastSession string `json:"last_session,omitempty"` // the local day
	Unreadable  bool   `json:"unreadable,omitempty"`   // Said is meant as a date, and is ambiguous or none
}

// Action is what was done about a stale date or, in a dry run, would be.
type Action struct {
	DryRun    bool   `json:"dry_run,omitempty"`
	Fixed     bool   `json:"fixed,omitempty"`
	Committed bool   `json:"committed,omitempty"`
	Commit    string `json:"commit,omitempty"`
	Pushed    string `json:"pushed,omitempty"`  // the remote
	Earlier   int    `json:"earlier,omitempty"` // unpushed commits that went along
}

// Input says what to check.
type Input struct {
	Root string // the checkout, with symlinks resolved
	From string // a folder at or below Root, or a context file there
	Now  time.Time
	AsOf bool // leave out what came after Now
}

// Check reads the project that holds in.From. Warnings name files that could
// not be read; an error means that there is no report.
func Check(ctx context.Context, in Input) (r Report, warnings []error, err error) {
	r = Report{Verdict: Unknown, Now: in.Now.Truncate(time.Second)}
	r.Zone, _ = in.Now.Zone()
	root, err := openTree(in.Root)
	if err != nil {
		return r, nil, err
	}
	defer root.Close()
	f, err := root.findFolder(in.From, in.Now.Location())
	if err != nil {
		return r, nil, err
	}
	r.Folder = filepath.Join(in.Root, f.dir)
	log := f.sessionLog(in)
	if len(log) > 0 {
		r.SessionLog = &log[0]
	}
	f.readDocuments(&r)

	repo, err := git.Open(ctx, r.Folder)
	inGit := err == nil
	if !inGit && !errors.Is(err, git.ErrNotRepository) && !errors.Is(err, exec.ErrNotFound) {
		return r, nil, err
	}
	h := history{top: repo.Top, contextFile: f.file, log: log, in: in}
	if inGit {
		h.folder, _ = project.Below(repo.Top, r.Folder)
		if err := h.read(ctx, &r); err != nil {
			return r, nil, err
		}
		r.Project = h.folder
	}
	switch dated := r.readClaim(f); {
	case dated && inGit:
		if err := r.judge(ctx, h); err != nil {
			return r, nil, err
		}
	case dated:
		r.Reason = f.file + ` "Last session" cannot be verified, as the project is not in git`
	}
	return r, root.faults, nil
}

// readClaim reports whether the folder states a date that is to be verified.
func (r *Report) readClaim(f folder) bool {
	if f.file == "" {
		r.Reason, r.Projects = "No CONTEXT.md here to compare with git", f.projects()
		return false
	}
	r.Context, r.Reason = &Context{File: f.file}, f.file+` states no "Last session" date to compare with git`
	if len(f.claims) > 0 {
		c := governing(f.claims)
		r.Context.Line, r.Context.Said = c.line, c.said()
		if err := c.fault(); err != nil {
			r.Context.Unreadable, r.Reason = true, fmt.Sprintf(`%s:%d: "Last session" %v`, f.file, c.line, err)
		} else if c.err == nil {
			r.Context.LastSession = day(c.date.at.In(r.Now.Location()))
		}
	}
	if f.completed(r.Context.Line > 0) {
		r.Reason = "The project is marked completed, so " + f.file + " is not compared with git"
		return false
	}
	return r.Context.LastSession != ""
}

func (r *Report) judge(ctx context.Context, h history) error {
	file, claimed := r.Context.File, r.Context.LastSession
	matched := file + ` "Last session" matched git log — cache was fresh`
	// A session that only updated the notes left a commit of that day, too.
	noted := slices.ContainsFunc(r.Passed, func(p Passed) bool { return p.Why == ContextOnly && slices.Contains(p.days, claimed) })
	switch {
	case r.LastCommit == nil && noted, r.LastCommit != nil && claimed == day(r.LastCommit.Time):
		r.Verdict, r.Reason = Fresh, matched
		return nil
	case r.LastCommit == nil:
		r.Reason = fmt.Sprintf(`%s "Last session" (%s) cannot be verified, as no commit counts as a session`, file, claimed)
		return nil
	case claimed < day(r.LastCommit.Time):
		r.Verdict, r.Reason = Stale, fmt.Sprintf("%s is stale; the real last session was on %s", file, day(r.LastCommit.Time))
		return nil
	}
	work, err := h.uncommitted(ctx)
	switch r.Verdict, r.Uncommitted = Ahead, work; {
	case claimed > day(r.Now):
		r.Reason = file + " names a day that has not come yet"
	case len(work) > 0:
		r.Reason = fmt.Sprintf("%s is ahead of git, with uncommitted work in %s", file, markdown.OneLine(markdown.FirstFew(work, 3)))
	case noted:
		r.Verdict, r.Reason = Fresh, matched
	default:
		r.Reason = file + " is ahead of git and no work is uncommitted: the date is wrong, or that session left no commit on this branch"
	}
	return err
}

// Interval is rounded as people say it.
func Interval(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "under a minute"
	case d < time.Hour:
		return "~" + markdown.Count(int(d/time.Minute), "minute")
	case d < 48*time.Hour:
		return "~" + markdown.Count(int(d.Round(time.Hour)/time.Hour), "hour")
	default:
		return "~" + markdown.Count(int((d+12*time.Hour)/(24*time.Hour)), "day")
	}
}
