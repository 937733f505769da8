package registry

import (
	"path/filepath"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/library"
)

// The files of a project besides its hub. Only the Portuguese template has stateFile.
const (
	workLogFile      = "work-log.md"
	decisionsFile    = "decisions.md"
	gotchasFile      = "gotchas.md"
	roadmapFile      = "roadmap.md"
	modulesFile      = "modules.md"
	integrationsFile = "integrations.md"
	stateFile        = "state.md"
)

func standardFiles() []string {
	return []string{workLogFile, decisionsFile, gotchasFile, roadmapFile, modulesFile, integrationsFile}
}

func (p *planner) files() []string {
	if p.Dialect == vault.Portuguese {
		return append(standardFiles(), stateFile)
	}
	return standardFiles()
}

// ownerKey is the property by which a hub of ours names its project.
const ownerKey = "brainsyncd_project"

func ownerOf(hub string) string {
	front, _ := markdown.SplitFrontMatter(hub)
	return vault.Property(front, ownerKey)
}

// IsOurs reports whether brainsyncd started the hub with this text.
func IsOurs(hub string) bool { return ownerOf(hub) != "" }

// register starts the project's folder, and is false if the user has deleted it.
func (p *planner) register() bool {
	if p.Registered = p.ensure(p.hub()); p.Registered {
		for _, name := range p.files() {
			p.ensure(p.path(name))
		}
	}
	return p.Registered
}

// seed is how one of the project's files starts.
func (p *planner) seed(file string) string {
	today, name, kind := p.date(p.Now), markdown.Escape(p.Project.Name), vault.NoteName(file)
	if file == p.hub() {
		return vault.FrontMatter(today, []string{"project", "project-index"}, vault.Field(ownerKey, p.Project.Name)) + "# " + name + "\n" + p.hubBody()
	}
	title, table := markdown.Capital(kind), ""
	if kind == "work-log" {
		title, table = "Work Log", "\n"+p.workLogHeader()
	}
	switch {
	case p.Dialect != vault.Portuguese || kind == "state":
		title += " — " + name
	case kind == "decisions" || kind == "gotchas":
		title = name + " - " + title
	case kind != "work-log":
		title = name + " — " + title
	}
	seed := vault.FrontMatter(today, []string{"project", kind}) + "# " + title + "\n"
	if p.read(p.hub()) != "" {
		seed += "\n" + p.Say("Project: ", "Projeto: ") + vault.Link(p.hub(), p.Project.Name) + "\n"
	}
	return seed + table
}

func (p *planner) hubBody() string {
	body := ""
	if about := p.about(); about != "" {
		body = "\n## " + p.Say("What it is", "What It Is") + "\n\n" + markdown.Escape(markdown.Clip(redact.String(about), 400)) + "\n"
	}
	body += "\n## " + p.Say("Deep dive", "Deep Dive") + "\n\n"
	for _, name := range p.files() {
		body += "- " + vault.Link(p.path(name), vault.NoteName(name)) + "\n"
	}
	return body
}

// about is the project's own word on what it is.
func (p *planner) about() string {
	for _, name := range []string{"CLAUDE.md", "README.md", "AGENTS.md"} {
		if _, inside := project.Below(p.Project.Root, project.Resolve(filepath.Join(p.Project.Root, name))); !inside {
			continue
		}
		text, _ := vault.Read(p.Project.Root, name) // the next file may serve
		if section, found := markdown.FindSection(text, "Project Overview", "Overview", "About", "What it is", "What this is", "Visão geral"); found {
			text = text[section.Body:section.End]
		} else if sections := markdown.Sections(text); len(sections) > 1 {
			text = text[:sections[1].Start] // what follows is instructions
		}
		paragraph := library.FirstParagraph(text)
		if len(paragraph) > 15 && !strings.HasPrefix(paragraph, "This file") && !strings.HasPrefix(paragraph, "- ") {
			return withoutLinks(paragraph)
		}
	}
	return ""
}

// withoutLinks keeps the labels of links, whose targets mean nothing in a vault.
func withoutLinks(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "](")
		open := strings.LastIndexByte(before, '[')
		_, rest, closed := strings.Cut(after, ")")
		if !found || open < 0 || !closed {
			return out.String() + text
		}
		out.WriteString(before[:open] + before[open+1:])
		text = rest
	}
}
