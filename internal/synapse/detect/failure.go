package detect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/shell"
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

// trouble is a failure with a known cause or a known fix.
type trouble struct {
	signature.Signature
	calls    group
	fix      fix
	fixed    group // the calls that fix cured
	reported bool  // it recurs, and is no mere companion of another line
}

func (t *trouble) advice() string {
	if len(t.fixed) > 0 {
		return t.fix.advice
	}
	if program, missing := strings.CutPrefix(t.Text, "command not found: "); missing {
		if _, checks := shell.LastCheck(program); checks && !slices.ContainsFunc(t.calls, func(a *act) bool { return a.starts(program) }) { // a task or a runner missed it
			return "Install the project's dependencies first, and run it in the package that has " + markdown.Code(program) + "."
		}
		if !t.isTyped() {
			return "Install " + markdown.Code(program) + ": a task of the project needs it."
		}
		return "The agent's shell has no " + markdown.Code(program) + ", so do without it."
	}
	if t.Cause == signature.Unexplained {
		return "It hardly ever works: mend its setup, or take it out of the agent's instructions."
	}
	return t.Cause.Advice()
}

// gist is the first few words of the signature's first sentence, after the name of who speaks.
func (t *trouble) gist() string {
	text, _, _ := strings.Cut(strings.NewReplacer("from '<path>'", "", "<path>", "", "<pattern>", "").Replace(t.Text), ". ")
	words := strings.Fields(text)
	if len(words) > 3 && strings.HasSuffix(words[0], ":") {
		words = words[1:]
	}
	return strings.Join(head(words, 6), " ")
}

// command names the command that most of the calls ran, if there is one.
func (t *trouble) command() string {
	byName := groups[string]{}
	for _, a := range t.calls {
		for _, step := range a.steps {
			if step.Role != shell.Look && step.Name != "" && step.Program != "source" && !outside(step.Name) {
				byName.add(step.Name, a)
			}
		}
	}
	if names := byName.ranked(); len(names) > 0 && 3*len(*byName[names[0]]) >= 2*len(t.calls) {
		return names[0]
	}
	return ""
}

func findTroubles(commands group) []*trouble {
	byText, signatures, byLine := groups[string]{}, map[string]signature.Signature{}, map[string]signature.Signature{}
	for _, a := range commands {
		if !a.failed() {
			continue
		}
		for _, line := range a.errors {
			s, known := byLine[line]
			if !known {
				s, _ = signature.Of(line)
				byLine[line] = s
			}
			if s.Text != "" && blames(s, a) {
				signatures[s.Text] = s
				byText.add(s.Text, a)
			}
		}
	}
	var troubles []*trouble
	claimed := map[*act]bool{}
	ranked := byText.ranked()
	slices.SortStableFunc(ranked, func(a, b string) int { // a line that names the cause says more than the banner above it
		return compareBool(signatures[a].Cause == signature.Unexplained, signatures[b].Cause == signature.Unexplained)
	})
	for _, text := range ranked {
		t := &trouble{Signature: signatures[text], calls: *byText[text]}
		if t.findFix(); len(t.fixed) == 0 && !t.standsWithoutFix(commands, troubles) {
			continue
		}
		slight := t.isSlip() && len(t.calls) < minSlips && !t.calls.isHabit(commands)
		fresh := t.calls.where(func(a *act) bool { return !claimed[a] })
		needless := t.fix.term != "" && t.calls.recurs() && (t.isOver(commands) || slices.ContainsFunc(troubles, func(other *trouble) bool { return other.reported && other.fix == t.fix }))
		if t.reported = fresh.recurs() && 2*len(fresh) > len(t.calls) && !slight && !needless; t.reported {
			for _, a := range fresh {
				claimed[a] = true
			}
		}
		troubles = append(troubles, t)
	}
	slices.SortStableFunc(troubles, func(a, b *trouble) int { return b.calls.sessions() - a.calls.sessions() })
	return troubles
}

// isSlip reports whether a failure is of the kind that any agent makes now and
// then, and mends in one step.
func (t *trouble) isSlip() bool {
	return t.Cause.IsSyntax() || strings.HasSuffix(t.fix.advice, shellStays)
}

