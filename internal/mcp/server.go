// Package mcp offers an agent a few tools over the Model Context Protocol. Each
// call asks the engine afresh, and nothing is held between calls.
package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/rpc"
	"github.com/brainsyncd/brainsyncd/internal/version"
)

// maxResult bounds every result, in bytes.
const maxResult = 12_000

// Options say which project the tools work in.
type Options struct {
	Paths config.Paths
	Dir   string
	// Named says that the user chose Dir, so that the client's roots cannot stand in for it.
	Named bool
}

// Serve answers on standard input and output until the client leaves.
func Serve(ctx context.Context, options Options) error {
	return newServer(options).Run(ctx, finishing{&sdk.StdioTransport{}})
}

type server struct {
	Options
	*sdk.Server
}

func newServer(options Options) server {
	s := server{options, sdk.NewServer(
		&sdk.Implementation{Name: "brainsyncd", Version: version.String()},
		&sdk.ServerOptions{Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}},
	)}
	add(s, checkpointTool, takeCheckpoint)
	add(s, searchTool, search)
	add(s, noteTool, takeNotes)
	add(s, syncTool, syncFiles)
	add(s, recommendationsTool, recommend)
	add(s, mapTool, readMap)
	add(s, vaultTool, relevantNotes)
	return s
}

// tool is what an agent is told of one tool. Every word costs it tokens in every session.
type tool struct {
	name, description string
	arguments         string // the members of its JSON schema besides the type
	writes            bool
}

// noArguments is the schema of a tool that takes none.
const noArguments = `"properties":{}`

// call is one use of a tool, and the text of its result.
type call struct {
	engine.Call
	ctx   context.Context
	paths config.Paths
	text  strings.Builder
}

func add[Arguments any](s server, t tool, run func(*call, Arguments) error) {
	described := &sdk.Tool{Name: t.name, Description: t.description, InputSchema: json.RawMessage(`{"type":"object",` + t.arguments + `}`)}
	if !t.writes {
		described.Annotations = &sdk.ToolAnnotations{ReadOnlyHint: true}
	}
	sdk.AddTool(s.Server, described, func(ctx context.Context, request *sdk.CallToolRequest, arguments Arguments) (*sdk.CallToolResult, any, error) {
		c := &call{Call: engine.Call{Dir: s.Dir}, ctx: ctx, paths: s.Paths}
		if !s.Named {
			c.moveToRoot(request.Session)
		}
		err := run(c, arguments)
		if err != nil {
			c.say("%v", err)
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: bounded(c.text.String())}}, IsError: err != nil}, nil, nil
	})
}

// moveToRoot serves clients, such as editors, that start a server outside the project.
//
//nolint:staticcheck // roots are deprecated, but the only way in which such a client names its folder
func (c *call) moveToRoot(session *sdk.ServerSession) {
	inProject := func() bool { _, err := ask(c, engine.Identify, engine.None{}); return err == nil }
	if client := session.InitializeParams(); client == nil || client.Capabilities == nil || client.Capabilities.RootsV2 == nil || inProject() {
		return
	}
	listed, err := session.ListRoots(c.ctx, nil)
	if err != nil {
		return // the tool says that the folder is in no project
	}
	for _, root := range listed.Roots {
		if address, err := url.Parse(root.URI); err == nil && address.Scheme == "file" {
			if c.Dir = address.Path; inProject() {
				return
			}
		}
	}
}

func ask[Request, Result any](c *call, op engine.Op[Request, Result], request Request) (Result, error) {
	return rpc.Do(c.ctx, c.paths, op, c.Call, request)
}

// say adds a line to the result.
func (c *call) say(format string, args ...any) { fmt.Fprintf(&c.text, format+"\n", args...) }

// finish adds an operation's warnings, and returns what it failed to write.
func (c *call) finish(written engine.Written) error {
	for _, warning := range written.Warnings {
		c.say("Warning: %s", warning)
	}
	return written.Writes.Err()
}

func bounded(text string) string {
	if text = strings.TrimSpace(text); len(text) <= maxResult {
		return text
	}
	kept := text[:maxResult-100]
	if end := strings.LastIndexByte(kept, '\n'); end > 0 {
		kept = kept[:end]
	}
	return fmt.Sprintf("%s\n(Cut here; %d more bytes.)", strings.ToValidUTF8(kept, ""), len(text)-len(kept))
}
