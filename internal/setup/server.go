package setup

import (
	"fmt"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/jsonedit"
)

const serversKey = "mcpServers"

// server is an entry for an MCP server.
type server struct {
	Command string   `json:"command" toml:"command"`
	Args    []string `json:"args" toml:"args"`
}

func newServer(binary string) server { return server{binary, []string{"mcp"}} }

// ours is false for an entry of our name that the user wrote in a way of their own.
func (s *server) ours(binary string) bool {
	return s != nil && isProgram(s.Command, binary) && slices.Equal(s.Args, newServer(binary).Args)
}

// findServer returns nil if there is no entry of our name.
func findServer(doc *jsonedit.Document) (found *server, err error) {
	if _, err = doc.Get(&found, serversKey, name); err != nil {
		err = fmt.Errorf("cannot read its MCP servers: %w", err)
	}
	return found, err
}

func addServer(doc *jsonedit.Document, binary string) error {
	switch found, err := findServer(doc); {
	case err != nil:
		return err
	case found == nil:
		return doc.Set(newServer(binary), serversKey, name)
	case found.ours(binary) && found.Command != binary:
		return doc.Set(binary, serversKey, name, "command")
	}
	return nil
}

// removeServer returns the path of the object that it took the entry from.
func removeServer(doc *jsonedit.Document, binary string) ([][]string, error) {
	if found, err := findServer(doc); err != nil || !found.ours(binary) {
		return nil, err
	}
	return [][]string{{serversKey}}, doc.Remove(serversKey, name)
}
