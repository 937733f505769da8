package engine

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/memory"
	"github.com/brainsyncd/brainsyncd/internal/projectdocs"
	"github.com/brainsyncd/brainsyncd/internal/vault/mode"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// SyncLine says what became of one file, or of the dispatch.
type SyncLine struct {
	Name    string         `json:"name"`
	Outcome writer.Outcome `json:"outcome"`
	Text    string         `json:"text"`
}

// lines gives each file of the sync one line, and the dispatch one in all.
func (s *syncing) lines() []SyncLine {
	lines := []SyncLine{}
	var dispatched []string
	for _, r := range byFile(s.report.Results) {
		line := SyncLine{Name: r.Target.Path, Outcome: r.Outcome, Text: string(r.Outcome)}
		name := path.Base(r.Target.Path)
		main := name == projectdocs.StatusFile || name == projectdocs.ChangelogFile || name == "brain.md"
		switch {
		case r.Outcome == writer.Failed || slices.Contains(s.Migrated, r.Target.Path):
			continue // each has a message of its own
		case r.Outcome == writer.Held:
			line.Text = "left alone; it " + r.Reason.Explain()
		case r.Outcome == writer.Unchanged && (!main || !exists(r.Target.Abs())):
			continue
		case r.Target.Place == writer.Vault && s.Mode == mode.Project && name == memory.IndexFile:
			dispatched = append(dispatched, "MEMORY.md Active-Projects updated")
			continue
		case r.Target.Place == writer.Vault && s.Mode == mode.Project:
			dispatched = append(dispatched, r.Target.Path+" "+line.Text)
			continue
		case r.Changed():
			line.Text = cmp.Or(s.remarks[r.Target.Abs()], line.Text)
		}
		if r.Target.Place == writer.Memory && name == memory.IndexFile {
			line.Name += " (auto-memory)"
		} else if r.Target.Place == writer.Vault && s.Mode == mode.Project {
			line.Name = filepath.Base(r.Target.Root) + "/" + line.Name
		}
		lines = append(lines, line)
	}
	if len(dispatched) > 0 {
		lines = append(lines, SyncLine{"Second_Brain dispatch", writer.Updated, strings.Join(dispatched, ", ")})
	}
	return lines
}

// byFile keeps the most telling result of each file, in the order of their first.
func byFile(results []writer.Result) []writer.Result {
	var files []writer.Result
	for _, r := range results {
		r.Outcome = cmp.Or(r.File, r.Outcome)
		switch i := slices.IndexFunc(files, func(f writer.Result) bool { return f.Target.Abs() == r.Target.Abs() }); {
		case i < 0:
			files = append(files, r)
		case r.Outcome != writer.Unchanged && !files[i].Changed():
			files[i] = r
		}
	}
	return files
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}
