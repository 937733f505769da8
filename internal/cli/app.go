package cli

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/rpc"
)

// app is what all commands share.
type app struct {
	paths   config.Paths
	call    engine.Call
	json    bool
	out     *bufio.Writer
	started bool // the arguments were accepted, so a later error is a failure, not wrong usage
}

func (a *app) start(cmd *cobra.Command, _ []string) (err error) {
	if err := cmd.ValidateFlagGroups(); err != nil {
		return err
	}
	a.started, a.out = true, bufio.NewWriter(os.Stdout)
	if a.paths, err = config.FindPaths(); err != nil {
		return err
	}
	a.call.Dir, err = filepath.Abs(a.call.Dir)
	return err
}

// abs resolves a path argument against -C.
func (a *app) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(a.call.Dir, path)
}

// ask runs an operation, with a progress line if it takes long.
func ask[Request, Result any](cmd *cobra.Command, a *app, op engine.Op[Request, Result], request Request) (Result, error) {
	progress := newProgress()
	defer progress.clear()
	call := a.call
	call.Progress = progress.show
	return rpc.Do(cmd.Context(), a.paths, op, call, request)
}

// answer runs an operation and prints its result: as JSON, or else by text.
// If the result embeds engine.Written, its warnings and the diff of a dry run
// follow, and a write that failed fails the command.
func answer[Request, Result any](cmd *cobra.Command, a *app, op engine.Op[Request, Result], request Request, text func(Result)) error {
	result, err := ask(cmd, a, op, request)
	if err != nil {
		return err
	}
	return show(a, result, text)
}

func show[Result any](a *app, result Result, text func(Result)) (err error) {
	if a.json {
		err = a.printJSON(result)
	} else {
		text(result)
	}
	if wrote, ok := any(result).(interface{ Outcome() engine.Written }); ok && err == nil {
		return a.finishWrites(wrote.Outcome())
	}
	return err
}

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

func (f *timeFlag) Type() string   { return "time" }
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
