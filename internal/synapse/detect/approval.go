package detect

import (
	"encoding/json"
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
func approvals(h *History) []finding.Finding {
	piecemeal, byPrefix := h.allowedPiecemeal(), groups[string]{}
	for _, a := range h.commands {
		asked := a.approved || a.escalated && a.source == event.Codex // no rule of Claude Code's lifts its sandbox
		if len(piecemeal) == 0 && !asked {
			continue
		}
		for _, prefix := range safePrefixes(a.steps) {
			if asked || a.source == event.Claude && piecemeal[prefix] >= minSessions {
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
		if h.coveredBy(func(g Guide) bool { return g.allows(prefix) }) != "" || h.runsSince(*byPrefix[prefix], prefix).recurs() {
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
	f.Action = "If you trust them, add to the agent's allow list: " + list(markdown.Codes(f.Allow)) + "."
	if slices.ContainsFunc(all, func(a *act) bool { return a.source == event.Codex }) {
		f.Action += " Codex runs what a rule allows outside its sandbox."
	}
	f.Why = fmt.Sprintf("The agent waited for you in %s, since no rule allows them as a whole.", markdown.Count(all.sessions(), "session"))
	return h.mined(f, all, perSitting)
}

// runsSince returns a check's runs after its last approval. If they recur, a mode
// or a rule that cannot be seen from here has ended the asking.
func (h *History) runsSince(approved group, prefix string) group {
	last := approved[len(approved)-1].time
	return h.commands.where(func(a *act) bool { return a.time.After(last) && slices.Contains(safePrefixes(a.steps), prefix) })
}

// safePrefixes returns how the checks of a harmless line begin. Only a prefix
// that holds the task is safe whatever follows it.
func safePrefixes(steps []shell.Step) []string {
	if shell.Worst(steps) != shell.Harmless {
		return nil
	}
	var prefixes []string
	for i := range steps {
		step := &steps[i]
		prefix := invocation(step)
		reads := step.Program == "gh" && step.Name != "gh api" // which a flag turns into a write
		if (step.Role.IsCheck() || reads) && strings.HasPrefix(strings.Join(step.Words, " "), prefix) && namesItsJob(prefix) {
			prefixes = append(prefixes, strings.Join(append(slices.Clone(step.Env), prefix), " "))
		}
	}
	return prefixes
}

// allowedPiecemeal counts, by prefix, the single command lines in Claude Code's
// allow lists. Each is an approval that the next line needed again, and for most
// versions they are the only record of one.
func (h *History) allowedPiecemeal() map[string]int {
	counts := map[string]int{}
	for _, g := range h.Guides {
		var settings struct{ Permissions struct{ Allow []string } }
		if !g.isPermissions() || json.Unmarshal([]byte(g.Text), &settings) != nil {
			continue
		}
		for _, rule := range settings.Permissions.Allow {
			if line, ok := strings.CutPrefix(rule, "Bash("); ok {
				for _, prefix := range safePrefixes(shell.Parse(strings.TrimSuffix(strings.TrimSuffix(line, ")"), ":*"))) {
					counts[prefix]++
				}
			}
		}
	}
	return counts
}

// namesItsJob rules out a bare task runner, to which any task can be appended.
func namesItsJob(prefix string) bool {
	steps := shell.Parse(prefix + " x")
	return len(steps) == 1 && steps[0].Name != steps[0].Program+" x"
}

func (g Guide) allows(prefix string) bool {
	for ; g.isPermissions() && prefix != ""; prefix = prefix[:max(strings.LastIndexByte(prefix, ' '), 0)] {
		if strings.Contains(g.Text, "Bash("+prefix+":*)") || strings.Contains(g.Text, "Bash("+prefix+" *)") ||
			strings.Contains(g.Text, codexPattern(prefix)) {
			return true
		}
	}
	return false
}

func allowEntry(agent event.Source, prefix string) string {
	switch agent {
	case event.Codex:
		return `prefix_rule(pattern=` + codexPattern(prefix) + `, decision="allow")`
	case event.Gemini:
		return "run_shell_command(" + prefix + ")"
	default:
		return "Bash(" + prefix + " *)"
	}
}

// codexPattern writes a prefix as the words that Codex matches. It sees a
// variable only as an argument of env.
func codexPattern(prefix string) string {
	words := strings.Fields(prefix)
	if strings.Contains(words[0], "=") {
		words = slices.Insert(words, 0, "env")
	}
	for i, word := range words {
		words[i] = strconv.Quote(word)
	}
	return "[" + strings.Join(words, ", ") + "]"
}
