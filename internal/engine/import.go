package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/archive"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/forget"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/synapse/skills"
)

// ImportRequest is some lines of an archive.
type ImportRequest struct {
	Lines []archive.Line `json:"lines"`
	// Projects is that of the result for the lines before.
	Projects []ImportedProject `json:"projects,omitempty"`
}

// ImportedProject says which project here one of an archive's became.
type ImportedProject struct {
	ExportedID string          `json:"exported_id"`
	Project    project.Project `json:"project"`
	Registered bool            `json:"registered"`
	Events     int             `json:"events"`     // in the archive
	NewEvents  int             `json:"new_events"` // not counted in a dry run
}

// Import is the operation of Engine.Import.
var Import = define("import", (*Engine).Import).repeatable()

// Import adds what the store lacks, and replaces nothing. It returns the archive's projects so far.
func (e *Engine) Import(ctx context.Context, call Call, request ImportRequest) ([]ImportedProject, error) {
	projects := request.Projects
	events := map[string][]event.Event{}
	for _, line := range request.Lines {
		var err error
		switch {
		case line.Project != nil:
			if !slices.ContainsFunc(projects, func(p ImportedProject) bool { return p.ExportedID == line.Project.ID }) {
				var imported ImportedProject
				imported, err = e.importProject(ctx, call, line, projects)
				projects = append(projects, imported)
			}
		case line.Event != nil:
			events[line.Of] = append(events[line.Of], *line.Event)
		case !call.DryRun:
			err = e.importDecision(line, projects)
		}
		if err != nil {
			return nil, err
		}
	}
	for i := range projects {
		p := &projects[i]
		if p.Events += len(events[p.ExportedID]); call.DryRun || events[p.ExportedID] == nil {
			continue
		}
		trace := e.store.Trace(p.Project.ID)
		before, _ := trace.LastSerial() // the write meets the same fault
		if err := e.sink().add(p.Project.ID, events[p.ExportedID]...); err != nil {
			return nil, err
		}
		after, _ := trace.LastSerial()
		p.NewEvents += int(after - before)
	}
	return projects, nil
}

// importProject finds the same repository here. An unknown one is registered
// if it was so and is in its old place; otherwise it waits for `add`.
func (e *Engine) importProject(ctx context.Context, call Call, line archive.Line, taken []ImportedProject) (ImportedProject, error) {
	exported := *line.Project
	imported := ImportedProject{ExportedID: exported.ID}
	err := e.editRegistry(func(registry *project.Registry) error {
		known := slices.Concat(registry.Registered, registry.Dormant)
		p, found := known.ByID(exported.ID)
		for _, candidate := range known {
			free := !slices.ContainsFunc(taken, func(t ImportedProject) bool { return t.Project.ID == candidate.ID })
			if !found && free && (candidate.Origin.Same(exported.Origin) || candidate.Root == exported.Root && exported.Origin.FirstCommit == "") {
				p, found = candidate, true
			}
		}
		_, imported.Registered = registry.Registered.ByID(p.ID)
		if !found {
			p = exported
			p.Name = registry.Registered.FreeName(p.Name, p.Root)
			imported.Registered = line.Registered && !slices.Contains(registry.Registered.Roots(), p.Root) && e.isInPlace(ctx, p)
		}
		// What one machine keeps out of the vault must not reach it from the other.
		p.Private = p.Private || exported.Private
		if imported.Project = p; !call.DryRun {
			registry.Put(p, imported.Registered)
		}
		return nil
	})
	return imported, err
}

func (e *Engine) isInPlace(ctx context.Context, p project.Project) bool {
	found, err := p.Resurvey(ctx, e.paths.Home)
	return err == nil && found.Root == p.Root && !project.OffLimits(p.Root, e.paths.Home)
}

func (e *Engine) importDecision(line archive.Line, projects []ImportedProject) error {
	key, id := line.Decision, ""
	if i := slices.IndexFunc(projects, func(p ImportedProject) bool { return p.ExportedID == line.Of }); i >= 0 {
		id = projects[i].Project.ID
		key = id + "/" + key
		defer e.lockProject(id).Unlock()
	} else if !strings.HasPrefix(key, vaultDecisions) {
		return fmt.Errorf("the decision %q belongs to no project", key)
	}
	decisions := e.store.Table(decisionsTable)
	switch key {
	case id + forgottenKey:
		var marks forget.Marks
		if err := json.Unmarshal(line.Value, &marks); err != nil {
			return fmt.Errorf("the decision %q: %w", line.Decision, err)
		}
		return e.addMarks(id, marks)
	case id + skillsKey:
		var ledger, theirs skills.Ledger
		if _, err := decisions.Load(key, &ledger); err != nil {
			return err
		}
		if err := json.Unmarshal(line.Value, &theirs); err != nil {
			return fmt.Errorf("the decision %q: %w", line.Decision, err)
		}
		return decisions.Save(key, ledger.WithRefusals(theirs))
	}
	if mine, err := decisions.Get(key); mine != nil || err != nil {
		return err
	}
	return decisions.Write(map[string][]byte{key: line.Value})
}
