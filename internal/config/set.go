package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Set returns the settings file with one value changed, and every other byte
// as it was. With a project's name, the key goes in that project's table.
func (k Key) Set(content []byte, project, value string) ([]byte, error) {
	literal := value
	if k.text || strings.ContainsAny(value, " #\n") {
		literal = quote(value)
	}
	if _, err := Parse([]byte(k.Name + " = " + literal)); err != nil {
		return nil, fmt.Errorf("%s cannot be %s: %s", k.Name, quote(value), strings.TrimPrefix(err.Error(), "line 1: "))
	}
	var table []string
	if project != "" {
		table = []string{"project", project}
	}
	body := bytes.TrimPrefix(content, []byte(markdown.BOM))
	changed, err := splice(body, table, k.Name, literal)
	if err != nil {
		return nil, err
	}
	changed = slices.Concat(content[:len(content)-len(body)], changed)
	_, err = Parse(changed)
	return changed, err
}

// quote makes a TOML basic string, whose escapes include JSON's.
func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSpace(quoted.String())
}

func splice(content []byte, table []string, name, literal string) ([]byte, error) {
	wanted := append(slices.Clone(table), name)
	insertAt, insertable := 0, table == nil
	var current []string
	var parser unstable.Parser
	for parser.Reset(content); parser.NextExpression(); {
		node := parser.Expression()
		var path []string
		end := 0
		for part := node.Key(); part.Next(); {
			path = append(path, string(part.Node().Data))
			end = int(part.Node().Raw.Offset + part.Node().Raw.Length)
		}
		if node.Kind != unstable.KeyValue {
			current = path
		} else {
			value := node.Value().Raw
			end = max(end, int(value.Offset+value.Length))
			if slices.Equal(slices.Concat(current, path), wanted) {
				return slices.Concat(content[:value.Offset], []byte(literal), content[end:]), nil
			}
		}
		if slices.Equal(current, table) {
			rest, _, _ := bytes.Cut(content[end:], []byte("\n"))
			insertAt, insertable = min(end+len(rest)+1, len(content)), true
		}
	}
	if err := parser.Error(); err != nil {
		return nil, fmt.Errorf("it is not valid TOML: %w", err)
	}
	added := name + " = " + literal + "\n"
	if !insertable {
		insertAt, added = len(content), "\n[project."+quote(table[1])+"]\n"+added
	}
	if insertAt > 0 && content[insertAt-1] != '\n' {
		added = "\n" + added
	}
	if bytes.Contains(content, []byte("\r\n")) {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	return slices.Concat(content[:insertAt], []byte(added), content[insertAt:]), nil
}
