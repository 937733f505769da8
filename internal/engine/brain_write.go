package engine

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain"
	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
	"github.com/brainsyncd/brainsyncd/internal/brain/methodology"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/version"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// surveyed is what the last written map gave, and the state of the files then.
type surveyed struct {
	Stamp  string       `json:"stamp"`
	Survey brain.Survey `json:"survey"`
}

func (j *job) writeBrain(b *brain.Brain, label string, rebuild bool) (BrainResult, error) {
	root, err := j.brainVault(b)
	if err != nil {
		return BrainResult{}, err
	}
	source, err := j.digestInput()
	if err != nil {
		return BrainResult{}, err
	}
	state, err := digest.Build(source)
	if err != nil {
		return BrainResult{}, err
	}
	folder, err := checkout.Open(j.project.Root)
	if err != nil {
		return BrainResult{}, err
	}
	defer folder.Close()
	in := brain.Input{Vault: root, Project: j.project.ID, Digest: &state, Lists: source.Tasks, States: j.writer.State, Rebuild: rebuild}
	stamp, err := j.survey(b, folder, &in)
	if err != nil {
		return BrainResult{}, err
	}
	in.Work = methodology.Read(folder, b.Method, source.Tasks)
	j.warnings = append(j.warnings, in.Survey.Faults...)
	j.warn(errors.Join(folder.Faults...))
	edits, err := b.Plan(in)
	if len(edits) == 0 && err != nil {
		return BrainResult{}, err
	}
	j.warn(err)
	if err := j.saveBrain(b); err != nil { // before any file shows a new number
		return BrainResult{}, err
	}
	report, err := j.apply(label, edits...)
	missed := slices.ContainsFunc(report.Results, func(r writer.Result) bool {
		return strings.HasSuffix(r.Target.Path, ".json") && (r.Error != "" || r.Reason == writer.Busy)
	})
	if err == nil && in.Map != "" && !missed && !j.call.DryRun {
		err = j.data.Table(cacheTable).Save(brainKey(j.project.ID), surveyed{stamp, in.Survey})
	}
	result := j.brainResult(b)
	result.Method = in.Work.Method
	result.Writes = slices.DeleteFunc(slices.Clone(result.Writes), func(r writer.Result) bool { return r.Outcome == writer.Unchanged })
	return result, err
}

// survey fills in what the code shows. The daemon maps it only if a file has
// changed, and keeps the map no longer than it takes to write it.
func (j *job) survey(b *brain.Brain, folder *checkout.Folder, in *brain.Input) (stamp string, err error) {
	var last surveyed
	if tree := j.treeStamp(); tree != "" {
		stamp = stampOf(version.String(), tree, in.Vault, b.Name, b.Folder, b.Description)
	}
	if j.unasked && stamp != "" {
		if _, err := j.data.Table(cacheTable).Load(brainKey(j.project.ID), &last); err == nil && last.Stamp == stamp {
			in.Survey = last.Survey
			return stamp, nil
		}
	}
	m, err := j.codeMap()
	if err != nil {
		return "", err
	}
	files, err := j.files()
	if err != nil {
		return "", err
	}
	remote, _ := git.Run(j.ctx, j.project.Root, "config", "--get", "remote.origin.url") // there may be none
	in.Survey = b.Inspect(m, folder, files, strings.TrimSpace(string(remote)))
	in.Map, err = brain.MapText(m, markdown.MaxFileSize)
	return stamp, err
}

// treeStamp changes when any file that git does not ignore does. It is "" in a plain folder.
func (j *job) treeStamp() string {
	status, err := j.status()
	if err == nil {
		status.Changes, err = j.eachFile(j.project.Root, status.Changes)
	}
	if err != nil {
		return ""
	}
	values := []any{status.Head}
	for _, change := range status.Changes {
		values = append(values, change.Path)
		if info, err := os.Lstat(filepath.Join(j.project.Root, change.Path)); err == nil {
			values = append(values, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stampOf(values...)
}
