package cli

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
)

const taskLineWidth = 100

func (a *app) tasksCommand() *cobra.Command {
	var request engine.TasksRequest
	cmd := &cobra.Command{
		Use:   "tasks",
		Short: "List the open tasks of the project's PRD, roadmap and to-do files",
		Example: `  brainsyncd tasks
  brainsyncd tasks --domain testing
  brainsyncd tasks --json | jq -r .text`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var domains []string
			for _, d := range tasks.AllDomains() {
				domains = append(domains, d.Name)
			}
			if request.Domain != "" && !slices.Contains(domains, request.Domain) {
				return engine.Usagef("--domain takes one of %s", strings.Join(domains, ", "))
			}
			request.Overrides = request.Overrides.WithEnv(os.Getenv)
			list, err := ask(cmd, a, engine.Tasks, request)
			if err != nil {
				return err
			}
			if a.json {
				err = printJSONLines(a, tasks.List{Documents: list.Documents}.Open())
			} else {
				a.printTasks(list.Documents)
			}
			return cmp.Or(err, a.finishWrites(list.Written))
		},
	}
	cmd.Flags().StringVar(&request.Domain, "domain", "", "only the tasks of this `DOMAIN`, such as api or testing")
	return cmd
}

func (a *app) printTasks(documents []tasks.Document) {
	gap := ""
	for _, d := range documents {
		all := slices.SortedFunc(slices.Values(slices.Concat(d.Open, d.Started)), func(a, b tasks.Task) int { return a.Line - b.Line })
		if len(all) == 0 {
			continue
		}
		a.printf("%s%s: %d open", gap, d.File, len(d.Open))
		if len(d.Started) > 0 {
			a.printf(", %d started", len(d.Started))
		}
		a.printf(", %d done\n", d.Ticked)
		for _, task := range all {
			labels := task.Domains
			if task.InProgress {
				labels = append([]string{"in progress"}, labels...)
			}
			a.printf("%5d  %s%s", task.Line, strings.Repeat("  ", task.Depth), markdown.Clip(task.Text, taskLineWidth))
			if len(labels) > 0 {
				a.printf("  [%s]", strings.Join(labels, ", "))
			}
			a.printf("\n")
		}
		gap = "\n"
	}
	if gap == "" {
		a.printf("No open tasks.\n")
	}
}
