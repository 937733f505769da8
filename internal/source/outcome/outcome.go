// Package outcome says how a shell command really ended. An exit status does
// not: `make test | tail` exits with 0 whatever the tests did, and grep exits
// with 1 when all is well.
package outcome

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/shell"
)

// NoExit is the Exit of a run whose status was not recorded.
const NoExit = -1

// ParseExit reads an exit status. Agents give a killed process a negative one.
func ParseExit(text string) int {
	exit, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		return NoExit
	}
	return max(exit, -exit)
}

// Run is a command and what came of it.
type Run struct {
	Command string
	Output  string // standard output and error together
	Exit    int
	Root    string // if set, paths below it are made relative in Errors
}

// Verdict is what a Run amounts to.
type Verdict struct {
	Outcome event.Outcome
	Errors  []string // the lines that name the failure: redacted, clipped, the most telling first
	Missing []string // paths that it tried to look at in vain, absolute or relative to where it started
}

// The statuses of a process that a signal ended.
const (
	interrupted = 130
	brokenPipe  = 141
)

// Judge reads a run's status and output.
func Judge(run Run) Verdict {
	switch {
	case run.Exit == interrupted:
		return Verdict{Outcome: event.Cancelled}
	case run.Exit == 0 && Plain(run.Command):
		return Verdict{Outcome: event.Passed}
	}
	if only, _ := onlyPrints(run.Command); only {
		run.Output = glance(run.Output)
	}
	failed := run.Exit > 0 && run.Exit != brokenPipe
	found := read(run, failed)
	if !failed && !found.suggestsFailure() {
		return Verdict{Outcome: event.Passed}
	}
	steps := shell.Parse(run.Command)
	found.keepOwn(steps)
	missing := missingPaths(found.signs, steps)
	switch {
	case found.proves(run, steps):
		if !failed {
			found = read(run, true)
			found.keepOwn(steps)
		}
	case !failed, run.Exit == 1 && answersNo(run, steps):
		return Verdict{Outcome: event.Passed, Missing: missing}
	}
	return Verdict{Outcome: event.Failed, Errors: found.errors(run.Root), Missing: missing}
}

// shows reports whether a step prints text from elsewhere, which may speak of
// any failure without the step having failed.
func shows(step shell.Step) bool {
	switch step.Program {
	case "", "cat", "tee", "echo", "printf", "sed", "awk", "jq", "grep", "rg", "find", "xargs",
		"git", "gh", "glab", "curl", "wget", "journalctl", "dmesg", "tmux", "zcat", "sqlite3":
		return true
	}
	return step.Role == shell.Look || slices.Contains(step.Args, "logs")
}

// printsFiles reports whether a step's output may be anything at all.
func printsFiles(step shell.Step) bool {
	if step.Program == "cat" && len(step.Args) == 0 {
		return false // a here-document, such as a commit's message
	}
	return slices.Contains(step.Args, "logs") || step.Name == "git show" || step.Name == "git grep" ||
		slices.Contains([]string{"cat", "head", "tail", "sed", "awk", "nl", "jq", "grep", "rg", "echo", "printf", "env", "printenv", "curl"}, step.Program)
}

// keepOwn drops the signs that the command merely displayed.
func (r *reading) keepOwn(steps []shell.Step) {
	has := func(match func(shell.Step) bool) bool { return slices.ContainsFunc(steps, match) }
	// A commit's hooks run checks, whose output is the commit's own.
	works := has(func(s shell.Step) bool { return !shows(s) || s.Role == shell.VCS })
	anything := has(printsFiles)
	usesGit := has(func(s shell.Step) bool { return s.Program == "git" })
	searches := has(func(s shell.Step) bool { return s.Program == "grep" || s.Program == "rg" || s.Name == "git grep" })
	columns := has(func(s shell.Step) bool {
		return slices.Contains(s.Args, "--vimgrep") || slices.Contains(s.Args, "--column")
	})
	r.signs = slices.DeleteFunc(r.signs, func(s sign) bool {
		switch {
		case s.class == complaint:
			return false
		case works: // a search prints file:line: as a compiler does
			return searches && (s.numbers == 1 || s.numbers > 1 && columns)
		case usesGit && lex.StartsWith(s.text, "fatal: ", "error: ", "usage: git"):
			return s.line > 0 && r.lines > shortOutput
		default:
			return anything || usesGit || r.lines > shortOutput
		}
	})
	if anything || r.lines > shortOutput && (!works || !soundsWrong(r.last)) {
		r.last = "" // it may be a line of some file, or a last word of progress
	}
}

func soundsWrong(line string) bool {
	return lex.Contains(strings.ToLower(line), "error", "fail", "not ", "n't ", "unable", "invalid", "missing", "unknown", "refus", "timed out", "timeout")
}

// shortOutput is the most lines that an error message alone is taken to have.
const shortOutput = 4

// proves reports whether the output alone shows a failure.
func (r *reading) proves(run Run, steps []shell.Step) bool {
	// In `ls x || echo none`, the failure is the answer that was asked for.
	if run.Exit <= 0 && strings.Contains(run.Command, "||") &&
		!slices.ContainsFunc(steps, func(s shell.Step) bool { return s.Role != shell.Look }) {
		return false
	}
	return r.suggestsFailure()
}

func (r *reading) suggestsFailure() bool {
	return slices.ContainsFunc(r.signs, func(s sign) bool {
		return s.proof == certain || s.proof == unlessPassed && !r.passed
	})
}

// answersNo reports whether status 1 was a search or a comparison saying no.
func answersNo(run Run, steps []shell.Step) bool {
	if len(steps) == 0 {
		return false
	}
	if strings.TrimSpace(run.Output) != "" && slices.ContainsFunc(steps, func(s shell.Step) bool { return !shows(s) }) {
		return false
	}
	last := steps[len(steps)-1]
	if at := max(strings.LastIndex(run.Command, "| grep "), strings.LastIndex(run.Command, "| rg ")); at >= 0 &&
		!strings.Contains(run.Command[at:], "&&") && !strings.ContainsAny(run.Command[at:], ";\n") {
		return true
	}
	switch last.Program {
	case "grep", "egrep", "fgrep", "rg", "ag", "diff", "cmp", "test", "[", "which", "command", "type", "pgrep", "lsof":
		return true
	}
	return slices.Contains([]string{"git grep", "git diff", "git config", "git check-ignore", "git merge-base"}, last.Name)
}

// NoSuchFile is in every output whose Verdict has Missing paths.
const NoSuchFile = "o such file or directory"

// missingPaths lists the operands of ls, cat and their like that did not exist.
func missingPaths(signs []sign, steps []shell.Step) []string {
	var missing []string
	for _, s := range signs {
		if s.class != complaint || !strings.Contains(s.text, NoSuchFile) {
			continue
		}
		for _, step := range steps {
			if step.Role != shell.Look || !strings.HasPrefix(s.text, step.Program+": ") {
				continue
			}
			for _, arg := range step.Args {
				if !strings.Contains(s.text, " "+arg+": ") && !strings.Contains(s.text, "'"+arg+"'") && !strings.Contains(s.text, "‘"+arg+"’") {
					continue
				}
				if !path.IsAbs(arg) {
					arg = path.Join(step.Dir, arg)
				}
				if len(missing) < maxErrors && !slices.Contains(missing, arg) {
					missing = append(missing, arg)
				}
			}
		}
	}
	return missing
}
