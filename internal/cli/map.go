package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

func (a *app) mapCommand() *cobra.Command {
	var (
		symbol                              engine.SymbolRequest
		importers                           engine.ImportersRequest
		outline                             engine.OutlineRequest
		wantOutline, wantRoutes, wantModels bool
	)
	cmd := &cobra.Command{
		Use:   "map",
		Short: "Map the code: files, symbols, imports, endpoints and models",
		Example: `  brainsyncd map                          an overview
  brainsyncd map --json                   all of it, as CODEBASE-MAP.json
  brainsyncd map --symbol Store.Open
  brainsyncd map --importers src/lib/db.ts
  brainsyncd map --outline --tokens 1000`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			mapPace.keep()
			switch given := cmd.Flags().Changed; {
			case given("symbol"):
				return answer(cmd, a, engine.MapSymbol, symbol, func(list engine.SymbolList) { a.printSymbols(symbol.Name, list) })
			case given("importers"):
				return answer(cmd, a, engine.MapImporters, importers, a.printImporters)
			case given("tokens") && outline.Tokens < 1:
				return engine.Usagef("--tokens must be above 0")
			case wantOutline || given("tokens") || given("focus"):
				return answer(cmd, a, engine.MapOutline, outline, a.printOutline)
			case a.json && !wantRoutes && !wantModels:
				return a.printMapJSON(cmd)
			}
			overview, err := ask(cmd, a, engine.MapOverview, engine.None{})
			if err != nil {
				return err
			}
			warnUnparsed(overview.Unparsed)
			switch {
			case wantRoutes:
				return printRows(a, overview.Endpoints, "No endpoints found.", endpointRow)
			case wantModels:
				return printRows(a, overview.Models, "No models found.", modelRow)
			}
			a.printOverview(overview)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&wantRoutes, "endpoints", false, "list the HTTP endpoints")
	flags.BoolVar(&wantModels, "models", false, "list the database models")
	flags.StringVar(&symbol.Name, "symbol", "", "find where `NAME` is defined")
	flags.IntVar(&symbol.Limit, "limit", engine.DefaultSymbolLimit, "with --symbol, show at most `N`")
	flags.StringVar(&importers.Path, "importers", "", "list the files that use the file or folder `PATH`")
	flags.BoolVar(&wantOutline, "outline", false, "outline the code that matters most to the work in hand")
	flags.IntVar(&outline.Tokens, "tokens", engine.DefaultOutlineTokens, "keep the outline within `N` tokens")
	flags.StringArrayVar(&outline.Focus, "focus", nil, "centre the outline on `PATH`, not on recent work; may be repeated")
	for _, outlineFlag := range []string{"outline", "tokens", "focus"} {
		cmd.MarkFlagsMutuallyExclusive("endpoints", "models", "symbol", "importers", outlineFlag)
	}
	a.asOfFlag(cmd)
	return cmd
}

func warnUnparsed(languages []string) {
	if len(languages) > 0 {
		fmt.Fprintf(os.Stderr, "warning: this build was made without cgo, and cannot parse %s\n", strings.Join(languages, ", "))
	}
}

// printRows prints items as a table, or as JSON with one a line.
func printRows[Item any](a *app, items []Item, none string, row func(Item) []string) error {
	if a.json {
		return printJSONLines(a, items)
	}
	var rows [][]string
	for _, item := range items {
		rows = append(rows, row(item))
	}
	if a.printTable(rows); len(items) == 0 {
		a.printf("%s\n", none)
	}
	return nil
}

func (a *app) printMapJSON(cmd *cobra.Command) error {
	packed, err := ask(cmd, a, engine.MapJSON, engine.None{})
	if err != nil {
		return err
	}
	document, err := zstd.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	defer document.Close()
	_, err = document.WriteTo(a.out)
	return err
}

func endpointRow(e codemap.Endpoint) []string {
	return []string{e.Method, e.Path, strings.TrimSuffix(fmt.Sprintf("%s:%d", e.File, e.Line), ":0"), e.Auth}
}

func modelRow(m codemap.Model) []string {
	shape := markdown.Count(len(m.Fields), "field")
	for i, r := range m.Relations {
		if i == 0 {
			shape += ";"
		}
		shape += " " + r.Name
	}
	return []string{m.Name, fmt.Sprintf("%s:%d", m.File, m.Line), markdown.Clip(shape, 80)}
}

func (a *app) printOverview(o engine.Overview) {
	if len(o.Languages) == 0 {
		a.printf("%s has no source files in a language that the map reads.\n", o.Name)
		return
	}
	a.printf("%s\n", strings.TrimSuffix(o.Name+": "+o.Description, ": "))
	var rows [][]string
	add := func(label string, values ...string) {
		if len(values) > 0 {
			rows = append(rows, []string{"  " + label, strings.Join(values, ", ")})
		}
	}
	var languages, programs []string
	for _, l := range o.Languages {
		languages = append(languages, fmt.Sprintf("%s (%s)", l.Name, markdown.Count(l.Files, "file")))
	}
	add("code", languages...)
	for _, role := range o.Stack {
		if role.Name != "language" {
			add(role.Name, role.Technologies...)
		}
	}
	for _, c := range o.Commands {
		add(strings.ToLower(c.Purpose), c.Line)
	}
	pages := 0
	for _, e := range o.EntryPoints {
		switch e.Type {
		case "page":
			pages++
		case "program":
			programs = append(programs, e.File)
		}
	}
	if len(programs) > 4 {
		programs = append(programs[:3], fmt.Sprintf("%d more", len(programs)-3))
	}
	add("programs", programs...)
	for _, counted := range []struct {
		label, hint string
		n           int
	}{{"pages", "", pages}, {"endpoints", " (list with --endpoints)", len(o.Endpoints)}, {"models", " (list with --models)", len(o.Models)}} {
		if counted.n > 0 {
			add(counted.label, fmt.Sprint(counted.n, counted.hint))
		}
	}
	a.printTable(rows)
	a.printProblems(o.Problems)
}

func (a *app) printProblems(problems []codemap.Problem) {
	const shown = 10
	if len(problems) > 0 {
		a.printf("\nNot mapped in full:\n")
	}
	for _, p := range problems[:min(len(problems), shown)] {
		a.printf("  %s: %s\n", p.File, p.Cause)
	}
	if len(problems) > shown {
		a.printf("  %d more are under \"problems\" in --json\n", len(problems)-shown)
	}
}

func (a *app) printSymbols(name string, list engine.SymbolList) {
	warnUnparsed(list.Unparsed)
	switch {
	case len(list.Symbols) == 0:
		a.printf("Nothing named %s is defined.\n", name)
	case !list.Exact:
		a.printf("Nothing is named %s exactly. Similar:\n", name)
	}
	for _, s := range list.Symbols {
		a.printf("%s:%d: %s", s.File, s.Line, cmp.Or(s.Signature, s.Name))
		if !strings.Contains(s.Signature, s.Parent) {
			a.printf("  (in %s)", s.Parent)
		}
		a.printf("\n")
	}
	if list.Omitted > 0 {
		a.printf("%d more; raise --limit to see them\n", list.Omitted)
	}
}

func (a *app) printImporters(list engine.ImporterList) {
	warnUnparsed(list.Unparsed)
	if len(list.Importers) == 0 {
		a.printf("No mapped file imports it.\n")
	}
	for _, importer := range list.Importers {
		a.printf("%s\n", importer.File)
	}
}

func (a *app) printOutline(outline codemap.Outline) {
	if a.printf("%s", outline.Text); outline.Text == "" {
		a.printf("Nothing to outline within that budget.\n")
	}
}