// standsWithoutFix reports whether a failure is worth telling though nothing was
// seen to cure it.
func (t *trouble) standsWithoutFix(commands group, greater []*trouble) bool {
	if !t.calls.recurs() || 2*len(t.calls.where(curedByEdit)) > len(t.calls) || t.isOver(commands) {
		return false
	}
	switch t.Cause {
	case signature.Unexplained:
		return t.isDeadEnd(commands)
	case signature.WrongFolder, signature.Unformatted: // then the cure would have been seen
		return false
	case signature.MissingVariable:
		return strings.Contains(t.Text, "_") // it names the variable
	case signature.MissingTool:
		return !t.installedSince(commands) && (t.isTyped() || len(t.calls.where((*act).checks)) > 0)
	case signature.NoNetwork, signature.ServiceDown, signature.PortTaken: // now and then, on any machine
		if !t.calls.isHabit(commands) {
			return false
		}
	}
	// A greater trouble of the same cause already says more than general advice can.
	return !slices.ContainsFunc(greater, func(other *trouble) bool {
		return other.Cause == t.Cause && other.reported && (len(other.fixed) > 0 || t.Cause == signature.Denied)
	})
}

// isDeadEnd reports whether most sessions that try a command end up with this
// failure. A check fails for other reasons, and git tells what to do instead.
func (t *trouble) isDeadEnd(commands group) bool {
	name := t.command()
	tries := commands.where(func(a *act) bool {
		return slices.ContainsFunc(a.steps, func(s shell.Step) bool { return s.Name == name && !s.Role.IsCheck() && s.Role != shell.VCS })
	})
	met := tries.where(func(a *act) bool { return slices.Contains(t.calls, a) })
	return name != "" && met.recurs() && 3*met.sessions() >= 2*tries.sessions() && 2*len(met) > len(tries)
}

// isTyped reports whether the agent itself asks for the missing program, as
// opposed to some script that it runs.
func (t *trouble) isTyped() bool {
	program, missing := strings.CutPrefix(t.Text, "command not found: ")
	return !missing || 2*len(t.calls.where(func(a *act) bool { return mentions(a.text, program) })) >= len(t.calls)
}

// installedSince reports whether a missing program has run since it was last missed.
func (t *trouble) installedSince(commands group) bool {
	program, missing := strings.CutPrefix(t.Text, "command not found: ")
	last := t.calls[len(t.calls)-1].time
	return missing && slices.ContainsFunc(commands, func(a *act) bool { return a.time.After(last) && a.passed() && a.starts(program) })
}

// isOver reports whether somebody has mended the cause: at its former rate, the
// failure would have come back many times since, or it was one short spell. Runs
// that apply its fix prove nothing.
func (t *trouble) isOver(commands group) bool {
	const many = 8
	name, first, last := t.command(), t.calls[0].time, t.calls[len(t.calls)-1].time
	tries := commands.where(func(a *act) bool {
		return !a.time.Before(first) && !mentions(a.text, t.fix.term) && slices.ContainsFunc(a.steps, func(s shell.Step) bool { return s.Name == name })
	})
	then, since := tries.where(func(a *act) bool { return !a.time.After(last) }), tries.where(func(a *act) bool { return a.time.After(last) })
	if name == "" || !since.recurs() {
		return false
	}
	spell := since[len(since)-1].time.Sub(last) > 4*last.Sub(first) && since.sessions() >= 2*t.calls.sessions()
	return spell || since.sessions()*t.calls.sessions() >= many*then.sessions()
}

// blames reports whether a line tells of the call's own failure. What a mere
// look prints is the text of some file, unless the shell or the tool itself balked.
func blames(s signature.Signature, a *act) bool {
	return s.Cause == signature.MissingTool || s.Cause.IsSyntax() || s.Cause == signature.WrongUsage || s.Cause == signature.NotGNU ||
		slices.ContainsFunc(a.steps, func(step shell.Step) bool { return step.Role != shell.Look })
}

// findFix keeps the change that most often cured the calls. One success is
// enough only where the failure points to the change, and has not outlived it.
func (t *trouble) findFix() {
	if t.Cause == signature.Unexplained && len(t.calls) < 2 {
		return
	}
	cured, fixes := groups[string]{}, map[string]fix{}
	for _, a := range t.calls {
		if f, ok := fixFor(a, t.Signature); ok {
			key := cmp.Or(f.term, f.advice) // so that two values of a variable are one fix
			cured.add(key, a)
			if _, known := fixes[key]; !known {
				fixes[key] = f
			}
		}
	}
	if len(cured) == 0 {
		return
	}
	best := cured.ranked()[0]
	worked, sessions := cured[best].sessions(), t.calls.sessions()
	if fixes[best].obvious && sessions == 1 {
		return
	}
	if fixes[best].evident && (worked > 1 || sessions <= 4) || worked > 1 && 3*worked >= sessions {
		t.fix, t.fixed = fixes[best], *cured[best]
	}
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
