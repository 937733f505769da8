package review

import (
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/vault/subject"
)

// From reports whether a project is among a stored candidate's sources.
func (c Candidate) From(p project.Project) bool {
	if c.ProjectIDs == nil {
		return slices.Contains(c.Projects, p.Name)
	}
	return slices.Contains(c.ProjectIDs, p.ID)
}

// Stating makes a test of whether one of the notes says what a candidate does.
func Stating(noted []notes.Note) func(Candidate) bool {
	statements := statementsOf(Project{Notes: noted})
	return func(c Candidate) bool { return len(c.among(statements)) > 0 }
}

func (c Candidate) among(statements []found) []found {
	own := found{c, subject.Of(c.First)}
	return slices.DeleteFunc(slices.Clone(statements), func(s found) bool { return s.ID != c.ID && !s.says(own) })
}

// Restated is the candidate in the words of some projects alone, if any says it.
func (c Candidate) Restated(projects []Project) (restated Candidate, stated bool) {
	for _, p := range projects {
		if own := c.among(statementsOf(p)); len(own) > 0 {
			if !stated {
				restated, stated = own[0].Candidate, true
			}
			restated.Projects = union(restated.Projects, []string{p.Name})
		}
	}
	return restated, stated
}
