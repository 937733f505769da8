package memory

import (
	"fmt"
	"path/filepath"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// Friction is one sentence on what most gets in the way, or "" if nothing does
// often: a correction or an approval that keeps being repeated, else
// instructions that name what is gone, else a failure that keeps returning.
func Friction(findings []finding.Finding, root string, trace event.Trace) string {
	if sentence := recurring(findings, finding.Request, finding.Approval); sentence != "" {
		return sentence
	}
	check := NewChecker(root, trace)
	for _, name := range []string{"CLAUDE.md", "AGENTS.md", "GEMINI.md", ".claude/settings.json"} {
		text, _ := markdown.ReadFile(filepath.Join(root, name)) // what cannot be read cites nothing
		if gone := check.Gone(text); gone != nil {
			return fmt.Sprintf("%s still names %s, which the project no longer has.", name, List(gone))
		}
	}
	return recurring(findings, finding.Failure, finding.WrongPath)
}

func recurring(findings []finding.Finding, one, other finding.Kind) string {
	for _, f := range findings {
		if (f.Kind == one || f.Kind == other) && f.CoveredBy == "" && (f.Priority == finding.High || f.Priority == finding.Critical) {
			return fmt.Sprintf("%s (%s in %s); `brainsyncd analyze` has the full sweep.",
				f.Title, markdown.Count(f.Evidence.Times, "time"), markdown.Count(f.Evidence.Sessions, "session"))
		}
	}
	return ""
}

// List names the first few of what is gone.
func List(gone []string) string { return markdown.FirstFew(markdown.Codes(gone), 3) }
