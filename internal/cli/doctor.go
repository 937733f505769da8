package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/deploy"
	"github.com/brainsyncd/brainsyncd/internal/engine"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Say what is wrong and how to fix it",
		Long:    "Say what is wrong and how to fix it. The exit status is 1 if there is a problem.",
		Example: "  brainsyncd doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			found, err := ask(cmd, a, engine.Doctor, a.paths)
			if err != nil {
				found = []engine.Diagnosis{{Subject: "store", Health: engine.Broken, Detail: err.Error()}}
			}
			found = slices.Concat(found, a.diagnoseService(), a.diagnoseAgents())
			if err := a.printDiagnoses(found); err != nil {
				return err
			}
			if slices.ContainsFunc(found, func(d engine.Diagnosis) bool { return d.Health == engine.Broken }) {
				return errReported
			}
			return nil
		},
	}
}

func (a *app) printDiagnoses(found []engine.Diagnosis) error {
	if a.json {
		return a.printJSON(found)
	}
	for _, d := range found {
		a.printf("%-8s %s: %s\n", d.Health, d.Subject, d.Detail)
		if d.Fix != "" {
			a.printf("%-8s %s\n", "", d.Fix)
		}
	}
	return nil
}

// diagnoseService runs in the caller, since a broken service has no daemon to ask.
func (a *app) diagnoseService() []engine.Diagnosis {
	service := deploy.New(a.paths)
	installed, err := service.Inspect()
	_, missing := exec.LookPath(installed.Binary)
	found := engine.Diagnosis{Subject: "service", Health: engine.Broken, Fix: "run `brainsyncd install`"}
	switch name := installed.Differs(); {
	case errors.Is(err, deploy.ErrNotInstalled):
		return nil
	case err != nil:
		found.Detail = err.Error()
	case missing != nil:
		found.Detail = fmt.Sprintf("%s runs %q, which is gone", service.File(), installed.Binary)
	case name != "":
		found.Detail = fmt.Sprintf("%s is %q for the service, but %q in this shell", name, installed.Variables[name], os.Getenv(name))
	default:
		found = engine.Diagnosis{Subject: "service", Health: engine.Fine, Detail: service.File() + " runs " + installed.Binary}
	}
	return []engine.Diagnosis{found}
}

// diagnoseAgents runs in the caller, whose environment is the agents' own.
func (a *app) diagnoseAgents() (found []engine.Diagnosis) {
	self, _ := os.Executable()
	for _, agent := range a.agents() {
		if !agent.Found() {
			continue
		}
		status, err := agent.Inspect(self)
		gone := slices.IndexFunc(status.Binaries, func(path string) bool {
			_, err := exec.LookPath(path)
			return err != nil
		})
		d := engine.Diagnosis{Subject: agent.Name.Title(), Health: engine.Notable, Fix: "run `brainsyncd setup " + string(agent.Name) + "`"}
		switch {
		case err != nil:
			d.Health, d.Detail, d.Fix = engine.Broken, err.Error(), ""
		case gone >= 0:
			d.Health, d.Detail = engine.Broken, fmt.Sprintf("its settings run %q, which is gone", status.Binaries[gone])
		case status.Plugin && len(status.Binaries) > 0:
			d.Detail = "has both the plugin and entries in its settings, so it lists tools and skills twice"
		case !status.Plugin && len(status.Binaries) == 0 && !status.ByHand:
			d.Detail = "not set up, so its sessions start without a brief"
		case !status.Plugin && !status.Complete:
			d.Detail = "lacks a hook or the MCP server"
		case status.HooksOff != "":
			d.Detail, d.Fix = "runs no hooks", "change "+status.HooksOff
		case status.NeedsTrust:
			d.Detail, d.Fix = "set up, but the hooks are not trusted yet", trustStep
		case status.Plugin:
			d.Health, d.Detail, d.Fix = engine.Fine, "set up by the plugin", ""
		default:
			d.Health, d.Detail, d.Fix = engine.Fine, "set up", ""
		}
		found = append(found, d)
	}
	return found
}
