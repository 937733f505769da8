package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/forget"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

func (a *app) forgetCommand() *cobra.Command {
	var request engine.ForgetRequest
	var yes bool
	cmd := &cobra.Command{
		Use:   "forget",
		Short: "Erase a project's history, a session, a time span or a text, for good",
		Long: `Erase a project's history, a session, a time span or a text, for good.

It goes from the store, its backup, the undo journal and what brainsyncd wrote,
and is not read in again. The agents' own transcripts are left as they are.`,
		Example: `  brainsyncd forget --text "acme merger" --all
  brainsyncd forget --session 44df7d08-6bc4-4532-bef8-167ea3797cee
  brainsyncd forget --since 2026-02-01 --until 2026-02-03
  brainsyncd forget --project api`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if request.Selection == (forget.Selection{}) && request.Project == "" {
				return engine.Usagef("say what to forget: --project, --session, --since, --until or --text")
			}
			for _, name := range []string{"project", "session", "text"} {
				// As from a shell variable that is not set: it must not widen the selection.
				if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
					return engine.Usagef("--%s is empty", name)
				}
			}
			if !yes && !a.call.DryRun {
				if err := a.confirmForget(cmd, request); err != nil {
					return err
				}
			}
			return answer(cmd, a, engine.Forget, request, a.printForgotten)
		},
	}
	cmd.Flags().StringVar(&request.Project, "project", "", "the project with this `NAME`; alone, all its history until now")
	cmd.Flags().StringVar(&request.Session, "session", "", "the session with this `ID`")
	cmd.Flags().StringVar(&request.Text, "text", "", "every event that holds this `TEXT`, in any case")
	cmd.Flags().Var(&timeFlag{into: &request.Since}, "since", "from `TIME` on")
	cmd.Flags().Var(&timeFlag{&request.Until, true}, "until", "up to `TIME`")
	cmd.Flags().BoolVar(&request.All, "all", false, "in every project")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	cmd.MarkFlagsMutuallyExclusive("project", "all")
	a.dryRunFlag(cmd)
	return cmd
}

func (a *app) confirmForget(cmd *cobra.Command, request engine.ForgetRequest) error {
	found, err := ask(cmd, a.preview(), engine.Forget, request)
	if err != nil || found.Events == 0 && !changedAny(found.Written) {
		return err
	}
	a.preview().printWrites(found.Written)
	if found.Events == 0 {
		return a.confirm("No event matches. Take the text out of the vault? This cannot be undone.")
	}
	return a.confirm("Forget " + describeForgotten(found) + "? This cannot be undone.")
}

func describeForgotten(result engine.ForgetResult) string {
	return markdown.Count(result.Events, "event") + " of " + strings.Join(result.Projects, ", ")
}

func (a *app) printForgotten(result engine.ForgetResult) {
	if result.Events == 0 {
		a.printf("No event matches.\n")
	} else {
		a.printf("%s %s\n", a.tense("Forgot", "Would forget"), describeForgotten(result))
	}
	a.printWrites(result.Written)
	for _, file := range result.SetAside {
		a.printf("%s, a damaged store that was set aside, may still hold them.\n", a.fromHome(file))
	}
}
