package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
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
		h.expectBrief()
		costs := compare(201, h.hookTask(sessionStart), b.emptyProgram)
		b.ratio("full brief, 1M events, "+state, millis(costs[0].wall), "an empty program", millis(costs[1].wall), 4)
	})
	daemon := h.startDaemon()
	defer daemon.stop()
	b.atMost("full brief, the slowest during an upgrade", millis(h.slowestHookInUpgrade()), 100)
	check(daemon.cmd.Process.Signal(syscall.SIGSTOP))
	defer func() { check(daemon.cmd.Process.Signal(syscall.SIGCONT)) }()
	b.atMost("full brief, daemon frozen", millis(compare(11, h.hookTask(sessionStart))[0].wall), 100)
}

func (h *home) expectBrief() {
	brief := output(h.hookCommand(sessionStart))
	expect(strings.Count(brief, `\n`) >= 3, "the hook gave no full brief: %s", brief)
}

// slowestHookInUpgrade replaces the binary, and starts one session after
// another until the daemon has started afresh and had time for its first pass.
func (h *home) slowestHookInUpgrade() (slowest time.Duration) {
	starts := func() int { return strings.Count(readFile(h.paths.Log()), "msg=started") }
	before, afterwards := starts(), 200
	check(os.WriteFile(h.binary+".new", must(os.ReadFile(h.binary)), 0o755))
	check(os.Rename(h.binary+".new", h.binary))
	waitFor("the upgrade", func() bool {
		slowest = max(slowest, spendHere(h.expectBrief).wall)
		if starts() > before {
			afterwards--
		}
		return afterwards == 0
	})
	return slowest
}
