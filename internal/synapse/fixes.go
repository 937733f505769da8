package synapse

import (
	"cmp"
	"maps"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// ProjectFixes is what one project has learned.
type ProjectFixes struct {
	Private bool
	Fixes   []finding.Fix
}

// Shared is a failure that several projects have, with its counts summed.
type Shared struct {
	finding.Fix
	Projects int `json:"projects"`
}

// Concerns reports whether f is this failure, as one project has it.
func (s Shared) Concerns(f finding.Finding) bool { return f.Key == "failure:"+s.Signature }

// CrossProject returns, each once, the failures that at least two projects
// share and that recur over all of them. Private projects take no part.
func CrossProject(projects []ProjectFixes) []Shared {
	bySignature, worked := map[string]Shared{}, map[[2]string]int{}
	for _, p := range projects {
		if p.Private {
			continue
		}
		for _, fix := range p.Fixes {
			if fix.Advice == "" {
				continue
			}
			s := bySignature[fix.Signature]
			s.Signature, s.Projects = fix.Signature, s.Projects+1
			s.Sessions, s.Days = s.Sessions+fix.Sessions, s.Days+fix.Days
			worked[[2]string{fix.Signature, fix.Advice}] += fix.Times
			if times := worked[[2]string{fix.Signature, fix.Advice}]; times > s.Times || times == s.Times && fix.Advice < s.Advice {
				s.Advice, s.Times = fix.Advice, times
			}
			bySignature[fix.Signature] = s
		}
	}
	maps.DeleteFunc(bySignature, func(_ string, s Shared) bool { return s.Projects < 2 || s.Sessions < 3 || s.Days < 3 })
	return slices.SortedFunc(maps.Values(bySignature), func(a, b Shared) int {
		return cmp.Or(b.Projects-a.Projects, b.Sessions-a.Sessions, cmp.Compare(a.Signature, b.Signature))
	})
}
