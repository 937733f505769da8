package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/review"
)

func wordingFlags(cmd *cobra.Command, wording *review.Wording) {
	cmd.Flags().StringVar(&wording.Title, "title", "", "the note's `TITLE`, if not the start of its text")
	cmd.Flags().StringVar(&wording.Why, "why", "", "the `REASON`")
	cmd.Flags().StringVar(&wording.How, "how", "", "`HOW` to apply it")
}

func (a *app) vaultReviewCommand() *cobra.Command {
	var request engine.ReviewRequest
	cmd := &cobra.Command{
		Use:   "review",
		Short: "List, approve, edit or reject decisions and learnings that span projects",
		Long: `List the decisions and learnings that span projects. None reaches _decisions/ or
_learnings/ until you approve it.`,
		Example: `  brainsyncd vault review
  brainsyncd vault review approve 3fa9c1d2 --title "Pin the toolchain in CI"
  brainsyncd vault review reject 77b0e4aa`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return answer(cmd, a, engine.VaultReview, request, a.printCandidates)
		},
	}
	cmd.Flags().BoolVar(&request.All, "all", false, "list approved and rejected ones too")

	act := func(use, short, example string, verdict review.Verdict) *cobra.Command {
		sub := &cobra.Command{
			Use: use, Short: short, Args: cobra.MinimumNArgs(1),
			Example: "  brainsyncd vault review " + example,
			RunE: func(cmd *cobra.Command, ids []string) error {
				if len(ids) > 1 && request.Wording != (review.Wording{}) {
					return engine.Usagef("new wording is for one candidate at a time")
				}
				request.IDs, request.Verdict = ids, verdict
				return answerOrStop(cmd, a, engine.VaultReview, request, a.printJudged, func(r engine.ReviewResult) []vault.Escalation { return r.Escalations })
			},
		}
		if verdict != review.Rejected {
			wordingFlags(sub, &request.Wording)
			sub.Flags().StringVar(&request.Wording.Text, "text", "", "what was decided or learned, as `TEXT`")
		}
		cmd.AddCommand(sub)
		return sub
	}
	act("approve ID...", "Write candidates to the vault", "approve 3fa9c1d2", review.Approved).
		Flags().BoolVar(&request.Force, "force", false, "approve a decision although the vault has one on its subject")
	act("edit ID", "Reword a candidate, or reopen a rejected one", `edit 3fa9c1d2 --title "Pin the toolchain in CI"`, review.Pending)
	act("reject ID...", "Turn candidates down for good", "reject 77b0e4aa", review.Rejected)
	return cmd
}

func (a *app) printCandidates(listed engine.ReviewResult) {
	if len(listed.Candidates) == 0 {
		a.printf("Nothing to review.\n")
		return
	}
	for _, c := range listed.Candidates {
		a.printCandidate(c)
		a.printf("\n")
	}
	a.printf("Answer with `brainsyncd vault review approve|edit|reject ID`.\n")
}

func (a *app) printCandidate(c review.Candidate) {
	origin := string(c.Origin)
	if len(c.Projects) > 0 {
		origin += " in " + strings.Join(c.Projects, ", ")
	}
	if c.Verdict != review.Pending {
		origin += "; " + string(c.Verdict)
	}
	a.printf("%s  %s, %s\n  %s\n", c.ID, c.Kind, origin, c.Text)
	for _, field := range [][2]string{{"Title", c.Title}, {"Why", c.Why}, {"How", c.How}, {"Note", c.Path}} {
		if field[1] != "" {
			a.printf("  %s: %s\n", field[0], field[1])
		}
	}
	for _, decision := range c.Conflicts {
		a.printf("  May conflict with %s: %s\n", decision.Path, decision.Title)
	}
}

func (a *app) printJudged(judged engine.ReviewResult) {
	for _, c := range judged.Candidates {
		a.printCandidate(c)
	}
}

func (a *app) vaultProposeCommand() *cobra.Command {
	var request engine.ProposeRequest
	cmd := &cobra.Command{
		Use:       "propose decision|learning TEXT",
		Short:     "Put a decision or a learning forward for review",
		Example:   `  brainsyncd vault propose learning "Pin the toolchain in CI" --why "a minor release broke the build"`,
		Args:      cobra.MinimumNArgs(2),
		ValidArgs: []string{string(review.Decision), string(review.Learning)},
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Kind, request.Text = review.Kind(args[0]), strings.Join(args[1:], " ")
			return answer(cmd, a, engine.VaultPropose, request, func(proposed engine.ProposeResult) {
				if proposed.Documented != nil {
					a.printf("The vault already says this, in %s.\n", proposed.Documented.Path)
					return
				}
				if proposed.Already {
					a.printf("Already a candidate:\n")
				}
				a.printCandidate(*proposed.Candidate)
			})
		},
	}
	wordingFlags(cmd, &request.Wording)
	return cmd
}
