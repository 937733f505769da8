package shell

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

const (
	lookers = "ls cat head tail grep egrep fgrep rg ag find fd tree wc echo printf pwd which whereis type file stat du df " +
		"sed awk cut sort uniq tr nl jq yq diff cmp comm less more bat column basename dirname realpath readlink " +
		"date whoami id uname hostname ps pgrep lsof printenv env test [ sleep xxd od hexdump strings command " +
		"shasum sha256sum md5sum md5 rev paste tac seq false"
	formatters = "prettier black isort gofmt gofumpt goimports rustfmt clang-format shfmt stylua yapf autopep8 dprint " +
		"swiftformat swift-format ktfmt scalafmt ormolu fourmolu nixfmt alejandra taplo php-cs-fixer pint oxfmt ocamlformat"
	linters = "eslint oxlint stylelint biome ruff flake8 pylint bandit golangci-lint staticcheck revive rubocop standardrb " +
		"brakeman shellcheck hadolint yamllint markdownlint markdownlint-cli2 actionlint clang-tidy cppcheck swiftlint " +
		"ktlint detekt phpcs hlint luacheck tflint sqlfluff codespell knip govulncheck ansible-lint textlint vale"
	typecheckers = "tsc tsgo vue-tsc svelte-check mypy pyright basedpyright pyrefly ty phpstan psalm srb"
	testers      = "pytest py.test unittest jest vitest mocha ava rspec phpunit pest ctest bats gotestsum ginkgo busted karma behave"
	builders     = "gcc g++ clang clang++ cc rustc javac kotlinc cmake meson webpack esbuild rollup tsup protoc sphinx-build " +
		"pdflatex xelatex lualatex latexmk tectonic"

	// taskRunners take the names of the project's own tasks.
	taskRunners = "make gmake just task rake gradle gradlew mvn mvnw sbt ninja poe invoke mage lein tox nox xcodebuild"
	// toolchains have a subcommand that says what they do.
	toolchains = "go cargo dotnet swift flutter dart mix zig deno bazel bazelisk stack cabal dune composer bundle rails " +
		"mise turbo nx ng next vite astro nuxt playwright cypress terraform tofu helm kubectl docker docker-compose podman " +
		"uv pip poetry pipenv pdm hatch conda gem brew apt apt-get pod prisma alembic pre-commit prek lefthook forge buf " +
		"mkdocs hugo nix rustup gleam wrangler vercel fly supabase expo tauri"
	runnerFlags = managerFlags + " -f --file -pl -x -P --justfile -scheme -project -workspace -destination " +
		"-configuration -sdk -derivedDataPath --tests --profile"
)

// IsCommon reports whether a word is the name of a well-known tool, or one of
// the subcommands and flags that many projects use. Any other may be private.
func IsCommon(word string) bool {
	const words = "cd git gh npx bunx pnpx uvx rtk run exec x install ci sync add mod tidy download build test lint fmt format check " +
		"-- -m -w --with --write --fix --all --legacy-peer-deps --frozen-lockfile --offline --no-cache --all-extras --all-features"
	return slices.ContainsFunc([]string{words, lookers, taskRunners, toolchains, shells, interpreters, pythonTools, nodeManagers},
		func(list string) bool { return lex.In(word, list) }) || toolRole(word) != ""
}

// traits is what the long lists say of a program.
type traits struct {
	role                          Role // if it has only one
	runsTasks, toolchain, harmful bool
}

// known indexes the long lists, as a history asks them about each of its steps.
var known = sync.OnceValue(func() map[string]traits {
	index := make(map[string]traits, 400)
	mark := func(list string, set func(*traits)) {
		for program := range strings.FieldsSeq(list) {
			t := index[program]
			set(&t)
			index[program] = t
		}
	}
	for role, list := range map[Role]string{Look: lookers, Format: formatters, Lint: linters, Typecheck: typecheckers, Test: testers, Build: builders} {
		mark(list, func(t *traits) { t.role = role })
	}
	mark(taskRunners, func(t *traits) { t.runsTasks = true })
	mark(toolchains, func(t *traits) { t.toolchain = true })
	mark(harmfulPrograms, func(t *traits) { t.harmful = true })
	return index
})

// toolRole is the role of a program that runs only one kind of check.
func toolRole(program string) Role {
	if role := known()[program].role; role != Look {
		return role
	}
	return ""
}

