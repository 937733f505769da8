package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/checkpoint"
	"github.com/brainsyncd/brainsyncd/internal/engine"
)

func (a *app) checkpointCommand() *cobra.Command {
	var request engine.CheckpointRequest
	var commit, push bool
	cmd := &cobra.Command{
		Use:   "checkpoint [PROJECT]",
		Short: `Verify the time, and CONTEXT.md's "Last session" against git`,
		Long: `Verify the time, and CONTEXT.md's "Last session" against git.

The project is the nearest folder with a CONTEXT.md. PROJECT names another: an
id under projects/, a folder or a context file.`,
		Example: `  brainsyncd checkpoint
  brainsyncd checkpoint --fix            correct a stale date
  brainsyncd checkpoint billing --push   correct, commit and push projects/billing/CONTEXT.md`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				request.Project = args[0]
			}
			request.Fix = request.Fix || commit || push
			result, err := ask(cmd, a, engine.Checkpoint, request)
			if err != nil {
				return err
			}
			if commit || push {
				err = checkpoint.Publish(cmd.Context(), &result.Report, push)
			}
			if a.json {
				err = errors.Join(err, a.printJSON(result))
			} else {
				a.printf("%s", checkpoint.Render(result.Report))
			}
			return errors.Join(err, a.finishWrites(result.Written))
		},
	}
	cmd.Flags().BoolVar(&request.Fix, "fix", false, "correct a stale date")
	cmd.Flags().BoolVar(&commit, "commit", false, "--fix, then commit that file alone")
	cmd.Flags().BoolVar(&push, "push", false, "--commit, then push the branch")
	a.dryRunFlag(cmd)
	a.asOfFlag(cmd)
	return cmd
}
