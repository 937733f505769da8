package cli

import (
	"slices"

	"github.com/spf13/cobra"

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
