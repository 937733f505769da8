package main

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"syscall"
)

// hookEvent is what Claude Code sends to a hook.
type hookEvent struct {
	Name     string            `json:"hook_event_name"`
	Session  string            `json:"session_id"`
	Cwd      string            `json:"cwd"`
	Tool     string            `json:"tool_name,omitempty"`
	Input    map[string]string `json:"tool_input,omitempty"`
	Response map[string]string `json:"tool_response,omitempty"`
	Error    string            `json:"error,omitempty"`
}

var sessionStart = hookEvent{Name: "SessionStart"}

func (h *home) hookCommand(e hookEvent) *exec.Cmd {
	e.Session, e.Cwd = "bench", h.root
	cmd := h.command(h.binary, "hook", "claude")
	cmd.Stdin = bytes.NewReader(must(json.Marshal(e)))
	return cmd
}

func (h *home) hookTask(e hookEvent) task { return func() cost { return spend(h.hookCommand(e)) } }

// hook starts sessions in a project with a million events.
func hook(b *bench) {
	h := b.withMillion()
	h.downAndUp(func(state string) {
		brief := output(h.hookCommand(sessionStart))
		expect(strings.Count(brief, `\n`) >= 3, "the hook gave no full brief: %s", brief)
		costs := compare(201, h.hookTask(sessionStart), b.emptyProgram)
		b.ratio("full brief, 1M events, "+state, millis(costs[0].wall), "an empty program", millis(costs[1].wall), 4)
	})
	daemon := h.startDaemon()
	defer daemon.stop()
	check(daemon.cmd.Process.Signal(syscall.SIGSTOP))
	defer func() { check(daemon.cmd.Process.Signal(syscall.SIGCONT)) }()
	b.atMost("full brief, daemon frozen", millis(compare(11, h.hookTask(sessionStart))[0].wall), 100)
}
