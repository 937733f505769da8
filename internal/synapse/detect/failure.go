package detect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/signature"
)

const (
	maxFailures = 8
	maxFixes    = 100
	minSlips    = 5
)

// failures reports the troubles that recur, each with the fix that worked.
func failures(h *History) []finding.Finding {
	found := slices.Concat(h.confined(), h.zshHabits())
	for _, t := range h.troubles {
		if !t.reported || t.fix.advice == leaveSandbox || t.Cause.IsSyntax() {
			continue
		}
		subject, source := "Commands keep", ""
		if name := t.command(); name != "" && t.Cause != signature.NotGNU && !strings.HasPrefix(t.Text, "command not found") {
			subject, source = markdown.Code(name)+" keeps", " from "+markdown.Code(name)
		}
		f := finding.Finding{
			Key: "failure:" + t.Text, Kind: finding.Failure, Form: finding.Lesson,
			Name:     "avoid-" + t.gist(),
			Title:    subject + " failing with " + markdown.Code(t.Text),
			When:     "a command fails with " + markdown.Code(t.Text),
			Action:   "To avoid " + markdown.Code(t.Text) + source + ": " + t.advice(),
			Why:      "The cause lies outside the code, so it returns in each new session.",
			Failures: t.calls.evidence(),
		}
		switch {
		case len(t.fixed) > 0:
			f.Why = fmt.Sprintf("The agent found this fix anew in %s.", markdown.Count(t.fixed.sessions(), "session"))
			f.CoveredBy = h.coveredByMost([][]string{{t.fix.term}})
		case slices.Contains([]signature.Cause{signature.LoggedOut, signature.MissingVariable, signature.MissingTask, signature.NotSetUp, signature.Unexplained}, t.Cause): // only the person can mend these
			f.Form, f.Action = finding.Recommendation, t.advice()
		}
		found = append(found, h.mined(f, t.calls, perEpisode)...)
	}
	return head(found, maxFailures)
}

// zshHabits makes one lesson of the lines, written for bash, at which zsh balks.
func (h *History) zshHabits() []finding.Finding {
	var calls []group
	var signatures, advice []string
	for _, t := range h.troubles {
		if t.reported && t.Cause.IsSyntax() {
			calls, signatures, advice = append(calls, t.calls), append(signatures, t.Text), append(advice, t.Cause.Advice())
		}
	}
	if len(calls) == 0 {
		return nil
	}
	all := union(calls...)
	return h.mined(finding.Finding{
		Key: "failure:" + signatures[0], Kind: finding.Failure, Form: finding.Lesson, Name: "quote-for-zsh",
		Title:    "Commands keep failing with " + list(markdown.Codes(signatures)),
		When:     "writing a shell command",
		Action:   strings.Join(advice, " "),
		Why:      "The agent writes for bash. The line `unsetopt nomatch equals` in `~/.zshenv` ends this in every project.",
		Failures: all.evidence(),
	}, all, perEpisode)
}

// confined makes one lesson of all that the sandbox stops, whatever the message.
func (h *History) confined() []finding.Finding {
	var calls []group
	var stopped []string
	for _, t := range h.troubles {
		if t.reported && t.fix.advice == leaveSandbox {
			calls = append(calls, t.calls)
			if name := t.command(); name != "" {
				stopped = append(stopped, markdown.Code(name))
			} else {
				stopped = append(stopped, "what fails with "+markdown.Code(t.Text))
			}
		}
	}
	if len(calls) == 0 {
		return nil
	}
	all := union(calls...)
	slices.Sort(stopped)
	what := list(head(slices.Compact(stopped), maxFailures))
	return h.mined(finding.Finding{
		Key: "failure:sandbox", Kind: finding.Failure, Form: finding.Lesson, Name: "blocked-by-the-sandbox",
		Title:    "The sandbox keeps stopping " + what,
		When:     "about to run one of them in the sandbox",
		Action:   "The sandbox stops " + what + ". Ask for approval to run outside it at the first try.",
		Why:      fmt.Sprintf("A first try was lost in %s. The sandbox's settings can allow these for good.", markdown.Count(all.sessions(), "session")),
		Failures: all.evidence(),
	}, all, perEpisode)
}

// Fixes returns what has cured each failure, the most widespread first.
func (h *History) Fixes() []finding.Fix {
	var fixes []finding.Fix
	for _, t := range h.troubles {
		if len(t.fixed) > 0 {
			e := t.calls.evidence()
			fixes = append(fixes, finding.Fix{Signature: t.Text, Advice: general(t.fix.advice, t.Text), Times: len(t.fixed), Sessions: e.Sessions, Days: e.Days})
		}
	}
	return head(fixes, maxFixes)
}

// LocalAdvice returns, by signature, the fixes that say more here than they may elsewhere.
func (h *History) LocalAdvice() map[string]string {
	advice := map[string]string{}
	for _, t := range h.troubles {
		if t.fix.advice != general(t.fix.advice, t.Text) && len(advice) < maxFixes {
			advice[t.Text] = redact.Homes(t.fix.advice, h.Home)
		}
	}
	return advice
}

// pitfallsOf returns the known troubles and lint rules that these runs meet.
func (h *History) pitfallsOf(runs group) []finding.Pitfall {
	within := map[*act]bool{}
	for _, a := range runs {
		within[a] = true
	}
	var pitfalls []finding.Pitfall
	for _, t := range h.troubles {
		if t.reported && 2*len(t.calls.where(func(a *act) bool { return within[a] })) > len(t.calls) {
			pitfalls = append(pitfalls, t.calls.pitfall(markdown.Code(t.Text), t.advice()))
		}
	}
	rules, _ := brokenRules(runs)
	return append(head(pitfalls, 4), rules...)
}
