package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/hseos"
)

func (a *app) vaultEndSessionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "end-session [PROJECT]",
		Short:   "Record a project's work, decisions and gotchas in the registry",
		Long:    "Record a project's work, decisions and gotchas in the vault's registry.\nThe daemon does the same once a project has come to rest.",
		Example: "  brainsyncd vault end-session\n  brainsyncd vault end-session api --dry-run",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return answer(cmd, a, engine.VaultEndSession, strings.Join(args, ""), a.printSession)
		},
	}
}

func (a *app) printSession(session engine.EndSessionResult) {
	switch {
	case session.Folder == "":
		a.printf("The folder of %s was deleted from the registry; `brainsyncd resume` with its path has it written again.\n", session.Project)
	case !changedAny(session.Written):
		a.printf("Nothing new to record for %s.\n", session.Project)
	case session.Registered:
		a.printf("%s: new in the registry, as %s\n", session.Project, session.Folder)
	default:
		a.printf("%s: %s\n", session.Project, session.Folder)
	}
	for _, work := range session.Work {
		a.printf("- %s %s: %s\n", work.Date, work.Type, work.Description)
	}
	for _, decision := range session.Decisions {
		a.printf("- decision: %s\n", decision)
	}
	for _, gotcha := range session.Gotchas {
		a.printf("- gotcha: %s\n", gotcha)
	}
	a.printWrites(session.Written)
	if len(session.Unsynced) > 0 {
		a.printf("%s/ has unsynced epics (%s); run `brainsyncd vault sync`\n", hseos.Output, strings.Join(session.Unsynced, ", "))
	}
	if session.Candidates > 0 {
		a.printf("To review: %s\n", toReview(session.Candidates))
	}
}

func (a *app) vaultSyncCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Carry the decisions and learnings of HSEOS epics to the vault",
		Long: `Carry the decisions and learnings in this project's .hseos-output/ to the vault,
and append the newest epic's block to _memory/current-state.md. Running it is
your approval of those notes; drafts and proposals are left out.`,
		Example: "  brainsyncd vault sync --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return answerOrStop(cmd, a, engine.VaultSync, force, a.printEpics, func(r engine.VaultSyncResult) []vault.Escalation { return r.Escalations })
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "write despite a conflicting decision or a newer block")
	return cmd
}

func (a *app) printEpics(synced engine.VaultSyncResult) {
	switch {
	case synced.Epics == 0:
		a.printf("There is no epic in %s/.\n", hseos.Output)
	case changedAny(synced.Written):
		a.printf("To %s:\n", a.fromHome(synced.Vault))
	case len(synced.Escalations) == 0:
		a.printf("Nothing new to sync.\n")
	}
	a.printWrites(synced.Written)
	for _, item := range synced.Items {
		if item.Skipped != "" && item.Path == "" {
			a.printf("  %s: skipped, %s\n", item.Source, item.Skipped)
		}
	}
	if synced.BlockWaits {
		a.printf("%s already has an HSEOS block from today, so it gets no other.\n", vault.CurrentState)
	}
}

// answerOrStop is answer for a command that does what it can, and then fails
// with the writes that were stopped.
func answerOrStop[Request, Result any](
	cmd *cobra.Command, a *app, op engine.Op[Request, Result], request Request, text func(Result), stopped func(Result) []vault.Escalation,
) error {
	result, err := ask(cmd, a, op, request)
	if err != nil {
		return err
	}
	failures := []error{show(a, result, text)}
	for _, escalation := range stopped(result) {
		failures = append(failures, escalation)
	}
	return errors.Join(failures...)
}
