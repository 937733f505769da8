package cli

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
)

// stamp gives an event of the user's its id and time. The client does so, and
// not the engine, so that a request sent twice is stored once.
func (a *app) stamp() (id string, at time.Time) {
	if at = a.call.AsOf; at.IsZero() {
		at = time.Now()
	}
	return strings.ToLower(rand.Text()[:16]), at
}

func (a *app) recordCommand() *cobra.Command {
	var metadata string
	cmd := &cobra.Command{
		Use:   "record TYPE TEXT",
		Short: "Add an event of your own to the trace",
		Long:  "Add an event of your own to the trace. A TYPE that recurs becomes a recommendation.",
		Example: `  brainsyncd record api_call "fetched the tide tables"
  brainsyncd record deployment "staging" --metadata '{"region":"eu"}'`,
		Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			request := engine.RecordRequest{Type: args[0], Text: strings.Join(args[1:], " ")}
			request.ID, request.Time = a.stamp()
			if metadata != "" {
				if request.Metadata = []byte(metadata); !json.Valid(request.Metadata) {
					return engine.Usagef("--metadata must be a JSON object")
				}
			}
			return answer(cmd, a, engine.Record, request, func(recorded event.Event) {
				if a.call.DryRun {
					a.printEvent(&recorded)
				}
			})
		},
	}
	cmd.Flags().StringVar(&metadata, "metadata", "", "a `JSON` object to keep with the event")
	a.dryRunFlag(cmd)
	a.asOfFlag(cmd)
	return cmd
}
