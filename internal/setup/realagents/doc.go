// Package realagents holds only tests. They run the real Claude Code, Codex and
// Gemini CLI against a scripted model on loopback, in a scratch home, and are
// skipped unless BRAINSYNCD_AGENTS names the folder that has those programs.
package realagents
