// Package shell reads a command line as its steps, and says of each what it is
// for and whether it is safe to run unattended.
package shell

import "slices"

// Role says what a step is for.
type Role string

// The roles.
const (
	Format    Role = "format"
	Lint      Role = "lint"
	Typecheck Role = "typecheck"
	Build     Role = "build"
	Test      Role = "test"
	Verify    Role = "verify" // several checks at once, such as `make check`
	Run       Role = "run"
	Look      Role = "look" // reads and changes nothing: ls, grep, git diff
	VCS       Role = "vcs"
	Install   Role = "install"
	Other     Role = "other"
)

// Checks lists the roles that check a change, in their customary order.
var Checks = []Role{Format, Lint, Typecheck, Build, Test, Verify}

// IsCheck reports whether a step of this role checks a change.
func (r Role) IsCheck() bool { return slices.Contains(Checks, r) }

// Risk says what running a step may do.
type Risk int

// The risks, least first.
const (
	Harmless Risk = iota // known to check or read, and nothing more
	Unknown
	Harmful // destructive or outward
)

// Step is one simple command of a line.
type Step struct {
	Dir   string   // where the line's cd commands led; "" is where it started
	Env   []string // NAME=value, from prefixes and earlier exports
	Words []string // as written, quotes included; without Env, redirections, time or timeout

	Program string   // base name of what runs behind wrappers such as npx or uv run
	Args    []string // its arguments, unquoted; they line up with the end of Words
	Name    string   // the normal form: program, and subcommand or task
	Role    Role
	Risk    Risk
}

// Safe reports whether a script may run the step unattended.
func (s Step) Safe() bool { return s.Risk == Harmless }

// Text is the step as a line of its own, to be run in Dir.
func (s Step) Text() string { return join(slices.Concat(s.Env, s.Words)) }

// Launcher is the words that start the program, wrappers included.
func (s Step) Launcher() []string { return s.Words[:len(s.Words)-len(s.Args)] }

// Safe reports whether a line holds steps, and only safe ones.
func Safe(line string) bool {
	steps := Parse(line)
	return len(steps) > 0 && Worst(steps) == Harmless
}

// Worst is the greatest risk among steps.
func Worst(steps []Step) Risk {
	worst := Harmless
	for _, step := range steps {
		worst = max(worst, step.Risk)
	}
	return worst
}

// LastCheck returns the last step of a line that checks a change.
func LastCheck(line string) (Step, bool) {
	for _, step := range slices.Backward(Parse(line)) {
		if step.Role.IsCheck() {
			return step, true
		}
	}
	return Step{}, false
}
