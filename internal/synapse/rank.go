package synapse

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/synapse/detect"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// rank applies the user's settings, merges tasks into the patterns of their
// domain, and sorts.
func rank(found []finding.Finding, in detect.Input) []finding.Finding {
	patterns := in.Settings.Patterns
	names := map[string]bool{}
	for i := range found {
		f := &found[i]
		if f.Name = skillName(redact.Generalise(f.Name, in.Home)); names[f.Name] && !strings.HasPrefix(f.Key, "domain:") || f.Name == "" || f.Name == "skill" {
			sum := sha256.Sum256([]byte(f.Key))
			f.Name = fmt.Sprintf("%s-%x", cmp.Or(f.Name, strings.ReplaceAll(string(f.Kind), "_", "-")), sum[:2])
		}
		names[f.Name] = true
		if j := slices.IndexFunc(in.Guides, func(g detect.Guide) bool { return g.Skill == f.Name }); j >= 0 {
			f.CoveredBy = in.Guides[j].Path
		}
	}
	found = slices.DeleteFunc(found, func(f finding.Finding) bool { return patterns.Ignores(f.Pattern()) || patterns.Ignores(f.Name) })
	found = mergeTasks(found)
	for i, f := range found {
		for _, name := range []string{f.Name, f.Pattern()} {
			if p, ok := patterns.PriorityOverrides[name]; ok && !f.Lapsed {
				found[i].Priority = p
			}
		}
	}
	// What was seen to happen ranks above what is only planned.
	mined := slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Evidence.Sessions > 0 && f.CoveredBy == "" })
	found = slices.DeleteFunc(found, func(f finding.Finding) bool {
		return mined && f.Kind == finding.Tasks && f.Priority == finding.Low // two tasks that share a word
	})
	tier := func(f finding.Finding) int {
		switch {
		case f.Lapsed:
			return 2
		case mined && f.Kind == finding.Tasks:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(found, func(a, b finding.Finding) int {
		return cmp.Or(tier(a)-tier(b), int(b.Priority-a.Priority), b.Evidence.Sessions-a.Evidence.Sessions)
	})
	return found
}

// mergeTasks folds each domain's tasks into the trace's first pattern of that
// domain, which raises its priority.
func mergeTasks(found []finding.Finding) []finding.Finding {
	merged := map[string]bool{}
	for _, open := range found {
		if open.Kind != finding.Tasks {
			continue
		}
		i := slices.IndexFunc(found, func(f finding.Finding) bool { return f.Kind != finding.Tasks && f.Key == open.Key })
		if i < 0 && open.CoveredBy == "" {
			i = slices.IndexFunc(found, func(f finding.Finding) bool {
				return f.Kind != finding.Tasks && f.Domain == open.Domain && f.Form == finding.Skill && f.CoveredBy == ""
			})
		}
		if i < 0 {
			continue
		}
		f := &found[i]
		f.Priority = finding.Merged(f.Priority, open.Priority)
		f.Tasks, f.Paths, f.CoveredBy = open.Tasks, open.Paths, cmp.Or(f.CoveredBy, open.CoveredBy)
		if len(f.Steps) == 0 {
			f.Steps = open.Steps
		}
		if f.Key != open.Key {
			f.Merged = append(f.Merged, open.Key)
		}
		merged[open.Key] = true
	}
	return slices.DeleteFunc(found, func(f finding.Finding) bool { return f.Kind == finding.Tasks && merged[f.Key] })
}

// skillName keeps what a skill's name may hold, and leaves room for a suffix.
func skillName(text string) string {
	words := strings.FieldsFunc(markdown.Slug(strings.ReplaceAll(text, "'", "")), func(r rune) bool { return r == '-' || r > 'z' })
	const most = 58
	if len(words) > 1 && len(strings.Join(words, "-")) > most {
		words = words[:len(words)-1] // a slug is at most two bytes over
	}
	name := strings.Join(words, "-")
	return name[:min(len(name), most)]
}

// generalise takes home folders, logins and hosts out of a finding's texts. A
// step that loses one can no longer be run as written.
func generalise(f *finding.Finding, home string) {
	clean := func(texts ...*string) {
		for _, text := range texts {
			*text = redact.Generalise(*text, home)
		}
	}
	clean(&f.Title, &f.When, &f.Action, &f.Type)
	for _, steps := range [][]finding.Step{f.Steps, f.Variants} {
		for i := range steps {
			step, command := &steps[i], steps[i].Command
			clean(&step.Command)
			step.Safe = step.Safe && step.Command == command && !strings.Contains(command, redact.Mask)
			for j := range step.Variables {
				clean(&step.Variables[j].Example)
			}
		}
	}
	for i := range f.Pitfalls {
		clean(&f.Pitfalls[i].Problem, &f.Pitfalls[i].Remedy)
	}
	for i := range f.Examples {
		clean(&f.Examples[i])
	}
	for i := range f.Tasks {
		if strings.ContainsAny(f.Tasks[i].Text, `/\@`) {
			clean(&f.Tasks[i].Text)
		}
	}
}
