package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
)

func (a *app) statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show all projects at a glance, with their faults",
		Example: "  brainsyncd status\n  brainsyncd status --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return answer(cmd, a, engine.Status, engine.None{}, a.printStatus)
		},
	}
	a.asOfFlag(cmd)
	return cmd
}

func (a *app) printStatus(status engine.StatusResult) {
	if d := status.Daemon; d != nil {
		a.printf("Daemon: running since %s (process %d, version %s)\n", d.Started.Local().Format(minuteLayout), d.PID, d.Version)
	} else {
		a.printf("Daemon: not running; `brainsyncd install` starts it now and at every login\n")
	}
	if status.Vault != "" {
		a.printf("Vault:  %s\n", a.fromHome(status.Vault))
	}
	a.printFaults("", status.Faults)
	a.printHolds("", status.Held)
	if len(status.Projects) == 0 {
		a.printf("No projects yet; run `brainsyncd add` in a repository.\n")
		return
	}
	rows := [][]string{{"PROJECT", "LAST ACTIVITY", "STATE", "FOLDER"}}
	for _, p := range status.Projects {
		last := "none"
		if !p.LastActivity.IsZero() {
			last = p.LastActivity.Local().Format(minuteLayout)
		}
		rows = append(rows, []string{p.Name, last, stateOf(p), a.fromHome(p.Root)})
	}
	a.printf("\n")
	a.printTable(rows)
	if slices.ContainsFunc(status.Projects, func(p engine.ProjectStatus) bool { return len(p.Faults)+len(p.Held) > 0 }) {
		a.printf("\n")
	}
	for _, p := range status.Projects {
		a.printFaults(p.Name+": ", p.Faults)
		a.printHolds(p.Name+": ", p.Held)
	}
}

func (a *app) printHolds(prefix string, holds []engine.Hold) {
	for _, hold := range holds {
		a.printf("%s%s\n", prefix, strings.TrimSuffix(a.fromHome(hold.File)+" "+hold.Reason+"; "+hold.Resume, "; "))
	}
}

func stateOf(p engine.ProjectStatus) string {
	state := "ok"
	switch {
	case p.Paused:
		state = "paused"
	case len(p.Faults) > 0:
		state = "fault"
	case strings.HasPrefix(p.Watching, "polling"):
		state = "ok, polling"
	}
	if p.Private {
		state += ", private"
	}
	return state
}

func (a *app) printFaults(prefix string, faults []engine.Fault) {
	for _, fault := range faults {
		for _, message := range fault.Messages {
			a.printf("%s%s: %s\n", prefix, fault.Step, message)
		}
	}
}
