// Package digest derives, once, what a project has shipped, what is active in
// it and what comes next. Status files, memory, the vault, the session brief
// and the dashboard all render from it.
//
// Every list is newest first unless it says otherwise, and every time is in the
// zone of the "now" that the digest was built for. Text is one line, redacted,
// and not yet escaped for any format. A digest does not hold "now": with
// nothing new, it is the same.
package digest

import (
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/notes"
)

// Digest is the state of one project.
type Digest struct {
	Name         string    `json:"name"`
	LastActivity time.Time `json:"last_activity,omitzero"` // by a person or their agent; bots do not count

	Tree     *Tree     `json:"tree,omitempty"` // nil without git, and for a past date
	Active   *Work     `json:"active,omitempty"`
	Shipped  []Change  `json:"shipped,omitempty"`
	Release  *Release  `json:"release,omitempty"`
	Next     []Task    `json:"next,omitempty"` // the first few, in their order
	Backlog  []Backlog `json:"backlog,omitempty"`
	Sessions []Session `json:"sessions,omitempty"`

	Decisions []Decision   `json:"decisions,omitempty"`
	Commands  []Command    `json:"commands,omitempty"`
	Bugs      []Bug        `json:"bugs,omitempty"`
	Facts     []notes.Note `json:"facts,omitempty"`
	Assets    []notes.Note `json:"assets,omitempty"` // those in play: noted or touched in the last 14 days
	Gotchas   []notes.Note `json:"gotchas,omitempty"`
	Memories  []notes.Note `json:"memories,omitempty"` // feedback, project, reference and user notes

	Faults []string `json:"faults,omitempty"` // files that could not be understood, each with the cause
}

// Tree is where the work tree stands.
type Tree struct {
	Branch      string       `json:"branch,omitempty"` // "" when detached
	Head        string       `json:"head,omitempty"`
	Default     string       `json:"default,omitempty"` // the branch that work ships to
	Ahead       int          `json:"ahead,omitempty"`   // commits, against Default
	Behind      int          `json:"behind,omitempty"`
	Merged      bool         `json:"merged,omitempty"`    // the branch has landed, perhaps squashed
	Unpushed    int          `json:"unpushed,omitempty"`  // commits, against the branch's upstream
	Operation   string       `json:"operation,omitempty"` // a merge or rebase under way
	Worktree    string       `json:"worktree,omitempty"`  // its folder's name, if not the main checkout
	Uncommitted []git.Change `json:"uncommitted,omitempty"`
}

// Basis says what a piece of active work is known from.
type Basis string

// The bases.
const (
	Asked     Basis = "request" // a prompt: it must stay out of files in the project's tree
	Noted     Basis = "note"
	Committed Basis = "commit" // the latest commit of an unmerged branch
)

// Work is the task in hand.
type Work struct {
	Text    string       `json:"text"`
	Why     string       `json:"why,omitempty"`
	Opening string       `json:"opening,omitempty"` // the session's first request, if Text is a later one
	Basis   Basis        `json:"basis"`
	Time    time.Time    `json:"time"`    // when it was asked, noted or committed
	Touched time.Time    `json:"touched"` // when it was last worked on
	Agent   event.Source `json:"agent,omitempty"`
	Session string       `json:"session,omitempty"`
	Branch  string       `json:"branch,omitempty"` // "" on the default branch
	Steps   []string     `json:"steps,omitempty"`  // the agent's open steps, the current one first
	Files   []string     `json:"files,omitempty"`  // what the agent edited for it
	Check   *Check       `json:"check,omitempty"`
}

// Check is the result of a test, lint or build command.
type Check struct {
	Command string    `json:"command"`
	Role    string    `json:"role"` // test, lint, typecheck or build; "checks" for several
	Time    time.Time `json:"time"`
	Failed  bool      `json:"failed,omitempty"`
	Error   string    `json:"error,omitempty"`  // the line that names the failure
	Edited  bool      `json:"edited,omitempty"` // files were edited after it
}

// Change is one thing that shipped: a pull request, a run of commits, a note,
// or one day's updates by bots.
type Change struct {
	ID    string    `json:"id"` // a commit hash or a note's id
	Time  time.Time `json:"time"`
	Title string    `json:"title"`
	Ref   string    `json:"ref,omitempty"` // "#26", or "!26" on GitLab

	Features int    `json:"features,omitempty"`
	Fixes    int    `json:"fixes,omitempty"`
	Commits  int    `json:"commits,omitempty"`
	Files    int    `json:"files,omitempty"`
	Area     string `json:"area,omitempty"` // the folder that holds most of it

	// Routine marks folded dependency updates and other work by bots.
	Routine bool `json:"routine,omitempty"`
	Updates int  `json:"updates,omitempty"` // how many of those updated dependencies
	// Noted marks a title that comes from a note.
	Noted bool `json:"noted,omitempty"`
	// Minor marks upkeep by a person: chores, formatting, CI, typos, releases.
	Minor bool `json:"minor,omitempty"`
}

// Release is the newest tag.
type Release struct {
	Name string    `json:"name"`
	Time time.Time `json:"time"`
}

// Task is something to do.
type Task struct {
	Text string    `json:"text"`
	File string    `json:"file,omitempty"` // "" for a note
	Line int       `json:"line,omitempty"`
	Note string    `json:"note,omitempty"` // the note's id
	Time time.Time `json:"time,omitzero"`  // when it was noted
}

// Backlog is the progress of one task file.
type Backlog struct {
	File    string `json:"file"`
	Open    int    `json:"open"`
	Done    int    `json:"done"`              // ticked boxes
	More    int    `json:"more,omitempty"`    // open tasks that are not in Next
	Section string `json:"section,omitempty"` // the heading that all of those stand under, if one
}

// Session is one conversation with an agent.
type Session struct {
	ID      string       `json:"id"`
	Agent   event.Source `json:"agent"`
	Start   time.Time    `json:"start"`
	End     time.Time    `json:"end"`
	Request string       `json:"request,omitempty"` // its last real request that led to an edit, else its last
	Branch  string       `json:"branch,omitempty"`
	Files   []string     `json:"files,omitempty"`   // edited, sorted
	Commits []string     `json:"commits,omitempty"` // subjects of the commits made during it
	Check   *Check       `json:"check,omitempty"`
}

// Decision is a noted decision or an architecture decision record.
type Decision struct {
	ID     string    `json:"id"` // the note's id, or the record's path
	Time   time.Time `json:"time,omitzero"`
	Text   string    `json:"text"`
	Why    string    `json:"why,omitempty"`
	File   string    `json:"file,omitempty"`
	Status string    `json:"status,omitempty"` // a record's own word, in lower case
}

// Command is how the project is run, built, tested or linted.
type Command struct {
	Role string `json:"role"` // Run, Build, Test or Lint
	Line string `json:"line"`
	File string `json:"file"` // the manifest that says so
}

// Bug is a noted bug.
type Bug struct {
	notes.Note
	Fixed   time.Time `json:"fixed,omitzero"`
	FixedBy string    `json:"fixed_by,omitempty"` // a commit hash
}
