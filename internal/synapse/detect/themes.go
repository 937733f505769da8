package detect

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// theme is one such request.
type theme struct {
	name, title, when, action string
	form                      finding.Form
	domain                    string
	inFiles                   bool           // it is served by editing the same files each time
	topics                    []string       // a sentence that asks holds one of these; spares the pattern
	asks                      *regexp.Regexp // matches a sentence in lower case
	documented                *regexp.Regexp // matches a line of instructions, or a skill's name
	commands                  []string       // prefixes of the names of the commands that serve it
}

const (
	themeSentences = 6  // of a prompt; further down comes pasted text
	answerShare    = 20 // a theme's command is run in at least one in so many of its sessions
)

var forbids = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:don'?t|do not|never|no need to|without|stop) (?:\w+ )?(?:add|writ|creat|updat|bump|review|touch|run)|` +
		`\bi(?:'ll|'d)? (?:\w+ ){0,2}(?:run|do) a (?:\w+ )?review`) // which the person will do
})

// repository matches what gh can fill in by itself.
var repository = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\brepos/[\w.-]+/[\w.-]+/`) })

func (t *theme) comesUpIn(lower string) bool {
	return lex.Contains(lower, t.topics...)
}

// themesOf returns what a sentence asks for. "Don't add tests" asks for nothing,
// and a sentence about a review's comments asks for no review.
func themesOf(lower string) []int {
	var found []int
	reviewed := false
	for i, t := range themeList() {
		if isReview := t.form == finding.Skill; (!isReview || !reviewed) && t.comesUpIn(lower) && t.asks.MatchString(lower) || t.name == failingChecks && pastedCommand(lower) != "" {
			found, reviewed = append(found, i), reviewed || isReview
		}
	}
	if len(found) > 0 && forbids().MatchString(lower) {
		return nil
	}
	return found
}

func hasTheme(s sentence) bool { return len(s.themes) > 0 }

// themes finds the requests that are common to all software work, in whatever
// English words they are put. The catalogue is in themelist.go.
func themes(h *History) []finding.Finding {
	byTheme := groups[int]{}
	for _, a := range h.prompts {
		for _, s := range a.sentences {
			for _, i := range s.themes {
				byTheme.add(i, a)
			}
		}
	}
	var found []finding.Finding
	for _, i := range byTheme.recurring() {
		t, prompts := themeList()[i], *byTheme[i]
		if !prompts.isHabit(h.prompts) {
			continue
		}
		f := finding.Finding{
			Key: "request:" + t.name, Kind: finding.Request, Name: t.name, Title: t.title, Form: t.form, Domain: t.domain,
			When: t.when, Action: t.action + t.namedCheck(h, prompts), CoveredBy: h.coveredBy(t.documentedIn),
			Why: "It was asked for in " + markdown.Count(prompts.sessions(), "session") + ", in varying words.",
		}
		if t.inFiles {
			f.Action += h.usualFiles(prompts)
		}
		if t.form == finding.Skill {
			f.Steps = h.answers(prompts, answerShare, t.serves)
			if usual := usualRequest(i, prompts); usual != "" {
				f.Action += " The usual request is: " + usual + "."
			} else if len(f.Steps) == 0 { // it would hold nothing of this project
				f.Form = finding.Recommendation
			}
		}
		found = append(found, slices.DeleteFunc(h.mined(f, prompts, perSitting), func(f finding.Finding) bool {
			return f.Form == finding.Recommendation && f.Priority == finding.Low // seldom asked, and with nothing to say
		})...)
	}
	return found
}

func (t *theme) documentedIn(g Guide) bool {
	if g.Skill != "" {
		return t.form == finding.Skill && t.documented.MatchString(strings.ReplaceAll(g.Skill, "-", " "))
	}
	for line := range strings.Lines(strings.ToLower(g.Text)) {
		if t.comesUpIn(line) && t.documented.MatchString(line) {
			return !g.isPermissions()
		}
	}
	return false
}

// namedCheck points out the check that the prompts keep naming, if there is one.
func (t *theme) namedCheck(h *History, prompts group) string {
	if t.form != finding.Lesson {
		return ""
	}
	asked, named := map[int]*act{}, groups[string]{}
	for _, a := range prompts {
		asked[a.turn] = a
		if command := pastedCommand(a.text[strings.LastIndexByte(a.text, '\n')+1:]); command != "" && shell.Safe(command) {
			named.add(command, a)
		}
	}
	for _, a := range h.commands.where(func(a *act) bool { return asked[a.turn] != nil }) {
		for _, step := range a.steps {
			if step.Role.IsCheck() && step.Safe() && len(step.Args) > 0 && mentions(asked[a.turn].text, step.Text()) {
				named.add(step.Text(), a)
			}
		}
	}
	if ranked := named.ranked(); len(ranked) > 0 && named[ranked[0]].sessions() > 1 {
		return " Above all, run " + markdown.Code(ranked[0]) + "."
	}
	return ""
}

// usualRequest quotes what the person usually says, if that tells more than the theme does.
func usualRequest(theme int, prompts group) string {
	const ownWords = 3 // beyond those that any such request has
	byStems, texts := groups[string]{}, map[string]string{}
	for _, a := range slices.Backward(prompts) { // the oldest wording stays put
		for _, s := range a.sentences {
			if slices.Contains(s.themes, theme) && s.isProse() {
				if c := clauseOf(s); len(c.stems) > ownWords {
					key := strings.Join(c.stems, " ")
					byStems.add(key, a)
					texts[key] = s.text
				}
			}
		}
	}
	if keys := byStems.recurring(); len(keys) > 0 {
		return markdown.Clip(strings.TrimRight(texts[keys[0]], ".!?"), maxPhraseLength)
	}
	return ""
}

// usualFiles names the files that the agent edits in answer to many of the prompts.
func (h *History) usualFiles(prompts group) string {
	turns, byFile := prompts.turns(), groups[string]{}
	for _, a := range h.acts {
		if a.kind == event.Edit && turns[a.turn] && slices.Contains(h.Files, a.text) {
			byFile.add(a.text, a)
		}
	}
	files := slices.DeleteFunc(byFile.recurring(), func(file string) bool { return 3*byFile[file].sessions() < prompts.sessions() })
	if len(files) == 0 {
		return ""
	}
	return " That has often meant " + list(markdown.Codes(head(files, 3))) + "."
}

// serves reports whether a step is one of the theme's commands. A look at the
// working tree or the last few commits needs no telling.
func (t *theme) serves(s *shell.Step) bool {
	return lex.StartsWith(s.Name, t.commands...) &&
		!slices.ContainsFunc(s.Args, func(arg string) bool { return arg == "--repo" || arg == "-q" }) && // -q picks a value for some script
		(s.Program != "git" || slices.ContainsFunc(s.Args[1:], func(arg string) bool { return strings.Contains(arg, "..") || arg == "main" || arg == "master" }))
}

// answers returns the wanted commands that the agent runs in answer to the
// prompts, in at least one in so many of their sessions.
func (h *History) answers(prompts group, share int, want func(*shell.Step) bool) []finding.Step {
	turns := prompts.turns()
	answers := h.commands.where(func(a *act) bool { return turns[a.turn] })
	var steps []finding.Step
	for _, u := range usages(answers, func(s *shell.Step) bool {
		return s.Risk != shell.Harmful && len(s.Text()) < maxCommand && want(s)
	}) {
		for _, f := range head(u.forms(), 2) {
			if len(steps) > 0 && u.name == "gh pr view" && strings.HasPrefix(steps[len(steps)-1].Command, u.name) {
				continue // its forms show the same pull request
			}
			if f.runs.recurs() && share*u.runs.sessions() >= prompts.sessions() {
				step := f.render()
				step.Command = repository().ReplaceAllString(step.Command, "repos/{owner}/{repo}/")
				steps = append(steps, step)
			}
		}
	}
	return head(steps, 4)
}
