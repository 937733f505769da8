package registry

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// planIndex gives the project its row. A new index lists every project.
func (p *planner) planIndex() {
	text := p.read(vault.MasterIndex)
	if text == "" && !p.Registered || Indexed(text)[p.slug] {
		return
	}
	link, today, header := p.Vault.ProjectLink(p.slug), p.date(p.Now), p.IndexHeader()
	if p.Registered {
		link = vault.Link(p.hub(), p.slug)
	}
	part := writer.Part{Key: "project " + p.slug, Text: row(markdown.Pipes(link), today), Once: true, Create: true}
	part.Insert = func(text string) writer.Spot { return tableEnd(text, header, isProjectTable) }

	// The index is kept by hand in any shape: follow the one that it has.
	if table, found := findTable(text, isProjectTable); found {
		part.Text = table.fill(func(column string) string {
			return map[string]string{"registered": today, "registro": today, "status": "active"}[column]
		}, markdown.Pipes(link))
	} else if len(Indexed(text)) > 0 {
		part.Text, part.Insert = "- "+link+"\n", afterListedProjects
	} else if text == "" {
		part.Seed = p.Vault.IndexSeed(today)
	}
	p.add(p.edit(vault.MasterIndex, part))
}

func isProjectTable(t table) bool {
	return strings.HasPrefix(t.columns[0], "proje") || len(t.rows) > 0 && len(Indexed(t.rows[0].Text)) > 0
}

func afterListedProjects(text string) writer.Spot {
	spot := writer.AtEnd(text)
	for line := range markdown.Lines(text) {
		if line.Kind == markdown.Prose && strings.HasPrefix(line.Text, "- ") && len(Indexed(line.Text)) > 0 {
			spot = writer.Spot{At: line.End}
		}
	}
	return spot
}

// Indexed returns the project folders that the text of an index names.
func Indexed(text string) map[string]bool {
	folders := map[string]bool{}
	for line := range markdown.Lines(text) {
		before, rest, found := strings.Cut(line.Text, "projects/")
		for ; found && line.Kind == markdown.Prose; before, rest, found = strings.Cut(rest, "projects/") {
			ends := "/|]`\\)#"
			if !strings.ContainsAny(rest, ends) {
				ends = " ,"
			}
			folder := rest
			if end := strings.IndexAny(rest, ends); end >= 0 {
				folder = rest[:end]
			}
			inRegistry := strings.HasSuffix(before, "_knowledge/") || !strings.HasSuffix(before, "/")
			if inRegistry && folder != "" && folder[0] != ' ' && !strings.ContainsAny(folder, "{<*") {
				folders[strings.TrimSpace(strings.ReplaceAll(folder, "%20", " "))] = true
			}
		}
	}
	return folders
}
