package engine

import (
	"cmp"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// Written is the part of a result that says what happened to files. Results
// of operations that write embed it.
type Written struct {
	Writes   writer.Results `json:"writes,omitempty"`
	Warnings []string       `json:"warnings,omitempty"`
	// Kept are the files that may still hold what was to be taken back.
	Kept []string `json:"kept,omitempty"`
}

// Outcome lets a face treat all results that embed Written alike.
func (w Written) Outcome() Written { return w }

func (w *Written) include(more Written) {
	w.Writes, w.Warnings = append(w.Writes, more.Writes...), append(w.Warnings, more.Warnings...)
	w.Kept = slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.Kept, more.Kept))))
}

func (j *job) written() (w Written) {
	w.include(Written{j.writes, j.warnings, j.kept})
	return w
}

func (e *Engine) newWriter() *writer.Writer {
	w := writer.New(e.store.Table(writerTable).BackingUp(writer.IsRecord), e.paths)
	w.Now = e.clock
	w.ProjectRoot = func(id string) string {
		projects, _ := e.Projects()
		p, _ := projects.ByID(id)
		return p.Root
	}
	return w
}

// apply makes edits as one change set, which undo lists under label. The
// results join the job's. An edit that failed is in the report, not the error.
func (j *job) apply(label string, edits ...writer.Edit) (writer.Report, error) {
	if len(edits) == 0 {
		return writer.Report{}, nil
	}
	if err := j.keepIdentity(); err != nil {
		return writer.Report{}, err
	}
	report, err := j.writer.Apply(j.ctx, edits, j.writeOptions(label, j.call.DryRun))
	j.writes = append(j.writes, report.Results...)
	if j.host != nil && slices.ContainsFunc(report.Results, func(r writer.Result) bool { return r.Reason == writer.Busy }) {
		j.host.SettleAgain(j.project.ID)
	}
	if j.host != nil && slices.ContainsFunc(report.Results, func(r writer.Result) bool { return r.Reason == writer.Evicted }) {
		j.host.Obstructed()
	}
	if slices.ContainsFunc(report.Results, func(r writer.Result) bool { return r.Outcome != writer.Unchanged }) {
		j.owned = nil
	}
	for _, result := range slices.CompactFunc(report.Changed(), func(a, b writer.Result) bool { return a.Target.Abs() == b.Target.Abs() }) {
		if result.Target.Place == writer.Vault {
			j.VaultChanged()
		}
		if !j.call.DryRun {
			j.log.Info("wrote", "project", j.project.Name, "file", result.Target.Abs(), "for", label)
		}
	}
	return report, err
}

// trial says what apply would do, and changes nothing.
func (j *job) trial(edits []writer.Edit) (writer.Report, error) {
	return j.writer.Apply(j.ctx, edits, j.writeOptions("", true))
}

func (j *job) writeOptions(label string, dryRun bool) writer.Options {
	options := writer.Options{
		By: writer.User, Asked: !j.inBackground, Label: label, Project: j.project.ID,
		DryRun: dryRun, Track: j.call.Track, WriteTracked: j.outputs.WriteTracked,
	}
	if j.unasked && !j.call.Track {
		options.By = writer.Daemon
	}
	return options
}

// keepIdentity remembers an unregistered project that is written to, since the
// writer knows its files by the project's id.
func (j *job) keepIdentity() error {
	if j.project.ID == "" || j.registered || j.call.DryRun {
		return nil
	}
	return j.editRegistry(func(registry *project.Registry) error {
		if _, added := registry.Registered.ByID(j.project.ID); !added {
			registry.Put(j.project, false)
		}
		return nil
	})
}

// holds lists the files that are no longer updated, by project. Under "" are
// those of no project.
func (e *Engine) holds() (map[string][]Hold, error) {
	all, err := e.writer.Holds()
	holds := map[string][]Hold{}
	for _, hold := range all {
		shown := Hold{File: hold.Target.Abs(), Reason: hold.Reason.Explain()}
		if hold.Reason.Resumable() {
			shown.Resume = "`brainsyncd resume` with its path has it written again"
		}
		holds[hold.Project] = append(holds[hold.Project], shown)
	}
	return holds, err
}

// rewrite makes a change that the user asked for in one of their files in the
// checkout. That the file was left alone is an error.
func (j *job) rewrite(label, file string, change func(text string) (string, error)) (changed bool, err error) {
	target := writer.InProject(j.project, file)
	target.Root = j.checkout
	report, err := j.apply(label, writer.Edit{Target: target, Change: writer.Rewrite{
		Func: func(text string, _ bool) (string, error) { return change(text) },
	}})
	if err = cmp.Or(err, report.Missed()); err != nil {
		return false, err
	}
	return len(report.Changed()) > 0, nil
}
