package cli

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/brainsyncd/brainsyncd/daemon"
	"github.com/brainsyncd/brainsyncd/internal/engine"
)

func (a *app) runCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "run [PATH...]",
		Short:   "Register the paths, then run the daemon in the foreground",
		Long:    "Register the paths, then run the daemon in the foreground until interrupted.\nIt watches every registered project. `brainsyncd install` runs it as a service.",
		Example: "  brainsyncd run ~/code/api",
		RunE: func(cmd *cobra.Command, paths []string) error {
			err := a.addPaths(cmd, engine.AddRequest{}, paths, a.printAdded)
			if err != nil {
				return err
			}
			daemonPace.keep()
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			rescan := make(chan os.Signal, 1)
			signal.Notify(rescan, syscall.SIGUSR1)
			options := daemon.Options{Paths: a.paths, Rescan: rescan, Bloated: daemon.Bloated}
			if term.IsTerminal(int(os.Stderr.Fd())) {
				options.Echo = os.Stderr
			}
			switch err := daemon.Run(ctx, options); {
			case errors.Is(err, daemon.ErrRunning):
				if !a.json {
					a.printf("The daemon is already running.\n")
				}
				return nil
			case errors.Is(err, daemon.ErrOutdated):
				return daemon.StartAfresh()
			default:
				return err
			}
		},
	}
}
