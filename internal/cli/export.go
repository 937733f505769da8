package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/archive"
	"github.com/brainsyncd/brainsyncd/internal/engine"
)

func (a *app) exportCommand() *cobra.Command {
	var cortex bool
	cmd := &cobra.Command{
		Use:   "export [PROJECT]",
		Short: "Print all projects' events and decisions as JSON Lines, or one project's",
		Example: `  brainsyncd export > everything.jsonl
  brainsyncd export . | ssh laptop brainsyncd import
  brainsyncd export --cortex`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case !cortex:
				return a.export(cmd, strings.Join(args, ""))
			case len(args) > 0:
				return engine.Usagef("--cortex works in the current project; name another with -C")
			}
			return answer(cmd, a, engine.ExportCortex, engine.None{}, func(written engine.Written) {
				a.printf("Cortex files:\n")
				a.printWrites(written)
			})
		},
	}
	cmd.Flags().BoolVar(&cortex, "cortex", false, "instead, write .cortex_status.json, .cortex_log.md and .cortex_handoff.md in the project")
	a.dryRunFlag(cmd)
	a.trackFlag(cmd)
	a.asOfFlag(cmd)
	return cmd
}

func (a *app) export(cmd *cobra.Command, name string) error {
	lines, err := ask(cmd, a, engine.ExportStart, name)
	if err == nil {
		err = printJSONLines(a, lines)
	}
	for _, line := range lines {
		if err == nil && line.Project != nil {
			err = a.exportEvents(cmd, line.Project.ID)
		}
	}
	return err
}

func (a *app) exportEvents(cmd *cobra.Command, projectID string) error {
	for from := new(engine.LogPosition); from != nil; {
		page, err := ask(cmd, a, engine.ExportEvents, engine.ExportRequest{ProjectID: projectID, From: *from})
		if err != nil {
			return err
		}
		for _, e := range page.Events {
			e.Time = e.Time.UTC()
			if err := a.printJSON(archive.Line{Of: projectID, Event: &e}); err != nil {
				return err
			}
		}
		from = page.Next
	}
	return nil
}
