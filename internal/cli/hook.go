package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/hook"
)

// hookCommand serves help and completion. Main runs the hook itself.
func (a *app) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook [claude|codex|gemini]",
		Short: "Answer an agent's event; `setup` has the agent run this",
		Long: `Answer the event that an agent sends as JSON on standard input.

A session starts with a brief, is told the time again after a pause or many
tool calls, and gets the known fix for a command that fails. Its end prompts a
sync. The exit status is always 0. In a terminal, this shows the brief.`,
		Example:   "  brainsyncd hook    see what a session in this folder starts with",
		ValidArgs: []string{"claude", "codex", "gemini"},
		// An error, even in --help, must not end with a status that blocks the agent.
		DisableFlagParsing: true,
		PersistentPreRun:   func(*cobra.Command, []string) {},
		Run:                func(cmd *cobra.Command, _ []string) { _ = cmd.Help() },
	}
	a.asOfFlag(cmd)
	return cmd
}

// isHook reports whether the command is hook, whatever flags surround it.
func isHook(args []string) bool {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-C" || arg == "--directory" || arg == "--as-of":
			i++
		case arg == "" || arg[0] != '-':
			return arg == "hook" && (i > 0 || !slices.Contains(args, "--help") && !slices.Contains(args, "-h"))
		}
	}
	return false
}

// runHook spares the hook the building of all other commands, and their errors.
func runHook(args []string) {
	signal.Ignore(syscall.SIGPIPE)
	hook.Within(hook.Deadline, func() {
		var h hook.Hook
		flags := pflag.NewFlagSet("hook", pflag.ContinueOnError)
		flags.SetOutput(io.Discard)
		flags.ParseErrorsAllowlist.UnknownFlags = true
		flags.StringVarP(&h.Dir, "directory", "C", "", "")
		flags.Var(&timeFlag{&h.Now, true}, "as-of", "")
		_ = flags.Parse(args)
		h.Now = cmp.Or(h.Now, time.Now())
		h.Dir, _ = filepath.Abs(h.Dir) // the input names the folder too
		var err error
		if h.Paths, err = config.FindPaths(); err != nil {
			return
		}
		if term.IsTerminal(syscall.Stdin) {
			fmt.Println(cmp.Or(h.Preview(), "This folder is in no registered project, so an agent is told nothing."))
			return
		}
		h.Answer(os.Stdin, os.Stdout)
	})
}
