package detect

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/signature"
)

// A retry comes within this many acts and this long after the failure.
const (
	retryActs = 8
	retryTime = 20 * time.Minute
)

const (
	leaveSandbox = "It passes only outside the sandbox: ask for approval at the first try."
	shellStays   = ". The shell stays where the last `cd` left it."
)

// fix is the difference between a command that failed and its retry that passed.
type fix struct {
	advice  string
	term    string // what instructions that know the fix would mention
	evident bool   // the failure itself points to this change, so one success shows it
	obvious bool   // the failure says as much, so it is worth telling only if it recurs
}

// fixFor looks for the retry of a failed call. An edit in between may have been
// the cure, so the search ends there.
func fixFor(failure *act, s signature.Signature) (fix, bool) {
	var preparation *shell.Step
	for a, n := failure.next, 0; a != nil && n < retryActs && a.time.Sub(failure.time) < retryTime; a, n = a.next, n+1 {
		if a.kind == event.Edit && !a.failed() {
			break
		}
		if a.kind != event.Command || !a.passed() {
			continue
		}
		for i := range a.steps {
			after := &a.steps[i]
			if s.Cause == signature.Unformatted {
				if reformats(after) {
					command := newCall(after).template(nil).Line()
					return fix{advice: "Run " + markdown.Code(command) + " before checking or committing.", term: invocation(after), evident: true}, true
				}
				continue
			}
			if slices.Contains(after.Args, "--help") || slices.Contains(after.Args, "-h") {
				continue // reading up on a command is not yet doing the job
			}
			before := retried(failure, after, s)
			if before == nil {
				if after.Risk == shell.Harmful {
					return fix{}, false
				}
				if after.Role == shell.Install || after.Role == shell.Build || after.Role == shell.Run && s.Cause == signature.ServiceDown {
					preparation = after
				}
				continue
			}
			harmful := after.Risk == shell.Harmful || before.Risk == shell.Harmful
			// Leaving the sandbox outweighs whatever else was changed. All of gh is outward, and needs the network.
			if a.escalated && !failure.escalated && (!harmful || after.Program == "gh") {
				confined := s.Cause == signature.Denied || s.Cause == signature.NoNetwork
				return fix{advice: leaveSandbox, evident: confined}, true
			}
			if slices.Equal(without(after.Words, before.Words), []string{"run"}) && before.Name == after.Name { // a spelling, safe to tell of any task
				return fix{advice: "Put `run` before the task's name, which is also a command of " + markdown.Code(after.Program) + ".", term: invocation(after), evident: true}, true
			}
			if harmful {
				return fix{}, false
			}
			if f := difference(before, after, preparation, s); f.advice != "" {
				// Of several programs in one line, any may have missed the module.
				f.evident = f.evident && (s.Cause != signature.MissingModule || !slices.ContainsFunc(failure.steps, func(other shell.Step) bool {
					return other.Role != shell.Look && other.Program != before.Program
				}))
				return f, !bypasses().MatchString(f.advice)
			}
		}
	}
	return fix{}, false
}

// reformats tells a formatter's run from its check.
func reformats(step *shell.Step) bool {
	return step.Role == shell.Format && step.Risk != shell.Harmful && !outside(step.Dir) && !strings.Contains(step.Text(), "check") &&
		!slices.ContainsFunc(step.Args, func(arg string) bool { return arg == "-l" || arg == "--diff" || outside(arg) })
}

// curedByEdit reports whether the same command passed once files had been
// edited: ordinary development, whatever its output seemed to say.
func curedByEdit(failure *act) bool {
	edited := false
	for a, n := failure.next, 0; a != nil && n < 3*retryActs; a, n = a.next, n+1 {
		edited = edited || a.kind == event.Edit
		if slices.ContainsFunc(a.steps, func(s shell.Step) bool {
			return s.Role.IsCheck() && slices.ContainsFunc(failure.steps, func(f shell.Step) bool { return f.Name == s.Name })
		}) && a.passed() {
			return edited
		}
	}
	return false
}

