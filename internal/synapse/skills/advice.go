package skills

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// tasksPerFile is how many tasks one named file can make particular.
const tasksPerFile = 10

// withoutStrayTasks drops the tasks that were merged into a mined pattern. They
// raise its priority, but are no part of how it is done.
func withoutStrayTasks(findings []finding.Finding) []finding.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		if f.Kind != finding.Tasks && f.Kind != finding.Recorded && len(f.Tasks) > 0 {
			findings[i].Tasks, findings[i].Paths = nil, nil
		}
	}
	return findings
}

// isParticular reports whether a skill would tell an agent anything about this project.
func isParticular(f finding.Finding) bool {
	if f.Kind == finding.Tasks {
		// Without files or commands, it would only repeat the task files. Prose and data are no place to work.
		code := slices.DeleteFunc(slices.Clone(f.Paths), func(file string) bool {
			return slices.Contains([]string{".md", ".json", path.Base(file)}, path.Ext(file))
		})
		return len(f.Tasks) > 0 && (len(f.Steps) > 0 || len(code)*tasksPerFile >= len(f.Tasks))
	}
	return f.Kind == finding.Recorded || len(f.Steps)+len(f.Pitfalls)+len(f.Examples)+len(f.Tasks)+len(f.Paths) > 0
}

// advice is what a finding tells an agent to do, without its counts and examples.
func advice(f finding.Finding) string {
	var lines []string
	for i, step := range f.Steps {
		lines = append(lines, fmt.Sprint(i, step.Dir, step.Command, step.Safe))
	}
	for _, step := range f.Variants {
		lines = append(lines, step.Dir+step.Command)
	}
	for _, pitfall := range f.Pitfalls {
		lines = append(lines, withoutDigits(pitfall.Problem+pitfall.Remedy))
	}
	for _, task := range f.Tasks {
		lines = append(lines, fmt.Sprint(task))
	}
	lines = slices.Concat(lines, f.Paths, f.Capabilities, []string{f.Key, f.When, withoutDigits(f.Title + f.Action)})
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r >= '0' && r <= '9' }), "#")
}
