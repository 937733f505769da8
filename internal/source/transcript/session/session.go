// Package session holds what the readers of all agents share: the state of one
// transcript between records, and the making of events that are redacted,
// clipped and assigned to their project.
package session

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// Format is how one agent keeps its transcripts.
type Format struct {
	Source event.Source
	// Roots lists the folders that hold them.
	Roots func(config.Paths) []string
	// Holds reports whether a path below a root is a transcript.
	Holds func(rel string) bool
	// DirKeys are the keys under which a record can name a working folder.
	DirKeys []string
	// Skim, if set, deals with the lines whose start says enough, and reports
	// whether this was one.
	Skim func(s *Session, line []byte) bool
	// Open, if set, is called before a file is read from its start.
	Open func(s *Session, root, rel string)
	// Read takes in one record.
	Read func(s *Session, record *fastjson.Value)
}

// State is what a later read of the same file needs to know. It is stored, so
// its text is redacted, and it holds no activity from outside the projects.
type State struct {
	ID      string  `json:"id,omitempty"`
	Cwd     string  `json:"cwd,omitempty"`
	Branch  string  `json:"branch,omitempty"`
	Machine bool    `json:"machine,omitzero"`
	Pending []*Call `json:"pending,omitempty"`
	Tasks   []Task  `json:"tasks,omitempty"`

	// For Claude Code, to tell when the person was asked.
	Asks     bool      `json:"asks,omitzero"`     // in this permission mode
	Answered time.Time `json:"answered,omitzero"` // the last tool result

	// For Codex, whose records lean on earlier ones.
	Headless  bool   `json:"headless,omitzero"`
	Itemised  bool   `json:"itemised,omitzero"` // each command has a record of its own
	Reviewing bool   `json:"reviewing,omitzero"`
	Turn      string `json:"turn,omitempty"`
	Thread    string `json:"thread,omitempty"` // a hash of the conversation so far
}

// Session is one transcript while it is read.
type Session struct {
	State
	Seen     Folders
	Source   event.Source
	Projects project.Set
	Batch    *event.Batch
	// Again says that the file is read again because a place was registered.
	Again bool

	Time      time.Time // of the current record
	Sidechain bool      // the current record is a subagent's
	Undated   int       // events left out, since no record so far had a time

	// Nested parses JSON that a record holds as a string.
	Nested fastjson.Parser

	settled []*Call // the last commands to get their outcome

	located string // the folder that site is for
	site    Site
}

// Site is where in a project something happened.
type Site struct {
	Project string `json:"project"`
	Root    string `json:"root"` // the checkout that holds Dir
	Dir     string `json:"dir,omitempty"`
}

// Move sets the working folder of the records that follow.
func (s *Session) Move(cwd []byte) {
	if len(cwd) > 0 && string(cwd) != s.Cwd {
		s.Cwd = string(cwd)
		s.Seen.Add(s.Cwd)
	}
}

// SetTime takes the current record's time. One without keeps that of the last.
func (s *Session) SetTime(stamp []byte) {
	var t time.Time
	if t.UnmarshalText(stamp) == nil {
		s.Time = t.UTC()
	}
}

// Inside reports whether the working folder is in a registered project.
func (s *Session) Inside() bool { return s.here().Project != "" }

func (s *Session) here() Site {
	if s.located != s.Cwd {
		s.located, s.site = s.Cwd, s.locate(s.Cwd)
	}
	return s.site
}

// worktrees is where Claude Code puts its own, which are often gone again
// before anybody could register them.
const worktrees = ".claude/worktrees/"

func (s *Session) locate(dir string) Site {
	at, ok := s.Projects.Locate(dir)
	if !ok {
		return Site{}
	}
	if below, ok := strings.CutPrefix(at.Rel, worktrees); ok {
		name, rel, _ := strings.Cut(below, "/")
		return Site{at.Project.ID, path.Join(at.Place, worktrees, name), rel}
	}
	return Site{at.Project.ID, at.Place, at.Rel}
}

// relative resolves a name against a site, and gives it relative to the root if
// it lies in the site's project.
func (s *Session) relative(site Site, name string) string {
	if !path.IsAbs(name) && !strings.HasPrefix(name, "~") {
		name = path.Join(site.Root, site.Dir, name)
	}
	if at := s.locate(name); at.Project == site.Project {
		name = path.Clean(at.Dir)
	}
	return redact.Clip(name, maxName)
}

// newCall starts an event at a site. Outside the projects it returns nil.
func (s *Session) newCall(site Site, kind event.Kind, id string) *Call {
	if site.Project == "" || id == "" {
		return nil
	}
	if s.Time.IsZero() {
		s.Undated++
		return nil
	}
	return &Call{Site: site, Event: event.Event{
		ID: id, Time: s.Time, Source: s.Source, Kind: kind,
		Session: s.ID, Dir: site.Dir, Branch: s.Branch, Machine: s.Machine || s.Sidechain || s.Reviewing,
	}}
}

func (s *Session) emit(site Site, e event.Event) {
	if s.Again {
		// Until now the event went to whichever place lies around the new one.
		if outer, ok := s.Projects.Locate(path.Dir(site.Root)); ok {
			s.retract(outer.Project.ID, e.ID)
		}
	}
	if events := s.Batch.Events[site.Project]; len(events) > 0 && len(events) == cap(events) {
		s.Batch.Events[site.Project] = slices.Grow(events, len(events)) // fewer copies than append makes
	}
	s.Batch.Add(site.Project, e)
}

func (s *Session) retract(project, id string) {
	if s.Batch.Retract == nil {
		s.Batch.Retract = map[string][]string{}
	}
	s.Batch.Retract[project] = append(s.Batch.Retract[project], id)
}
