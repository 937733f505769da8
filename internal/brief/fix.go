package brief

import (
	"cmp"
	"fmt"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// Fix is a fix with the wording that only its own project may see.
type Fix struct {
	finding.Fix
	Local string `json:"local,omitempty"` // the advice with its names, paths and values
}

// Here tells of a fix in the project that found it.
func (f Fix) Here() string { return lesson(f.Fix, "this project", cmp.Or(f.Local, f.Advice)) }

// Elsewhere tells of a fix in any other project.
func (f Fix) Elsewhere() string { return lesson(f.Fix, "another of the user's projects", f.Advice) }

func lesson(f finding.Fix, where, advice string) string {
	return Mark(fmt.Sprintf("%s has come up before in %s. What worked then (%s): %s",
		markdown.Code(f.Signature), where, markdown.Count(f.Times, "time"), clip(advice, 100)))
}
