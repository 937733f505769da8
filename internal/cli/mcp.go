package cli

import (
	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "mcp",
		Short:   "Serve an agent's tools on standard input and output; `setup` has the agent run this",
		Example: "  brainsyncd mcp -C ~/code/api    as the command of any other MCP client",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return mcp.Serve(cmd.Context(), mcp.Options{Paths: a.paths, Dir: a.call.Dir, Named: cmd.Flags().Changed("directory")})
		},
	}
}