// taskRole reads the role of a task or script from the words of its name. The
// first word that tells decides: "lint:tests" lints, and "test:build" tests.
func taskRole(name string) Role {
	role := Other
	for _, word := range lex.NameWords(name) {
		switch tool := toolRole(word); {
		case lex.In(word, "fmt format formatting prettier spotless") || tool == Format:
			return Format
		case lex.In(word, "typecheck typechecks types typing type dialyzer") || tool == Typecheck:
			return Typecheck
		case lex.In(word, "lint lints linter clippy vet credo analyze checkstyle") || tool == Lint:
			return Lint
		case lex.In(word, "test tests spec specs e2e coverage cov nextest unit integration smoke runtest") || tool == Test:
			return Test
		case lex.In(word, "build compile assemble bundle codegen generate gen document"):
			return Build
		case lex.In(word, "install setup bootstrap deps"):
			return Install
		case lex.In(word, "dev start serve server run preview up"):
			role = Run // unless a later word tells more, as in "run-tests"
		case lex.In(word, "check checks verify validate ci precommit preflight rcmdcheck qa quality"):
			role = Verify
		}
	}
	return role
}

// classify fills in what a step runs, what for, and at what risk.
func classify(step *Step, values []string) {
	step.Program, step.Args = programName(values[0]), values[1:]
	task := ""
	program, args := step.Program, step.Args
	switch is := known()[program]; {
	case program == "git" || program == "gh":
		task, step.Role = versionControl(program, args)
	case is.role == Look:
		step.Role = Look
	case is.role != "":
		task, step.Role = singleTool(program, args)
	case lex.In(program, nodeManagers):
		task, step.Role = nodeTask(program, args)
	case is.runsTasks:
		task, step.Role = runnerTasks(program, args)
	case is.toolchain:
		task, step.Role = subcommand(program, args)
	case program == "Rscript" && len(args) > 1 && args[0] == "-e" && packageCall(args[1]) != "": // R's tasks are functions
		task = packageCall(args[1])
		step.Role, step.Risk = taskRole(task[strings.LastIndexByte(task, ':')+1:]), max(step.Risk, Unknown)
	case lex.In(program, shells) || lex.In(program, interpreters):
		task, step.Role = script(args)
	case strings.Contains(values[0], "/"):
		task, step.Role = script(values)
		program = ""
	default:
		step.Role = Other
		if sub, _ := first(args); isPlainWord(sub) && !lex.In(program, fileTools) {
			task = sub
			if lex.In(sub, "format fmt lint test") { // enough to name the job, not to trust the tool
				step.Role, step.Risk = taskRole(sub), max(step.Risk, Unknown)
			}
		}
	}
	step.Name = strings.TrimSpace(program + " " + task)
	asksOnly := hasFlag(args, "--help --version -list") || lex.In(task, "version help") || step.Role == Test && hasFlag(args, "--list --collect-only")
	step.Risk = max(step.Risk, risk(step, values[0], task))
	switch {
	case asksOnly:
		step.Role = Look
	case step.Role == Look && changesFiles(program, args):
		step.Role = Other
	}
}

// packageCall returns the function that R code such as "devtools::test()" starts with, or "".
func packageCall(code string) string {
	if name, _, _ := strings.Cut(strings.TrimSpace(code), "("); strings.Contains(name, "::") && isPlainWord(name) {
		return name
	}
	return ""
}

// isPlainWord reports whether word could be a subcommand.
func isPlainWord(word string) bool {
	return word != "" && !isFlag(word) && !strings.ContainsFunc(word, func(r rune) bool {
		return (r < 'a' || r > 'z') && r != '-' && r != ':' && r != '_'
	})
}

func singleTool(program string, args []string) (string, Role) {
	sub, _ := first(args)
	switch {
	case lex.In(sub, "format fmt"):
		return sub, Format
	case lex.In(sub, "version help linters rule config cache clean init migrate"):
		return sub, Other
	}
	return "", toolRole(program)
}

func nodeTask(program string, args []string) (string, Role) {
	sub, rest := first(skipFlags(args, managerFlags+" -w"))
	if program == "pnpm" { // whose -w takes no value
		sub, rest = first(skipFlags(args, managerFlags))
	}
	if sub == "workspace" && len(rest) > 1 {
		sub, rest = first(rest[1:])
	}
	switch {
	case lex.In(sub, "install i ci add remove uninstall update upgrade link"), sub == "" && program == "yarn":
		return sub, Install
	case lex.In(sub, "ls list view info why outdated audit"):
		return sub, Other
	case sub == "t":
		sub = "test"
	case lex.In(sub, "run run-script"):
		sub, rest = first(skipFlags(rest, managerFlags))
		if program == "npm" && sub != "test" {
			return "run " + sub, taskRole(sub)
		}
	}
	if path.Ext(sub) != "" && !strings.Contains(sub, ":") {
		return script(append([]string{sub}, rest...))
	}
	return sub, taskRole(sub)
}

