package cli

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/synapse/report"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
)

const maxFindingsShown = 10

// analysisFlags adds the flags that override .synapse_config.json. The function
// that it returns reads them, once they are parsed.
func (a *app) analysisFlags(cmd *cobra.Command, o *settings.Overrides) func() settings.Overrides {
	flags := cmd.Flags()
	days := flags.Int("days", 0, "look at the last `N` days (default 7)")
	threshold := flags.Int("threshold", 0, "take `N` occurrences in those days for a pattern (default 5)")
	flags.StringVar(&o.Config, "config", "", "read the settings from `FILE`, not .synapse_config.json")
	flags.StringVar(&o.Output, "output", "", "write the report to `FILE`")
	return func() settings.Overrides {
		if flags.Changed("days") {
			o.Days = days
		}
		if flags.Changed("threshold") {
			o.Threshold = threshold
		}
		return o.WithEnv(os.Getenv)
	}
}

func (a *app) analyzeCommand() *cobra.Command {
	var flags settings.Overrides
	cmd := &cobra.Command{
		Use:   "analyze",
		Short: "Find what recurs in this project, and write the recommendations",
		Long: `Find what recurs in this project's agent sessions, recorded events and open
tasks, and write it to Synapse_RECOMMENDATIONS.md. The daemon does this by
itself; the project need not be registered.`,
		Example: `  brainsyncd analyze
  brainsyncd analyze --days 30 --threshold 3
  brainsyncd analyze --as-of 2026-02-15 --dry-run`,
		Args: cobra.NoArgs,
	}
	overrides := a.analysisFlags(cmd, &flags)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return answer(cmd, a, engine.Analyze, overrides(), a.printAnalysis)
	}
	cmd.Flags().StringVar(&a.call.Dir, "repo", "", "the same as -C `DIR`")
	cmd.Flags().StringVar(&flags.Format, "format", "", "the report's format: markdown or json")
	cmd.Flags().BoolVar(&flags.CortexOnly, "cortex-only", false, "analyse only the trace")
	cmd.Flags().BoolVar(&flags.PRDOnly, "prd-only", false, "analyse only requirement and roadmap files")
	cmd.Flags().BoolVar(&flags.TasksOnly, "tasks-only", false, "analyse only to-do lists")
	a.dryRunFlag(cmd)
	a.trackFlag(cmd)
	a.asOfFlag(cmd)
	return cmd
}

func (a *app) printAnalysis(result engine.AnalyzeResult) {
	if note := (report.Report{Analysis: result.Analysis, Location: time.Local}).QuietNote(); note != "" {
		a.printf("%s\n", note)
	}
	open, planned := report.Split(report.Open(result.Findings))
	var rows [][]string
	for i, f := range open[:min(len(open), maxFindingsShown)] {
		rows = append(rows, []string{fmt.Sprintf("%d.", i+1), f.Priority.String(), f.Name, report.Headline(f) + " (" + report.Count(f) + ")"})
	}
	a.printTable(rows)
	switch {
	case len(open) == 0:
		a.printf("No new skills needed.\n")
	case len(open) > len(rows):
		a.printf("%d more are in the report.\n", len(open)-len(rows))
	}
	var domains []string
	for _, f := range planned {
		domains = append(domains, fmt.Sprintf("%s %d (%s)", f.Domain, len(f.Tasks), f.Name))
	}
	if len(domains) > 0 {
		a.printf("Open tasks by domain: %s\n", strings.Join(domains, ", "))
	}
	for _, f := range result.Findings {
		switch {
		case f.Lapsed:
			a.printf("Before the last %s: %s (%s)\n", markdown.Count(result.WindowDays, "day"), f.Type, report.Count(f))
		case f.CoveredBy != "":
			a.printf("Covered by %s: %s\n", f.CoveredBy, report.Headline(f))
		}
	}
	a.printf("Report: %s\n", a.short(result.Report))
	a.printWrites(result.Written)
}
