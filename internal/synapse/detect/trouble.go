package detect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/signature"
)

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
	return nameFrom(words)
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
