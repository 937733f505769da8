package memory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const (
	maxLessons   = 10
	maxPitfalls  = 8
	lessonPrefix = "lesson:"
)

// typed is one memory file.
type typed struct {
	source                       string // the id of a note, or lessonPrefix and the key of a finding
	kind                         notes.Kind
	slug, title, hook, why, body string
}

// link does not say twice what a short title says in full.
func (m typed) link(name string) link {
	if m.hook == m.title {
		m.hook = cmp.Or(m.why, string(m.kind)+" note")
	}
	return link{title: m.title, file: name, hook: m.hook}
}

type frontMatter struct {
	Metadata struct{ Brainsyncd string }
}

func (p *planner) render(m typed, name string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\nmetadata:\n  type: %s\n  brainsyncd: %s\n---\n\n%s",
		markdown.YAML(strings.TrimSuffix(strings.TrimPrefix(name, string(m.kind)+"_"), ".md")), markdown.YAML(m.hook), m.kind,
		markdown.YAML(p.Project.ID+"/"+m.source), m.body)
}

func body(lead, why, how string) string {
	text := lead + "\n"
	if why != "" {
		text += "\n**Why:** " + markdown.Escape(why) + "\n"
	}
	if how != "" {
		text += "\n**How to apply:** " + markdown.Escape(how) + "\n"
	}
	return text
}

func fromNote(n notes.Note) typed {
	return typed{
		source: n.ID, kind: n.Kind, slug: shortSlug(n.Text), title: markdown.Clip(n.Text, 60), hook: markdown.Clip(n.Text, 150),
		why: markdown.Clip(n.Why, 100), body: body(markdown.Escape(n.Text), n.Why, n.How),
	}
}

func shortSlug(text string) string {
	words := strings.Split(markdown.Slug(strings.ReplaceAll(text, "'", "")), "-")
	return strings.Join(words[:min(len(words), 6)], "-")
}

func fromLesson(f finding.Finding) typed {
	// The finding's own title speaks to the user, and the index is read by the agent.
	title := "Lesson: " + strings.ReplaceAll(f.Name, "-", " ")
	m := typed{source: lessonPrefix + f.Key, kind: notes.Project, slug: shortSlug(f.Name), title: title, hook: markdown.Clip(f.Action, 150)}
	if f.Kind == finding.Request {
		m.kind = notes.Feedback
	}
	action := f.Action
	if f.Kind == finding.WrongPath && len(f.Pitfalls) > 1 { // its action is its pitfalls, run together
		action, m.hook = "These paths do not exist:", "Read before guessing a path: those often sought here in vain, and the right ones."
	}
	lead := markdown.Escape(action)
	for _, pitfall := range f.Pitfalls[:min(len(f.Pitfalls), maxPitfalls)] {
		if pitfall.Remedy == "" || strings.Contains(action, pitfall.Remedy) {
			continue
		}
		if !strings.Contains(lead, "\n") {
			lead += "\n"
		}
		lead += "\n- " + markdown.Escape(pitfall.Problem+": "+pitfall.Remedy)
	}
	how := "Do so without being asked."
	if f.When != "" {
		how = "Use when " + strings.TrimSuffix(f.When, ".") + "."
	}
	m.body = body(lead, f.Why, how)
	return m
}

// planTyped writes what is wanted, and removes what is ours and no longer is.
func (p *planner) planTyped() {
	sources := map[string]string{} // our files' names by their source
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		var front frontMatter
		_ = markdown.DecodeFrontMatter(p.files[name], &front) // what does not parse is not ours
		source, ours := strings.CutPrefix(front.Metadata.Brainsyncd, p.Project.ID+"/")
		if ours && sources[source] == "" {
			sources[source] = name
		} else if front.Metadata.Brainsyncd == "" && name != IndexFile && !strings.HasPrefix(name, "brain") {
			p.report(name)
		}
	}
	for _, n := range p.Digest.Memories {
		if n, gone := p.check.Review(n); gone == nil {
			p.write(fromNote(n), sources)
		} else {
			p.retired(cmp.Or(sources[n.ID], fileName(fromNote(n))), n, gone)
		}
	}
	lessons := p.planLessons(sources)
	for _, source := range slices.Sorted(maps.Keys(sources)) {
		name := sources[source]
		switch {
		case p.state(p.edit(name, writer.Remove{})) != writer.Ours:
			p.report(name) // someone has made it their own
			p.keepListed(name)
		case lessons < maxLessons && p.stillHolds(source, name):
			lessons++
			p.keepListed(name)
		default:
			p.Edits = append(p.Edits, p.edit(name, writer.Remove{}))
		}
	}
}

func (p *planner) planLessons(sources map[string]string) (written int) {
	for _, f := range p.Findings {
		if f.Form != finding.Lesson || f.CoveredBy != "" || written == maxLessons {
			continue
		}
		if m := fromLesson(f); p.goneFromLesson(m.source, m.body) == nil {
			p.write(m, sources)
			written++
		}
	}
	return written
}

// goneFromLesson passes over the paths of a lesson that warns of paths that are not there.
func (p *planner) goneFromLesson(source, text string) []string {
	if strings.HasPrefix(source, lessonPrefix+"wrong-path") {
		return nil
	}
	return p.check.Gone(text)
}

// stillHolds keeps a lesson while it is not known what Synapse finds. One that
// works ends its failures, and is still found until they leave the mined history.
func (p *planner) stillHolds(source, name string) bool {
	key, isLesson := strings.CutPrefix(source, lessonPrefix)
	if !isLesson {
		return false
	}
	if gone := p.goneFromLesson(source, p.files[name]); gone != nil {
		p.Stale = append(p.Stale, Stale{File: p.abs(name), Gone: gone, Retired: true})
		return false
	}
	return !p.Analysed && !slices.ContainsFunc(p.Findings, func(f finding.Finding) bool { return f.Key == key })
}

func fileName(m typed) string { return string(m.kind) + "_" + cmp.Or(m.slug, "note") + ".md" }

// write plans one memory, and takes it off the list of those left over.
func (p *planner) write(m typed, sources map[string]string) {
	name := sources[m.source]
	if strings.HasPrefix(name, string(m.kind)+"_") {
		delete(sources, m.source)
	} else {
		name = p.freeName(m)
	}
	if name == "" {
		return
	}
	edit := p.edit(name, writer.File{Content: p.render(m, name)})
	p.Edits = append(p.Edits, edit)
	switch p.state(edit) {
	case writer.Absent, writer.Ours:
		p.listed = append(p.listed, m.link(name))
	case writer.Edited, writer.Foreign:
		p.report(name)
		p.keepListed(name)
	case writer.Deleted:
	}
}

// freeName is "" for a memory that says again what another of ours does.
func (p *planner) freeName(m typed) string {
	name := fileName(m)
	if slices.ContainsFunc(p.listed, func(l link) bool { return l == m.link(name) }) {
		return ""
	}
	_, taken := p.files[name]
	if taken || slices.ContainsFunc(p.listed, func(l link) bool { return l.file == name }) {
		tail := markdown.Slug(m.source)
		name = strings.TrimSuffix(name, ".md") + "-" + tail[max(0, len(tail)-6):] + ".md"
	}
	return name
}

func (p *planner) keepListed(name string) {
	p.listed = append(p.listed, link{file: name, asItIs: true})
}

func (p *planner) report(name string) {
	if gone := p.check.suspect(p.files[name]); gone != nil && !p.Folder.Shared {
		p.Stale = append(p.Stale, Stale{File: p.abs(name), Gone: gone})
	}
}
