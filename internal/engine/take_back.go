package engine

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/vault/review"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// takeBack removes the text about a project, or for "" about none, that only
// accepts and that is still ours. The files where it is not are named as kept.
func (j *job) takeBack(label, projectID string, only func(writer.Item) bool, also ...writer.Edit) error {
	edits, changed, err := j.writer.Purge(projectID, only)
	if err != nil {
		return err
	}
	report, err := j.apply(label, append(edits, also...)...)
	for _, target := range changed {
		if !slices.ContainsFunc(report.Results, func(r writer.Result) bool { return r.File == writer.Removed && r.Target.Abs() == target.Abs() }) {
			j.kept = append(j.kept, target.Abs())
		}
	}
	return err
}

// takeBackNotes removes approved candidates' notes, with their lines in the index and the log.
func (j *job) takeBackNotes(label string, candidates []review.Candidate) error {
	if len(candidates) == 0 {
		return nil
	}
	return j.takeBack(label, "", func(item writer.Item) bool { return isAbout(item, candidates) })
}

func isAbout(item writer.Item, candidates []review.Candidate) bool {
	return item.Target.Place == writer.Vault && slices.ContainsFunc(candidates, func(c review.Candidate) bool {
		return item.Target.Path == c.Path || slices.Contains(strings.Fields(item.Key), c.Path)
	})
}

// reopen puts a note that was taken back up for review again, if other projects
// say the same. Its wording may have been this project's, so it gets theirs.
func (j *job) reopen(candidates []review.Candidate) error {
	candidates = slices.DeleteFunc(candidates, func(c review.Candidate) bool {
		return c.Verdict != review.Approved || len(c.Projects) < 2 || vault.Vault{Root: j.Vault(j.settings)}.Has(c.Path)
	})
	if len(candidates) == 0 || j.call.DryRun {
		return nil
	}
	projects, err := j.Projects()
	if err != nil {
		return err
	}
	offers, err := j.offers(slices.DeleteFunc(slices.Clone(projects), func(p project.Project) bool { return p.ID == j.project.ID }))
	for _, c := range candidates {
		if restated, stated := c.Restated(offers); stated {
			err = errors.Join(err, j.store.Table(decisionsTable).Write(map[string][]byte{candidateKeys + c.ID: nil}), j.saveCandidate(restated))
			j.warnings = append(j.warnings, "other projects noted what "+c.Path+" said; `brainsyncd vault review` has it again, in their words")
		}
	}
	return err
}

// warnOfAbsentVault keeps a vault that is not mounted from passing for one with nothing to take back.
func (j *job) warnOfAbsentVault() {
	if root := j.Vault(j.settings); root != "" && !vault.Exists(root) {
		j.warnings = append(j.warnings, "the vault "+root+" cannot be reached, so nothing was taken back from it")
	}
}

// keepLogsNaming names the activity logs in which others' entries speak of the project.
func (j *job) keepLogsNaming() {
	start := "| " + markdown.Cell(j.project.Name)
	for _, folder := range []string{filepath.Dir(vault.ActivityLog), vault.Sessions} {
		j.keepNotes(folder, func(path, text string) bool {
			return activity.IsLog(path) && (strings.Contains(text, start+" — ") || strings.Contains(text, start+"/"))
		})
	}
}

// keepNotes names the notes below a folder of the vault that still hold something.
func (j *job) keepNotes(folder string, holds func(path, text string) bool) {
	root := j.Vault(j.settings)
	if !vault.Exists(root) || j.call.DryRun { // in which our own text is still there
		return
	}
	files, err := vault.Files(root, folder)
	j.warn(err)
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return !vault.IsNote(file) }) {
		text, err := vault.Read(root, file)
		if j.warn(err); holds(file, text) {
			j.kept = append(j.kept, filepath.Join(root, file))
		}
	}
}
