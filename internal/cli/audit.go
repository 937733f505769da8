package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/audit"
	"github.com/brainsyncd/brainsyncd/internal/engine"
)

func (a *app) auditCommand() *cobra.Command {
	var request engine.AuditRequest
	var dir, format string
	var apply, yes bool
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Estimate what Claude Code loads in this project, and find what goes unused",
		Example: `  brainsyncd audit
  brainsyncd audit --apply --dry-run    preview switching off the unused servers of .mcp.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if format != "text" && format != "json" {
				return engine.Usagef("--format takes text or json")
			}
			if yes && !apply {
				return engine.Usagef("--yes confirms --apply, which is missing")
			}
			for _, path := range []*string{&request.Home, &request.Config} {
				if *path != "" {
					*path = a.abs(*path)
				}
			}
			a.json, a.call.Dir = a.json || format == "json", a.abs(dir)
			if apply {
				if request.Disable, err = a.serversToDisable(cmd, request, yes || a.call.DryRun); err != nil {
					return err
				}
			}
			return answer(cmd, a, engine.Audit, request, func(r engine.AuditResult) {
				a.printf("%s", audit.Render(r.Report))
				a.printWrites(r.Written)
			})
		},
	}
	cmd.Flags().BoolVar(&apply, "apply", false, "switch off the unused servers of .mcp.json, in "+audit.SettingsFile)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask before --apply")
	cmd.Flags().StringVar(&dir, "project", "", "the same as -C `DIR`")
	cmd.Flags().StringVar(&request.Home, "home", "", "read the agent's settings and memory below `DIR`")
	cmd.Flags().StringVar(&request.Config, "config", "", "read this context-audit.config.json `FILE`")
	cmd.Flags().StringVar(&format, "format", "text", "text or json")
	a.dryRunFlag(cmd)
	a.trackFlag(cmd)
	a.asOfFlag(cmd)
	return cmd
}

// serversToDisable audits once to learn what to ask about.
func (a *app) serversToDisable(cmd *cobra.Command, request engine.AuditRequest, confirmed bool) ([]string, error) {
	first, err := ask(cmd, a, engine.Audit, request)
	servers := first.Disableable()
	if err != nil || confirmed || len(servers) == 0 {
		return servers, err
	}
	if !agrees(audit.Brief(first.Report) + fmt.Sprintf("\nDisable %s in %s?", strings.Join(servers, ", "), audit.SettingsFile)) {
		return nil, errors.New("not confirmed, so nothing was changed; --yes confirms in advance")
	}
	return servers, nil
}
