package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

func (a *app) undoCommand() *cobra.Command {
	var list, all bool
	var last int
	cmd := &cobra.Command{
		Use:   "undo [ID]",
		Short: "Take back the last change that brainsyncd made to your files, or an earlier one",
		Long: `Take back the last change that brainsyncd made to your files, or an earlier one.

A file that has changed since is left as it is. The daemon does not write
again what you undid; a command that you run does.`,
		Example: `  brainsyncd undo
  brainsyncd undo --list
  brainsyncd undo 42 --dry-run`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request := engine.UndoRequest{All: all}
			switch {
			case list && len(args) > 0:
				return engine.Usagef("--list takes no ID; `undo ID --dry-run` shows one change")
			case last < 0:
				return engine.Usagef("--last takes a number of changes")
			case list:
				return a.listChanges(cmd, engine.ChangesRequest{All: all, Limit: last})
			case len(args) > 0:
				if request.ID, err = strconv.ParseUint(args[0], 10, 63); err != nil || request.ID == 0 {
					return engine.Usagef("%q is not the ID of a change; `brainsyncd undo --list` shows them", args[0])
				}
			}
			return answer(cmd, a, engine.Undo, request, a.printUndone)
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "list the changes, the newest first")
	cmd.Flags().BoolVar(&all, "all", false, "look at every project's changes")
	cmd.Flags().IntVarP(&last, "last", "n", 20, "list the last `N` changes; 0 lists all")
	a.dryRunFlag(cmd)
	return cmd
}

func (a *app) printUndone(undone engine.UndoResult) {
	verb := "Undid"
	switch failed := undone.Writes.Err() != nil; {
	case failed && !changedAny(undone.Written):
		verb = "Cannot undo"
	case a.call.DryRun:
		verb = "Would undo"
	case failed:
		verb = "Partly undid"
	}
	a.printf("%s change %d (%s, %s)\n", verb, undone.ID, undone.Label, undone.Time.Local().Format(minuteLayout))
	a.printWrites(undone.Written)
}

func (a *app) listChanges(cmd *cobra.Command, request engine.ChangesRequest) error {
	sets, err := ask(cmd, a, engine.Changes, request)
	if err != nil {
		return err
	}
	if a.json {
		return printJSONLines(a, sets)
	}
	if len(sets) == 0 {
		a.printf("No changes.\n")
		return nil
	}
	rows := [][]string{{"ID", "TIME", "BY", "FOR", "FILES"}}
	for _, set := range sets {
		rows = append(rows, []string{
			strconv.FormatUint(set.ID, 10), set.Time.Local().Format(minuteLayout), string(set.By), set.Label, a.changedFiles(set),
		})
	}
	a.printTable(rows)
	return nil
}

func (a *app) changedFiles(set writer.ChangeSet) string {
	const shown = 3
	var names []string
	for _, file := range set.Files[:min(len(set.Files), shown)] {
		names = append(names, a.short(file.Target.Abs()))
	}
	if more := len(set.Files) - shown; more > 0 {
		names = append(names, markdown.Count(more, "more file"))
	}
	text := strings.Join(names, ", ")
	if set.Undone() {
		return text + " (undone)"
	}
	if slices.ContainsFunc(set.Files, func(file writer.FileChange) bool { return file.Undone }) {
		return text + " (partly undone)"
	}
	return text
}
