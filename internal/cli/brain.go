package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

func (a *app) brainCommand() *cobra.Command {
	stop := &cobra.Command{
		Use: "stop", Short: "Stop updating the project's folder, and leave its files", Args: cobra.NoArgs,
		Example: "  brainsyncd brain stop",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return answer(cmd, a, engine.BrainStop, engine.None{}, func(r engine.BrainResult) {
				a.printf("%s %s updated. `brainsyncd brain create` takes it up again.\n", a.brainPath(r), a.tense("is no longer", "would no longer be"))
			})
		},
	}
	a.dryRunFlag(stop)
	return parent("brain", "Keep a project's architecture, progress and decisions in the vault",
		a.brainCreateCommand(),
		a.brainUpdateCommand("update", "Bring the project's documents, canvases and code map up to date"),
		a.brainUpdateCommand("sync", "Record the work just done; the same as update"),
		stop)
}

func (a *app) brainFlags(cmd *cobra.Command, request *engine.BrainRequest) {
	cmd.Flags().StringVar(&request.Description, "description", "", "what the project is (default: from its manifest or README)")
	cmd.Flags().StringVar(&request.Method, "methodology", "", "bmad, openspec, gsd, speckit, hybrid, or auto to detect it (the default)")
	a.dryRunFlag(cmd)
	a.asOfFlag(cmd)
}

func (a *app) brainCreateCommand() *cobra.Command {
	var request engine.BrainRequest
	var yes bool
	cmd := &cobra.Command{
		Use:   "create",
		Short: "Start the project's folder in the vault",
		Long: `Start the project's folder in the vault: documents, canvases and a code map.

It asks for the name and the folder first, unless --yes is given, and registers
the project if need be. From then on the daemon keeps the folder current. Text
that is already there stays. Run it again to bring back deleted files.`,
		Example: `  brainsyncd brain create
  brainsyncd brain create --yes --name shop --vault ~/Notes --methodology gsd`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if request.Vault != "" {
				request.Vault = a.abs(a.paths.Expand(request.Vault))
			}
			proposal, err := ask(cmd, a, engine.BrainPropose, request)
			if err == nil && !yes && !a.call.DryRun {
				err = a.confirmBrain(cmd, &request, proposal)
			}
			if err == nil && !proposal.Registered && !a.call.DryRun {
				var added engine.AddResult
				if added, err = ask(cmd, a, engine.Add, engine.AddRequest{}); err == nil && !a.json {
					a.printf("Registered %s.\n", added.Project.Name)
					a.printWrites(added.Written)
				}
			}
			if err != nil {
				return err
			}
			return answer(cmd, a, engine.BrainCreate, request, a.printCreatedBrain)
		},
	}
	cmd.Flags().StringVar(&request.Name, "name", "", "the project's name in the vault (default: its own)")
	cmd.Flags().StringVar(&request.Folder, "path", "", "the `FOLDER` inside the vault (default: projects/NAME)")
	cmd.Flags().StringVar(&request.Vault, "vault", "", "the vault's `DIR` (default: second_brain_path)")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	a.brainFlags(cmd, &request)
	return cmd
}

// confirmBrain asks for what the flags left open, and then for a yes.
func (a *app) confirmBrain(cmd *cobra.Command, request *engine.BrainRequest, proposal engine.BrainResult) (err error) {
	if !interactive() {
		return engine.Usagef("this would create the brain of %s in %s; confirm with --yes, or run it in a terminal", proposal.Name, a.brainPath(proposal))
	}
	input, closed := bufio.NewScanner(os.Stdin), false
	prompt := func(question, fallback string) string {
		fmt.Fprint(os.Stderr, printable(question+" ["+fallback+"]: "))
		closed = closed || !input.Scan()
		return cmp.Or(strings.TrimSpace(input.Text()), fallback)
	}
	if request.Name == "" {
		request.Name = prompt("Project name", proposal.Name)
		if proposal, err = ask(cmd, a, engine.BrainPropose, *request); err != nil {
			return err
		}
	}
	if request.Folder == "" {
		request.Folder = prompt("Folder in "+a.fromHome(proposal.Vault), proposal.Folder)
		if proposal, err = ask(cmd, a, engine.BrainPropose, *request); err != nil {
			return err
		}
	}
	question := "Create " + a.brainPath(proposal) + " and keep it current?"
	if !proposal.Registered {
		question = "Register this project, create " + a.brainPath(proposal) + " and keep it current?"
	}
	if reply := strings.ToLower(prompt(question, "Y/n")); closed || !slices.Contains([]string{"y/n", "y", "yes"}, reply) {
		return errors.New("nothing was created")
	}
	return nil
}

func (a *app) brainUpdateCommand(use, short string) *cobra.Command {
	var request engine.BrainRequest
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		Example: "  brainsyncd brain " + use + " --dry-run",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return answer(cmd, a, engine.BrainUpdate, request, func(r engine.BrainResult) {
				a.printf("%s %s %s in vault\n", a.tense("Documentation synced:", "Documentation preview:"), markdown.Count(len(changedFiles(r)), "file"), a.tense("updated", "would be updated"))
				a.printWrites(r.Written)
			})
		},
	}
	a.brainFlags(cmd, &request)
	return cmd
}

func (a *app) brainPath(r engine.BrainResult) string {
	return a.fromHome(filepath.Join(r.Vault, r.Folder))
}

func changedFiles(r engine.BrainResult) (files []string) {
	for _, result := range r.Writes.Changed() {
		if file := strings.TrimPrefix(result.Target.Path, r.Folder+"/"); !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// printCreatedBrain names the files, and only counts those in a folder that holds many.
func (a *app) printCreatedBrain(r engine.BrainResult) {
	files := changedFiles(r)
	a.printf("%s %s in %s\n", a.tense("Wrote", "Would write"), markdown.Count(len(files), "file"), a.brainPath(r))
	slices.Sort(files)
	for i := 0; i < len(files); {
		folder, _, _ := strings.Cut(files[i], "/")
		n := 1
		for i+n < len(files) && strings.HasPrefix(files[i+n], folder+"/") {
			n++
		}
		if n > 4 {
			a.printf("  %s/ (%d files)\n", folder, n)
		} else {
			a.printf("  %s\n", strings.Join(files[i:i+n], "\n  "))
		}
		i += n
	}
	a.printWrites(engine.Written{Writes: slices.DeleteFunc(slices.Clone(r.Writes), writer.Result.Changed)})
	if r.Method != "" {
		a.printf("Methodology: %s\n", r.Method)
	}
	if !a.call.DryRun && !r.Daemon {
		a.printf("The daemon is not running. `brainsyncd install` starts it, and it keeps the folder current.\n")
	}
}
