// Package detect holds the detectors. Each looks for one kind of pattern in a
// project's History.
package detect

import (
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
)

// Detector finds one kind of pattern. Its findings come best first.
type Detector func(h *History) []finding.Finding

// All returns the detectors. Among equals, an earlier one's findings rank higher.
func All() []Detector {
	return []Detector{
		checkLoops, routines, followUps, failures, lintRules, wrongPaths,
		themes, phrases, approvals, recordedTypes, taskDomains,
	}
}

// Input is all that an analysis depends on.
type Input struct {
	Trace    event.Trace
	Now      time.Time // its location decides where days begin
	Settings settings.Settings
	Root     string // the project's, to make the paths in commands relative
	Home     string // the user's, to keep it out of findings
	Files    []string
	Tasks    []tasks.Document
	Guides   []Guide

	// Earlier, if set, holds the counts of an analysis under the same settings,
	// since which recorded events were stored or removed Changes times. Its
	// window is kept.
	Earlier *Counts
	Changes int
}

// Guide is a file that already instructs the agent: CLAUDE.md, a permission
// list, or a skill that we did not generate.
type Guide struct {
	Path  string // relative to the root
	Skill string // its name, if it is a skill
	Text  string
}
