package cli

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/search"
)

func (a *app) searchCommand() *cobra.Command {
	var request engine.SearchRequest
	cmd := &cobra.Command{
		Use:   "search QUERY",
		Short: "Find prompts, commands, failures, commits and notes, here and in the vault",
		Long: `Find prompts, commands, failures, commits and notes, here and in the vault.

A few half-remembered words will do. Each session shows once, and a command
that failed comes with what made it pass. --json prints one hit a line.`,
		Example: `  brainsyncd search notarize release timeout
  brainsyncd search --failed "address already in use"
  brainsyncd search --all --kind commit --since 2026-01-01 migration`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, words []string) error {
			request.Text = strings.Join(words, " ")
			hits, err := ask(cmd, a, engine.Search, request)
			if err != nil {
				return err
			}
			if a.json {
				return printJSONLines(a, hits)
			}
			if len(hits) == 0 {
				a.printf("Nothing found.\n")
			}
			for _, hit := range hits {
				a.printHit(hit, request.All)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&request.All, "all", false, "search every project that is not private")
	cmd.Flags().Var(&choices[event.Kind]{&request.Kinds, search.Kinds}, "kind", "only these `KINDS`, such as prompt,commit,vault")
	cmd.Flags().Var(&choices[event.Source]{&request.Sources, []event.Source{event.Claude, event.Codex, event.Gemini}}, "agent", "only these `AGENTS`: claude, codex, gemini")
	cmd.Flags().BoolVar(&request.Failed, "failed", false, "only commands that failed")
	cmd.Flags().Var(&timeFlag{into: &request.Since}, "since", "only from `TIME` on")
	cmd.Flags().Var(&timeFlag{&request.Until, true}, "until", "only up to `TIME`")
	cmd.Flags().IntVarP(&request.Limit, "limit", "n", 10, "show at most `N` hits, up to 100")
	a.asOfFlag(cmd)
	return cmd
}

func (a *app) printHit(hit engine.SearchHit, nameProject bool) {
	if !nameProject {
		hit.Project = ""
	}
	labels := []string{hit.Event.Time.Local().Format(time.DateOnly), hit.Project, hit.Label(), hit.File}
	a.printf("%s\n", strings.Join(slices.DeleteFunc(labels, func(label string) bool { return label == "" }), "  "))
	before, after := "", ""
	if term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" {
		before, after = "\x1b[1;33m", "\x1b[0m"
	}
	for i := range hit.Snippet {
		hit.Snippet[i].Text = printable(hit.Snippet[i].Text)
	}
	_, _ = a.out.WriteString("    " + hit.Snippet.Render(cmp.Or(before, "«"), cmp.Or(after, "»")) + "\n")
	if hit.Fix != nil {
		a.printf("    %s\n", hit.Fix.Describe())
	}
}
