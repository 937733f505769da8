package mcp

import (
	"cmp"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/engine"
)

var mapTool = tool{
	name:        "code_map",
	description: "Find where a symbol is defined, or which files import a path. With neither: a ranked outline of the code around focus or recent work.",
	arguments:   `"properties":{"symbol":{"type":"string"},"importers_of":{"type":"string"},"focus":{"type":"array","items":{"type":"string"}}}`,
}

type mapArguments struct {
	Symbol      string   `json:"symbol"`
	ImportersOf string   `json:"importers_of"`
	Focus       []string `json:"focus"`
}

func readMap(c *call, arguments mapArguments) error {
	if arguments.Symbol == "" && arguments.ImportersOf == "" {
		outline, err := ask(c, engine.MapOutline, engine.OutlineRequest{Focus: arguments.Focus})
		if err == nil {
			c.say("%s", cmp.Or(outline.Text, "There is no code in a language that the map reads."))
		}
		return err
	}
	return cmp.Or(findSymbol(c, arguments.Symbol), listImporters(c, arguments.ImportersOf))
}

func findSymbol(c *call, name string) error {
	if name == "" {
		return nil
	}
	list, err := ask(c, engine.MapSymbol, engine.SymbolRequest{Name: name})
	switch {
	case err != nil:
		return err
	case len(list.Symbols) == 0:
		c.say("Nothing named %s is defined.", name)
	case !list.Exact:
		c.say("Nothing is named %s exactly. Similar:", name)
	}
	for _, s := range list.Symbols {
		declared := cmp.Or(s.Signature, s.Name)
		if !strings.Contains(declared, s.Parent) {
			declared += " (in " + s.Parent + ")"
		}
		c.say("%s:%d: %s", s.File, s.Line, declared)
	}
	if list.Omitted > 0 {
		c.say("And %d more; Type.method narrows it.", list.Omitted)
	}
	c.sayUnparsed(list.Unparsed)
	return nil
}

func listImporters(c *call, path string) error {
	if path == "" {
		return nil
	}
	list, err := ask(c, engine.MapImporters, engine.ImportersRequest{Path: path})
	if err != nil {
		return err
	}
	c.say("Files that import %s: %d", path, len(list.Importers))
	for _, importer := range list.Importers {
		c.say("%s", importer.File)
	}
	c.sayUnparsed(list.Unparsed)
	return nil
}

func (c *call) sayUnparsed(languages []string) {
	if len(languages) > 0 {
		c.say("Warning: this build cannot parse %s.", strings.Join(languages, ", "))
	}
}
