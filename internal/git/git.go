// Package git runs the git program the way a daemon must: taking no locks,
// running nothing that a repository's config names, and never fetching.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const timeout = 2 * time.Minute

// drainTime bounds the wait for git's output once git has ended. A starved or
// swapping machine can take seconds just to let us read it.
const drainTime = 20 * time.Second

// ErrNotRepository means that the folder is in no git work tree.
var ErrNotRepository = errors.New("not a git repository")

// Error is a git run that ended with a non-zero status.
type Error struct {
	Dir, Command, Stderr string
	Status               int
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s in %s: %s", e.Command, e.Dir, e.Stderr)
}

// Is lets errors.Is recognise ErrNotRepository.
func (e *Error) Is(target error) bool {
	return target == ErrNotRepository && strings.Contains(e.Stderr, "not a git repository")
}

// inert stops a repository's config from starting programs or taking locks.
var inert = []string{
	"--no-optional-locks",
	"-c", "core.fsmonitor=false",
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "log.showSignature=false",
	"-c", "diff.autoRefreshIndex=false",
	"-c", "core.quotePath=false",
	"-c", "color.ui=false",
	"-c", "protocol.allow=never", // for a git too old to know GIT_NO_LAZY_FETCH
}

// repoVariables would override the folder we ask about, as they do inside a git hook.
var repoVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_PREFIX", "GIT_CONFIG",
}

// Run runs a read-only git command in dir and returns its output.
func Run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return run(ctx, dir, inert, nil, args)
}

// RunWithInput is Run with input on git's stdin.
func RunWithInput(ctx context.Context, dir string, input []byte, args ...string) ([]byte, error) {
	return run(ctx, dir, inert, input, args)
}

// RunAsUser runs a command that the user asked for, such as a commit, with
// their hooks and settings in force.
func RunAsUser(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return run(ctx, dir, nil, nil, args)
}

func run(ctx context.Context, dir string, options []string, input []byte, args []string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{"-C", dir}, options, args)...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repoVariables, name)
	}), "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C", "GIT_FLUSH=0") // else git writes to a pipe commit by commit
	cmd.WaitDelay, cmd.SysProcAttr = drainTime, childAttributes()
	if input != nil {
		cmd.Stdin = bytes.NewReader(input)
	}
	out, err := cmd.Output()
	var exit *exec.ExitError
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() == nil && errors.As(err, &exit):
		return out, &Error{Dir: dir, Command: args[0], Stderr: strings.TrimSpace(string(exit.Stderr)), Status: exit.ExitCode()}
	default:
		return nil, fmt.Errorf("git %s in %s: %w", args[0], dir, errors.Join(ctx.Err(), err))
	}
}

// Exited reports whether err is a git run that ended with the given status.
func Exited(err error, status int) bool {
	var failure *Error
	return errors.As(err, &failure) && failure.Status == status
}

// Fields splits the output of a command that was given -z.
func Fields(out []byte) []string {
	fields := make([]string, 0, bytes.Count(out, []byte{0})+1)
	for field := range strings.SplitSeq(string(out), "\x00") {
		if field != "" {
			fields = append(fields, field)
		}
	}
	return fields
}
