package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
)

func (a *app) removeCommand() *cobra.Command {
	var request engine.RemoveRequest
	cmd := &cobra.Command{
		Use:     "remove [PROJECT]",
		Short:   "Stop watching a project",
		Long:    "Stop watching a project. Its history stays until `brainsyncd forget`, and its\nfiles unless --purge is given.",
		Example: "  brainsyncd remove\n  brainsyncd remove --purge api",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Project = strings.Join(args, "")
			return answer(cmd, a, engine.Remove, request, func(removed engine.RemoveResult) {
				a.printf("%s %s (%s)\n", a.tense("Removed", "Would remove"), removed.Project.Name, a.fromHome(removed.Project.Root))
				a.printWrites(removed.Written)
			})
		},
	}
	cmd.Flags().BoolVar(&request.Purge, "purge", false, "take back every file and line that is still as brainsyncd wrote it")
	a.dryRunFlag(cmd)
	return cmd
}
