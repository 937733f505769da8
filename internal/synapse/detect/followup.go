package detect

import (
	"fmt"
	"path"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

const (
	maxFollowUps = 2
	recentEdits  = 4 // that a command may be the answer to
)

// followUps finds the commands that one file or folder calls for when it
// changes, such as a generator after its schema.
func followUps(h *History) []finding.Finding {
	edits, before := groups[string]{}, map[*act][]string{}
	lately := map[int][]string{} // by turn: the last few files edited, and their folders
	for _, a := range h.acts {
		switch {
		case a.kind == event.Edit && !outside(a.text):
			folder := path.Dir(a.text) + "/"
			lately[a.turn] = append(lately[a.turn], a.text, folder)
			edits.add(a.text, a)
			edits.add(folder, a)
		case a.kind == event.Command:
			before[a] = lately[a.turn][max(len(lately[a.turn])-2*recentEdits, 0):]
		}
	}
	delete(edits, "./")
	var found []finding.Finding
	for _, u := range usages(h.commands, derives) {
		after := groups[string]{}
		for _, a := range u.runs {
			for _, place := range before[a] {
				after.add(place, a)
			}
		}
		// Each of the two mostly comes with the other, and neither with just any work.
		places := slices.DeleteFunc(after.recurring(), func(place string) bool {
			together := after[place].sessions()
			return edits[place] == nil || 3*together < 2*u.runs.sessions() || 3*together < 2*edits[place].sessions() ||
				2*together > h.acts.sessions() && u.role != shell.Install
		})
		if len(places) == 0 || len(found) == maxFollowUps {
			continue
		}
		place, usual := places[0], u.usual()
		step, runs := usual.render(), *after[place]
		found = append(found, h.mined(finding.Finding{
			Key: "workflow:after:" + place + ":" + u.name, Kind: finding.Workflow, Form: finding.Lesson, Name: "after-changing-" + path.Base(place),
			Title: "A change to " + markdown.Code(place) + " calls for a command", When: "changing " + markdown.Code(place),
			Action:    "After changing " + markdown.Code(place) + ", run " + markdown.Code(step.Line()) + ".",
			Why:       fmt.Sprintf("It followed in %d of the %d sessions that changed it.", runs.sessions(), edits[place].sessions()),
			Steps:     []finding.Step{step},
			CoveredBy: h.coveredByMost([][]string{spellings(u.call[usual.runs[0]].Step)}, ""),
		}, runs, perEpisode)...)
	}
	return found
}

// derives reports whether a step may make something of source files. A plain
// build is part of the check loop.
func derives(s *shell.Step) bool {
	if s.Role.IsCheck() {
		return s.Role == shell.Build && s.Risk != shell.Harmful && !mentions(s.Name, "build")
	}
	installsItself := slices.Contains(s.Args, ".")
	return s.Risk != shell.Harmful && (s.Role != shell.Install || installsItself) && s.Role != shell.VCS && distinctive(s)
}