// runnerTasks names all the tasks of one call, such as `make fmt lint`.
func runnerTasks(program string, args []string) (string, Role) {
	var tasks []string
	var roles []Role
	for rest := args; ; {
		var task string
		if task, rest = first(skipFlags(rest, runnerFlags)); task == "" {
			break
		}
		if isAssignment(task) || strings.Trim(task, "0123456789") == "" {
			continue
		}
		tasks = append(tasks, task)
		role := taskRole(task)
		if lex.In(program, "mvn mvnw") && lex.In(task, "package install") || task == "all" {
			role = Build
		}
		if task != "clean" && !slices.Contains(roles, role) {
			roles = append(roles, role)
		}
		if lex.In(program, "just task poe invoke") { // what follows are the task's arguments
			break
		}
	}
	switch {
	case program == "tox" && !slices.ContainsFunc(roles, Role.IsCheck), program == "nox" && len(tasks) == 0:
		return join(tasks), Test // tox names its environments for interpreters
	case len(tasks) == 0 && lex.In(program, "make gmake ninja xcodebuild"):
		return "", Build
	case len(roles) == 1:
		return join(tasks), roles[0]
	case len(roles) > 1 && !slices.ContainsFunc(roles, func(r Role) bool { return !r.IsCheck() }):
		return join(tasks), Verify
	}
	return join(tasks), Other
}

func subcommand(program string, args []string) (string, Role) {
	sub, rest := first(skipFlags(args, runnerFlags))
	next, _ := first(skipFlags(rest, runnerFlags))
	switch {
	case lex.In(program, "pre-commit prek lefthook") && sub == "run":
		return sub, Lint
	case program == "cypress" && sub == "run":
		return sub, Test
	case lex.In(program, "cargo deno gleam astro") && sub == "check":
		return sub, Typecheck
	case lex.In(program, "mise turbo nx composer hatch") && lex.In(sub, "run r run-script"):
		return "run " + next, taskRole(next)
	case lex.In(program, "mise turbo") && taskRole(sub).IsCheck():
		return "run " + sub, taskRole(sub)
	case program == "deno" && sub == "task", program == "cargo" && lex.In(sub, "xtask make"),
		program == "zig" && sub == "build" && isPlainWord(next):
		return sub + " " + next, taskRole(next)
	case program == "go" && sub == "run" && next != "" && next != ".":
		return sub + " " + path.Base(next), Run
	case lex.In(sub, "compose mod pip pub tool") && next != "":
		if sub == "compose" || sub == "tool" {
			return sub + " " + next, Other
		}
		return sub + " " + next, Install
	case lex.In(sub, "add get sync restore fetch require update deps.get"):
		return sub, Install
	case lex.In(sub, "doc list env tree metadata ps logs show tasks"):
		return sub, Look
	case lex.In(sub, "generate gen g") && !lex.In(program, "go buf prisma"): // scaffolds new code
		return sub, Other
	}
	return sub, taskRole(sub)
}

// script names a script by its path, and by the subcommand that it is given.
// Only a file of the project counts as a check: a scratch file is just run.
func script(args []string) (string, Role) {
	if flag, _ := first(args); flag == "--test" {
		return flag, Test
	}
	file, rest := first(args)
	if isFlag(file) || file == "" {
		return file, Run
	}
	name, role := path.Clean(file), taskRole(lex.FileStem(file))
	if sub, _ := first(rest); isPlainWord(sub) && !role.IsCheck() {
		name, role = name+" "+sub, taskRole(sub)
	}
	if !inProject(file) || role == Other {
		role = Run
	}
	return name, role
}

func inProject(file string) bool {
	return !strings.ContainsAny(file[:1], "/~$") && !strings.HasPrefix(path.Clean(file), "..")
}

func versionControl(program string, args []string) (string, Role) {
	sub, rest := first(skipFlags(args, "-C -c --git-dir --work-tree -R --repo"))
	next, _ := first(rest)
	if program == "gh" {
		if sub == "api" {
			// It only reads unless it is given a method or fields.
			if slices.ContainsFunc(rest, func(arg string) bool { return isFlag(arg) && !lex.In(arg, "--paginate --jq -q") }) {
				return sub, Other
			}
			return sub, Look
		}
		if lex.In(next, "view list diff checks status watch") || sub == "search" {
			return sub + " " + next, Look
		}
		return strings.TrimSpace(sub + " " + next), VCS
	}
	lists := next == "" || lex.In(next, "list show -a -r -v -vv -l --list --all --show-current --contains --get") || strings.HasPrefix(next, "--sort")
	if lex.In(sub, "status diff log show blame grep ls-files ls-tree rev-parse rev-list cat-file describe shortlog "+
		"merge-base show-ref for-each-ref check-ignore diff-tree name-rev") ||
		lex.In(sub, "branch tag remote config worktree reflog") && lists && !anyIn(rest, "-d -D --delete -m -M -f expire") ||
		sub == "stash" && lex.In(next, "list show") {
		return sub, Look
	}
	return sub, VCS
}
