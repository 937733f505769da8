package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/synapse"
	"github.com/brainsyncd/brainsyncd/internal/synapse/detect"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/report"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/version"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// What the cache keeps of a project's last analysis, besides the whole.
const (
	countsKey   = "/counts"
	criticalKey = "/critical"
)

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

// analysis returns what recurs in the project, and the settings that it was
// found under. With no new event, file or day, it comes from the cache.
func (j *job) analysis(overrides settings.Overrides) (synapse.Analysis, settings.Settings, error) {
	in, err := j.analysisInput(overrides)
	if err != nil {
		return synapse.Analysis{}, in.Settings, err
	}
	var now analysed
	if now.Revision, err = j.trace.Revision(minedKinds...); err == nil {
		now.Serial, err = j.trace.LastSerial()
	}
	if err != nil {
		return synapse.Analysis{}, in.Settings, err
	}
	inputs := sha256.New()
	if err := json.NewEncoder(inputs).Encode([]any{in.Settings, in.Root, in.Tasks, in.Guides, j.call.AsOf}); err != nil {
		return synapse.Analysis{}, in.Settings, err
	}
	var line []byte
	for _, file := range in.Files {
		line = append(append(line[:0], file...), 0)
		inputs.Write(line)
	}
	stamp := fmt.Sprintf("%s %s %x", version.String(), j.now.Format(time.DateOnly+"Z07:00"), inputs.Sum(nil))
	holds := func(last analysed) bool { return j.onlyOwnSince(last, now) }
	found, err := cachedWhile(j, "analysis", stamp, holds, func() (_ analysed, err error) {
		now.Analysis, err = j.analyzeOnward(in)
		return now, err
	})
	a := found.Analysis
	if err == nil && overrides == (settings.Overrides{}) {
		j.warn(j.saveFixes(a))
	}
	return a, in.Settings, err
}

var minedKinds = []event.Kind{event.Prompt, event.Command, event.Edit, event.Miss, event.Custom}

// analysed is an analysis, and where the trace stood before it.
type analysed struct {
	Analysis         synapse.Analysis
	Revision, Serial uint64
}

// onlyOwnSince reports whether each change to the mined kinds is a new event of
// our own, such as that a skill was written, which no analysis counts.
func (j *job) onlyOwnSince(last, now analysed) bool {
	explained := last.Revision
	if explained >= now.Revision {
		return explained == now.Revision
	}
	err := j.trace.After(last.Serial, func(serial uint64, e *event.Event) bool {
		mined := slices.Contains(minedKinds, e.Kind)
		if serial > now.Serial || mined && e.Source != event.Self {
			return false
		}
		if mined {
			explained++
		}
		return true
	})
	return err == nil && explained == now.Revision
}

// analyzeOnward reads only the new recorded events of a trace that has very
// many. The window then moves on by the hour.
func (j *job) analyzeOnward(in detect.Input) (synapse.Analysis, error) {
	const manyEvents, fewTypes = 5000, 200
	type entry struct {
		Stamp    string
		Revision uint64
		Counts   detect.Counts
	}
	revision, err := j.trace.Revision(event.Custom)
	if err != nil || revision < manyEvents || !j.call.AsOf.IsZero() {
		return synapse.Analyze(in) // which meets the same fault
	}
	given, _ := json.Marshal([]any{version.String(), j.now.Format("2006-01-02T15Z07:00"), in.Settings}) // they were encoded for the stamp
	table, key := j.data.Table(cacheTable), j.project.ID+countsKey
	var last entry
	if found, err := table.Load(key, &last); err == nil && found && last.Stamp == string(given) && last.Revision <= revision {
		in.Earlier, in.Changes = &last.Counts, int(revision-last.Revision)
	}
	a, err := synapse.Analyze(in)
	if err != nil || j.call.DryRun || len(a.Counts.Types) > fewTypes {
		return a, err
	}
	// An event stored during the analysis would be counted in the wrong revision.
	if after, err := j.trace.Revision(event.Custom); err != nil || after != revision {
		return a, err
	}
	return a, table.Save(key, entry{string(given), revision, a.Counts})
}

func (j *job) analysisInput(overrides settings.Overrides) (in detect.Input, err error) {
	in = detect.Input{Trace: j.trace, Now: j.now, Root: j.project.Root, Home: j.paths.Home}
	if in.Settings, err = settings.Load(in.Root, overrides); err != nil {
		return in, err
	}
	if in.Files, err = j.files(); err != nil {
		return in, err
	}
	in.Tasks = j.readTasks(in.Root, in.Files, in.Settings).Open()
	// Guides may be links to elsewhere, as agents follow them. None of their text is passed on.
	in.Guides = synapse.ReadGuides(os.DirFS(in.Root), in.Files, in.Settings.Paths.SkillsDir)
	in.Guides = append(in.Guides, synapse.ReadPermissions(os.DirFS(in.Home))...)
	return in, nil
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
		j.runStages(Recommend)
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

// knownFixes returns the fixes that a project's last analysis found, without their local wording.
func (e *Engine) knownFixes(id string) (fixes []finding.Fix) {
	for _, saved := range SavedFixes(e.paths, id) {
		fixes = append(fixes, saved.Fix)
	}
	return fixes
}

// sharedFixes returns the cross-project patterns, given the fixes of one project.
func (e *Engine) sharedFixes(id string, own []finding.Fix) []synapse.Shared {
	projects, _ := e.Projects() // a broken registry is reported wherever projects are needed
	var all []synapse.ProjectFixes
	for _, p := range projects {
		fixes := own
		if p.ID != id {
			fixes = e.knownFixes(p.ID)
		}
		all = append(all, synapse.ProjectFixes{Private: p.Private, Fixes: fixes})
	}
	return synapse.CrossProject(all)
}
