package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/checkpoint"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/memory"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/source/gitlog"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript"
)

// CheckpointRequest asks for a checkpoint of the project nearest to call.Dir.
type CheckpointRequest struct {
	// Project is an id under projects/, or the path of a folder or a context file.
	Project string `json:"project,omitempty"`
	Fix     bool   `json:"fix,omitempty"` // correct a stale date
}

// CheckpointResult is a checkpoint. checkpoint.Render gives its text.
type CheckpointResult struct {
	checkpoint.Report
	Written
}

// Checkpoint is the operation of Engine.Checkpoint.
var Checkpoint = define("checkpoint", (*Engine).Checkpoint).repeatable()

// Checkpoint verifies the time, and CONTEXT.md's "Last session" against git.
func (e *Engine) Checkpoint(ctx context.Context, call Call, request CheckpointRequest) (CheckpointResult, error) {
	from, isFile, err := checkpoint.Find(call.Dir, request.Project)
	if err != nil {
		return CheckpointResult{}, err
	}
	if call.Dir = from; isFile {
		call.Dir = filepath.Dir(from)
	}
	j, err := e.beginInFolder(ctx, call, func(dir string) bool { return isFile || checkpoint.HasContext(dir) })
	if err != nil {
		return CheckpointResult{}, err
	}
	defer j.end()
	report, err := j.checkpoint(from)
	if err != nil {
		return CheckpointResult{}, err
	}
	j.warn(j.addAgentWork(&report))
	if report.Action.DryRun = call.DryRun; request.Fix {
		err = j.fixContext(&report)
	}
	return CheckpointResult{report, j.written()}, err
}

// checkpoint checks the project nearest to a resolved path, from git and the files alone.
func (j *job) checkpoint(from string) (checkpoint.Report, error) {
	report, warnings, err := checkpoint.Check(j.ctx, checkpoint.Input{Root: j.checkout, From: from, Now: j.now, AsOf: !j.call.AsOf.IsZero()})
	for _, warning := range warnings {
		j.warn(warning)
	}
	return report, err
}

// addAgentWork puts an active note, or the agent's current step, before the
// tasks that files state. The digest knows whether it has shipped since.
func (j *job) addAgentWork(r *checkpoint.Report) error {
	if !j.registered {
		j.warn(j.readLatestSession())
	} else if j.host == nil { // else the daemon has read them
		j.warn(j.readTranscripts())
	}
	plans, planErr := event.Collect(j.trace, event.Query{Kinds: []event.Kind{event.Plan}, Until: j.now, NewestFirst: true}, 1)
	noted, err := notes.Current(j.trace, j.now)
	if err = cmp.Or(planErr, err); err != nil {
		return err
	}
	if (len(plans) == 0 || len(plans[0].Items) == 0) && !slices.ContainsFunc(noted, func(n notes.Note) bool { return n.Kind == notes.Active }) {
		return nil
	}
	work, err := j.activeWork()
	if err != nil || work == nil {
		return err
	}
	folder, _ := project.Below(j.checkout, r.Folder)
	inFolder := func(rel string) bool { _, ok := project.Below(folder, rel); return ok }
	if folder != "" && !slices.ContainsFunc(work.Files, inFolder) && (len(plans) == 0 || plans[0].Session != work.Session || !inFolder(plans[0].Dir)) {
		return nil
	}
	var found []checkpoint.Task
	if len(work.Steps) > 0 {
		found = append(found, checkpoint.Task{Text: work.Steps[0], From: "the agent's task list, " + work.Touched.Format(time.DateOnly)})
	}
	if work.Basis == digest.Noted {
		found = append(found, checkpoint.Task{Text: work.Text, From: "noted " + work.Time.Format(time.DateOnly)})
	}
	r.InProgress = append(found, r.InProgress...)
	return nil
}

// readLatestSession reads Claude Code's newest transcript of an unregistered
// project. Nothing of it is kept, so reading all would take seconds each time.
func (j *job) readLatestSession() error {
	var latest string
	var written time.Time
	for _, dir := range []string{j.checkout, j.call.Dir} {
		folder := filepath.Join(j.paths.Claude, "projects", memory.Slug(dir))
		entries, _ := os.ReadDir(folder) // there is none before the first session
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".jsonl" && info.ModTime().After(written) {
				latest, written = filepath.Join(folder, entry.Name()), info.ModTime()
			}
		}
	}
	if latest == "" {
		return nil
	}
	_, err := transcript.Scan(j.ctx, transcript.Options{Paths: j.paths, Projects: project.Set{j.project}, Sink: j.data, Only: []string{latest}})
	return err
}

// activeWork is the digest's task in hand, without the cost of git status.
func (j *job) activeWork() (*digest.Work, error) {
	in := digest.Input{Trace: j.trace, Now: j.now, AsOf: !j.call.AsOf.IsZero()}
	if j.project.Origin.FirstCommit != "" {
		at := j.project
		at.Root = j.checkout
		refs, err := gitlog.ReadRefs(j.ctx, at)
		if err = cmp.Or(err, j.readGit()); err != nil {
			return nil, err
		}
		in.Git = &digest.Git{Default: refs.Default, DefaultTip: refs.DefaultTip, Head: refs.Head}
	}
	d, err := digest.Build(in)
	return d.Active, err
}

func (j *job) fixContext(r *checkpoint.Report) error {
	if r.Context != nil && r.Context.Unreadable {
		return errors.New(r.Reason)
	}
	if r.Verdict != checkpoint.Stale {
		return nil
	}
	folder, _ := project.Below(j.checkout, r.Folder)
	var err error
	r.Action.Fixed, err = j.rewrite("checkpoint --fix", path.Join(folder, r.Context.File), func(text string) (string, error) {
		return checkpoint.Correct(text, r.LastCommit.Time), nil
	})
	return err
}
