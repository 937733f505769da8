package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

func (a *app) addCommand() *cobra.Command {
	var request engine.AddRequest
	var private, folder bool
	cmd := &cobra.Command{
		Use:   "add [PATH...]",
		Short: "Register a project, read its history and write its first files",
		Long: `Register a project, read its history and write its first files.

A folder in a repository stands for the repository. A PATH that has a package
manifest of its own, as in a monorepo, becomes a project by itself.`,
		Example: `  brainsyncd add
  brainsyncd add ~/code/api ~/code/web
  brainsyncd add --private ~/clients/acme`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if request.Name != "" && len(paths) > 1 {
				return engine.Usagef("--name takes one project")
			}
			if cmd.Flags().Changed("private") {
				request.Private = &private
			}
			if folder {
				request.Scope = project.FolderAlone
			}
			unwatched := false
			text := func(added engine.AddResult) {
				a.printAdded(added)
				unwatched = !added.Daemon && !a.call.DryRun
			}
			defer func() {
				if unwatched {
					a.printf("The daemon is not running. Run `brainsyncd install` to keep this current.\n")
				}
			}()
			if len(paths) == 0 {
				return answer(cmd, a, engine.Add, request, text)
			}
			return a.addPaths(cmd, request, paths, text)
		},
	}
	cmd.Flags().StringVar(&request.Name, "name", "", "the project's `NAME`, if not its folder's")
	cmd.Flags().BoolVar(&private, "private", false, "share nothing of it with the vault or with other projects")
	cmd.Flags().BoolVar(&folder, "folder", false, "register this folder alone, not the repository around it")
	a.dryRunFlag(cmd)
	a.trackFlag(cmd)
	a.asOfFlag(cmd)
	return cmd
}

// addPaths goes on after a path that fails.
func (a *app) addPaths(cmd *cobra.Command, request engine.AddRequest, paths []string, text func(engine.AddResult)) error {
	request.Scope = max(request.Scope, project.FolderIfMarked)
	var failures []error
	for _, path := range paths {
		there := *a
		there.call.Dir = a.abs(path)
		failures = append(failures, answer(cmd, &there, engine.Add, request, text))
	}
	return errors.Join(failures...)
}

func (a *app) printAdded(added engine.AddResult) {
	verb := a.tense("Registered", "Would register")
	if added.Already {
		verb = "Already registered:"
	}
	a.printf("%s %s (%s)\n", verb, added.Project.Name, a.fromHome(added.Project.Root))
	var found []string
	for _, count := range []struct {
		n    int
		noun string
	}{
		{added.History.Sessions, "agent session"}, {added.History.Prompts, "prompt"}, {added.History.Commands, "command"},
		{added.History.Commits, "commit"}, {added.History.Recorded, "recorded event"},
	} {
		if count.noun == "commit" && added.History.OlderCommits {
			found = append(found, "the newest "+markdown.Count(count.n, count.noun))
		} else if count.n > 0 {
			found = append(found, markdown.Count(count.n, count.noun))
		}
	}
	if len(found) > 0 {
		a.printf("History: %s\n", strings.Join(found, ", "))
	}
	a.printWrites(added.Written)
}
