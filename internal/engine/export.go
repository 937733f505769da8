package engine

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/archive"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/synapse/skills"
)

// vaultDecisions starts the keys, in decisionsTable, that are no one project's.
const vaultDecisions = "vault/"

// ExportStart is the operation of Engine.ExportStart.
var ExportStart = define("export-start", (*Engine).ExportStart).repeatable()

// ExportStart returns the lines of an archive that come before its events: for
// one project by name, or for all.
func (e *Engine) ExportStart(ctx context.Context, call Call, name string) ([]archive.Line, error) {
	registered, err := e.Projects()
	if err != nil {
		return nil, err
	}
	projects, err := e.knownProjects()
	if name != "" && err == nil {
		var p project.Project
		p, err = e.namedOrDormant(ctx, call, name)
		projects = project.Set{p}
	}
	if err != nil {
		return nil, err
	}
	e.readUnlessWatched(ctx, projects)
	lines := []archive.Line{{Version: archive.Version}}
	for _, p := range projects {
		_, isRegistered := registered.ByID(p.ID)
		lines = append(lines, archive.Line{Project: &p, Registered: isRegistered})
	}
	err = e.store.Table(decisionsTable).Each("", func(key string, value []byte) bool {
		line := archive.Line{Decision: key, Value: value}
		owner, rest, _ := strings.Cut(key, "/")
		if _, ok := projects.ByID(owner); ok {
			line.Of, line.Decision = owner, rest
		}
		if "/"+line.Decision == skillsKey {
			line.Value = refusalsIn(value)
		}
		if line.Value != nil && (line.Of != "" || name == "" && strings.HasPrefix(key, vaultDecisions)) {
			lines = append(lines, line)
		}
		return true
	})
	return lines, err
}

// refusalsIn keeps of a skills ledger what the user decided. The rest tells of
// files on this machine, which on another would read as deleted.
func refusalsIn(value []byte) []byte {
	var ledger skills.Ledger
	_ = json.Unmarshal(value, &ledger) // one that is unreadable holds none
	refused := slices.DeleteFunc(ledger.Skills, func(s skills.Skill) bool { return !s.State.Refused() })
	if len(refused) == 0 {
		return nil
	}
	value, _ = json.Marshal(skills.Ledger{Skills: refused})
	return value
}

// ExportRequest asks for a page of one project's events.
type ExportRequest struct {
	ProjectID string      `json:"project_id"`
	From      LogPosition `json:"from"`
}

// ExportEvents is the operation of Engine.ExportEvents.
var ExportEvents = define("export-events", (*Engine).ExportEvents).repeatable()

// ExportEvents returns a page of events, also of a project that is removed or paused.
func (e *Engine) ExportEvents(_ context.Context, call Call, request ExportRequest) (LogPage, error) {
	return LogRequest{}.page(e.store.Trace(request.ProjectID), request.From, call.AsOf)
}
