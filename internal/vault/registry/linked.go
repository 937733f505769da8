package registry

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// In the Portuguese template each entry is a file, linked from two sections of its list.
const (
	recentTitle  = "Entradas Ativas e Recentes"
	archiveTitle = "Arquivo Completo"
	maxRecent    = 10
)

func (p *planner) planLinked(list string, entries []entry) (added []entry) {
	folder := strings.TrimSuffix(list, ".md")
	files, err := vault.Files(p.Vault.Root, folder)
	p.faults = append(p.faults, err)
	paths := map[string]string{} // by entry id
	for _, file := range files {
		front, _ := markdown.SplitFrontMatter(p.read(file))
		paths[vault.Property(front, "note")] = file
	}

	var kept []entry
	for _, e := range entries {
		path := paths[e.id]
		if path == "" && !e.withdrawn {
			if path = p.freePath(folder, e); path == "" {
				continue
			}
		}
		file, state := writer.File{Content: p.entryNote(e, list)}, writer.Ours
		if !e.withdrawn && p.read(path) != file.Content {
			if state = p.state(p.edit(path, file)); state == writer.Absent || state == writer.Ours {
				p.add(p.edit(path, file))
			}
		}
		switch {
		case e.withdrawn || state == writer.Deleted:
			if e.withdrawn && path != "" {
				p.add(p.edit(path, writer.Remove{}))
			}
			p.link(list, recentTitle, e, "")
			p.link(list, archiveTitle, e, "")
		case state == writer.Absent:
			added, p.texts[path] = append(added, e), file.Content
			fallthrough
		default:
			kept, paths[e.id] = append(kept, e), path
		}
	}
	for i, e := range kept {
		link := vault.Link(strings.TrimPrefix(paths[e.id], p.Folder+"/"), e.title())
		recent := "- " + link
		if i < len(kept)-maxRecent {
			recent = ""
		} else if e.why != "" {
			recent += " - " + markdown.Escape(markdown.Clip(e.why, 150))
		}
		p.link(list, recentTitle, e, recent)
		p.link(list, archiveTitle, e, "- "+p.date(e.time)+": "+link)
	}
	return added
}

// freePath names an entry's file, or is "" if a file of that name already holds it.
func (p *planner) freePath(folder string, e entry) string {
	base := folder + "/" + p.date(e.time) + "-" + cmp.Or(markdown.Slug(e.text), "entry")
	for n, path := 2, base+".md"; ; n, path = n+1, fmt.Sprintf("%s-%d.md", base, n) {
		if text := p.read(path); text == "" {
			return path
		} else if strings.Contains(text, e.statement) {
			return ""
		}
	}
}

func (p *planner) entryNote(e entry, list string) string {
	front := vault.FrontMatter(p.date(e.time), []string{"project", vault.NoteName(list)}, vault.Field("project", p.slug), vault.Field("note", e.id))
	// An entry is of its day. A date that moved would make the file look edited.
	return strings.Replace(front, "updated: "+p.date(e.time)+"\n", "", 1) +
		"# " + markdown.Escape(e.title()) + "\n\n" + e.body + "\n## Related\n\n- " + vault.Link(list, p.Project.Name) + "\n"
}

// link keeps a line at the top of one of a list's sections.
func (p *planner) link(list, title string, e entry, line string) {
	if line != "" && strings.Contains(p.read(list), "\n"+line+"\n") {
		return
	}
	p.add(p.edit(list, writer.Part{Key: title + " " + e.id, Text: line, Passing: true, Insert: func(text string) writer.Spot {
		section, found := markdown.FindSection(text, title)
		if !found {
			spot := beforeRelated(text)
			spot.Before += "## " + title + "\n\n"
			return spot
		}
		if body := strings.TrimLeft(text[section.Body:section.End], "\n"); strings.HasPrefix(body, "- ") {
			return writer.Spot{At: section.End - len(body)}
		}
		return writer.Under("## " + title)(text)
	}}))
}
