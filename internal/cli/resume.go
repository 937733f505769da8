package cli

import (
	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
)

func (a *app) resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume PATH",
		Short: "Have a file that you edited or deleted kept up to date again",
		Long: `Have a file that you edited or deleted kept up to date again.

The next pass replaces your version of the text that brainsyncd writes there,
and undo brings it back. PATH may be a folder.`,
		Example: "  brainsyncd resume STATUS.md\n  brainsyncd resume .claude/skills/run-checks",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return answer(cmd, a, engine.Resume, engine.ResumeRequest{Path: args[0]}, func(resumed engine.ResumeResult) {
				for _, file := range resumed.Files {
					a.printf("%s %s be written again by the next pass\n", a.short(file), a.tense("will", "would"))
				}
			})
		},
	}
	a.dryRunFlag(cmd)
	return cmd
}
