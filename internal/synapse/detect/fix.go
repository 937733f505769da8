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
	"github.com/brainsyncd/brainsyncd/internal/synapse/signature"
)

// A retry comes within this many acts and this long after the failure.
const (
	retryActs = 8
	retryTime = 20 * time.Minute
)

// fix is the difference between a command that failed and its retry that passed.
type fix struct {
	advice  string // for this project
	general string // without its names, paths and values
	term    string // what instructions that know the fix would mention
}

func sameEverywhere(advice, term string) fix { return fix{advice, advice, term} }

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
			if after.Risk == shell.Harmful || before.Risk == shell.Harmful {
				return fix{}, false
			}
			if f := difference(before, after, preparation, s.Cause); f.advice != "" {
				return f, !bypasses().MatchString(f.advice)
			}
			if a.escalated && !failure.escalated {
				return sameEverywhere("It passes only outside the sandbox: ask for approval at the first try.", ""), true
			}
		}
	}
	return fix{}, false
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
		case before.Role == shell.Look && !named && s.Cause != signature.UnquotedGlob:
		case before.Name == after.Name,
			len(before.Args) > 0 && slices.Equal(before.Args, after.Args) && s.Cause == signature.MissingTool,
			before.Role == after.Role && before.Role.IsCheck() && (s.Cause == signature.MissingTask || s.Cause == signature.MissingTool):
			return before
		}
	}
	return nil
}

func difference(before, after, preparation *shell.Step, cause signature.Cause) fix {
	if cause == signature.UnquotedGlob {
		return sameEverywhere(cause.Advice(), "")
	}
	if env := without(after.Env, before.Env); len(env) > 0 {
		return variableFix(env)
	}
	was, is := strings.Join(before.Launcher(), " "), strings.Join(after.Launcher(), " ")
	switch {
	case before.Name != after.Name && !slices.Equal(before.Args, after.Args):
		return commandFix(invocation(before), invocation(after))
	case strings.HasSuffix(was, " "+is):
		wrapper := strings.TrimSuffix(was, " "+is)
		return sameEverywhere("Run "+markdown.Code(generalCommand(is))+" directly, without "+markdown.Code(generalCommand(wrapper))+".", "")
	case was != is:
		return commandFix(was, is)
	case before.Dir != after.Dir && !outside(after.Dir) && !outside(before.Dir):
		place := "the project's root"
		if after.Dir != "" {
			place = markdown.Code(after.Dir)
		}
		return fix{
			"Run it from " + place + ". The shell stays where the last `cd` left it.",
			"Run it from another folder: the shell stays where the last `cd` left it.", "",
		}
	case preparation != nil && !outside(preparation.Name):
		name := invocation(preparation)
		return fix{"Run " + markdown.Code(markdown.Clip(preparation.Text(), 80)) + " first.", "Run " + markdown.Code(generalCommand(name)) + " first.", ""}
	}
	added, dropped := without(flagsOf(after), flagsOf(before)), without(flagsOf(before), flagsOf(after))
	switch {
	case !slices.Equal(operandsOf(before), operandsOf(after)) && cause != signature.WrongUsage: // another job, not another way
	case len(added) > 0 && len(dropped) > 0 && cause == signature.WrongUsage:
		return sameEverywhere("Pass "+list(codes(added))+" in place of "+list(codes(dropped))+".", added[0])
	case len(added) > 0:
		return sameEverywhere("Pass "+list(codes(added))+".", added[0])
	case len(dropped) > 0 && (cause == signature.WrongUsage || cause == signature.NotGNU):
		return sameEverywhere("Leave out "+list(codes(dropped))+".", "")
	}
	return fix{}
}

func commandFix(was, is string) fix {
	advice := func(was, is string) string {
		return "Use " + markdown.Code(is) + " in place of " + markdown.Code(was) + "."
	}
	return fix{advice(was, is), advice(generalCommand(was), generalCommand(is)), is}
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

// generalCommand hides the folders in a command, but for those that every
// project of its kind has.
func generalCommand(command string) string {
	words := strings.Fields(command)
	for i, word := range words {
		dir, name := path.Split(strings.TrimPrefix(word, "./"))
		switch {
		case slices.Contains([]string{"", ".venv/bin/", "venv/bin/", "node_modules/.bin/", "vendor/bin/", "bin/"}, dir) && path.Ext(name) == "":
		case strings.HasSuffix(dir, "bin/"):
			words[i] = "<path>/" + name
		default:
			words[i] = "<path>"
		}
	}
	return strings.Join(words, " ")
}

func variableFix(env []string) fix {
	slices.Sort(env)
	var local, general []string
	for _, assignment := range env {
		name, value, _ := strings.Cut(assignment, "=")
		switch value = strings.Trim(value, `"'`); {
		case slices.Contains([]string{"0", "1", "true", "false", "on", "off", "test", "development", "info", "."}, value):
		case strings.Contains(value, "/") && !strings.Contains(value, "://"):
			value = "<path>"
		default:
			value = "<value>"
		}
		local, general = append(local, markdown.Clip(assignment, 60)), append(general, name+"="+value)
	}
	name, _, _ := strings.Cut(env[0], "=")
	return fix{"Set " + list(codes(local)) + ".", "Set " + list(codes(general)) + ".", name + "="}
}

// flagsOf lists the flags that change what a step does, without their values.
func flagsOf(step *shell.Step) []string {
	var flags []string
	for _, arg := range step.Args {
		name, _, _ := strings.Cut(arg, "=")
		if strings.HasPrefix(name, "-") && len(name) < 40 && !strings.ContainsAny(name, " /") && !displayFlags()[name] && !selectors()[name] {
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
