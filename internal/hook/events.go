package hook

import (
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// Event is one entry for an agent's settings. Each runs `brainsyncd hook AGENT`.
type Event struct {
	Name string
	// Timeout is only a backstop. Gemini CLI counts it in milliseconds, the others in seconds.
	Timeout time.Duration
}

// The agents' names for the events.
const (
	sessionStart = "SessionStart"
	sessionEnd   = "SessionEnd"

	promptSubmit = "UserPromptSubmit"
	toolUse      = "PostToolUse"
	toolFailure  = "PostToolUseFailure"

	geminiPrompt = "BeforeAgent"
	geminiTool   = "AfterTool"
)

// timeout is the longest that Codex allows at the end of a session.
const timeout = 3 * time.Second

// Events lists what an agent should run the hook for. None has a matcher,
// since every tool's calls are counted.
func Events(agent event.Source) []Event {
	var names []string
	switch agent {
	case event.Claude:
		names = []string{sessionStart, promptSubmit, toolUse, toolFailure, sessionEnd}
	case event.Codex:
		names = []string{sessionStart, promptSubmit, toolUse, sessionEnd}
	case event.Gemini:
		names = []string{sessionStart, geminiPrompt, geminiTool, sessionEnd}
	}
	events := make([]Event, len(names))
	for i, name := range names {
		events[i] = Event{Name: name, Timeout: timeout}
	}
	return events
}
