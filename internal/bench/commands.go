package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// commandLines has every command that ends by itself and leaves the machine's services alone.
var commandLines = []string{
	"--version", "--help", "add", "status", "doctor", "config get", "config set quiet 2m",
	"log", "log --json", "search lint", "export", "analyze", "analyze --days 30 --dry-run", "tasks",
	"skills", "skills generate --dry-run", "sync", "checkpoint", "note list", "setup claude --dry-run",
	"map", "map --json", "map --symbol Step1", "map --outline",
	"vault status", "vault lint", "vault heartbeat", "vault review", "vault relevant order", "vault sync", "vault end-session",
	"record build done", "note decision Keep-the-order-form", "vault braindump An-idea", "undo --dry-run", "remove --dry-run",
}

var hookEvents = []hookEvent{
	sessionStart,
	{Name: "UserPromptSubmit"},
	{Name: "PostToolUse", Tool: "Bash", Input: map[string]string{"command": "go test ./..."}, Response: map[string]string{"stdout": "ok"}},
	{Name: "PostToolUseFailure", Tool: "Bash", Input: map[string]string{"command": "golangci-lint run"}, Error: "Exit code 127\ngolangci-lint: command not found"},
	{Name: "SessionEnd"},
}

var toolCalls = []struct{ name, arguments string }{
	{"checkpoint", `{}`},
	{"search", `{"query":"lint"}`},
	{"recommendations", `{}`},
	{"code_map", `{"symbol":"Step1"}`},
	{"vault_relevant", `{"task":"order form"}`},
	{"sync", `{}`},
	{"note", `{"notes":[{"kind":"decision","text":"Keep the order form"}]}`},
}

// everyCommand times each command, hook event and MCP tool with no daemon, in
// a usual project and in one with many times the history, files and commits.
func everyCommand(b *bench) {
	small := b.inUse("commands")
	large := b.newHome("commands-large")
	large.root = filepath.Join(large.paths.Home, "large")
	makeRepo(large.root, repoSize{smallRepo.folders * b.copies, smallRepo.commits * b.copies})
	b.putToUse(large, b.copies)
	for _, h := range []*home{small, large} {
		h.do("vault", "init", "--registry", filepath.Join(h.paths.Home, "vault"))
	}

	fmt.Fprintf(b.out, "  %-34s %10s %10s %7s %10s\n", "wall time", "1x", fmt.Sprint(b.copies, "x"), "growth", "peak RSS")
	row := func(what string, taskIn func(*home) task) {
		err := attempt(func() {
			costs := compare(5, taskIn(small), taskIn(large))
			peak := ""
			if costs[1].peak > 0 {
				peak = megabytes(costs[1].peak).String()
			}
			fmt.Fprintf(b.out, "  %-34s %10s %10s %6.1fx %10s\n", what, millis(costs[0].wall), millis(costs[1].wall),
				costs[1].wall.Seconds()/costs[0].wall.Seconds(), peak)
		})
		if err != nil {
			b.fail(err)
		}
	}
	for _, line := range commandLines {
		row(line, func(h *home) task { return h.task(strings.Fields(line)...) })
	}
	for _, e := range hookEvents {
		row("hook "+e.Name, func(h *home) task { return h.hookTask(e) })
	}
	sessions := map[*home]*mcp.ClientSession{}
	for _, h := range []*home{small, large} {
		client := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil)
		sessions[h] = must(client.Connect(context.Background(), &mcp.CommandTransport{Command: h.command(h.binary, "mcp")}, nil))
		defer sessions[h].Close()
	}
	for _, call := range toolCalls {
		row("mcp "+call.name, func(h *home) task { return toolTask(sessions[h], call.name, call.arguments) })
	}
}

func toolTask(session *mcp.ClientSession, name, arguments string) task {
	return func() cost {
		return spendHere(func() {
			result := must(session.CallTool(context.Background(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)}))
			expect(!result.IsError, "%s: %s", name, must(json.Marshal(result.Content)))
		})
	}
}
