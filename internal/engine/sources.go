package engine

import (
	"context"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/source/cortex"
	"github.com/brainsyncd/brainsyncd/internal/source/files"
	"github.com/brainsyncd/brainsyncd/internal/source/gitlog"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// catchUp brings the trace up to date before a command answers from it. It
// leaves out file changes, which cost a git status and feed no answer. A source
// that fails becomes a warning: the others still have something to say.
func (j *job) catchUp() {
	j.warn(j.readTranscripts())
	j.warn(j.readGit())
	j.warn(j.readCortex())
}

// readUnlessWatched reads transcripts and commits if there is no daemon to have done so.
func (e *Engine) readUnlessWatched(ctx context.Context, projects project.Set) {
	if e.host != nil {
		return
	}
	e.ReadTranscripts(ctx, nil)
	for _, p := range projects {
		e.Pass(ctx, p.ID, ReadGit)
	}
}

func (j *job) readGit() error {
	_, err := gitlog.Scan(j.ctx, j.project, j.data)
	return err
}

func (j *job) readCortex() error {
	_, err := cortex.Scan(j.ctx, j.project, j.data)
	return err
}

func (j *job) readFiles() error {
	ours, err := j.ours()
	if err == nil {
		_, err = files.Scan(j.ctx, j.project, j.data, j.status, ours, j.clock())
	}
	return err
}

// ours returns a test for the project's files that are wholly our own output.
func (j *job) ours() (func(rel string) bool, error) {
	owned, err := j.ownedFiles()
	return func(rel string) bool { return owned[rel] }, err
}

// ownedFiles reads them again only after the job has changed a file.
func (j *job) ownedFiles() (map[string]bool, error) {
	if j.owned != nil {
		return j.owned, nil
	}
	items, err := j.writer.Owned(writer.InProject(j.project, ""))
	owned := map[string]bool{}
	for _, item := range items {
		if item.Key == "" {
			owned[item.Target.Path] = true
		}
	}
	if err == nil {
		j.owned = owned
	}
	return owned, err
}

// IsInput reports whether a file in a project is read even if git ignores it.
func IsInput(rel string) bool {
	return strings.HasSuffix(strings.ToLower(rel), ".md") || rel == cortex.StatusFile || rel == settings.FileName
}

func (j *job) readTranscripts() error {
	options := transcript.Options{Paths: j.paths, Projects: project.Set{j.project}, Sink: j.data}
	if j.call.Progress != nil {
		options.Progress = func(done, total int64) { j.call.Progress(Progress{transcriptsStep, done, total}) }
	}
	if j.registered {
		return j.scanTranscripts(j.ctx, options)
	}
	_, err := transcript.Scan(j.ctx, options)
	return err
}

// TranscriptFolders lists where the agents keep their transcripts.
func (e *Engine) TranscriptFolders() []string { return transcript.Roots(e.paths) }

// ReadTranscripts reads what is new in the given files, or in all if there are
// none. Faults are kept for status.
func (e *Engine) ReadTranscripts(ctx context.Context, only []string) {
	err := func() (err error) {
		defer e.survive(&err)
		return e.scanTranscripts(ctx, transcript.Options{Paths: e.paths, Sink: e.sink(), Only: only})
	}()
	if err != nil && ctx.Err() == nil {
		e.setFaults(project.Project{}, transcriptsStep, []string{err.Error()})
	}
}

const transcriptsStep = "transcripts"

// scanTranscripts reads for all registered projects, which share the cursors.
// A file's fault goes to status alone, since it may concern none of them.
func (e *Engine) scanTranscripts(ctx context.Context, options transcript.Options) (err error) {
	e.transcriptsMu.Lock()
	defer e.transcriptsMu.Unlock()
	if options.Projects, err = e.Projects(); err != nil || len(options.Projects) == 0 {
		return err
	}
	options.Forgotten = map[string]func(event.Event) bool{}
	for _, p := range options.Projects {
		if marks, marked, _ := marksIn(e.store, p.ID); marked { // the commit meets the same fault
			options.Forgotten[p.ID] = marks.Cover
		}
	}
	result, err := transcript.Scan(ctx, options)
	if err != nil || options.Only != nil && len(result.Faults) == 0 {
		return err
	}
	var causes []string
	for _, fault := range result.Faults {
		causes = append(causes, fault.Error())
	}
	e.setFaults(project.Project{}, transcriptsStep, causes)
	return nil
}

// Revision is a number that grows whenever events of the given kinds, or of any, change.
func (e *Engine) Revision(project string, kinds ...event.Kind) uint64 {
	revision, _ := e.store.Trace(project).Revision(kinds...) // a damaged store shows in the pass that follows
	return revision
}
