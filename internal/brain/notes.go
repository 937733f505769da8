package brain

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/documents"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// blockPrefix tells a brain's blocks from those that other features put in a note.
const blockPrefix = "brain."

// planNotes writes each document as blocks, so that what a person puts between
// them, or in one of them, holds up none of the others.
func (p *planner) planNotes(docs []documents.Document) {
	planned := map[string]bool{}
	for _, d := range docs {
		planned[d.Path] = true
		p.alive[d.Path] = !d.Empty() && p.deletedBlock(d) == nil
	}
	for _, file := range slices.Sorted(maps.Keys(p.present)) {
		if !planned[file] && vault.IsNote(file) && !vault.In(file, "changelog") {
			docs = append(docs, documents.Document{Path: file}) // its source may be gone
		}
	}
	links := regexp.MustCompile(`(?m)(^- |!)?\[\[` + regexp.QuoteMeta(p.Folder) + `/([^|\]\\]+)(?:\\?\|([^\]]*))?\]\]`)
	for _, d := range docs {
		if deleted := p.deletedBlock(d); deleted != nil {
			p.add(d.Path, *deleted) // held, so that status names the file
			continue
		}
		d.Blocks = slices.Clone(d.Blocks)
		for i, b := range d.Blocks {
			d.Blocks[i].Body = p.withoutDeadLinks(b.Body, links)
		}
		p.planNote(d)
	}
}

// deletedBlock finds proof that a missing note was written once. A new block must not bring it back.
func (p *planner) deletedBlock(d documents.Document) *writer.Part {
	if p.present[d.Path] || p.Rebuild {
		return nil
	}
	for _, b := range d.Blocks {
		part := writer.Block(blockPrefix+b.Key, b.Body)
		if part.Create = true; b.Body != "" && p.state(d.Path, part) == writer.Deleted {
			return &part
		}
	}
	return nil
}

// withoutDeadLinks drops an embed or a list item that leads to no file, and makes text of any other such link.
func (p *planner) withoutDeadLinks(body string, links *regexp.Regexp) string {
	if !strings.Contains(body, "[[") {
		return body
	}
	var out strings.Builder
	for line := range strings.Lines(body) {
		for _, match := range links.FindAllStringSubmatch(line, -1) {
			switch {
			case p.alive[match[2]] || p.alive[match[2]+".md"]:
			case match[1] != "":
				line = ""
			default:
				line = strings.Replace(line, match[0], markdown.Escape(match[3]), 1)
			}
		}
		out.WriteString(line)
	}
	if body = strings.TrimSpace(out.String()); strings.HasPrefix(body, "#") && !strings.Contains(body, "\n") {
		return "" // only its heading is left
	}
	return body
}

func (p *planner) planNote(d documents.Document) {
	text := ""
	if p.present[d.Path] {
		var err error
		if text, err = p.read(d.Path); err != nil {
			p.faults = append(p.faults, err)
			return
		}
	}
	standing := blocksIn(text)
	if d.Empty() && len(standing) == 0 {
		return
	}
	if d.Empty() {
		for _, name := range changingProperties {
			p.planProperty(d.Path, name, "")
		}
	}
	wanted := map[string]bool{}
	for i, b := range d.Blocks {
		part := writer.Block(blockPrefix+b.Key, b.Body)
		part.Create, part.Seed, part.Main, part.Insert = true, p.seed(d.Title, d.Type, ""), p.Rebuild, before(d.Blocks[i+1:], standing)
		part.Claim = part.Adopt // an intact block is ours, whichever machine wrote it last
		if _, stands := standing[b.Key]; b.Body != "" || stands {
			p.add(d.Path, part)
		}
		wanted[b.Key] = true
	}
	for _, key := range slices.Sorted(maps.Keys(standing)) {
		if !wanted[key] && !strings.HasPrefix(key, documents.EntryPrefix) {
			p.add(d.Path, writer.Block(blockPrefix+key, ""))
		}
	}
	for _, property := range d.Properties {
		if front, _ := markdown.SplitFrontMatter(text); !d.Empty() && (front != "" || !p.present[d.Path]) {
			p.planProperty(d.Path, property[0], property[1])
		}
	}
}

// blocksIn finds where each of a brain's blocks starts.
func blocksIn(text string) map[string]int {
	starts := map[string]int{}
	for line := range markdown.Lines(text) {
		if name, ours := strings.CutPrefix(line.Text, "<!-- brainsyncd:"+blockPrefix); ours && line.Kind == markdown.Comment {
			if key, err := url.PathUnescape(strings.TrimSuffix(name, " -->")); err == nil {
				starts[key] = line.Start
			}
		}
	}
	return starts
}

// before puts a new block ahead of the first that is to follow it, so that a
// person's text stays with the block above it.
func before(following []documents.Block, standing map[string]int) func(string) writer.Spot {
	return func(text string) writer.Spot {
		for _, b := range following {
			if _, stands := standing[b.Key]; stands && b.Body != "" {
				if at, found := blocksIn(text)[b.Key]; found {
					return writer.Spot{At: at, After: "\n"}
				}
			}
		}
		return writer.AtEnd(text)
	}
}

var changingProperties = []string{"methodology", "lastSession", "currentPhase", "currentSprint"}

// planProperty keeps one line of front matter, unless a person has set it.
func (p *planner) planProperty(file, name, value string) {
	part := writer.Part{
		Key: blockPrefix + "property." + name, Main: p.Rebuild,
		Find: func(text string) (writer.Span, bool) {
			for line := range markdown.Lines(text) {
				if line.Kind == markdown.FrontMatter && strings.HasPrefix(line.Text, name+":") {
					return writer.Span{Start: line.Start, End: line.End}, true
				}
			}
			return writer.Span{}, false
		},
		Insert: func(text string) (closing writer.Spot) {
			for line := range markdown.Lines(text) {
				if line.Kind != markdown.FrontMatter {
					break
				}
				closing.At = line.Start
			}
			return closing
		},
	}
	if _, isDate := markdown.ParseDay(value); isDate && name == "lastSession" {
		part.Text = name + ": " + value
	} else if value != "" {
		part.Text = vault.Field(name, value)
	}
	if state := p.state(file, part); state == writer.Ours || state == writer.Absent {
		p.add(file, part)
	}
}
