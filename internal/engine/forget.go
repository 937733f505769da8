package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/forget"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/writer"
	"github.com/brainsyncd/brainsyncd/store"
)

// forgottenKey, after a project's id, holds its forget.Marks in decisionsTable.
const forgottenKey = "/forgotten"

// forgettingPrefix, before a project's id, marks an unfinished forget in cacheTable.
const forgettingPrefix = "forgetting/"

// ForgetRequest says what to forget. An empty selection is all until now.
type ForgetRequest struct {
	forget.Selection
	Project string `json:"project,omitempty"` // by name, also a removed one; "" is the one at call.Dir
	All     bool   `json:"all,omitempty"`     // in every project
}

// ForgetResult counts what was forgotten.
type ForgetResult struct {
	Events   int      `json:"events"`
	Projects []string `json:"projects"`
	// SetAside are damaged stores, which are never changed and may still hold it.
	SetAside []string `json:"set_aside,omitempty"`
	Written
}

// Forget is the operation of Engine.Forget.
var Forget = define("forget", (*Engine).Forget).repeatable()

// Forget removes events from the store's bytes, its backup and the undo
// journal, rewrites the current outputs without them, and keeps them out.
func (e *Engine) Forget(ctx context.Context, call Call, request ForgetRequest) (ForgetResult, error) {
	result := ForgetResult{Projects: []string{}, SetAside: e.store.SetAside()}
	if err := request.Check(); err != nil {
		return result, Usagef("%v", err)
	}
	projects, err := e.knownProjects()
	if !request.All && err == nil {
		var p project.Project
		p, err = e.namedOrDormant(ctx, call, request.Project)
		projects = project.Set{p}
	}
	if err != nil {
		return result, err
	}
	for _, p := range projects {
		if err := e.forgetIn(ctx, call, p, request.Selection, &result); err != nil {
			return result, err
		}
	}
	j, _ := e.newJob(ctx, call) // it can do without the settings
	j.warnOfAbsentVault()
	if request.ByTextAlone() {
		j.warn(j.withdrawText(request.Selection, projects))
	}
	result.include(j.written())
	if call.DryRun {
		return result, nil
	}
	j.writes = result.Writes
	j.refreshBriefs()
	return result, e.eraseTraces(projects, request.Selection)
}

func (e *Engine) forgetIn(ctx context.Context, call Call, p project.Project, selection forget.Selection, result *ForgetResult) error {
	// A removed or paused project has nothing to read or rewrite, but can still forget.
	registered, _ := e.Projects()
	var j *job
	if _, ok := registered.ByID(p.ID); ok && checkRoot(p) == nil {
		var err error
		if j, err = e.beginIn(ctx, call, p); err != nil {
			return err
		}
		defer j.end()
		j.catchUp()
	}
	var earliest time.Time
	gone := newForgotten(selection)
	matches, zone := selection.Matcher(), e.clock().Location()
	ids, err := idsOf(e.store.Trace(p.ID), event.Query{Since: selection.Since, Until: selection.Until}, func(e *event.Event) bool {
		match := matches(e)
		if match {
			earliest = cmp.Or(earliest, e.Time)
			gone.add(e, zone)
		}
		return match
	})
	if len(ids) > 0 {
		result.Events, result.Projects = result.Events+len(ids), append(result.Projects, p.Name)
	}
	if err == nil && !call.DryRun {
		earliest, err = e.beginForgetting(p.ID, earliest)
	}
	if err != nil {
		return err
	}
	reachable := j != nil
	if !reachable {
		j, _ = e.newJob(ctx, call) // it can do without the settings
		j.project, j.registered = p, true
		defer e.lockProject(p.ID).Unlock()
	}
	j.unasked = true
	if earliest.IsZero() && selection.Text != "" { // no event holds it, but a note made from a file may
		if selection.ByTextAlone() {
			j.warn(j.withdrawResidue(selection))
		}
		result.include(j.written())
		return nil
	}
	// These come first, since after a kill only the events could tell what to take back.
	j.warn(j.withdrawCandidates(gone, project.Set{p}))
	if !earliest.IsZero() && !selection.ByTextAlone() {
		j.warn(j.withdrawSummaries(gone))
	}
	j.warn(j.takeBack("forget", p.ID, func(item writer.Item) bool { return item.Target.Place != writer.Project && gone.isNamedIn(item) }))
	if gone.isAll() {
		j.keepLogsNaming()
	}
	if call.DryRun {
		j.warn(j.withdrawResidue(selection))
		result.include(j.written())
		return nil
	}
	if err := e.dropEvents(p.ID, ids, forget.MarksOf(selection, ids, e.clock())); err != nil {
		return err
	}
	j.warn(j.forgetSkills(selection))
	if reachable {
		j.runStages(Recommend | Settle)
	}
	j.warn(j.withdrawResidue(selection))
	result.include(j.written())
	rewritten := gone.approved
	for _, write := range j.writes.Changed() {
		rewritten[write.Target.Path] = true
	}
	// Whatever was written since may quote them, and so does the rewrite just made.
	// Every project's update of the current state replaces another's.
	_, err = e.writer.Forget(func(at time.Time, change writer.FileChange) bool {
		general := change.Project == "" && rewritten[change.Target.Path] || activity.IsLog(change.Target.Path)
		return !earliest.IsZero() && (change.Project == p.ID || general || change.Target.Path == vault.CurrentState) && !at.Before(earliest)
	})
	if err != nil {
		return err
	}
	return e.store.Table(cacheTable).Write(map[string][]byte{forgettingPrefix + p.ID: nil})
}

