package mcp

import (
	"path/filepath"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/memory"
	"github.com/brainsyncd/brainsyncd/internal/notes"
)

var briefTool = tool{
	name:        "brief",
	description: "Checkpoint: the verified time, active task, git state, drift and next steps. Use before stating a date or status.",
	arguments:   noArguments,
}

func giveBrief(c *call, _ engine.None) error {
	result, err := ask(c, engine.Brief, engine.None{})
	if err != nil {
		return err
	}
	c.say("%s", result.Text)
	return c.finish(engine.Written{Warnings: result.Warnings})
}

var syncTool = tool{
	name:        "sync",
	description: "Update STATUS.md, CHANGELOG.md, memory and the vault from git, sessions and notes.",
	arguments:   noArguments,
	writes:      true,
}

func syncFiles(c *call, _ engine.None) error {
	result, err := ask(c, engine.Sync, engine.SyncRequest{})
	if err != nil {
		return err
	}
	if !result.Changed {
		c.say("No file needed a change.")
	}
	c.sayFiles(result.Files)
	for _, stale := range result.Stale {
		what := filepath.Base(stale.File)
		if stale.Note != "" {
			what = "note " + stale.Note
		}
		c.say("Stale: %s cites %s, now gone.", what, memory.List(stale.Gone))
	}
	c.say("%s", result.Nudge)
	return c.finish(result.Written)
}

func (c *call) sayFiles(lines []engine.SyncLine) {
	for _, line := range lines {
		c.say("- %s: %s", line.Name, line.Text)
	}
}

var noteTool = tool{
	name:        "note",
	description: "Save what git cannot show, for later sessions. Pass all notes in one call. To fix one, set corrects or withdraws to its id.",
	arguments: `"properties":{"notes":{"type":"array","items":{"type":"object","properties":{
		"kind":{"type":"string","enum":["shipped","decision","active","next","asset","fact","bug","gotcha","feedback","project","reference","user"]},
		"text":{"type":"string"},"why":{"type":"string"},"how":{"type":"string"},
		"corrects":{"type":"string"},"withdraws":{"type":"string"}
	},"additionalProperties":false}}},"required":["notes"]`,
	writes: true,
}

type noteArguments struct {
	Notes []struct {
		notes.Draft
	} `json:"notes"`
}

func takeNotes(c *call, arguments noteArguments) error {
	request := engine.NoteRequest{Time: time.Now()}
	for _, n := range arguments.Notes {
		n.ID = notes.NewID()
		request.Drafts = append(request.Drafts, n.Draft)
	}
	result, err := ask(c, engine.Note, request)
	if err != nil {
		return err
	}
	for _, n := range result.Notes {
		did := "Noted"
		if !n.Withdrawn.IsZero() {
			did = "Withdrew"
		} else if !n.Corrected.IsZero() {
			did = "Corrected"
		}
		c.say("%s %s %s: %s", did, n.Kind, n.ID, markdown.Clip(n.Text, 60))
	}
	c.sayFiles(result.Files)
	// An error would invite the agent to take the notes again.
	if err := c.finish(result.Written); err != nil {
		c.say("Warning: the notes are stored, but %v", err)
	}
	return nil
}
