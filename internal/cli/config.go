package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/engine"
)

func (a *app) configCommand() *cobra.Command {
	return parent("config", "Read and change the settings", a.configGetCommand(), a.configSetCommand())
}

func (a *app) configGetCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "get [KEY]",
		Short:             "Print one setting, or all, as they hold in this folder",
		Example:           "  brainsyncd config get\n  brainsyncd config get quiet",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			return answer(cmd, a, engine.ConfigGet, strings.Join(args, ""), func(settings []engine.Setting) {
				if len(settings) == 1 {
					a.printf("%s\n", settings[0].Value)
					return
				}
				var rows [][]string
				for _, s := range settings {
					rows = append(rows, []string{s.Key, cmp.Or(a.fromHome(s.Value), `""`), s.Help})
				}
				a.printTable(rows)
			})
		},
	}
}

func (a *app) configSetCommand() *cobra.Command {
	var request engine.ConfigSetRequest
	cmd := &cobra.Command{
		Use:   "set KEY VALUE",
		Short: "Change a setting; the daemon follows at once",
		Long:  "Change a setting; the daemon follows at once. A true-or-false setting is set for\nthe current project, unless --global is given.",
		Example: `  brainsyncd config set quiet 5m
  brainsyncd config set write_tracked true
  brainsyncd config set --global skills false`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: completeKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Key, request.Value = args[0], args[1]
			return answer(cmd, a, engine.ConfigSet, request, func(set engine.ConfigSetResult) {
				a.printf("%s = %s", set.Key, cmp.Or(set.Value, `""`))
				if set.Project != "" {
					a.printf(" for %s", set.Project)
				}
				a.printf("\n")
			})
		},
	}
	cmd.Flags().BoolVar(&request.Global, "global", false, "set it for all projects")
	a.dryRunFlag(cmd)
	return cmd
}

func completeKey(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var names []string
	for _, key := range config.Keys() {
		names = append(names, cobra.CompletionWithDesc(key.Name, key.Help))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
