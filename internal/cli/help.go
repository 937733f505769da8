package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// parent makes a command that only holds others, and refuses an unknown one.
// Its examples come from the first two.
func parent(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	var examples []string
	for _, sub := range commands[:2] {
		first, _, _ := strings.Cut(sub.Example, "\n")
		examples = append(examples, first)
	}
	cmd.Example = strings.Join(examples, "\n")
	return cmd
}

// explainArguments has each command refuse wrong arguments by naming those that
// it takes, where cobra only counts them.
func explainArguments(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		explainArguments(sub)
	}
	check := cmd.Args
	if check == nil || cmd.HasSubCommands() {
		return
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) == nil {
			return nil
		}
		name, wanted, _ := strings.Cut(cmd.Use, " ")
		if len(args) == 0 {
			return fmt.Errorf("%s needs %s", name, wanted)
		}
		return fmt.Errorf("%s takes %s, but was given %s", name, cmp.Or(wanted, "no arguments"), strings.Trim(fmt.Sprintf("%q", args), "[]"))
	}
}

// plainSwitches keeps help from spelling every switch as --json[=true|false].
func plainSwitches(root *cobra.Command) {
	usage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		plain := func(flag *pflag.Flag) {
			if flag.Value.Type() == "bool" {
				flag.Value = struct{ pflag.Value }{flag.Value} // hides IsBoolFlag, which pflag goes by
			}
		}
		cmd.LocalFlags().VisitAll(plain)
		cmd.InheritedFlags().VisitAll(plain)
		return usage(cmd)
	})
}
