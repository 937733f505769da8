package detect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

const maxAllowed = 8

// approvals finds the safe checks that the person approves by hand again and
// again. It suggests allow-list entries, and never applies them.
type approvals struct{}

func (approvals) Detect(h *History) []finding.Finding {
	byPrefix := groups[string]{}
	for _, a := range h.commands {
		if !a.approved || shell.Worst(a.steps) != shell.Harmless {
			continue
		}
		for i := range a.steps {
			step := &a.steps[i]
			// Only a prefix that holds the task is safe whatever follows it.
			if prefix := invocation(step); (step.Role.IsCheck() || step.Program == "gh") && strings.HasPrefix(strings.Join(step.Words, " "), prefix) && namesItsJob(prefix) {
				byPrefix.add(prefix, a)
			}
		}
	}
	f := finding.Finding{
		Key: "approval", Kind: finding.Approval, Form: finding.AllowList, Name: "allow-safe-checks",
		Title: "You keep approving the same safe commands",
	}
	var calls []group
	for _, prefix := range head(byPrefix.recurring(), maxAllowed) {
		if h.coveredBy(func(g Guide) bool { return g.allows(prefix) }) != "" {
			continue
		}
		calls = append(calls, *byPrefix[prefix])
		for _, a := range *byPrefix[prefix] {
			if entry := allowEntry(a.source, prefix); !slices.Contains(f.Allow, entry) {
				f.Allow = append(f.Allow, entry)
			}
		}
	}
	if len(calls) == 0 {
		return nil
	}
	all := union(calls...)
	f.Action = "If you trust them, add to the agent's allow list: " + list(codes(f.Allow)) + "."
	f.Why = fmt.Sprintf("The agent stopped and waited for you %s.", markdown.Count(len(all), "time"))
	return h.mined(f, all, perSitting)
}

// namesItsJob rules out a bare task runner, to which any task can be appended.
func namesItsJob(prefix string) bool {
	steps := shell.Parse(prefix + " x")
	return len(steps) == 1 && steps[0].Name != steps[0].Program+" x"
}

func (g Guide) allows(prefix string) bool {
	for ; g.isPermissions() && prefix != ""; prefix = prefix[:max(strings.LastIndexByte(prefix, ' '), 0)] {
		if strings.Contains(g.Text, "Bash("+prefix+":*)") || strings.Contains(g.Text, "Bash("+prefix+" *)") {
			return true
		}
	}
	return false
}

func allowEntry(agent event.Source, prefix string) string {
	switch agent {
	case event.Codex:
		words := strings.Fields(prefix)
		for i, word := range words {
			words[i] = strconv.Quote(word)
		}
		return `prefix_rule(pattern=[` + strings.Join(words, ", ") + `], decision="allow")`
	case event.Gemini:
		return "run_shell_command(" + prefix + ")"
	default:
		return "Bash(" + prefix + " *)"
	}
}