// beginForgetting keeps the time of the earliest event to go, if any, until all
// that was derived from it has gone too. After a kill, the same command finds
// no event any more, and must still finish the rest.
func (e *Engine) beginForgetting(projectID string, earliest time.Time) (time.Time, error) {
	table, key := e.store.Table(cacheTable), forgettingPrefix+projectID
	var unfinished time.Time
	found, err := table.Load(key, &unfinished)
	if err != nil || earliest.IsZero() || found && unfinished.Before(earliest) {
		return unfinished, err
	}
	return earliest, table.Save(key, earliest)
}

// dropEvents marks first, so that a kill midway leaves nothing that could come back.
func (e *Engine) dropEvents(projectID string, ids []string, marks forget.Marks) error {
	e.transcriptsMu.Lock()
	defer e.transcriptsMu.Unlock()
	e.searching.Lock()
	defer e.searching.Unlock()
	if err := e.addMarks(projectID, marks); err != nil {
		return err
	}
	// A transcript's cursor holds the calls that have no result yet.
	err := errors.Join(e.retract(projectID, ids), e.store.Cursors().Delete(transcript.CursorPrefix), os.RemoveAll(HookFolder(e.paths, projectID)))
	for _, table := range []string{faultsTable, cacheTable, searchTable} {
		err = errors.Join(err, e.store.Table(table).Delete(projectID+"/"))
	}
	return err
}

func (e *Engine) addMarks(projectID string, marks forget.Marks) error {
	known, _, err := marksIn(e.store, projectID)
	if err != nil {
		return err
	}
	return e.store.Table(decisionsTable).Save(projectID+forgottenKey, known.With(marks))
}

func marksIn(db *store.Store, projectID string) (marks forget.Marks, marked bool, err error) {
	marked, err = db.Table(decisionsTable).Load(projectID+forgottenKey, &marks)
	return marks, marked, err
}

// withoutForgotten leaves out of a batch what its projects have forgotten.
func withoutForgotten(db *store.Store, batch event.Batch) (event.Batch, error) {
	kept := make(map[string][]event.Event, len(batch.Events))
	for project, events := range batch.Events {
		marks, marked, err := marksIn(db, project)
		if err != nil {
			return batch, err
		}
		if kept[project] = events; marked {
			kept[project] = slices.DeleteFunc(slices.Clone(events), marks.Cover)
		}
	}
	batch.Events = kept
	return batch, nil
}
