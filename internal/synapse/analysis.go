// Package synapse finds what recurs in a project's trace and ranks it. It is
// pure: equal inputs give an equal Analysis.
package synapse

import (
	"time"

	"github.com/brainsyncd/brainsyncd/internal/synapse/detect"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// Analysis is all that was learned of one project. It survives a round trip
// through JSON.
type Analysis struct {
	WindowDays int `json:"window_days"`
	Threshold  int `json:"threshold"`

	// History spans the agent sessions that were mined: Times counts their
	// prompts and calls.
	History finding.Evidence `json:"history,omitzero"`
	// Quiet is set when the trace holds work, but none within the window.
	Quiet bool `json:"quiet,omitempty"`
	// Latest is the time of the newest evidence of any finding.
	Latest time.Time `json:"latest,omitzero"`

	Findings []finding.Finding `json:"findings"` // best first, covered ones included
	Fixes    []finding.Fix     `json:"fixes,omitempty"`

	// Counts can spare the next analysis its reading. JSON leaves it out.
	Counts detect.Counts `json:"-"`
	// LocalAdvice words the fixes, by signature, with this project's names and values.
	LocalAdvice map[string]string `json:"local_advice,omitempty"`
}
