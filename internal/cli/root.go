// Package cli is the command line: it parses arguments, calls the engine and
// prints the answer. Each command has a file of its own.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/version"
)

// The exit statuses besides 0.
const (
	exitFailure = 1
	exitUsage   = 2
)

// errReported ends a command that has already printed why it failed.
var errReported = errors.New("failed")

// Main runs one command and returns its exit status.
func Main(args []string) int {
	if isHook(args) {
		runHook(args)
		return 0
	}
	commandPace.keep()
	a := &app{}
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(context.Background())
	if flushErr := a.flush(); err == nil {
		err = flushErr
	}
	if err == nil {
		return 0
	}
	failure := engine.Classify(err)
	switch {
	case errors.Is(err, errReported):
	case failure.Usage || !a.started:
		fmt.Fprintf(os.Stderr, "brainsyncd: %s\nRun `%s --help` for usage.\n", printable(failure.Message), cmd.CommandPath())
		return exitUsage
	case failure.Plain:
		fmt.Fprintln(os.Stderr, printable(failure.Message))
	default:
		fmt.Fprintln(os.Stderr, "brainsyncd:", printable(failure.Message))
	}
	return exitFailure
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "brainsyncd",
		Short: "Keep the context of your projects between conversations with coding agents",
		Example: `  brainsyncd install    start the daemon now and at every login
  brainsyncd add        register this repository and read its history
  brainsyncd status     see all projects at a glance`,
		Version:           version.String(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: a.start,
	}
	root.PersistentFlags().StringVarP(&a.call.Dir, "directory", "C", "", "work in `DIR` and not the current folder")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON")
	_ = root.MarkPersistentFlagDirname("directory")
	cobra.EnableCommandSorting = false

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Projects",
		a.addCommand(),
		a.removeCommand(),
		a.statusCommand(),
		a.uiCommand(),
		a.doctorCommand(),
		a.configCommand(),
		a.undoCommand(),
		a.resumeCommand(),
	)
	group("The daemon",
		a.installCommand(),
		a.uninstallCommand(),
		a.startCommand(),
		a.stopCommand(),
		a.restartCommand(),
		a.runCommand(),
	)
	group("Synapse",
		a.analyzeCommand(),
		a.skillsCommand(),
		a.tasksCommand(),
	)
	group("Project state",
		a.syncCommand(),
		a.noteCommand(),
		a.auditCommand(),
		a.checkpointCommand(),
	)
	group("Agents",
		a.setupCommand(),
		a.hookCommand(),
		a.mcpCommand(),
	)
	group("Project Brain",
		a.mapCommand(),
		a.brainCommand(),
	)
	group("The vault",
		a.vaultCommand(),
	)
	group("The trace",
		a.recordCommand(),
		a.logCommand(),
		a.searchCommand(),
		a.exportCommand(),
		a.importCommand(),
		a.forgetCommand(),
	)
	explainArguments(root)
	plainSwitches(root)
	return root
}
