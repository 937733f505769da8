package shell

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

const (
	fileTools = "rm rmdir mv cp mkdir touch chmod chown ln tee kill pkill killall open tar unzip source"

	harmfulPrograms = "rm rmdir shred dd mkfs truncate unlink mv chown kill pkill killall reboot shutdown su eval " +
		"ssh scp sftp rsync nc curl wget kubectl aws gcloud az vercel fly flyctl heroku netlify wrangler twine " +
		"ansible-playbook dropdb rimraf systemctl launchctl crontab"
	// harmfulWords make a task or subcommand harmful wherever they stand in its name.
	harmfulWords = "deploy publish release push upload ship destroy delete drop purge prune reset wipe nuke rm remove " +
		"uninstall apply migrate rollback down kill prod production promote"
	// doubtfulWords mark a task that does more than check, or never ends.
	doubtfulWords = "clean watch install live staging remote seed db ui debug serve dev"
	// doubtfulFlags make a check run other code, publish, wait or rewrite its expectations.
	doubtfulFlags = "-exec --exec -toolexec -vettool --eval --pre --output --watch --watchAll --ui --pdb --open " +
		"--update-snapshots --updateSnapshot --snapshot-update --unsafe-fixes --unsafe --basetemp --install --ext-diff"
	// steeringVariables decide which code a program loads or which service it reaches.
	steeringVariables = "PATH LD_PRELOAD LD_LIBRARY_PATH DYLD_INSERT_LIBRARIES BASH_ENV ENV SHELL NODE_OPTIONS PYTHONSTARTUP " +
		"RUBYOPT PERL5OPT RUSTC_WRAPPER CC CXX PAGER EDITOR MAKEFLAGS GOPROXY DATABASE_URL"
)

// risk judges a classified step. Only checks and reads can be harmless.
func risk(step *Step, executable, task string) Risk {
	var words []string
	if task != "" {
		words = lex.NameWords(task)
	}
	// Within a check's name some words only choose a variant, as in "assembleRelease".
	formats := slices.Contains(words, "spotless") || step.Role == Format
	words = slices.DeleteFunc(words, func(word string) bool {
		return formats && word == "apply" || step.Role == Build && lex.In(word, "prod production") ||
			step.Role.IsCheck() && lex.In(step.Program, "gradle gradlew") && lex.In(word, "debug release")
	})
	switch {
	case known()[step.Program].harmful, hasFlag(step.Args, "--push --publish --deploy"),
		step.Program == "find" && hasFlag(step.Args, "-delete"),
		step.Role == VCS && harmfulToRepository(step.Program, task, step.Args),
		step.Role != Look && anyIn(words, harmfulWords):
		return Harmful
	case !step.Role.IsCheck() && step.Role != Look,
		changesFiles(step.Program, step.Args),
		anyIn(words, doubtfulWords), hasFlag(step.Args, doubtfulFlags),
		!inProject(executable) && !strings.HasPrefix(executable, "/usr/") && !strings.HasPrefix(executable, "/bin/"),
		lex.In(step.Program, "docker podman docker-compose terraform tofu helm"),
		step.Program == "git" && anyIn(step.Args[:min(len(step.Args), 1)], "-c"),
		step.Role.IsCheck() && slices.ContainsFunc(step.Args, doubtfulArgument),
		slices.ContainsFunc(step.Env, doubtfulVariable):
		return Unknown
	}
	return Harmless
}

func harmfulToRepository(program, task string, args []string) bool {
	return program == "gh" || lex.In(task, "clean restore filter-branch rebase") ||
		anyIn(args, "--force -f --hard -D --delete --no-verify drop clear") ||
		task == "checkout" && anyIn(args, "-- .")
}

// changesFiles reports whether a program that usually reads is told to write
// or to run something.
func changesFiles(program string, args []string) bool {
	has := func(test func(string) bool) bool { return slices.ContainsFunc(args, test) }
	switch program {
	case "sed": // its scripts can write and execute, so only printing counts as reading
		expression, _ := first(skipFlags(args, ""))
		prints := strings.Trim(expression, "0123456789,$p;q") == "" ||
			strings.HasPrefix(expression, "/") && strings.HasSuffix(expression, "/p") && !strings.ContainsAny(expression, ";\n")
		return !prints || has(func(arg string) bool { return isFlag(arg) && !lex.In(arg, "-n -E") })
	case "yq":
		return anyIn(args, "-i --inplace")
	case "awk":
		return has(func(arg string) bool { return strings.Contains(arg, "system") || strings.ContainsAny(arg, ">|") })
	case "find", "fd":
		return hasFlag(args, "-exec -execdir -ok -okdir -delete -fprint -fprintf -fls -x -X --exec --exec-batch")
	case "sort", "tree":
		return anyIn(args, "-o")
	case "go":
		return anyIn(args[:min(len(args), 1)], "env") && anyIn(args, "-w -u")
	}
	return false
}

// doubtfulArgument spots a check that is aimed outside the project or handed a
// second, harmful task.
func doubtfulArgument(arg string) bool {
	_, value, _ := strings.Cut(arg, "=")
	return strings.Contains(arg, "://") || lex.In(arg, harmfulWords) || lex.In(value, harmfulWords) ||
		lex.In(arg, "/ ~ ..") || strings.HasPrefix(arg, "~/") || strings.HasPrefix(arg, "/") && arg != "/dev/null" && !strings.HasPrefix(arg, "//") ||
		isAssignment(arg) && doubtfulVariable(arg)
}

func doubtfulVariable(assignment string) bool {
	name, value, _ := strings.Cut(assignment, "=")
	return lex.In(name, steeringVariables) || strings.HasPrefix(name, "GIT_") || strings.ContainsAny(value, "$`;|&") ||
		strings.Contains(value, "://") || strings.Contains(value, "exec") || lex.In(strings.Trim(value, `"'`), "prod production staging")
}
