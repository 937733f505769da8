// Package memory plans the files in Claude Code's memory folder: brain.md, the
// typed memories, and our lines in the index, MEMORY.md. The agent writes in
// that folder too, and all that is its own stays.
package memory

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// IndexFile is the one file of the folder that the agent loads by itself.
const IndexFile = "MEMORY.md"

// Input is what the memory is planned from.
type Input struct {
	Project project.Project
	Folder  Folder
	Digest  *digest.Digest
	Trace   event.Trace
	Now     time.Time
	Ledger  Ledger

	// Findings are Synapse's, best first. Its lessons become memories.
	Findings []finding.Finding
	// Analysed says that Findings are all there are, so other lessons are retired.
	Analysed bool

	Brain, Typed bool // which of the two are kept
}

// Ledger knows what was written before. A *writer.Writer is one.
type Ledger interface {
	State(writer.Edit) (writer.State, error)
	Owned(writer.Target) ([]writer.Item, error)
}

// Plan is what a sync does in the folder.
type Plan struct {
	Edits []writer.Edit
	// Remarks say, by a file's absolute path, what its edits do or why it has none.
	Remarks map[string]string
	Stale   []Stale
}

// Stale is a memory that cites a path or a command that is gone.
type Stale struct {
	File    string   `json:"file"` // absolute
	Gone    []string `json:"gone"`
	Retired bool     `json:"retired,omitempty"` // it was ours; anyone else's is only reported
	Note    string   `json:"note,omitempty"`    // the id of the note that it came from
}

type planner struct {
	Input
	Plan
	files    map[string]string // the folder's Markdown files by name
	resolved string            // the folder, without symlinks
	check    *Checker
	listed   []link // what the index should point to, most needed first
	faults   []error
}

// Sync plans the folder. An error concerns one file: the plan for the others stands.
func Sync(in Input) (Plan, error) {
	p := planner{Input: in, Plan: Plan{Remarks: map[string]string{}}, check: NewChecker(in.Project.Root, in.Trace)}
	if in.Folder.Off || !in.Brain && !in.Typed {
		return p.Plan, nil
	}
	p.resolved = project.Resolve(in.Folder.Path)
	if err := p.readFolder(); err != nil {
		return p.Plan, err
	}
	if in.Brain {
		p.planBrain()
	}
	if in.Typed {
		p.planTyped()
	}
	p.planIndex()
	return p.Plan, errors.Join(p.faults...)
}

func (p *planner) readFolder() error {
	entries, err := os.ReadDir(p.Folder.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	p.files = map[string]string{}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".md") {
			text, err := markdown.ReadFile(p.abs(name))
			p.files[name] = markdown.LF(text)
			p.fail(err)
		}
	}
	return nil
}

func (p *planner) fail(err error) {
	if err != nil {
		p.faults = append(p.faults, err)
	}
}

func (p *planner) abs(name string) string { return filepath.Join(p.Folder.Path, name) }

// inTree reports whether the folder was moved into the project, where files may get published.
func (p *planner) inTree() (rel string, inside bool) {
	return project.Below(p.Project.Root, p.resolved)
}

func (p *planner) target(name string) writer.Target {
	if rel, inside := p.inTree(); inside {
		return writer.InProject(p.Project, path.Join(rel, name))
	}
	return writer.InMemory(p.Folder.Path, name).For(p.Project.ID)
}

func (p *planner) edit(name string, change writer.Change) writer.Edit {
	return writer.Edit{Target: p.target(name), Change: change}
}

func (p *planner) state(edit writer.Edit) writer.State {
	state, err := p.Ledger.State(edit)
	if err != nil {
		p.fail(fmt.Errorf("%s: %w", edit.Target.Abs(), err))
	}
	return state
}

func date(t time.Time) string { return t.Format(time.DateOnly) }
