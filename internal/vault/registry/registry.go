// Package registry plans the end of a session in a vault's project registry:
// the project's folder, its logs, and the vault's current state.
package registry

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// Input is what the end of a session is planned from.
type Input struct {
	Vault   vault.Vault
	Project project.Project
	Digest  *digest.Digest
	Notes   []notes.Note // withdrawn ones too
	Epics   []string     // the ids in .hseos-output
	Now     time.Time
	States  writer.States

	// Map returns the code map, or nil. It is called only if there is something to write.
	Map func() *codemap.Map
	// Asked is set when the user ran the command: the project is then registered
	// even if its last work is long past.
	Asked bool
}

// Session is what a session adds to the registry.
type Session struct {
	Folder     string   `json:"folder,omitempty"` // below the vault; "" if the user deleted it
	Registered bool     `json:"registered,omitempty"`
	Work       []Work   `json:"work,omitempty"`
	Decisions  []string `json:"decisions,omitempty"`
	Gotchas    []string `json:"gotchas,omitempty"`

	Edits []writer.Edit    `json:"-"`
	Log   []activity.Entry `json:"-"`
}

// fresh reports whether the session produced something that the vault lacks.
func (s *Session) fresh() bool { return len(s.Work)+len(s.Decisions)+len(s.Gotchas) > 0 }

type planner struct {
	Input
	Session
	vault.Dialect // of the project's own folder

	slug   string
	noted  entry             // the latest decision or gotcha that is new
	texts  map[string]string // by path: the files as they are, or as they will start
	faults []error
}

// EndSession plans the writes. Its error may be a vault.Escalation.
func EndSession(in Input) (Session, error) {
	if err := in.Vault.CheckRules(); err != nil {
		return Session{}, err
	}
	p := &planner{Input: in, texts: map[string]string{}}
	p.findFolder()
	if !in.Vault.Has(p.Folder) && !p.register() {
		return Session{}, p.err()
	}
	p.planEntries()
	ahead := p.planWorkLog()
	if p.Registered && !in.Asked && (len(p.Work) == 0 || in.Now.Sub(in.Digest.LastActivity) > recentDays*24*time.Hour) {
		return Session{}, p.err()
	}
	if !ahead { // else another machine knows the project's state better
		p.planRoadmap()
		if p.fresh() || in.Asked {
			p.planStructure()
		}
	}
	p.planIndex()
	if p.fresh() {
		p.planCurrentState()
	}
	for _, flag := range vault.SessionFlags() {
		if in.Asked && in.Vault.Has(flag) {
			p.add(p.edit(flag, writer.Rewrite{Func: func(string, bool) (string, error) { return "", writer.ErrDelete }}))
		}
	}
	p.planLog()
	return p.Session, p.err()
}

// err names each fault once, though many edits may have met it.
func (p *planner) err() error {
	seen := map[string]bool{}
	return errors.Join(slices.DeleteFunc(p.faults, func(err error) bool {
		known := err == nil || seen[err.Error()]
		if !known {
			seen[err.Error()] = true
		}
		return known
	})...)
}

// findFolder prefers a folder that is already there under another spelling,
// unless its hub names another project.
func (p *planner) findFolder() {
	name := p.Project.Name
	p.slug = cmp.Or(markdown.Slug(name), "project")
	// A hub may be named after its folder, and some file names are taken.
	if slices.Contains(standardFiles(), p.slug+".md") || slices.Contains([]string{"index", "state", "memory"}, p.slug) || writer.NeverWritten(p.slug+".md") {
		p.slug += "-project"
	}
	for _, folder := range p.Vault.ProjectFolders() {
		if markdown.Slug(folder) == p.slug {
			p.slug = folder
			break
		}
	}
	p.settle()
	if owner := ownerOf(p.read(p.hub())); owner != "" && owner != vault.Property(vault.Field(ownerKey, name), ownerKey) {
		p.slug += "-" + markdown.Slug(p.Project.ID[:min(6, len(p.Project.ID))])
		p.settle()
	}
}

func (p *planner) settle() {
	p.Folder, p.Dialect = vault.Projects+"/"+p.slug, cmp.Or(p.Vault.DialectOf(p.slug), p.Vault.Dialect)
}

func (p *planner) hub() string             { return p.path(p.Hub(p.slug)) }
func (p *planner) path(name string) string { return p.Folder + "/" + name }
func (p *planner) date(t time.Time) string { return vault.Date(t.In(p.Now.Location())) }

func (p *planner) read(path string) string {
	text, known := p.texts[path]
	if !known {
		var err error
		text, err = p.Vault.Read(path)
		p.texts[path], p.faults = text, append(p.faults, err)
	}
	return text
}

func (p *planner) edit(path string, change writer.Change) writer.Edit {
	return writer.Edit{Target: writer.InVault(p.Vault.Root, path).For(p.Project.ID), Change: change}
}

func (p *planner) add(edit writer.Edit) { p.Edits = append(p.Edits, edit) }

func (p *planner) state(edit writer.Edit) writer.State {
	state, err := p.States(edit)
	p.faults = append(p.faults, err)
	return state
}

// ensure starts a file of the project unless it exists, and is false for one
// that the user has deleted.
func (p *planner) ensure(path string) bool {
	if p.read(path) != "" || p.Vault.Has(path) {
		return true
	}
	seed := p.seed(path)
	create := p.edit(path, p.Vault.Create(path, seed).Change)
	if p.state(create) == writer.Deleted {
		return false
	}
	p.add(create)
	p.texts[path] = seed
	return true
}

// keep holds a marked block current. An untouched block from another machine
// gives way only when this one has new work to report.
func (p *planner) keep(path, key, body string, insert func(string) writer.Spot) {
	if body != "" && !p.ensure(path) || body == "" && p.read(path) == "" {
		return
	}
	part, text := writer.Block(key, body), p.read(path)
	intact := part.Adopt
	part.Adopt, part.Insert = nil, insert
	if span, found := part.Find(text); found && intact(text[span.Start:span.End]) {
		if p.fresh() {
			part.Claim = intact
		} else if p.state(p.edit(path, part)) != writer.Ours {
			return
		}
	}
	p.add(p.edit(path, part))
}

func (p *planner) planLog() {
	log := func(operation activity.Operation, text, file, source string) {
		p.Log = append(p.Log, activity.Entry{
			Operation: operation, Description: p.Project.Name + " — " + text, File: file, Project: p.Project.ID, Source: source,
		})
	}
	if p.Registered {
		log(activity.Update, p.Say("registered", "registrado no vault"), p.hub(), "")
	}
	if n := len(p.Work); n > 0 {
		log(activity.SessionEnd, p.Work[n-1].Type+": "+p.Work[n-1].Description, "", p.Work[n-1].key)
	} else if p.noted.text != "" {
		log(activity.SessionEnd, "session: "+p.noted.text, "", p.noted.id)
	} else if !p.Registered {
		log(activity.Update, p.Say("registry updated", "registro atualizado"), "", "")
	}
}
