package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

const (
	shells       = "sh bash zsh dash fish ksh"
	interpreters = "python node ruby perl php tsx ts-node lua Rscript elixir pwsh java"
	pythonTools  = "python python3 pip pytest ruff mypy black isort flake8 pylint pyright tox coverage"
	nodeManagers = "npm pnpm yarn bun"

	// managerFlags are the flags that take a value and may stand before a subcommand.
	managerFlags = "-C --dir --cwd --prefix --filter -F --workspace --directory --project --package -p " +
		"--with --extra --group --python --from --env-file --manifest-path -c -n"
	containerFlags = "-f --file -p --project-name --profile -e --env --env-file -u --user -w --workdir " +
		"-v --volume --name --network --entrypoint --platform"
)

// unwrap returns the words of the program that a command really runs. Wrappers
// that only time or pace it are removed from the step; those that choose its
// environment stay in Words.
func unwrap(step *Step, values []string) []string {
	for {
		program, args := programName(values[0]), values[1:]
		rest, transparent := pacing(program, args)
		if !transparent {
			rest = wrapped(step, program, args)
		}
		if len(rest) == 0 {
			return values
		}
		if transparent && len(values) == len(step.Words) {
			cut := len(values) - len(rest)
			for i, value := range values[:cut] {
				if isAssignment(value) {
					step.Env = append(slices.Clip(step.Env), step.Words[i])
				}
			}
			step.Words = step.Words[cut:]
		} else if transparent && slices.ContainsFunc(args[:len(args)-len(rest)], isAssignment) {
			step.Risk = max(step.Risk, Unknown)
		}
		values = rest
	}
}

// programName is the base name of a program, without a version.
func programName(word string) string {
	name := path.Base(word)
	if i := strings.LastIndexByte(name, '@'); i > 0 {
		name = name[:i]
	}
	if bare := strings.TrimRight(name, "0123456789."); bare == "python" || bare == "pip" {
		return bare
	}
	return name
}

func pacing(program string, args []string) (rest []string, ok bool) {
	switch program {
	case "timeout", "gtimeout":
		_, rest = first(skipFlags(args, "-s -k --signal --kill-after"))
	case "time", "nice", "nohup", "exec", "stdbuf", "caffeinate":
		rest = skipFlags(args, "-n -f")
	case "command":
		if !anyIn(args[:min(len(args), 1)], "-v -V") {
			rest = args
		}
	case "env":
		for rest = skipFlags(args, "-u"); len(rest) > 0 && isAssignment(rest[0]); {
			rest = rest[1:]
		}
	default:
		return nil, false
	}
	return rest, true
}

// wrapped returns the command that program runs on behalf of its caller, if any.
func wrapped(step *Step, program string, args []string) []string {
	if program == "git" || known()[program].role != "" { // most steps
		return nil
	}
	sub, rest := first(skipFlags(args, managerFlags))
	switch {
	case lex.In(program, "sudo doas"):
		step.Risk = Harmful
		return skipFlags(args, "-u -g")
	case program == "xargs":
		return skipFlags(args, "-n -I -P -L -d")
	case lex.In(program, "npx bunx pnpx uvx"), lex.In(program, nodeManagers) && lex.In(sub, "exec dlx x"):
		if anyIn(args[:len(args)-len(skipFlags(args, managerFlags))], "-p --package --from --with -c") {
			step.Risk = max(step.Risk, Unknown) // fetches a package of another name
		}
		if !lex.In(program, nodeManagers) {
			rest = args
		}
		return skipFlags(rest, managerFlags)
	case lex.In(program, "uv poetry pipenv pdm hatch rye pixi conda pipx") && sub == "run",
		lex.In(program, "bundle asdf rbenv") && sub == "exec":
		return skipFlags(rest, managerFlags)
	case lex.In(program, "pnpm yarn bun") && toolRole(sub) != "" && !lex.In(sub, "test"):
		return args[len(args)-len(rest)-1:]
	case program == "python" && len(args) > 1 && args[0] == "-m":
		return args[1:]
	case program == "mise" && lex.In(sub, "exec x"):
		return after(args, "--")
	case program == "rtk" && lex.In(sub, "test lint err summary proxy") && len(rest) > 1:
		return rest
	case lex.In(program, "rtk xvfb-run"):
		return skipFlags(args, "")
	case program == "cross-env":
		step.Risk = max(step.Risk, Unknown)
		return args[max(slices.IndexFunc(args, func(arg string) bool { return !isAssignment(arg) }), 0):]
	case lex.In(program, "dotenv dotenvx doppler op infisical aws-vault"): // these hand over credentials
		step.Risk = max(step.Risk, Unknown)
		return after(args, "--")
	case program == "nix" && lex.In(sub, "develop shell"):
		return after(args, "-c --command")
	case lex.In(program, "docker podman docker-compose"):
		return contained(step, args)
	}
	return nil
}

func after(args []string, markers string) []string {
	if i := slices.IndexFunc(args, func(arg string) bool { return lex.In(arg, markers) }); i >= 0 {
		return args[i+1:]
	}
	return nil
}

// contained returns the command run in a container.
func contained(step *Step, args []string) []string {
	sub, rest := first(skipFlags(args, containerFlags))
	if sub == "compose" {
		sub, rest = first(skipFlags(rest, containerFlags))
	}
	if !lex.In(sub, "exec run") {
		return nil
	}
	if sub == "run" { // pulls an image, and may mount anything
		step.Risk = max(step.Risk, Unknown)
	}
	_, command := first(skipFlags(rest, containerFlags))
	if len(command) > 0 && isFlag(command[0]) {
		return nil
	}
	return command
}
