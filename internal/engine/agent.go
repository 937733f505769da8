package engine

import (
	"context"
	"path"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/search"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/dispatch"
)

// Identify is the operation of Engine.Identify.
var Identify = define("identify", (*Engine).Identify).repeatable()

// Identify returns the project that holds call.Dir, registered or not.
func (e *Engine) Identify(ctx context.Context, call Call, _ None) (project.Project, error) {
	at, err := e.locate(ctx, call.Dir)
	return at.Project, err
}

// fitForAgent reports whether a hit may be shown to an agent that works in p.
// Other projects' prompts are quoted in the vault too: in daily notes, in the
// lists of what is active, and in their registries.
func fitForAgent(hit search.Hit, p project.Project) bool {
	if hit.Event.Kind != search.VaultNote {
		return hit.Index == p.ID
	}
	file, text := hit.Event.ID, hit.Event.Detail
	top, _, _ := strings.Cut(file, "/")
	switch below, inRegistry := strings.CutPrefix(file, vault.Projects+"/"); {
	case p.Private:
		return false
	case inRegistry:
		folder, _, _ := strings.Cut(below, "/")
		return markdown.Slug(folder) == markdown.Slug(p.Name)
	case top == "_memory" || top == "_index" || top == vault.Sessions || path.Base(file) == "MEMORY.md":
		return false
	}
	return !dispatch.HoldsBlock(text) && !strings.Contains(text, "<!-- brainsyncd:")
}
