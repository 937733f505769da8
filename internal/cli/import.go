package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/archive"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// importPortion is how many bytes of an archive go into one request.
const importPortion = 2 << 20

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "import [FILE]",
		Short:   "Add what an export holds; importing it again changes nothing",
		Example: "  brainsyncd import everything.jsonl\n  zcat everything.jsonl.gz | brainsyncd import",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			file, name := os.Stdin, "standard input"
			if len(args) == 1 && args[0] != "-" {
				name = args[0]
				if file, err = os.Open(a.abs(name)); err != nil {
					return err
				}
				defer file.Close()
			}
			projects, err := a.importFrom(cmd, file)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return a.printImported(projects)
		},
	}
	a.dryRunFlag(cmd)
	return cmd
}

func (a *app) importFrom(cmd *cobra.Command, file io.Reader) ([]engine.ImportedProject, error) {
	request, size := engine.ImportRequest{Projects: []engine.ImportedProject{}}, 0
	for line, err := range archive.Read(file) {
		if err != nil {
			return nil, err
		}
		request.Lines = append(request.Lines, line)
		if size += line.Size; size < importPortion {
			continue
		}
		if request.Projects, err = ask(cmd, a, engine.Import, request); err != nil {
			return nil, err
		}
		request.Lines, size = nil, 0
	}
	return ask(cmd, a, engine.Import, request)
}

func (a *app) printImported(projects []engine.ImportedProject) error {
	if a.json {
		return a.printJSON(projects)
	}
	for _, p := range projects {
		a.printf("%s: %s", p.Project.Name, markdown.Count(p.Events, "event"))
		if !a.call.DryRun {
			a.printf(", %d new", p.NewEvents)
		}
		if !p.Registered {
			a.printf("; run `brainsyncd add` in a clone of it")
		}
		a.printf("\n")
	}
	return nil
}
