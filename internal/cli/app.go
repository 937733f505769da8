package cli

import (
	"bufio"
	"os"
	"path/filepath"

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

// preview is the same command as a dry run.
func (a *app) preview() *app {
	preview := *a
	preview.call.DryRun = true
	return &preview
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
