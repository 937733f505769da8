package registry

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const maxModules = 25

// planStructure describes the code, leaving out what the user's own text covers.
func (p *planner) planStructure() {
	if m := p.Map(); m != nil {
		var stack []string
		for _, language := range m.Languages[:min(3, len(m.Languages))] {
			stack = append(stack, language.Name)
		}
		if stack = slices.Concat(stack, m.Stack.Frameworks, m.Stack.Frontend, m.Stack.ORMs); len(stack) > 0 {
			p.keepInHub(p.Say("Quick stats", "Quick Stats"), "stats", "- "+vault.Labelled("Stack", strings.Join(stack, ", ")))
		}
		p.keepTable(modulesFile, "| Name | Responsibility | Key Files |\n|---|---|---|\n", modules(m))
		p.keepTable(integrationsFile, "| System | Type |\n|---|---|\n", integrations(m.Stack))
	}
	var run []string
	for _, command := range p.Digest.Commands {
		run = append(run, command.Line)
	}
	if len(run) > 0 {
		p.keepInHub(p.Say("How to run", "How to Run"), "run", markdown.Fence("bash", strings.Join(run, "\n")))
	}
}

// keepInHub holds a section above the closing links of a hub that we started.
func (p *planner) keepInHub(title, key, body string) {
	theirs := p.theirs(p.hub(), key)
	if _, written := markdown.FindSection(theirs, title); written || !IsOurs(theirs) {
		return
	}
	p.keep(p.hub(), key, "## "+title+"\n\n"+body, func(text string) writer.Spot {
		if links, found := markdown.FindSection(text, "Deep dive"); found {
			return writer.Spot{At: links.Start, After: "\n"}
		}
		return writer.AtEnd(text)
	})
}

func (p *planner) keepTable(name, header string, rows [][]string) {
	const decoration = "`*/"
	key, theirs := vault.NoteName(name), map[string]bool{}
	for line := range markdown.Lines(strings.ToLower(p.theirs(p.path(name), key))) {
		theirs[strings.Trim(markdown.Cells(line.Text)[0], decoration)] = true
	}
	body := ""
	for _, cells := range rows {
		if !theirs[strings.ToLower(strings.Trim(cells[0], decoration))] {
			body += row(cells...)
		}
	}
	if body != "" {
		body = "\n" + header + body + "\n" // Obsidian needs blank lines around a table
	}
	p.keep(p.path(name), key, body, nil)
}

// modules are the largest source folders, two levels deep.
func modules(m *codemap.Map) [][]string {
	byFolder, lines := map[string][]codemap.File{}, map[string]int{}
	for _, file := range m.Files {
		if file.Language != "" && file.Type != codemap.TypeTest && file.Type != codemap.TypeConfig {
			parts := strings.Split(path.Dir(file.Path), "/")
			folder := path.Join(parts[:min(2, len(parts))]...)
			byFolder[folder], lines[folder] = append(byFolder[folder], file), lines[folder]+file.Lines
		}
	}
	folders := slices.Sorted(maps.Keys(byFolder))
	slices.SortStableFunc(folders, func(a, b string) int { return lines[b] - lines[a] })
	folders = folders[:min(maxModules, len(folders))]
	slices.Sort(folders)
	var rows [][]string
	for _, folder := range folders {
		files := byFolder[folder]
		slices.SortStableFunc(files, func(a, b codemap.File) int { return len(b.ImportedBy) - len(a.ImportedBy) })
		var names []string
		for _, file := range files[:min(3, len(files))] {
			names = append(names, markdown.Code(strings.TrimPrefix(file.Path, folder+"/")))
		}
		rows = append(rows, []string{
			markdown.Pipes(markdown.Code(folder)), markdown.Cell(cmp.Or(purpose(m, folder, files), "—")), markdown.Pipes(strings.Join(names, ", ")),
		})
	}
	return rows
}

// purpose takes only what speaks for a whole folder: its manifest, or the
// comment of the file that heads it.
func purpose(m *codemap.Map, folder string, files []codemap.File) string {
	for _, pkg := range m.Packages {
		if pkg.Dir == folder && pkg.Description != "" {
			return markdown.Clip(pkg.Description, 140)
		}
	}
	for _, file := range files {
		heads := slices.Contains([]string{"index", "__init__", "mod", "lib", "main", "doc", path.Base(folder)}, vault.NoteName(file.Path))
		if file.Purpose != "" && path.Dir(file.Path) == folder && (heads || len(files) == 1 || strings.HasPrefix(file.Purpose, "Package ")) {
			return markdown.Clip(file.Purpose, 140)
		}
	}
	return ""
}

func integrations(stack codemap.Stack) [][]string {
	var rows [][]string
	for _, group := range []struct {
		kind    string
		systems []string
	}{{"database", stack.Databases}, {"service", stack.Services}, {"auth", stack.Auth}, {"deployment", stack.Deployment}} {
		for _, system := range group.systems {
			rows = append(rows, []string{markdown.Cell(system), group.kind})
		}
	}
	return rows
}
