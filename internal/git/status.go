package git

import (
	"context"
	"fmt"
	"strings"
)

// Status is the state of a work tree.
type Status struct {
	Head          string // commit hash; "" before the first commit
	Branch        string // "" when detached
	Upstream      string
	Ahead, Behind int // against Upstream
	Changes       []Change
}

// Change is one uncommitted path, relative to the top of the work tree. An
// untracked folder is one Change, and ends in a slash.
type Change struct {
	Path  string
	State State
}

// State says how a path differs from HEAD.
type State string

// The states of a Change.
const (
	Modified   State = "modified"
	Added      State = "new"
	Deleted    State = "deleted"
	Conflicted State = "conflicted"
)

// ReadStatus reports what is uncommitted in dir and below it.
func ReadStatus(ctx context.Context, dir string) (Status, error) {
	options, err := withoutFilters(ctx, dir)
	if err != nil {
		return Status{}, err
	}
	out, err := run(ctx, dir, options, nil, []string{
		"status", "--porcelain=v2", "--branch", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty", "--", ".",
	})
	if err != nil {
		return Status{}, err
	}
	var status Status
	for _, entry := range Fields(out) {
		status.read(entry)
	}
	return status, nil
}

func (s *Status) read(entry string) {
	tag, rest, _ := strings.Cut(entry, " ")
	switch tag {
	case "#":
		s.readHeader(rest)
	case "?":
		s.Changes = append(s.Changes, Change{rest, Added})
	case "u":
		s.Changes = append(s.Changes, Change{afterFields(rest, 9), Conflicted})
	case "1":
		state := Modified
		marks, _, _ := strings.Cut(rest, " ")
		if strings.Contains(marks, "D") {
			state = Deleted
		} else if strings.Contains(marks, "A") {
			state = Added
		}
		s.Changes = append(s.Changes, Change{afterFields(rest, 7), state})
	}
}

func (s *Status) readHeader(header string) {
	switch name, value, _ := strings.Cut(header, " "); {
	case name == "branch.oid" && value != "(initial)":
		s.Head = value
	case name == "branch.head" && value != "(detached)":
		s.Branch = value
	case name == "branch.upstream":
		s.Upstream = value
	case name == "branch.ab":
		_, _ = fmt.Sscanf(value, "+%d -%d", &s.Ahead, &s.Behind) // "+? -?" leaves both 0
	}
}

func afterFields(entry string, n int) string {
	fields := strings.SplitN(entry, " ", n+1)
	return fields[len(fields)-1]
}

// withoutFilters also disables the clean filters that the repository itself
// configures, which status would run. The user's global ones (Git LFS) stay.
func withoutFilters(ctx context.Context, dir string) ([]string, error) {
	if _, ok := ordinary(dir); ok {
		return inert, nil
	}
	out, err := Ask(ctx, dir, "config", "-z", "--show-scope", "--name-only", "--get-regexp", `^filter\..*\.(clean|process)$`)
	if err != nil && !Exited(err, 1) {
		return nil, err
	}
	options := append([]string{}, inert...)
	for fields := Fields(out); len(fields) >= 2; fields = fields[2:] {
		if scope, key := fields[0], fields[1]; scope == "local" || scope == "worktree" {
			options = append(options, "-c", key+"=", "-c", key[:strings.LastIndex(key, ".")]+".required=false")
		}
	}
	return options, nil
}