// bypasses match changes that switch off a safeguard instead of curing anything.
var bypasses = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)force|no-verify|insecure|unsafe|danger|break-system|skip|husky|lefthook|ignore|ssl|tls|no-sandbox|redacted`)
})

// retried returns the step of a failed call of which after is another try.
func retried(failure *act, after *shell.Step, s signature.Signature) *shell.Step {
	for i := range failure.steps {
		before := &failure.steps[i]
		named := before.Program != "" && (strings.Contains(s.Text, before.Program) || strings.Contains(s.Text, path.Base(before.Words[0])))
		switch {
		case s.Cause == signature.MissingTool && strings.HasPrefix(s.Text, "command not found") && !named:
			if before.Name == after.Name && before.Role.IsCheck() {
				return before
			}
		case before.Role == shell.Look && !named && !s.Cause.IsSyntax():
		case s.Cause == signature.MissingTask && !strings.Contains(s.Text, before.Name[strings.LastIndexByte(before.Name, ' ')+1:]): // a task further down
		case before.Name == after.Name,
			len(before.Args) > 0 && slices.Equal(before.Args, after.Args) && s.Cause == signature.MissingTool,
			before.Role == after.Role && before.Role.IsCheck() && (s.Cause == signature.MissingTask || s.Cause == signature.MissingTool):
			return before
		}
	}
	return nil
}

func difference(before, after, preparation *shell.Step, s signature.Signature) fix {
	if s.Cause.IsSyntax() {
		return fix{advice: s.Cause.Advice(), evident: true}
	}
	var (
		missing        = s.Cause == signature.MissingTool || s.Cause == signature.MissingModule
		misused        = s.Cause == signature.WrongUsage || s.Cause == signature.NotGNU
		was, is        = strings.Join(before.Launcher(), " "), strings.Join(after.Launcher(), " ")
		added, dropped = without(flagsOf(after), flagsOf(before)), without(flagsOf(before), flagsOf(after))
		renamed        = refusedValue(before, after, s)
		sameOperands   = slices.Equal(operandsOf(before), operandsOf(after))
	)
	env := slices.DeleteFunc(without(after.Env, before.Env), func(assignment string) bool {
		name := variableOf(assignment) // one in lower case, or computed, serves the script that it stands in
		return displayFlags()[name] || strings.Contains(assignment, "$(") || name == strings.ToLower(name) && !strings.HasPrefix(name, "npm_")
	})
	switch {
	case len(env) > 0 && !misused && s.Cause != signature.MissingTask:
		if before.Name != after.Name || len(added) > 0 || !sameOperands {
			return fix{} // another job, not another way
		}
		slices.Sort(env)
		evident := slices.ContainsFunc(env, func(assignment string) bool { // it is asked for, or names another place
			return strings.Contains(s.Text, variableOf(assignment)) || missing && strings.Contains(assignment, "PATH=") ||
				s.Cause == signature.Denied && strings.Contains(assignment, "/")
		})
		return fix{advice: "Set " + list(markdown.Codes(env)) + ".", term: variableOf(env[0]) + "=", evident: evident}
	case strings.Contains(is, "/tmp/") || isScriptVariable(is): // gone by the next session
	case before.Name != after.Name && !slices.Equal(before.Args, after.Args):
		return commandFix(invocation(before), invocation(after), false)
	case strings.HasSuffix(was, " "+is):
		return fix{advice: "Run " + markdown.Code(is) + " directly, without " + markdown.Code(strings.TrimSuffix(was, " "+is)) + ".", evident: missing}
	case was != is:
		return commandFix(was, is, missing)
	case before.Dir != after.Dir && !outside(after.Dir) && !outside(before.Dir) && !misused:
		place := "the project's root"
		if after.Dir != "" {
			place = markdown.Code("./" + after.Dir)
		}
		return fix{advice: "Run it from " + place + shellStays, evident: missing || s.Cause == signature.WrongFolder}
	case preparation != nil && !outside(preparation.Name) && !outside(preparation.Dir) && !misused:
		line := finding.Step{Dir: preparation.Dir, Command: markdown.Clip(preparation.Text(), 80)}.Line()
		return fix{advice: "Run " + markdown.Code(line) + " first.", evident: missing && supplies(preparation, s)}
	case renamed >= 0 && before.Name == after.Name && !misused:
		flag := before.Args[renamed-1]
		is := flag + " " + valueAfter(after, flag)
		return fix{advice: "Pass " + markdown.Code(is) + " in place of " + markdown.Code(flag+" "+before.Args[renamed]) + ".", term: is}
	case misused:
		return usageFix(added, dropped, invocation(after), s)
	case len(added) > 0 && sameOperands && after.Role != shell.VCS: // where a flag such as --amend does something else
		return fix{advice: "Pass " + list(markdown.Codes(added)) + ".", term: added[0]}
	}
	return fix{}
}

// refusedValue returns the index of a flag's value that the failure names and
// that the retry replaced, or -1.
func refusedValue(before, after *shell.Step, s signature.Signature) int {
	for i := 1; i < len(before.Args); i++ {
		flag, value := before.Args[i-1], before.Args[i]
		if next := valueAfter(after, flag); strings.HasPrefix(flag, "-") && next != "" && next != value && mentions(s.Text, value) {
			return i
		}
	}
	return -1
}

// valueAfter is the plain word that follows a flag, or "".
func valueAfter(step *shell.Step, flag string) string {
	if i := slices.Index(step.Args, flag) + 1; i > 0 && i < len(step.Args) && !strings.HasPrefix(step.Args[i], "-") && !strings.ContainsAny(step.Args[i], " \n") {
		return step.Args[i]
	}
	return ""
}

// supplies reports whether a step installs all that the project needs, or the
// very package that is missing.
func supplies(step *shell.Step, s signature.Signature) bool {
	others := slices.DeleteFunc(without(operandsOf(step), strings.Fields(step.Name)), func(operand string) bool {
		return strings.ContainsAny(operand, "./") || strings.Contains(s.Text, strings.ReplaceAll(operand, "-", "_")) || strings.Contains(s.Text, operand)
	})
	return step.Role == shell.Install && len(others) == 0
}

// usageFix speaks only of the flag that the tool refused. Another counts as its
// replacement if nothing else changed.
func usageFix(added, dropped []string, command string, s signature.Signature) fix {
	i := slices.IndexFunc(dropped, func(flag string) bool {
		return mentions(s.Text, flag) || strings.HasSuffix(s.Text, " -"+strings.Replace(flag, "-", "- ", 1))
	})
	switch {
	case i < 0:
		return fix{}
	case len(added) == 1 && len(dropped) == 1:
		return fix{advice: "With " + markdown.Code(command) + ", pass " + markdown.Code(added[0]) + " in place of " + markdown.Code(dropped[0]) + ".", term: added[0], evident: true}
	}
	return fix{advice: "Leave out " + markdown.Code(dropped[i]) + ".", evident: true, obvious: true}
}

func commandFix(was, is string, evident bool) fix {
	return fix{advice: "Use " + markdown.Code(is) + " in place of " + markdown.Code(was) + ".", term: is, evident: evident}
}

func variableOf(assignment string) string {
	name, _, _ := strings.Cut(assignment, "=")
	return name
}

// invocation is a step's launcher and task, without its other arguments.
func invocation(step *shell.Step) string {
	words := slices.Clone(step.Launcher())
	for _, arg := range step.Args {
		if arg == "run" && len(words) == len(step.Launcher()) || slices.Contains(strings.Fields(step.Name), arg) {
			words = append(words, arg)
		}
	}
	return strings.Join(words, " ")
}

// flagsOf lists the flags that change what a step does, without their values.
func flagsOf(step *shell.Step) []string {
	var flags []string
	for _, arg := range step.Args {
		name, _, _ := strings.Cut(arg, "=")
		if strings.HasPrefix(name, "-") && strings.Trim(name, "-0123456789") != "" && len(name) < 40 && !strings.ContainsAny(name, " /") && !displayFlags()[name] && !selectors()[name] {
			flags = append(flags, name)
		}
	}
	return flags
}

// operandsOf lists the arguments that are no flag, nor perhaps a flag's value.
func operandsOf(step *shell.Step) []string {
	var operands []string
	for i, arg := range step.Args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || !strings.HasPrefix(step.Args[i-1], "-") || strings.ContainsAny(arg, "./")) {
			operands = append(operands, arg)
		}
	}
	return operands
}

func without(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
}
