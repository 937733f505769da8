package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/deploy"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/hook"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/setup"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const trustStep = "start codex, type /hooks and trust the brainsyncd hooks; until then they do not run"

// setupOutput is what `setup --json` prints.
type setupOutput struct {
	engine.SetupResult
	Agents map[event.Source]setup.Status `json:"agents"`
}

func (a *app) setupCommand() *cobra.Command {
	var remove, yes bool
	cmd := &cobra.Command{
		Use:   "setup [claude|codex|gemini]...",
		Short: "Connect your coding agents: hooks, the MCP server and skills",
		Long: `Connect your coding agents: hooks, the MCP server and skills.

Without a name it takes the agents that it finds. It shows its change first and,
on a terminal, asks. The rest of each settings file stays as it is.`,
		Example: `  brainsyncd setup
  brainsyncd setup codex --dry-run
  brainsyncd setup --remove`,
		ValidArgs: []string{string(event.Claude), string(event.Codex), string(event.Gemini)},
		Args:      cobra.OnlyValidArgs,
		RunE: func(cmd *cobra.Command, names []string) error {
			request := setup.Request{Agents: a.agents(), Remove: remove}
			for _, agent := range request.Agents {
				if slices.Contains(names, string(agent.Name)) || len(names) == 0 && agent.Found() {
					request.Chosen = append(request.Chosen, agent.Name)
				}
			}
			if len(request.Chosen) == 0 && !remove {
				return errors.New("found none of Claude Code, Codex and Gemini CLI; to set one up anyway, name it: `brainsyncd setup claude`")
			}
			return a.setUp(cmd, request, yes)
		},
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "take out again what setup added")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	a.dryRunFlag(cmd)
	return cmd
}

func (a *app) agents() []setup.Agent {
	agents := setup.Agents(a.paths)
	for i, agent := range agents {
		for _, e := range hook.Events(agent.Name) {
			agents[i].Hooks = append(agents[i].Hooks, setup.Hook(e))
		}
	}
	return agents
}

func (a *app) setUp(cmd *cobra.Command, request setup.Request, yes bool) error {
	binary, err := deploy.LastingBinary(a.paths)
	if err == nil && !request.Remove {
		err = setup.CheckBinary(binary.Path)
	}
	if err != nil {
		return err
	}
	request.Binary = binary.Path
	result, err := ask(cmd, a.preview(), engine.Setup, request)
	if err != nil {
		return err
	}
	if a.call.DryRun {
		if a.json {
			return a.printJSON(result)
		}
		if a.printSetupWrites(result); !changedAny(result.Written) {
			a.printf("Nothing would change.\n")
		}
		if binary.CopyFrom != "" && !request.Remove {
			a.printf("Would copy this program, which is in a temporary folder, to %s.\n", a.fromHome(binary.Path))
		}
		return a.finishWrites(result.Written)
	}
	if changes := result.Writes.Changed(); len(changes) > 0 && !a.json {
		a.printSettingsDiff(changes)
		if !yes && interactive() {
			if err := a.confirm("Change " + markdown.Count(len(changes), "file") + "?"); err != nil {
				return err
			}
		}
	}
	if !request.Remove {
		if err := binary.Place(); err != nil {
			return err
		}
	}
	if result, err = ask(cmd, a, engine.Setup, request); err != nil {
		return err
	}
	if request.Remove {
		err = a.dropUnusedCopy()
	}
	return errors.Join(err, a.printSetup(request, result))
}

// printSettingsDiff only names the skills, whose text would bury the rest.
func (a *app) printSettingsDiff(changes []writer.Result) {
	var skills []string
	for _, change := range changes {
		if skill, _, ok := strings.Cut(change.Target.Path, "/"); !ok {
			a.printf("%s", change.Diff)
		} else if !slices.Contains(skills, "/"+skill) {
			skills = append(skills, "/"+skill)
		}
	}
	if len(skills) > 0 {
		a.printf("Skills: %s (--dry-run shows their text)\n", strings.Join(skills, " "))
	}
	a.printf("\n")
}

func (a *app) printSetupWrites(result engine.SetupResult) {
	a.printWrites(result.Written)
	for _, rival := range result.Rivals {
		a.printf("  %s is your own, so the skill of that name is left out\n", a.fromHome(rival))
	}
}

func (a *app) printSetup(request setup.Request, result engine.SetupResult) error {
	output := setupOutput{result, map[event.Source]setup.Status{}}
	for _, agent := range request.Agents {
		if slices.Contains(request.Chosen, agent.Name) {
			status, err := agent.Inspect(request.Binary)
			if err != nil {
				return err
			}
			output.Agents[agent.Name] = status
		}
	}
	if a.json {
		return a.printJSON(output)
	}
	a.printSetupWrites(result)
	changed := changedAny(result.Written)
	if request.Remove && !changed {
		a.printf("There is nothing to remove.\n")
	}
	for _, agent := range request.Agents {
		status, chosen := output.Agents[agent.Name]
		title := agent.Name.Title()
		switch {
		case !chosen:
			continue
		case status.Plugin && request.Remove:
			a.printf("%s still has the plugin; `claude plugin uninstall brainsyncd` removes that.\n", title)
		case request.Remove && changed:
			a.printf("%s is no longer set up.\n", title)
		case request.Remove:
		case status.Plugin:
			a.printf("%s has the plugin, which brings the hooks, the MCP server and the skills.\n", title)
		case changed:
			a.printf("%s is set up, from its next session on.\n", title)
		default:
			a.printf("%s is already set up.\n", title)
		}
		if status.ByHand {
			a.printf("  A brainsyncd hook or server that you wrote yourself stays as it is.\n")
		}
		if request.Remove {
			continue
		}
		if status.HooksOff != "" {
			a.printf("  No hook runs until you change %s.\n", status.HooksOff)
		}
		if status.NeedsTrust || agent.Name == event.Codex && wrote(result, agent.HooksFile) {
			a.printf("  One step is left: %s.\n", trustStep)
		}
	}
	return nil
}

func wrote(result engine.SetupResult, file string) bool {
	return slices.ContainsFunc(result.Writes, func(r writer.Result) bool { return r.Changed() && r.Target.Abs() == file })
}

// dropUnusedCopy removes the lasting copy of a temporary binary, unless the
// service or an agent may still run it.
func (a *app) dropUnusedCopy() error {
	copied := deploy.BinaryCopy(a.paths)
	if service, _ := deploy.New(a.paths).Inspect(); service.Binary == copied {
		return nil
	}
	if slices.ContainsFunc(a.agents(), func(agent setup.Agent) bool {
		status, err := agent.Inspect(copied)
		return err != nil || status.Plugin || slices.Contains(status.Binaries, copied)
	}) {
		return nil
	}
	return deploy.RemoveBinaryCopy(a.paths)
}
