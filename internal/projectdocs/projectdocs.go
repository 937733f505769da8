// Package projectdocs plans the files that a sync keeps in a project's root:
// STATUS.md and CHANGELOG.md. They may get published, so they hold no prompt
// and no home path.
package projectdocs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// The files.
const (
	StatusFile    = "STATUS.md"
	ChangelogFile = "CHANGELOG.md"
)

// Input is what the files are planned from.
type Input struct {
	Project project.Project
	Digest  *digest.Digest
	Now     time.Time
	Home    string
	Ledger  Ledger

	// OnlyExisting creates no file.
	OnlyExisting bool
	// InVault says that the project is a vault, where nothing is hidden from git.
	InVault bool
}

// Ledger knows what was written before. A *writer.Writer is one.
type Ledger interface {
	State(writer.Edit) (writer.State, error)
	Owned(writer.Target) ([]writer.Item, error)
}

// Plan is the edits of one file.
type Plan struct {
	Edits []writer.Edit
	// Remark says, for the report, what the edits do.
	Remark string
}

func (in Input) target(name string) writer.Target {
	if in.InVault {
		return writer.InVault(in.Project.Root, name).For(in.Project.ID)
	}
	return writer.InProject(in.Project, name)
}

// text makes borrowed words fit to stand in a published file.
func (in Input) text(words string) string {
	if words = redact.Homes(words, in.Home); strings.Contains(words, "/") {
		words = redact.Homes(words, project.Resolve(in.Home))
	}
	return markdown.Escape(words)
}

// read returns a file in the root. A missing one is empty.
func (in Input) read(name string) (text string, exists bool, err error) {
	text, err = markdown.ReadFile(filepath.Join(in.Project.Root, name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	if err == nil && strings.Contains(text, "\x00") {
		err = fmt.Errorf("%s: left untouched, as it is not text", filepath.Join(in.Project.Root, name))
	}
	return text, true, err
}

// find returns the root's first entry that has one of the names, in any case.
func find(root string, names ...string) string {
	entries, _ := os.ReadDir(root) // the job has made sure of the root
	for _, entry := range entries {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, entry.Name()) }) {
			return entry.Name()
		}
	}
	return ""
}

func date(t time.Time) string { return t.Format(time.DateOnly) }
