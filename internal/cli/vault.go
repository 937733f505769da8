package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
)

func (a *app) vaultCommand() *cobra.Command {
	status, relevant, review := a.vaultStatusCommand(), a.vaultRelevantCommand(), a.vaultReviewCommand()
	commands := []*cobra.Command{
		a.vaultUseCommand(), a.vaultInitCommand(), status, a.vaultEndSessionCommand(), review, a.vaultProposeCommand(), a.vaultSyncCommand(),
		a.vaultBraindumpCommand(), a.vaultIngestCommand(), relevant, a.vaultLintCommand(), a.vaultHeartbeatCommand(),
	}
	for _, cmd := range append(review.Commands(), commands...) {
		if a.asOfFlag(cmd); cmd != status && cmd != relevant {
			a.dryRunFlag(cmd)
		}
	}
	return parent("vault", "Choose the Second_Brain vault, and keep its registry and knowledge", commands...)
}

func (a *app) vaultUseCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "use DIR",
		Short:   "Make a folder the vault, and dispatch the registered projects there",
		Example: "  brainsyncd vault use ~/Obsidian/Brain",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return answer(cmd, a, engine.VaultUse, engine.VaultUseRequest{Path: a.abs(args[0])}, a.printVaultInUse)
		},
	}
}

func (a *app) vaultInitCommand() *cobra.Command {
	request := engine.VaultUseRequest{Init: true}
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Make a vault and use it",
		Long: `Make a vault with daily/ and a MEMORY.md, and use it. What the folder already
holds stays as it is. Without DIR it is the vault in use or, if there is none,
~/development/Vaults/Second_Brain.`,
		Example: "  brainsyncd vault init ~/Second_Brain\n  brainsyncd vault init --registry",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				request.Path = a.abs(args[0])
			}
			return answer(cmd, a, engine.VaultUse, request, a.printVaultInUse)
		},
	}
	cmd.Flags().BoolVar(&request.Registry, "registry", false, "start a project registry too, in the language of vault_language")
	return cmd
}

func (a *app) printVaultInUse(used engine.VaultUseResult) {
	a.printf("%s the vault %s. Today's note is %s.\n", a.tense("Using", "Would use"), a.fromHome(used.Vault), used.DailyNote)
	if used.Registry != "" {
		a.printf("Its project registry is in %s.\n", dialectName(used.Registry))
	}
	a.printWrites(used.Written)
}

func dialectName(d vault.Dialect) string {
	return map[vault.Dialect]string{
		vault.English: "the English layout", vault.Portuguese: "the Portuguese layout", vault.HSEOS: "the HSEOS layout",
	}[d]
}

func (a *app) vaultStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Show the vault at a glance", Args: cobra.NoArgs,
		Example: "  brainsyncd vault status",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return answer(cmd, a, engine.VaultStatus, engine.None{}, a.printVaultStatus)
		},
	}
}

func (a *app) printVaultStatus(status engine.VaultStatusResult) {
	var rows [][]string
	row := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				rows, label = append(rows, []string{label, value}), ""
			}
		}
	}
	row("Vault", a.fromHome(status.Vault))
	row("Today's note", status.DailyNote)
	var active []string
	for _, entry := range status.ActiveProjects {
		active = append(active, vault.Plain(entry.Name)+" ("+entry.Date+")")
	}
	row("Active projects", strings.Join(active, ", "))
	if status.Registry == "" {
		row("Registry", "none; `brainsyncd vault init --registry` starts one")
	} else {
		row("Registry", markdown.Count(status.Projects, "project")+", in "+dialectName(status.Registry))
		row("Health", fmt.Sprintf("%d/10", status.Score))
	}
	if status.Decisions+status.Learnings+status.Sources > 0 {
		row("Knowledge", markdown.Count(status.Decisions, "decision")+", "+markdown.Count(status.Learnings, "learning")+", "+markdown.Count(status.Sources, "source"))
	}
	row("To review", toReview(status.Candidates))
	row("Current state", status.Updated)
	row("Last lint", status.Lint)
	row("Last heartbeat", status.Heartbeat)
	row("Last activity", vault.Plain(status.LastActivity))
	row("Alerts", status.Alerts...)
	row("Stopped", status.Escalations...)
	a.printTable(rows)
}

func toReview(candidates int) string {
	if candidates == 0 {
		return ""
	}
	return markdown.Count(candidates, "candidate") + "; run `brainsyncd vault review`"
}

func (a *app) vaultLintCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "lint [DIR]",
		Short: "Check indexes, front matter, links, orphans and stale notes",
		Long: `Check indexes, front matter, links, orphans and stale notes, and write the findings
to _memory/lint-latest.md. Without DIR it checks the Obsidian vault that you are
in, or else the vault in use. Findings do not make it fail.`,
		Example: "  brainsyncd vault lint\n  brainsyncd vault lint ~/Notes --dry-run --json | jq .broken_links",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := ""
			if len(args) > 0 {
				dir = a.abs(args[0])
			}
			return answer(cmd, a, engine.VaultLint, dir, a.printLint)
		},
	}
}

func (a *app) printLint(result engine.LintResult) {
	const shown = 5
	a.printf("%s: %s, score %d/10, %d critical, %s\n", a.fromHome(result.Vault), markdown.Count(result.Notes, "note"),
		result.Score, result.Critical, markdown.Count(result.Minor, "warning"))
	for _, check := range result.Checks(vault.English) {
		if len(check.Defects) > 0 {
			a.printf("%s: %d\n", check.Name, len(check.Defects))
		}
		for _, defect := range check.Defects[:min(shown, len(check.Defects))] {
			if check.Counts {
				a.printf("  %s\n", strings.TrimSuffix(defect.Note+": "+defect.Detail, ": "))
			}
		}
	}
	a.printf("Report: %s\n", a.short(filepath.Join(result.Vault, vault.LintReport)))
}

func (a *app) vaultHeartbeatCommand() *cobra.Command {
	return &cobra.Command{
		Use: "heartbeat", Short: "Write the vault's health report, as the daemon does daily", Args: cobra.NoArgs,
		Example: "  brainsyncd vault heartbeat",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return answer(cmd, a, engine.VaultHeartbeat, engine.None{}, func(beat engine.HeartbeatResult) {
				a.printf("Health score: %d/10\n", beat.Score)
				for _, alert := range beat.Alerts {
					a.printf("- %s\n", alert)
				}
				if beat.Candidates > 0 {
					a.printf("- To review: %s\n", toReview(beat.Candidates))
				}
				a.printWrites(beat.Written)
			})
		},
	}
}
