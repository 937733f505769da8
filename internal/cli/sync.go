package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/audit"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/memory"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

func (a *app) syncCommand() *cobra.Command {
	var request engine.SyncRequest
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Update STATUS.md, CHANGELOG.md, the agent's memory and the vault now",
		Long: `Update STATUS.md, CHANGELOG.md, the agent's memory and the vault now.

The daemon does the same once a project has been quiet, but leaves files that
git tracks alone. This command updates those too. Text that others wrote stays.`,
		Example: `  brainsyncd sync
  brainsyncd sync --dry-run              show the changes as a diff
  brainsyncd sync --migrate --dry-run    preview folding in PROGRESS.md and ROADMAP.md`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return answer(cmd, a, engine.Sync, request, a.printSync) },
	}
	cmd.Flags().BoolVar(&request.Migrate, "migrate", false, "fold PROGRESS.md and ROADMAP.md into STATUS.md, and delete them")
	a.dryRunFlag(cmd)
	a.trackFlag(cmd)
	a.asOfFlag(cmd)
	return cmd
}

func (a *app) printSync(r engine.SyncResult) {
	if r.Audit != nil {
		a.printf("%s\n", audit.Brief(*r.Audit))
	}
	switch {
	case r.Writes.Err() != nil:
		a.printf("Sync incomplete. (mode: %s)\n", r.Mode)
	case !r.Changed:
		a.printf("Sync complete. No meaningful changes to record.\n")
	case a.call.DryRun:
		a.printf("Sync preview; nothing was written. (mode: %s)\n", r.Mode)
	default:
		a.printf("Sync complete. (mode: %s)\n", r.Mode)
	}
	a.printSyncLines(r.Files, r.Changed)
	if migrated := strings.NewReplacer(".MD", "").Replace(strings.ToUpper(strings.Join(r.Migrated, " + "))); migrated != "" && a.call.DryRun {
		a.printf("Would migrate %s into STATUS, and delete\n", migrated)
	} else if migrated != "" {
		a.printf("Migrated %s into STATUS, deleted\n", migrated)
	}
	for _, stale := range r.Stale {
		switch name, gone := filepath.Base(stale.File), memory.List(stale.Gone); {
		case stale.Note != "":
			a.printf("Stale: note %s is left out of %s, as it cites %s, now gone; correct or withdraw it.\n", stale.Note, name, gone)
		case stale.Retired:
			a.printf("Stale: %s is retired, as it cites %s, now gone.\n", name, gone)
		default:
			a.printf("Stale: %s cites %s, not found in the project.\n", a.short(stale.File), gone)
		}
	}
	if len(r.Legacy) > 0 {
		a.printf("`brainsyncd sync --migrate` would fold %s into STATUS.md.\n", strings.Join(r.Legacy, " and "))
	}
	if r.Nudge != "" {
		a.printf("%s\n", r.Nudge)
	}
}

func (a *app) printSyncLines(lines []engine.SyncLine, unchangedToo bool) {
	for _, line := range lines {
		if unchangedToo || line.Outcome != writer.Unchanged {
			a.printf("- %s: %s\n", line.Name, line.Text)
		}
	}
}
