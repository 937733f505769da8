package checkpoint

import (
	"fmt"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Render writes a report for a person or an agent, in one of two forms: with
// drift, and without.
func Render(r Report) string {
	var out strings.Builder
	fact := func(format string, args ...any) { fmt.Fprintf(&out, "- "+format+"\n", args...) }
	drift := r.Verdict == Stale || r.Verdict == Ahead
	if drift {
		out.WriteString("Checkpoint complete — drift detected. Verified facts:\n\n")
	} else {
		out.WriteString("Checkpoint complete. Verified facts:\n\n")
	}
	fact("Today: %s %s (%s)", r.Now.Format(markdown.Minute), r.Zone, r.Now.Weekday())
	if r.Project != "" {
		fact("Project: %s", markdown.OneLine(r.Project))
	}
	if c := r.LastCommit; drift {
		fact(`%s said: "Last session: %s"`, r.Context.File, r.Context.Said)
		fact(`Git log said: most recent project commit is %s ("%s")`, day(c.Time), c.Subject)
	} else if c != nil {
		fact(`Last project commit: %s %s (commit %s, "%s")`, c.Time.Format(markdown.Minute), r.zoneOf(*c), c.Short, c.Subject)
	}
	if r.Interval != "" {
		fact("Interval since last session: %s", r.Interval)
	}
	if len(r.Passed) > 0 {
		var counts []string
		for _, p := range r.Passed {
			counts = append(counts, markdown.Count(p.Count, string(p.Why)+" commit"))
		}
		fact("Not counted as sessions: %s", strings.Join(counts, ", "))
	}
	if drift {
		fact("Interpretation: %s.", r.Reason)
	} else {
		fact("%s", r.Reason)
	}
	if action := r.action(); action != "" {
		fact("Action: %s.", action)
	}
	for _, text := range r.surroundings() {
		fact("%s", markdown.OneLine(text))
	}
	if next := r.proceeding(); next != "" {
		fmt.Fprintf(&out, "\nProceeding with: %s\n", markdown.OneLine(next))
	}
	return out.String()
}

// zoneOf names a commit's zone. A report that has been JSON knows only offsets.
func (r Report) zoneOf(c Commit) string {
	if c.Time.Format("-0700") == r.Now.Format("-0700") {
		return r.Zone
	}
	return c.Time.Format("MST")
}

func (r Report) action() string {
	a := r.Action
	tense := func(done, would string) string {
		if a.DryRun {
			return "would " + would
		}
		return done
	}
	var steps []string
	if a.Fixed {
		steps = append(steps, fmt.Sprintf("%s %s to %s", tense("updated", "update"), r.Context.File, day(r.LastCommit.Time)))
	}
	if a.Committed {
		steps = append(steps, fmt.Sprintf("%s %s alone", tense("committed", "commit"), r.Context.File))
	}
	if a.Commit != "" {
		steps[len(steps)-1] += " as " + a.Commit
	}
	if a.Pushed != "" {
		steps = append(steps, tense("pushed", "push")+" to "+a.Pushed)
	}
	if a.Earlier > 0 {
		steps[len(steps)-1] += " with " + markdown.Count(a.Earlier, "earlier commit")
	}
	if len(steps) == 0 && r.Verdict == Stale {
		return "none taken; `brainsyncd checkpoint --fix` corrects the date"
	}
	return strings.Join(steps, "; ")
}

// surroundings are the facts that do not bear on the verdict.
func (r Report) surroundings() (facts []string) {
	if len(r.Projects) > 0 {
		facts = append(facts, "Projects here, each checked by `brainsyncd checkpoint NAME`: "+markdown.FirstFew(r.Projects, 12))
	}
	if e := r.SessionLog; e != nil {
		facts = append(facts, fmt.Sprintf("Latest session log: %s (%s:%d)", markdown.Join(", ", e.Date, e.Title), e.File, e.Line))
	}
	if ref := r.Reference; ref != nil {
		facts = append(facts, "Reference: "+ref.File+markdown.Aside(markdown.FirstFew(ref.Sections, 6)))
	}
	for _, p := range r.Plans {
		switch {
		case p.Missing:
			facts = append(facts, "Linked plan: "+p.File+" is missing")
		case p.Open+p.Done > 0:
			facts = append(facts, fmt.Sprintf("Linked plan: %s (%d open, %d done)", p.File, p.Open, p.Done))
		default:
			facts = append(facts, "Linked plan: "+p.File)
		}
	}
	for _, t := range r.InProgress {
		facts = append(facts, "In-progress task: "+t.String())
	}
	return facts
}

func (r Report) proceeding() string {
	switch {
	case len(r.InProgress) > 0:
		return r.InProgress[0].Text
	case r.Next != nil:
		return r.Next.String()
	default:
		return ""
	}
}

func (t Task) String() string {
	if t.File == "" {
		return t.Text + " (" + t.From + ")"
	}
	return fmt.Sprintf("%s (%s:%d)", t.Text, t.File, t.Line)
}
