package signature

import "strings"

// Cause is a reason for failing that lies outside the code being written.
type Cause int

// The causes.
const (
	Unexplained Cause = iota
	MissingTool
	MissingTask
	MissingModule
	MissingVariable
	WrongUsage
	NotGNU
	NotSetUp
	WrongFolder
	WrongVersion
	UnquotedGlob
	LeadingEquals
	LoggedOut // before Denied, of which a refused key would be a case
	Denied
	NoNetwork
	ServiceDown
	PortTaken
	IndexLocked
	Unformatted
)

var causes = [...]struct{ markers, advice string }{
	MissingTool: {
		"is it installed|is not installed|executable file not found|failed to spawn|executable doesn't exist",
		"Install the tool, or name in the agent's instructions what to use in its place.",
	},
	MissingTask: {
		"missing script|script not found|no rule to make target|does not contain recipe|no task named|task not found|don't know how to build task|_no_script",
		"The agent expects that task there: add it, or name the right one in the agent's instructions.",
	},
	MissingModule: {
		"no module named|cannot load such file|externally-managed-environment|could not find gem|cannot find package",
		"That module is not installed where the agent runs this: use the project's own environment, or do without it.",
	},
	MissingVariable: {
		"environment variable|env var|unbound variable",
		"Set the variable where the agent's shell finds it.",
	},
	WrongUsage: {
		"unrecognized subcommand|unrecognized option|unrecognized argument|unknown command|unknown flag|unknown option|unexpected option|" +
			"unknown shorthand flag|unknown json field|unexpected argument '|no such command|flag provided but not defined",
		"The installed version does not take that form: check its --help.",
	},
	NotGNU: {
		"illegal option|invalid option --|invalid command code",
		"This system's version of the tool lacks that option, as on macOS: keep to POSIX options.",
	},
	NotSetUp: {
		"not configured|not trusted|to initialize it|have you run|did you forget to run",
		"Do the setup that it asks for, once, in each checkout that agents use.",
	},
	WrongFolder: {
		"not a git repository|could not find `cargo.toml`|go.mod file not found|could not read package.json|" +
			"no configuration file provided|could not locate gemfile|no_importer_manifest|no makefile found",
		"It was run from the wrong folder: change to the one that holds the manifest.",
	},
	WrongVersion: {
		"unsupported engine|unsupported_engine|requires python|requires go >=|requires rustc|your ruby version is|does not match go tool version|unsupported class file",
		"Activate the toolchain version that the project pins.",
	},
	UnquotedGlob: {
		"no matches found:",
		"Quote arguments that hold brackets, * or ?: zsh takes them for patterns and stops.",
	},
	LeadingEquals: {
		"== not found",
		"Quote an argument that starts with =, such as a separator for echo: zsh takes it for a command's name and stops.",
	},
	Denied: {
		"operation not permitted|permission denied|read-only file system|in sandbox|eacces:|eperm:",
		"The agent's account lacks this access: tell the user, or in a sandbox ask for approval at the first try.",
	},
	NoNetwork: {
		"could not resolve host|no such host| enotfound |eai_again|network is unreachable|failure in name resolution|failed to verify certificate",
		"The host is out of reach: check that the agent has the network, or fetch what it needs beforehand.",
	},
	ServiceDown: {
		"connection refused|econnrefused|cannot connect to the docker daemon|could not connect to server|is the server running",
		"Check first that the service it needs is running.",
	},
	PortTaken: {
		"address already in use|eaddrinuse|port is already allocated",
		"Look for a server that is already running before starting another.",
	},
	IndexLocked: {
		"index.lock': file exists",
		"Run git commands that write one after another, never side by side.",
	},
	LoggedOut: {
		"auth login|not logged in|bad credentials|token has expired|unable to locate credentials|permission denied (publickey|gpg failed to sign|failed to write commit object",
		"Log in, or unlock the key, before the session starts.",
	},
	Unformatted: {
		"code style issues found|would reformat|would be reformatted|formatter would have printed",
		"Run the formatter before checking or committing.",
	},
}

// Advice is what usually helps, for when no fix was seen.
func (c Cause) Advice() string { return causes[c].advice }

// IsSyntax reports whether the shell balked at the line, whatever its command.
func (c Cause) IsSyntax() bool { return c == UnquotedGlob || c == LeadingEquals }

func causeOf(lower string) Cause {
	for cause := MissingTool; int(cause) < len(causes); cause++ {
		if containsAny(lower, causes[cause].markers) {
			return cause
		}
	}
	// A package by name is a dependency; a relative path is the project's own code.
	if _, name, found := strings.Cut(lower, "cannot find module '"); found && name != "" && !strings.ContainsAny(name[:1], "./@~#") {
		return MissingModule
	}
	if word, rest, _ := strings.Cut(lower, " "); strings.Contains(word, "_") && containsAny(rest, "is required|is not set|must be set") {
		return MissingVariable
	}
	return Unexplained
}
