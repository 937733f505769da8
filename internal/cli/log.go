package cli

import (
	"cmp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

const (
	defaultLogLines = 40
	followInterval  = 500 * time.Millisecond
	logLineWidth    = 110
)

func (a *app) logCommand() *cobra.Command {
	var request engine.LogRequest
	var follow bool
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Print the project's trace, oldest first",
		Long:  "Print the project's trace, oldest first: the last 40 events, or with --json or\n--since all of them.",
		Example: `  brainsyncd log
  brainsyncd log --kind command --failed --since 2026-02-01
  brainsyncd log --json | jq -r .summary`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if request.Last < 0 {
				return engine.Usagef("--last takes a number of events, or 0 for all")
			}
			if (follow || !a.json) && !cmd.Flags().Changed("last") && request.Since.IsZero() {
				request.Last = defaultLogLines
			}
			for {
				page, err := ask(cmd, a, engine.Log, request)
				if err != nil {
					return err
				}
				if err := a.printEvents(page.Events); err != nil || page.Next == nil && !follow {
					return err
				}
				if request.Resume = page.Next; page.Next == nil {
					return a.followLog(cmd, engine.FollowRequest{LogRequest: request, Serial: page.Serial})
				}
			}
		},
	}
	cmd.Flags().Var(&choices[event.Kind]{&request.Kinds, event.Kinds}, "kind", "only these `KINDS`, such as prompt,commit")
	cmd.Flags().Var(&choices[event.Source]{&request.Sources, event.Sources}, "source", "only these `SOURCES`, such as claude,git")
	cmd.Flags().StringVar(&request.Type, "type", "", "only recorded events or notes of this `TYPE`")
	cmd.Flags().StringVar(&request.Session, "session", "", "only the session with this `ID`")
	cmd.Flags().BoolVar(&request.Failed, "failed", false, "only what failed")
	cmd.Flags().Var(&timeFlag{into: &request.Since}, "since", "only from `TIME` on")
	cmd.Flags().IntVarP(&request.Last, "last", "n", 0, "only the last `N` events; 0 is all")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing events as they arrive")
	a.asOfFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("follow", "as-of")
	return cmd
}

// followLog asks again and again, so it outlasts a start or stop of the daemon.
func (a *app) followLog(cmd *cobra.Command, request engine.FollowRequest) error {
	for {
		page, err := ask(cmd, a, engine.Follow, request)
		if err == nil {
			err = a.printEvents(page.Events)
		}
		if err != nil {
			return err
		}
		if page.Serial == request.Serial {
			time.Sleep(followInterval)
		}
		request.Serial = page.Serial
	}
}

// logLine is an event as `log --json` prints it.
type logLine struct {
	*event.Event
	Failed *bool `json:"failed,omitempty"` // on every command
}

func (a *app) printEvents(events []event.Event) error {
	for i := range events {
		line := logLine{Event: &events[i]}
		if !a.json {
			a.printEvent(line.Event)
			continue
		}
		if line.Kind == event.Command {
			line.Failed = new(line.Event.Failed())
		}
		if err := a.printJSON(line); err != nil {
			return err
		}
	}
	return a.flush()
}

func (a *app) printEvent(e *event.Event) {
	text := cmp.Or(e.Summary, strings.Join(e.Items, "; "), strings.Join(e.Paths, ", "))
	if e.Type != "" {
		text = e.Type + ": " + text
	}
	text = markdown.Clip(text, logLineWidth)
	if e.Outcome != "" && e.Outcome != event.Passed {
		text += " [" + string(e.Outcome) + "]"
	}
	a.printf("%s  %-6s  %-7s  %s\n", e.Time.Local().Format(minuteLayout), e.Source, e.Kind, text)
}
