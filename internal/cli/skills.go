package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/synapse/skills"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

func skillsRequest(request engine.SkillsRequest, args []string) engine.SkillsRequest {
	if len(args) > 0 {
		request.Name = args[0]
	}
	request.Overrides = request.Overrides.WithEnv(os.Getenv)
	return request
}

func (a *app) skillsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "skills",
		Short: "Show the generated skills, their uses, and whether they helped",
		Example: `  brainsyncd skills
  brainsyncd skills generate --dry-run
  brainsyncd skills dismiss review-branch`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			return answer(cmd, a, engine.Skills, skillsRequest(engine.SkillsRequest{}, args), a.printSkills)
		},
	}
	a.asOfFlag(cmd)
	cmd.AddCommand(a.generateSkillsCommand(), a.dismissSkillCommand(), a.restoreSkillCommand())
	return cmd
}

func (a *app) printSkills(list engine.SkillList) {
	if len(list.Skills) == 0 {
		a.printf("No skill has been made yet. `brainsyncd analyze` shows what recurs.\n")
		return
	}
	date := func(t time.Time) string {
		if t.IsZero() {
			return "-"
		}
		return t.Local().Format(time.DateOnly)
	}
	rows := [][]string{{"SKILL", "STATE", "MADE", "USES", "LAST USE", "FAILURES BEFORE", "AFTER"}}
	for _, s := range list.Skills {
		failures := func(r skills.Recurrence) string {
			if s.Before.Failures+s.After.Failures == 0 {
				return "-"
			}
			return fmt.Sprintf("%d in %s", r.Failures, markdown.Count(r.Days, "day"))
		}
		rows = append(rows, []string{s.Name, string(s.State), date(s.Made), fmt.Sprint(s.Uses), date(s.LastUse), failures(s.Before), failures(s.After)})
	}
	a.printTable(rows)
}

func (a *app) generateSkillsCommand() *cobra.Command {
	var request engine.SkillsRequest
	var verbose, quiet bool
	cmd := &cobra.Command{
		Use:   "generate [NAME]",
		Short: "Make the skills that are due, or the named one whatever its priority",
		Example: `  brainsyncd skills generate --auto-threshold medium --dry-run
  brainsyncd skills generate review-branch`,
		Args: cobra.MaximumNArgs(1),
	}
	overrides := a.analysisFlags(cmd, &request.Overrides)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, flag := range []string{"output", "force-recommendations"} {
			if cmd.Flags().Changed(flag) {
				return engine.Usagef("--%s concerns the report, which `brainsyncd analyze` writes", flag)
			}
		}
		request.Overrides = overrides()
		if err := request.Overrides.Check(); err != nil {
			return engine.Usagef("%v", err)
		}
		return answer(cmd, a, engine.GenerateSkills, skillsRequest(request, args), func(result engine.SkillChanges) {
			if !quiet {
				a.printSkillChanges(result, verbose, "No skill to make or change.")
			}
		})
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Overrides.AutoThreshold, "auto-threshold", "", "the least `PRIORITY` that gets a skill (default high)")
	flags.StringVar(&request.Overrides.Template, "template", "", "how much a skill holds: minimal, default or advanced")
	flags.BoolVar(&verbose, "verbose", false, "list each file too")
	flags.BoolVar(&quiet, "quiet", false, "print only errors")
	cmd.MarkFlagsMutuallyExclusive("verbose", "quiet")
	flags.Bool("force-recommendations", false, "")
	flags.Lookup("output").Hidden, flags.Lookup("force-recommendations").Hidden = true, true
	a.dryRunFlag(cmd)
	a.trackFlag(cmd)
	a.asOfFlag(cmd)
	return cmd
}

func (a *app) printSkillChanges(result engine.SkillChanges, verbose bool, otherwise string) {
	if a.call.DryRun = result.DryRun; result.DryRun {
		a.printf("Dry run: nothing is written.\n")
	}
	for _, change := range result.Changes {
		a.printf("%s\n", change)
	}
	for _, skip := range result.Skipped {
		a.printf("%s %s\n", skip.Name, skip.Why)
	}
	for _, write := range result.Writes {
		if verbose && write.Changed() || write.Outcome == writer.Held || write.Changed() && len(result.Changes) == 0 {
			a.printWrites(result.Written)
			return
		}
	}
	if len(result.Changes)+len(result.Skipped) == 0 {
		a.printf("%s\n", otherwise)
	}
}

func (a *app) dismissSkillCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "dismiss NAME",
		Short:   "Remove a skill, and never make it again under any name",
		Example: "  brainsyncd skills dismiss review-branch",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return answer(cmd, a, engine.DismissSkill, skillsRequest(engine.SkillsRequest{}, args), func(result engine.SkillChanges) {
				a.printSkillChanges(result, false, args[0]+" is gone already.")
			})
		},
	}
	a.dryRunFlag(cmd)
	a.asOfFlag(cmd)
	return cmd
}

func (a *app) restoreSkillCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "restore NAME",
		Short:   "Allow a deleted or dismissed skill to be made again",
		Example: "  brainsyncd skills restore review-branch",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return answer(cmd, a, engine.RestoreSkill, skillsRequest(engine.SkillsRequest{}, args), func(engine.None) {
				if a.call.DryRun {
					a.printf("%s would be allowed again.\n", args[0])
				} else {
					a.printf("%s is allowed again. `brainsyncd skills generate %[1]s` makes it now.\n", args[0])
				}
			})
		},
	}
	a.dryRunFlag(cmd)
	return cmd
}
