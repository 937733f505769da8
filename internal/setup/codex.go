package setup

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// codexServers is the table of MCP servers in Codex's config.toml.
const codexServers = "mcp_servers"

// codexConfig is what we need of that file.
type codexConfig struct {
	Servers struct {
		Ours *server `toml:"brainsyncd"`
	} `toml:"mcp_servers"`
	Features struct {
		Hooks *bool `toml:"hooks"`
	} `toml:"features"`
	Hooks struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
		} `toml:"state"`
	} `toml:"hooks"`
}

func parseCodex(text string) (c codexConfig, err error) {
	err = toml.Unmarshal([]byte(strings.TrimPrefix(text, markdown.BOM)), &c)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil {
		err = fmt.Errorf("not valid TOML: %s", strings.Replace(err.Error(), "toml: ", "", 1))
	}
	return c, err
}

// addCodexServer appends our table, and ends the file as it ended before.
func addCodexServer(text, binary string) (string, error) {
	before, err := parseCodex(text)
	if found := before.Servers.Ours; err != nil || found != nil && (!found.ours(binary) || found.Command == binary) {
		return text, err
	}
	if before.Servers.Ours != nil {
		_, command := locateCodexServer(text)
		if command.end == 0 {
			return "", errNotATable
		}
		return text[:command.start] + strconv.Quote(binary) + text[command.end:], nil
	}
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	// Codex starts a server in a bare environment, in which it would not find a moved store.
	table := strings.Join([]string{
		"[" + codexServers + "." + name + "]",
		"command = " + strconv.Quote(binary),
		`args = ["mcp"]`,
		`env_vars = ["` + strings.Join(config.Variables, `", "`) + `"]`,
	}, newline)
	switch {
	case text == "":
		text = table + newline
	case strings.HasSuffix(text, newline):
		text += newline + table + newline
	default:
		text += newline + newline + table
	}
	if _, err := parseCodex(text); err != nil {
		return "", errNotATable
	}
	return text, nil
}

var errNotATable = errors.New(codexServers + " is written inline; give each server a [" + codexServers + ".NAME] table")

// removeCodexServer also takes the tables that Codex has added below ours,
// since it refuses a server that has those and no command.
func removeCodexServer(text, binary string) (string, error) {
	before, err := parseCodex(text)
	if err != nil || !before.Servers.Ours.ours(binary) {
		return text, err
	}
	tables, _ := locateCodexServer(text)
	for _, table := range slices.Backward(tables) {
		above, below := text[:table.start], text[table.end:]
		if above == "" {
			below = trimNewlines(below, strings.TrimPrefix)
		}
		text = trimNewlines(above, strings.TrimSuffix) + below
	}
	if after, err := parseCodex(text); err != nil || after.Servers.Ours != nil {
		return "", errNotATable
	}
	return text, nil
}

// trimNewlines takes away at most the two line ends that set a table apart.
func trimNewlines(text string, trim func(text, affix string) string) string {
	for range 2 {
		if shorter := trim(text, "\r\n"); shorter != text {
			text = shorter
		} else {
			text = trim(text, "\n")
		}
	}
	return text
}

type span struct{ start, end int }

// locateCodexServer finds in valid TOML our table and those below it, each as
// whole lines without the last line end, and the value of the command.
func locateCodexServer(text string) (tables []span, command span) {
	body := strings.TrimPrefix(text, markdown.BOM)
	at := func(r unstable.Range) span {
		start := len(text) - len(body) + int(r.Offset)
		return span{start, start + int(r.Length)}
	}
	var parser unstable.Parser
	parser.Reset([]byte(body))
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		var key []string
		var last span
		for parts := node.Key(); parts.Next(); {
			key, last = append(key, string(parts.Node().Data)), at(parts.Node().Raw)
		}
		if node.Kind == unstable.KeyValue {
			last = at(node.Raw)
		} else {
			table = key
		}
		if len(table) < 2 || table[0] != codexServers || table[1] != name {
			continue
		}
		if node.Kind != unstable.KeyValue {
			tables = append(tables, span{start: strings.LastIndexByte(text[:last.start], '\n') + 1})
		} else if len(table) == 2 && slices.Equal(key, []string{"command"}) {
			command = at(node.Value().Raw)
		}
		tables[len(tables)-1].end = last.end + strings.IndexAny(text[last.end:]+"\n", "\r\n")
	}
	return tables, command
}
