package engine

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/source/gitlog"
	"github.com/brainsyncd/brainsyncd/internal/synapse"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/report"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// criticalKey, after a project's id, holds in cacheTable the critical patterns of its last report.
const criticalKey = "/critical"

// AnalyzeResult is an analysis, without what the user has dismissed.
type AnalyzeResult struct {
	synapse.Analysis
	Shared []synapse.Shared `json:"cross_project,omitempty"`
	Report string           `json:"report"` // the file's path
	Written
}

// Analyze is the operation of Engine.Analyze.
var Analyze = define("analyze", (*Engine).Analyze).repeatable()

// Analyze finds what recurs in a project and writes the report.
func (e *Engine) Analyze(ctx context.Context, call Call, overrides settings.Overrides) (AnalyzeResult, error) {
	if err := overrides.Check(); err != nil {
		return AnalyzeResult{}, Usagef("%v", err)
	}
	j, err := e.begin(ctx, call, anyProject)
	if err != nil {
		return AnalyzeResult{}, err
	}
	defer j.end()
	j.catchUp()
	r, err := j.report(overrides)
	if err != nil {
		return AnalyzeResult{}, err
	}
	edit := j.reportEdit(r)
	_, err = j.apply("analyze", edit)
	return AnalyzeResult{r.Analysis, r.Shared, edit.Target.Abs(), j.written()}, err
}

func (j *job) report(overrides settings.Overrides) (report.Report, error) {
	a, s, err := j.analysis(overrides)
	if err != nil {
		return report.Report{}, err
	}
	ledger, err := j.skillLedger()
	if err != nil {
		return report.Report{}, err
	}
	a.Findings = slices.DeleteFunc(a.Findings, ledger.Refuses)
	r := report.Report{Analysis: a, Output: s.Output, Location: j.now.Location(), Skills: map[string]string{}}
	for _, skill := range ledger.Skills {
		if skill.State.InUse() {
			r.Skills[skill.Finding.Key] = path.Join(s.Paths.SkillsDir, skill.Name)
		}
	}
	if len(report.Open(r.Findings)) == 0 {
		if r.Commits, err = j.commitSpan(); err != nil {
			return r, err
		}
		r.OlderCommits = gitlog.OnlyNewest(j.ctx, j.project, r.Commits.Times)
	}
	if !j.registered || j.project.Private {
		return r, nil
	}
	r.Shared = slices.DeleteFunc(j.sharedFixes(j.project.ID, a.Fixes), func(s synapse.Shared) bool {
		return !slices.ContainsFunc(a.Fixes, func(own finding.Fix) bool { return own.Signature == s.Signature })
	})
	return r, nil
}

// commitSpan counts the project's commits, and dates the first and the last.
func (j *job) commitSpan() (finding.Evidence, error) {
	revision, err := j.trace.Revision(event.Commit)
	if err != nil {
		return finding.Evidence{}, err
	}
	return cached(j, "commits", stampOf(revision, j.call.AsOf), func() (span finding.Evidence, err error) {
		err = j.trace.Scan(event.Query{Kinds: []event.Kind{event.Commit}, Until: j.call.AsOf}, func(e *event.Event) bool {
			if span.Times++; span.Times == 1 {
				span.First = e.Time
			}
			span.Last = e.Time
			return true
		})
		return span, err
	})
}

func (j *job) reportEdit(r report.Report) writer.Edit {
	target := writer.InProject(j.project, r.Output.File)
	if filepath.IsAbs(r.Output.File) { // only --output can lead outside the project
		target = writer.InSettings(filepath.Split(r.Output.File))
	}
	return writer.Edit{Target: target, Change: writer.File{Content: r.Render(), Main: true, Adopt: report.IsReport}}
}

// recommend is the daemon's step. A vault gets no report while there is nothing to recommend.
func (j *job) recommend() error {
	r, err := j.report(settings.Overrides{})
	if err != nil {
		return err
	}
	if !j.call.hypothetical() {
		j.warn(j.data.Table(cacheTable).Save(j.project.ID+criticalKey, criticalKeys(r.Findings)))
	}
	edit := j.reportEdit(r)
	_, missing := os.Lstat(edit.Target.Abs())
	if !j.outputs.Report || missing != nil && len(r.Findings) == 0 && j.isVault() {
		return nil
	}
	_, err = j.apply("analyze", edit)
	return err
}

// alert recommends at once if a pattern has turned critical since the last report.
func (j *job) alert() error {
	r, err := j.report(settings.Overrides{})
	if err != nil {
		return err
	}
	var known []string
	if _, err := j.data.Table(cacheTable).Load(j.project.ID+criticalKey, &known); err != nil {
		return err
	}
	if slices.ContainsFunc(criticalKeys(r.Findings), func(key string) bool { return !slices.Contains(known, key) }) {
		warned, wrote := len(j.warnings), len(j.writes)
		j.runStages(Recommend)
		j.warnings, j.writes = j.warnings[:warned], j.writes[:wrote] // those steps keep their own faults
	}
	return nil
}

func criticalKeys(findings []finding.Finding) []string {
	var keys []string
	for _, f := range report.Open(findings) {
		if f.Priority == finding.Critical {
			keys = append(keys, f.Key)
		}
	}
	return keys
}
