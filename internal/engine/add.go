package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/source/gitlog"
	"github.com/brainsyncd/brainsyncd/store"
)

// AddRequest registers the project at call.Dir.
type AddRequest struct {
	Scope   project.Scope `json:"scope"`
	Name    string        `json:"name,omitempty"`
	Private *bool         `json:"private,omitempty"` // nil keeps what it was
}

// AddResult says what was found and written.
type AddResult struct {
	Project project.Project `json:"project"`
	Already bool            `json:"already_registered,omitempty"`
	History History         `json:"history"`
	Vault   string          `json:"vault,omitempty"`
	Daemon  bool            `json:"daemon_running"`
	Written
}

// History counts what a project's trace holds.
type History struct {
	Sessions int `json:"sessions"`
	Prompts  int `json:"prompts"`
	Commands int `json:"commands"`
	Commits  int `json:"commits"`
	Recorded int `json:"recorded"`
	// OlderCommits says that the repository has more than were read.
	OlderCommits bool `json:"older_commits,omitempty"`
}

// Add is the operation of Engine.Add.
var Add = define("add", (*Engine).Add).repeatable()

// Add registers a project, reads its past and writes its first outputs.
func (e *Engine) Add(ctx context.Context, call Call, request AddRequest) (AddResult, error) {
	result := AddResult{Daemon: e.host != nil}
	site, err := e.siteToAdd(ctx, call.Dir, request.Scope)
	if err != nil {
		return result, err
	}
	var formerName string
	err = e.editRegistry(func(registry *project.Registry) error {
		p, err := registry.Recognise(ctx, site)
		if err != nil {
			return err
		}
		formerName = p.Name
		_, result.Already = registry.Registered.ByID(p.ID)
		if result.Project, err = request.applyTo(p, registry.Registered); err != nil {
			return err
		}
		if !result.Already {
			result.Project.Added = e.clock().Truncate(0)
		}
		if !call.DryRun {
			registry.Put(result.Project, true)
		}
		return nil
	})
	if err != nil {
		return result, err
	}
	at := project.Location{Project: result.Project, Place: site.Root}
	j, err := e.beginAt(ctx, call, located{at, result.Already || !call.DryRun})
	if err != nil {
		return result, err
	}
	defer j.refreshBriefs() // once the project's lock is given back
	defer j.end()
	j.catchUp()
	j.warnings = nil // the steps below meet the same faults, and keep them for status
	j.runStages(ReadFiles | ReadGit | Recommend | Settle)
	if result.Already && formerName != j.project.Name {
		j.warn(j.leaveName(formerName))
	}
	if request.Private != nil && *request.Private {
		j.warn(j.leaveApproved("add --private"))
	}
	if j.project.Private {
		j.keepLogsNaming()
		j.warnOfAbsentVault()
	}
	result.Vault, result.Written = j.vault(), j.written()
	result.History, err = countHistory(j.trace)
	result.History.OlderCommits = gitlog.OnlyNewest(ctx, j.project, result.History.Commits)
	return result, cmp.Or(ctx.Err(), err)
}

func (e *Engine) siteToAdd(ctx context.Context, dir string, scope project.Scope) (project.Site, error) {
	if _, err := e.Settings(); err != nil {
		return project.Site{}, err
	}
	site, err := project.Survey(ctx, dir, e.paths.Home, scope)
	if err != nil {
		return site, err
	}
	if project.OffLimits(site.Root, e.paths.Home) {
		return site, fmt.Errorf("%s is a home or system folder, not a project; name a repository or a project's folder", site.Root)
	}
	projects, err := e.Projects()
	if at, ok := projects.Locate(site.Root); !ok || at.Rel == "" || scope == project.FolderAlone {
		return site, err
	}
	outer, err := site.Superproject(ctx)
	if err != nil || outer == "" {
		return site, err
	}
	return e.siteToAdd(ctx, outer, project.WholeRepository)
}

func (r AddRequest) applyTo(p project.Project, registered project.Set) (project.Project, error) {
	if r.Private != nil {
		p.Private = *r.Private
	}
	p.Name = cmp.Or(strings.TrimSpace(r.Name), p.Name)
	if err := project.CheckName(p.Name); err != nil {
		return p, Usagef("%v; choose one with --name", err)
	}
	other, taken := registered.ByName(p.Name)
	switch {
	case !taken || other.Root == p.Root || other.ID == p.ID:
	case r.Name != "":
		return p, fmt.Errorf("the project at %s is already named %s; choose another name", other.Root, other.Name)
	default:
		p.Name = registered.FreeName(p.Name, p.Root)
	}
	return p, nil
}

func countHistory(trace store.Trace) (History, error) {
	var history History
	sessions := map[string]bool{}
	counters := map[event.Kind]*int{
		event.Prompt: &history.Prompts, event.Command: &history.Commands, event.Commit: &history.Commits, event.Custom: &history.Recorded,
	}
	err := trace.After(0, func(_ uint64, e *event.Event) bool { // in order of arrival, which needs no index
		counter := counters[e.Kind]
		if counter == nil {
			return true
		}
		if e.Source != event.Self {
			*counter++
		}
		if e.Session != "" && !sessions[e.Session] {
			sessions[strings.Clone(e.Session)] = true
		}
		return true
	})
	history.Sessions = len(sessions)
	return history, err
}
