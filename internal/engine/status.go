package engine

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

// DaemonStatus describes the running daemon.
type DaemonStatus struct {
	PID     int       `json:"pid"`
	Version string    `json:"version"`
	Started time.Time `json:"started"`
	NextRun time.Time `json:"next_run,omitzero"`
	// Watching says how each project, by id, is watched.
	Watching map[string]string `json:"-"`
}

// StatusResult is all projects at a glance.
type StatusResult struct {
	Daemon   *DaemonStatus   `json:"daemon"` // nil when it is not running
	Vault    string          `json:"vault,omitempty"`
	Projects []ProjectStatus `json:"projects"`
	Faults   []Fault         `json:"faults,omitempty"` // of no one project
	Held     []Hold          `json:"held,omitempty"`   // likewise
}

// ProjectStatus is one project's line.
type ProjectStatus struct {
	ID           string    `json:"id"`
	Name         string    `json:"name"`
	Root         string    `json:"root"`
	Private      bool      `json:"private,omitempty"`
	Paused       bool      `json:"paused,omitempty"`
	Watching     string    `json:"watching,omitempty"`
	LastActivity time.Time `json:"last_activity,omitzero"`
	Faults       []Fault   `json:"faults,omitempty"`
	Held         []Hold    `json:"held,omitempty"`

	revision uint64
}

// Hold is a file that is no longer updated.
type Hold struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
	Resume string `json:"resume,omitempty"` // what to do to have it updated again
}

// Status is the operation of Engine.Status.
var Status = define("status", (*Engine).Status).repeatable()

// Status reports what is stored, and reads no source.
func (e *Engine) Status(_ context.Context, call Call, _ None) (StatusResult, error) {
	result := StatusResult{Projects: []ProjectStatus{}}
	projects, err := e.Projects()
	if err != nil {
		return result, err
	}
	if result.Faults, err = e.faults(""); err != nil {
		return result, err
	}
	held, err := e.holds()
	if err != nil {
		return result, err
	}
	result.Held = held[""]
	if settings, err := e.Settings(); err != nil {
		result.Faults = append(result.Faults, faultOf("settings", err.Error()+"; all projects are paused until that is mended"))
	} else if result.Vault = e.Vault(settings); result.Vault != "" {
		if _, err := os.Stat(result.Vault); err != nil {
			result.Faults = append(result.Faults, faultOf("vault", result.Vault+" cannot be reached, so nothing is dispatched; `brainsyncd vault use DIR` names another"))
		}
		result.Faults = append(result.Faults, rulesFault(result.Vault)...)
	}
	if err := e.store.Unwritable(); err != nil {
		result.Faults = append(result.Faults, faultOf("store", err.Error()+"; what happens meanwhile is read once it can be stored"))
	}
	for _, file := range e.store.SetAside() {
		result.Faults = append(result.Faults, faultOf("store", "it was damaged, and has been rebuilt; the old file is "+file+", which you may delete"))
	}
	var watching map[string]string
	if e.host != nil {
		result.Daemon = new(e.host.Describe())
		watching = result.Daemon.Watching
	}
	for _, p := range projects {
		status, err := e.projectStatus(p, call.AsOf)
		if err != nil {
			return result, err
		}
		if status.Watching = watching[p.ID]; !status.Paused {
			status.Held = held[p.ID]
		}
		result.Projects = append(result.Projects, status)
	}
	return result, nil
}

func faultOf(step, message string) Fault { return Fault{Step: step, Messages: []string{message}} }

func (e *Engine) projectStatus(p project.Project, asOf time.Time) (ProjectStatus, error) {
	s, err := e.standing(p.ID, asOf)
	status := ProjectStatus{ID: p.ID, Name: p.Name, Root: p.Root, Private: p.Private, LastActivity: s.lastActivity, Faults: s.faults, revision: s.revision}
	if err := checkRoot(p); err != nil {
		status.Paused, status.Faults = true, []Fault{faultOf("root", err.Error())}
	}
	return status, err
}

// standing is what the store holds for a project's line.
type standing struct {
	revision     uint64
	lastActivity time.Time
	faults       []Fault
}

func (e *Engine) standing(id string, asOf time.Time) (standing, error) {
	read := func() (s standing, err error) {
		if s.faults, err = e.faults(id); err != nil {
			return s, err
		}
		s.revision, s.faults = e.Revision(id), slices.Clip(s.faults)
		err = e.store.Trace(id).Scan(event.Query{Until: asOf, NewestFirst: true}, func(last *event.Event) bool {
			if last.Source != event.Self {
				s.lastActivity = last.Time
			}
			return last.Source == event.Self
		})
		return s, err
	}
	if !asOf.IsZero() {
		return read()
	}
	return e.standings.get(e.store, id, read)
}
