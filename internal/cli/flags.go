package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
)

// dryRunFlag belongs on every command that writes.
func (a *app) dryRunFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.call.DryRun, "dry-run", false, "show what would change, and change nothing")
}

// trackFlag belongs on every command that writes in a project's tree.
func (a *app) trackFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.call.Track, "track", false, "let git see the files that are written")
}

// asOfFlag belongs on every command that depends on the date.
func (a *app) asOfFlag(cmd *cobra.Command) {
	cmd.Flags().Var(&timeFlag{&a.call.AsOf, true}, "as-of", "act as of `TIME`; a bare date means the end of that day")
}

// timeFlag reads a date or a time, in the local zone unless it names one.
type timeFlag struct {
	into     *time.Time
	endOfDay bool // what a bare date means, and not its start
}

func (f *timeFlag) Type() string { return "time" }

func (f *timeFlag) String() string { return "" }

func (f *timeFlag) Set(text string) error {
	text = strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		t, err := time.ParseInLocation(layout, text, time.Local)
		if err != nil {
			continue
		}
		if layout == time.DateOnly && f.endOfDay {
			t = time.Date(t.Year(), t.Month(), t.Day(), 23, 59, 59, 999_999_000, time.Local)
		}
		*f.into = t
		return nil
	}
	return fmt.Errorf("write a date as 2026-02-15, or a time as 2026-02-15T09:30")
}

// choices is a flag that takes some of a fixed set of names.
type choices[Name ~string] struct {
	into    *[]Name
	allowed []Name
}

func (c *choices[Name]) Type() string { return "names" }

func (c *choices[Name]) String() string { return "" }

func (c *choices[Name]) Set(text string) error {
	for name := range strings.SplitSeq(strings.ToLower(text), ",") {
		if !slices.Contains(c.allowed, Name(name)) {
			return engine.Usagef("choose from %s", c.allowed)
		}
		*c.into = append(*c.into, Name(name))
	}
	return nil
}
