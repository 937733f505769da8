package mcp

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/checkpoint"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/memory"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/rpc"
)

var checkpointTool = tool{
	name:        "checkpoint",
	description: "The verified time, last commit, drift, active task and next steps. Use before stating a date or status.",
	arguments:   `"properties":{"project":{"type":"string","description":"a subfolder with its own CONTEXT.md"}}`,
}

type checkpointArguments struct {
	Project string `json:"project"`
}

func takeCheckpoint(c *call, arguments checkpointArguments) error {
	here, outside := ask(c, engine.Identify, engine.None{})
	verified, err := ask(c, engine.Checkpoint, engine.CheckpointRequest{Project: arguments.Project})
	if err != nil {
		return err
	}
	if arguments.Project != "" && !c.holds(here, verified.Folder) {
		return fmt.Errorf("%s is not in this project", arguments.Project)
	}
	c.say("%s", checkpoint.Render(verified.Report))
	if outside == nil && arguments.Project == "" {
		brief, err := ask(c, engine.Brief, engine.None{})
		if err != nil {
			return err
		}
		c.say("%s", brief.Text)
		verified.Warnings = slices.Compact(append(verified.Warnings, brief.Warnings...))
	}
	return c.finish(verified.Written)
}

// holds reports whether a folder belongs to the project that the call works in.
func (c *call) holds(here project.Project, folder string) bool {
	there, err := rpc.Do(c.ctx, c.paths, engine.Identify, engine.Call{Dir: folder}, engine.None{})
	return err == nil && there.ID == here.ID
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
		"corrects":{"type":"string"},"withdraws":{"type":"string"},
		"propose":{"type":"boolean","description":"it holds for all projects: ask the user to keep it in the vault"}
	},"additionalProperties":false}}},"required":["notes"]`,
	writes: true,
}

type noteArguments struct {
	Notes []struct {
		notes.Draft
		Propose bool `json:"propose"`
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
	for i, n := range result.Notes {
		did := "Noted"
		if !n.Withdrawn.IsZero() {
			did = "Withdrew"
		} else if !n.Corrected.IsZero() {
			did = "Corrected"
		}
		c.say("%s %s %s: %s", did, n.Kind, n.ID, markdown.Clip(n.Text, 60))
		if arguments.Notes[i].Propose && n.Withdrawn.IsZero() {
			propose(c, n)
		}
	}
	c.sayFiles(result.Files)
	// An error would invite the agent to take the notes again.
	if err := c.finish(result.Written); err != nil {
		c.say("Warning: the notes are stored, but %v", err)
	}
	return nil
}
