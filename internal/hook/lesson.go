package hook

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brief"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/source/outcome"
	"github.com/brainsyncd/brainsyncd/internal/synapse/signature"
)

// lesson is a known fix, worded for the agent.
type lesson struct{ key, text string }

// lessons lists what is known to cure the command's failure: this project's
// own fix, or else the one that worked most often in another.
func (c *call) lessons() []lesson {
	if c.run == nil {
		return nil
	}
	run := *c.run
	run.Root = c.at.Place
	// Where the status is unknown or hidden, the very message of a known failure is proof enough.
	if run.Exit == outcome.NoExit || run.Exit == 0 && strings.Contains(strings.ReplaceAll(run.Command, "||", ""), "|") {
		run.Exit = 1
	}
	signatures := signature.All(outcome.Judge(run).Errors)
	if len(signatures) == 0 {
		return nil
	}
	here := c.at.Project
	own := engine.SavedFixes(c.Paths, here.ID)
	var others []brief.Fix
	for _, p := range c.projects {
		if p.ID != here.ID && !p.Private && !here.Private {
			others = append(others, engine.SavedFixes(c.Paths, p.ID)...)
		}
	}
	slices.SortStableFunc(others, func(a, b brief.Fix) int { return b.Times - a.Times })
	var near, far []lesson
	for _, s := range signatures {
		cures := func(f brief.Fix) bool { return f.Signature == s.Text }
		if i := slices.IndexFunc(own, cures); i >= 0 {
			near = append(near, lesson{key(s.Text), own[i].Here()})
		} else if i := slices.IndexFunc(others, func(f brief.Fix) bool { return cures(f) && f.Advice != "" }); i >= 0 {
			far = append(far, lesson{key(s.Text), others[i].Elsewhere()})
		}
	}
	return append(near, far...)
}

// teach returns the first lesson that is new to the session. The others are
// lines of the same failure, so they count as told too.
func (s *state) teach(lessons []lesson) (text string) {
	for _, l := range slices.Backward(lessons) {
		if !slices.Contains(s.Told, l.key) {
			s.Told, text = append(s.Told, l.key), l.text
		}
	}
	return text
}
