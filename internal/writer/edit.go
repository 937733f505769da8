// Package writer is the only code that changes a user's file.
//
// Planners return a list of [Edit]; [Writer.Apply] compares what each wants
// with what the file holds and what was last written there. What someone else
// changed is theirs, and what they deleted stays deleted. Every change is
// journalled before it is made, and can be undone.
//
//	edits := []writer.Edit{
//		{Target: writer.InProject(p, "REPORT.md"), Change: writer.File{Content: report, Main: true}},
//		{Target: writer.InVault(vault, "daily/2026-08-01.md").For(p.ID), Change: writer.Block(p.ID, text)},
//	}
//	report, err := w.Apply(ctx, edits, writer.Options{By: writer.Daemon, Label: "sync"})
//
// Planners write LF line ends; the writer gives their text those of the file.
package writer

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/brainsyncd/brainsyncd/internal/project"
)

// Edit is one wanted change. Several edits of one file apply in order, each to
// the result of the one before, and reach the disk as one write.
type Edit struct {
	Target Target
	Change Change
}

// For is [Target.For] for the edit's target.
func (e Edit) For(projectID string) Edit { return Edit{e.Target.For(projectID), e.Change} }

// Change is a [File], a [Remove], a [Part] or a [Rewrite].
type Change interface {
	plan(d *draft, owner Target) (Result, error)
}

// Place is the kind of folder that a target is in. It decides which rules hold.
type Place string

// The places.
const (
	Project  Place = "project"  // git status is kept as it is, and home paths are kept out
	Vault    Place = "vault"    // MEMORY.md changes only under "Active Projects"
	Memory   Place = "memory"   // an agent's memory folder
	Settings Place = "settings" // an agent's global settings and skills; never for the daemon
)

// Target names a file.
type Target struct {
	Place Place  `json:"place"`
	Root  string `json:"root"` // absolute
	Path  string `json:"path"` // slash-separated, below Root

	// Project is the id of the project that the text is about, if any.
	Project string `json:"project,omitempty"`

	// MakeRoot allows a missing Root to be created. Otherwise that is a failure.
	MakeRoot bool `json:"make_root,omitempty"`
}

// InProject names a file in a project's tree.
func InProject(p project.Project, path string) Target {
	return Target{Place: Project, Root: p.Root, Path: path, Project: p.ID}
}

// InVault names a file in a vault.
func InVault(root, path string) Target { return Target{Place: Vault, Root: root, Path: path} }

// InMemory names a file in an agent's memory folder, which is created if need be.
func InMemory(dir, path string) Target {
	return Target{Place: Memory, Root: dir, Path: path, MakeRoot: true}
}

// InSettings names one of an agent's own files. Its symlinks may lead anywhere.
func InSettings(dir, path string) Target {
	return Target{Place: Settings, Root: dir, Path: path, MakeRoot: true}
}

// For says which project the text is about, so that [Writer.Purge] finds it.
func (t Target) For(projectID string) Target {
	t.Project = projectID
	return t
}

// Abs is the file's absolute path.
func (t Target) Abs() string { return filepath.Join(t.Root, t.Path) }

// File is a whole file that is ours for as long as nobody else changes it.
type File struct {
	Content string      // "" is the same as Remove
	Mode    fs.FileMode // of a new file; 0 means 0o644

	// Main marks a main output, which is rebuilt when it is missing.
	Main bool

	// Group is the folder, below the root and above this file, whose files are
	// one unit. If one is edited, deleted or foreign, none is touched. Files
	// that vanish along with the project's main outputs do not count as deleted.
	Group string

	// Adopt says whether a file that we have no record of may be taken over.
	// One that equals Content always is.
	Adopt func(text string) bool
}

// Remove deletes a file if it is still ours, and the folders made for it.
type Remove struct{}

// Rewrite replaces a file with a function of its content, whoever wrote that.
// It is for what the user asks for, and for merges.
type Rewrite struct {
	// Func gets the exact bytes, BOM and CRLF included, and may run more than
	// once. Returning [ErrDelete] deletes the file, and any other error leaves
	// it untouched. Returning "" for a missing file creates none.
	Func func(current string, exists bool) (string, error)

	Mode fs.FileMode // of a new file; 0 means 0o644

	// Output marks a file that we generate, such as a canvas: once deleted, it
	// stays deleted.
	Output bool
}

// ErrDelete is what a [Rewrite] returns to have its file deleted.
var ErrDelete = errors.New("delete the file")

// Part is whole lines of ours in a file that others write too. Its functions
// see the file with LF line ends and no BOM, and may run more than once.
type Part struct {
	Key  string // names the part within its file, for good
	Text string // "" withdraws the part, if it is still ours

	// Find locates the part's lines. If nil, the part is wherever the text
	// last written, or Text, stands unchanged. An empty span is a place that
	// someone has emptied.
	Find func(text string) (Span, bool)

	// Insert says where a new part goes. If nil, it is [AtEnd].
	Insert func(text string) Spot

	// Create allows a missing file to be made, starting from Seed. If the file
	// holds only its seed again after a withdrawal, it is removed.
	Create bool
	Seed   string

	// Main rebuilds the part when the whole file is missing.
	Main bool

	// Once marks a log entry: it is written once and never updated.
	Once bool

	// Passing marks text of one day, which [Writer.Holds] need not list.
	Passing bool

	// Adopt says whether found text that we have no record of may be taken
	// over. Text that equals Text always is.
	Adopt func(found string) bool

	// Claim says whether found text is ours whatever the record says, as is a
	// line of a known shape that another machine wrote. See [Any].
	Claim func(found string) bool

	// untouched verifies a block's checksum. In a project, git brings such
	// blocks from other branches and machines.
	untouched func(found string) bool
}

// Span is a range of bytes. The writer extends End over a final line end.
type Span struct{ Start, End int }

// Spot is where a new part goes.
type Spot struct {
	At int // the start of a line, or the end of the text

	// Before and After are written around the part: blank lines, or a missing
	// heading. They are withdrawn with it unless other text has come to need them.
	Before, After string
}

// Any is an Adopt or Claim test that accepts whatever Find found.
func Any(string) bool { return true }

// State is what has become of a file or part.
type State string

// The states.
const (
	Absent  State = "absent"  // not there, and free to be written
	Ours    State = "ours"    // as we wrote it, or adoptable
	Edited  State = "edited"  // written by us, then changed by someone
	Deleted State = "deleted" // written by us, then deleted by someone
	Foreign State = "foreign" // there, and never ours
)

// States tells a planner the state of what an edit aims at; for a [File] in a
// group, that of the group. [Writer.State] is one.
type States func(Edit) (State, error)
