package mcp

import (
	"fmt"
	"path/filepath"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/vault/review"
)

var vaultTool = tool{
	name:        "vault_relevant",
	description: "The few decisions and learnings in the user's vault to read before a task.",
	arguments:   `"properties":{"task":{"type":"string"}},"required":["task"]`,
}

type vaultArguments struct {
	Task string `json:"task"`
}

func relevantNotes(c *call, arguments vaultArguments) error {
	here, err := ask(c, engine.Identify, engine.None{})
	if err != nil {
		return err
	}
	if here.Private {
		return fmt.Errorf("%s is private, so it stays apart from the vault", here.Name)
	}
	found, err := ask(c, engine.VaultRelevant, arguments.Task)
	if err != nil {
		return err
	}
	if len(found.Notes) == 0 {
		c.say("No note in the vault bears on this.")
	}
	for _, note := range found.Notes {
		c.say("%s (%s)\n  %s", redact.String(note.Title), filepath.Join(found.Vault, note.Path), redact.String(note.Summary))
	}
	return c.finish(found.Written)
}

// propose puts a note forward for the vault. Approving is left to a person. A
// candidate that it repeats may be another project's, so its words are not shown.
func propose(c *call, n notes.Note) {
	request := engine.ProposeRequest{Kind: review.Learning, Wording: review.Wording{Text: n.Text, Why: n.Why, How: n.How}}
	if n.Kind == notes.Decision {
		request.Kind = review.Decision
	}
	switch result, err := ask(c, engine.VaultPropose, request); {
	case err != nil:
		c.say("  Not proposed: %v", err)
	case result.Documented != nil:
		c.say("  The vault already says this, in %s.", result.Documented.Path)
	case result.Candidate.Verdict != review.Pending:
		c.say("  The user has already %s this.", result.Candidate.Verdict)
	default:
		c.say("  Proposed as %s. It enters the vault only if the user approves it in `brainsyncd vault review`.", result.Candidate.ID)
	}
}
