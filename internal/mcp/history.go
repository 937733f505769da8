package mcp

import (
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/synapse/report"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
)

// maxListed is how many hits or findings a result holds.
const maxListed = 8

var searchTool = tool{
	name:        "search",
	description: "Search this project's past sessions, commits and notes, and the vault, by a few words. A failed command comes with what fixed it.",
	arguments: `"properties":{"query":{"type":"string"},"kind":{"type":"string","enum":["prompt","command","commit","note","vault"]},
		"failed":{"type":"boolean"}},"required":["query"]`,
}

type searchArguments struct {
	Query  string     `json:"query"`
	Kind   event.Kind `json:"kind"`
	Failed bool       `json:"failed"`
}

func search(c *call, arguments searchArguments) error {
	request := engine.SearchRequest{ForAgent: true}
	request.Text, request.Failed, request.Limit = arguments.Query, arguments.Failed, maxListed
	if arguments.Kind != "" {
		request.Kinds = []event.Kind{arguments.Kind}
	}
	hits, err := ask(c, engine.Search, request)
	if err == nil && len(hits) == 0 {
		c.say("Nothing found.")
	}
	for _, hit := range hits {
		c.say("%s", strings.TrimSpace(hit.Event.Time.Local().Format(time.DateOnly)+" "+hit.Label()+" "+hit.File))
		c.say("  %s", hit.Snippet.Render("", ""))
		if hit.Fix != nil {
			c.say("  %s", hit.Fix.Describe())
		}
	}
	return err
}

var recommendationsTool = tool{
	name:        "recommendations",
	description: "What recurs in this project's sessions (workflows, failures, corrections) and what to do about it.",
	arguments:   noArguments,
}

func recommend(c *call, _ engine.None) error {
	c.DryRun = true // the daemon keeps the report
	result, err := ask(c, engine.Analyze, settings.Overrides{})
	if err != nil {
		return err
	}
	open := report.Open(result.Findings)
	if len(open) == 0 {
		c.say("Nothing recurs often enough to act on.")
	}
	for i, f := range open[:min(len(open), maxListed)] {
		evidence := report.Count(f)
		if !f.Evidence.Last.IsZero() {
			evidence += ", last on " + f.Evidence.Last.Local().Format(time.DateOnly)
		} else if len(f.Tasks) > 0 {
			evidence += ", first in " + f.Tasks[0].File
		}
		c.say("%d. %s (%s; %s)\n   %s", i+1, markdown.Clip(report.Headline(f), 300), f.Priority, evidence, markdown.Clip(f.Action, 500))
	}
	if len(open) > maxListed {
		c.say("%d more are in %s.", len(open)-maxListed, result.Report)
	}
	return c.finish(engine.Written{Warnings: result.Warnings})
}
