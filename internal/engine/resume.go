package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// ResumeRequest names a file or a folder, from call.Dir.
type ResumeRequest struct {
	Path string `json:"path"`
}

// ResumeResult lists the files that will be written again.
type ResumeResult struct {
	Files []string `json:"files"`
}

// Resume is the operation of Engine.Resume.
var Resume = define("resume", (*Engine).Resume)

// Resume has files that were edited, deleted, undone or never ours written again.
func (e *Engine) Resume(ctx context.Context, call Call, request ResumeRequest) (ResumeResult, error) {
	path := request.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(project.Resolve(call.Dir), path)
	}
	targets, err := e.targetsAt(ctx, call, path)
	if resolved := project.Resolve(path); len(targets) == 0 && err == nil {
		targets, err = e.targetsAt(ctx, call, resolved)
	}
	if err != nil {
		return ResumeResult{}, err
	}
	var files []string
	for _, target := range targets {
		resumed, err := e.writer.Resume(ctx, target, call.DryRun)
		if err != nil {
			return ResumeResult{}, err
		}
		for _, file := range resumed {
			files = append(files, file.Abs())
			if e.host != nil && file.Project != "" && !call.DryRun {
				e.host.SettleSoon(file.Project)
			}
		}
	}
	if len(files) == 0 {
		return ResumeResult{}, fmt.Errorf("%s has nothing to resume; `brainsyncd status` names the files that are no longer updated", request.Path)
	}
	slices.Sort(files)
	return ResumeResult{slices.Compact(files)}, nil
}

// targetsAt lists the names by which the writer may know a path.
func (e *Engine) targetsAt(ctx context.Context, call Call, path string) ([]writer.Target, error) {
	settings, err := e.Settings()
	if err != nil {
		return nil, err
	}
	projects, err := e.Projects()
	if err != nil {
		return nil, err
	}
	if at, err := e.locate(ctx, call.Dir); err == nil {
		projects = append(projects, at.Project)
	}
	var roots []writer.Target
	if at, ok := projects.Locate(path); ok {
		roots = append(roots, writer.InProject(at.Project, ""))
	}
	if vault := e.Vault(settings); vault != "" {
		roots = append(roots, writer.InVault(vault, ""))
	}
	holds, err := e.writer.Holds()
	for _, hold := range holds {
		roots = append(roots, hold.Target)
	}
	var targets []writer.Target
	for _, target := range roots {
		var below bool
		if target.Path, below = project.Below(project.Resolve(target.Root), path); below && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets, err
}
