// Package event defines what the trace holds: one record for each thing that
// happened in a project, whatever its source.
package event

import (
	"encoding/json"
	"time"
)

// Source says where an event was read from.
type Source string

// The sources.
const (
	Claude Source = "claude"
	Codex  Source = "codex"
	Gemini Source = "gemini"
	Git    Source = "git"
	Files  Source = "files"
	Cortex Source = "cortex"
	User   Source = "user"       // the record and note commands
	Self   Source = "brainsyncd" // our own doings and our skills' runs; never mined
)

// Sources lists them all.
var Sources = []Source{Claude, Codex, Gemini, Git, Files, Cortex, User, Self}

// Kind says what happened, and so what the other fields of an Event mean.
type Kind string

// The kinds, each with the fields it uses.
const (
	Prompt  Kind = "prompt"  // Summary: what the person typed
	Command Kind = "command" // Summary: the shell line; Outcome, Errors
	Edit    Kind = "edit"    // Summary: the path that an agent changed; Outcome
	Miss    Kind = "miss"    // Summary: a path that an agent looked for and that was not there
	Plan    Kind = "plan"    // Items: the agent's open steps, the current one first
	Tool    Kind = "tool"    // Type: a Tool* constant; Summary: the name of what was called
	Commit  Kind = "commit"  // ID: the hash; Summary: subject; Detail: body; Author; Items: parents; Paths
	Branch  Kind = "branch"  // Summary: the branch switched to; Detail: the one left
	Change  Kind = "change"  // one burst of file changes; Count, and the first Paths
	Note    Kind = "note"    // Type: the note's kind; Detail: why; Items: how to apply; Replaces
	Custom  Kind = "custom"  // Type and Summary as recorded; Metadata
	Session Kind = "session" // Summary: what a work log says of one session
)

// Kinds lists them all.
var Kinds = []Kind{Prompt, Command, Edit, Miss, Plan, Tool, Commit, Branch, Change, Note, Custom, Session}

// The types of a Tool event.
const (
	ToolSkill    = "skill"
	ToolMCP      = "mcp" // Summary is the server, Detail the tool
	ToolSubagent = "subagent"
)

// Replayed is the type of a Commit event that was committed later than it was
// written, as by a rebase.
const Replayed = "replayed"

// MissPattern is the Type of a Miss whose Summary is a glob that matched
// nothing. The Detail of any Miss is the tool's guess at the right path.
const MissPattern = "pattern"

// SkillRun is the type of the Custom event that a generated skill's script
// records; Summary is the skill's name.
const SkillRun = "skill_run"

// Outcome says how a command or another tool call ended.
type Outcome string

// The outcomes. A call whose result has not been seen has none.
const (
	Passed    Outcome = "ok"
	Failed    Outcome = "failed"
	Refused   Outcome = "refused" // by the person or a permission rule; Detail holds a typed reason
	Cancelled Outcome = "cancelled"
)

// Event is one thing that happened. Its text is redacted before it is built,
// and its paths are relative to the project's root wherever they lie below it.
type Event struct {
	// ID is natural (a commit hash, a tool-call id, a content key), so reading
	// a source twice yields the same events.
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Source  Source    `json:"source"`
	Kind    Kind      `json:"kind"`
	Type    string    `json:"type,omitempty"`
	Summary string    `json:"summary"`
	Detail  string    `json:"detail,omitempty"`

	Session string `json:"session,omitempty"`
	Dir     string `json:"dir,omitempty"` // working directory below the root; "" is the root
	Branch  string `json:"branch,omitempty"`
	Author  string `json:"author,omitempty"`

	Outcome Outcome  `json:"outcome,omitempty"`
	Errors  []string `json:"errors,omitempty"` // the few output lines that name a failure, clipped
	Paths   []string `json:"paths,omitempty"`
	Items   []string `json:"items,omitempty"`
	Count   int      `json:"count,omitempty"`

	// Replaces is the id of the note that this one corrects or, if Summary is
	// empty, withdraws.
	Replaces string          `json:"replaces,omitempty"`
	Metadata json.RawMessage `json:"metadata,omitempty"`

	MidTurn   bool `json:"mid_turn,omitempty"`  // a prompt typed while the agent worked
	Machine   bool `json:"machine,omitempty"`   // by a subagent, a machine-started session or a bot
	Approved  bool `json:"approved,omitempty"`  // the person approved this call by hand
	Escalated bool `json:"escalated,omitempty"` // the call asked to leave the sandbox
}

// Failed reports whether the call ran and went wrong.
func (e *Event) Failed() bool { return e.Outcome == Failed }

// FromAgent reports whether a coding agent's transcript was the source.
func (s Source) FromAgent() bool { return s == Claude || s == Codex || s == Gemini }

// Title is the source's name in prose.
func (s Source) Title() string {
	switch s {
	case Claude:
		return "Claude Code"
	case Codex:
		return "Codex"
	case Gemini:
		return "Gemini CLI"
	default:
		return string(s)
	}
}
