package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/web"
)

func (a *app) uiCommand() *cobra.Command {
	var port uint16
	var noOpen bool
	cmd := &cobra.Command{
		Use:     "ui",
		Short:   "Open the dashboard in a browser, and serve it until interrupted",
		Example: "  brainsyncd ui\n  brainsyncd ui --no-open --port 7777",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			server, err := web.Listen(web.Options{Paths: a.paths, Port: int(port), AsOf: a.call.AsOf})
			if err != nil {
				return err
			}
			if err := a.printAddress(server.URL()); err != nil {
				return err
			}
			if !noOpen {
				if err := web.Open(server.URL()); err != nil {
					fmt.Fprintf(os.Stderr, "No browser was opened: %v.\n", err)
				}
			}
			return server.Serve(ctx)
		},
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "listen on this `PORT` of 127.0.0.1 (default: any that is free)")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "only print the address")
	a.asOfFlag(cmd)
	return cmd
}

func (a *app) printAddress(url string) error {
	if !a.json {
		a.printf("%s\nThe dashboard is at that address until you press Ctrl-C.\n", url)
	} else if err := a.printJSON(map[string]string{"url": url}); err != nil {
		return err
	}
	return a.flush()
}
