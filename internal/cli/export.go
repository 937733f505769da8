package cli

import (
	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Write out the project's data",
		Example: "  brainsyncd export --cortex",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.exportCortex(cmd)
		},
	}
	cmd.Flags().Bool("cortex", false, "write .cortex_status.json, .cortex_log.md and .cortex_handoff.md in the project")
	cmd.MarkFlagsOneRequired("cortex")
	a.dryRunFlag(cmd)
	a.trackFlag(cmd)
	a.asOfFlag(cmd)
	return cmd
}

func (a *app) exportCortex(cmd *cobra.Command) error {
	return answer(cmd, a, engine.ExportCortex, engine.None{}, func(written engine.Written) {
		a.printf("Cortex files:\n")
		a.printWrites(written)
	})
}
