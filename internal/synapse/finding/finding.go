// Package finding is the vocabulary of the analysis: a pattern that recurs, its
// evidence, and what to do about it.
package finding

import (
	"time"

	"github.com/brainsyncd/brainsyncd/internal/shell"
)

// Kind says which detector made a finding.
type Kind string

// The kinds.
const (
	Workflow  Kind = "workflow"   // commands that are run together
	Failure   Kind = "failure"    // failures with one signature, or one linter's rules
	WrongPath Kind = "wrong_path" // paths that the agent guesses and that are not there
	Request   Kind = "request"    // what the person keeps asking for or correcting
	Approval  Kind = "approval"   // safe commands approved by hand again and again
	Recorded  Kind = "recorded"   // a recurring type of recorded event
	Tasks     Kind = "tasks"      // open tasks of one domain
)

// Form says what a finding is best turned into.
type Form string

// The forms.
const (
	Skill          Form = "skill"
	Lesson         Form = "lesson" // a line for the agent's memory or instructions
	AllowList      Form = "allow_list"
	Recommendation Form = "recommendation" // only reported
)

// Finding is one thing that recurs. Its prose marks commands and paths with
// backticks and holds no home path, but it quotes mined text: whatever renders
// it must keep that text inert.
type Finding struct {
	// Key identifies the pattern. It does not depend on Name, counts or the
	// spelling of commands, so a dismissal can hang on it.
	Key      string   `json:"key"`
	Merged   []string `json:"merged,omitempty"` // keys of the findings that were merged into it
	Kind     Kind     `json:"kind"`
	Name     string   `json:"name"` // a valid skill name, unique in its analysis
	Title    string   `json:"title"`
	Priority Priority `json:"priority"`
	Form     Form     `json:"form"`
	Domain   string   `json:"domain,omitempty"` // the task domain that it belongs to
	Type     string   `json:"type,omitempty"`   // the type of a recorded event

	When   string `json:"when,omitempty"` // completes "Use when ..."
	Action string `json:"action"`         // what to do, in sentences that stand alone
	Why    string `json:"why"`

	Evidence Evidence `json:"evidence"`
	Failures Evidence `json:"failures,omitzero"` // the failures that acting on it should make rarer

	Steps        []Step    `json:"steps,omitempty"`    // in order
	Variants     []Step    `json:"variants,omitempty"` // narrower or wider runs, used instead of a step
	Pitfalls     []Pitfall `json:"pitfalls,omitempty"`
	Examples     []string  `json:"examples,omitempty"` // descriptions of recorded events, or recurring phrases
	Capabilities []string  `json:"capabilities,omitempty"`
	Tasks        []Task    `json:"tasks,omitempty"`
	Paths        []string  `json:"paths,omitempty"` // files that it concerns
	Allow        []string  `json:"allow,omitempty"` // allow-list entries, never applied

	// CoveredBy names the instruction file or skill that already says this.
	CoveredBy string `json:"covered_by,omitempty"`
	// Lapsed marks a recorded pattern that only the longer history holds.
	Lapsed bool `json:"lapsed,omitempty"`
}

// Pattern is the finding's type, as the report shows it and settings name it.
func (f *Finding) Pattern() string {
	switch f.Kind {
	case Recorded:
		return f.Type
	case Tasks:
		return f.Domain
	}
	return string(f.Kind)
}

// Step is one command of a workflow.
type Step struct {
	// Command is a shell line without pipes or redirections. Its variable parts
	// are written <name> and listed in Variables.
	Command   string     `json:"command"`
	Dir       string     `json:"dir,omitempty"` // where it runs, below the root
	Role      shell.Role `json:"role"`
	Variables []Variable `json:"variables,omitempty"`
	Safe      bool       `json:"safe"` // a script may run it, once its variables are filled in
	Times     int        `json:"times"`
	Failed    int        `json:"failed,omitempty"`
}

// Line is the step as typed in the project's root.
func (s Step) Line() string {
	if s.Dir != "" {
		return "cd " + s.Dir + " && " + s.Command
	}
	return s.Command
}

// Variable is a part of a command that differs from run to run.
type Variable struct {
	Name    string `json:"name"`
	Example string `json:"example"`
}

// Pitfall is one thing that keeps going wrong.
type Pitfall struct {
	Problem  string `json:"problem"` // such as a lint rule, a signature or a wrong path
	Remedy   string `json:"remedy,omitempty"`
	Times    int    `json:"times"`
	Sessions int    `json:"sessions"`
}

// Task is an open task and its place.
type Task struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Evidence counts the occurrences of a pattern.
type Evidence struct {
	Times    int        `json:"times"`
	Sessions int        `json:"sessions,omitempty"`
	Days     int        `json:"days,omitempty"`
	PerDay   float64    `json:"per_day,omitempty"` // the rate that set the priority
	First    time.Time  `json:"first,omitzero"`
	Last     time.Time  `json:"last,omitzero"`
	Daily    []DayCount `json:"daily,omitempty"` // oldest first; days without any are left out
}

// DayCount is the number of occurrences on one local day.
type DayCount struct {
	Date  string `json:"date"` // YYYY-MM-DD
	Count int    `json:"count"`
}

// Fix is what made a failure go away. It holds no name, path, host or prompt,
// so it may travel between projects.
type Fix struct {
	Signature string `json:"signature"`
	Advice    string `json:"advice"`   // the command, variable or flag to change; "" if only its own project may know
	Times     int    `json:"times"`    // how often it worked
	Sessions  int    `json:"sessions"` // in which the failure occurred
	Days      int    `json:"days"`
}
