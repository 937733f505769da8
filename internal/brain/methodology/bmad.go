package methodology

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
)

// readBMAD reads version 6, which tracks stories in sprint-status.yaml, and
// version 4, in which each story's file has its status.
func readBMAD(folder *checkout.Folder, p *Plan) {
	const planning = "_bmad-output/planning-artifacts/"
	b := backlog{titles: map[string]string{}}
	for _, file := range folder.Glob(planning+"*epic*.md", planning+"epics/*.md", "_bmad-output/epics.md", "docs/epics.md", "docs/epics/*.md", "docs/prd/*epic*.md", "docs/prd.md") {
		b.readEpics(file, page{text: folder.Text(file)})
	}
	tracker := folder.Glob("_bmad-output/*/sprint-status.yaml", "_bmad-output/sprint-status.yaml", "docs/*/sprint-status.yaml", "docs/sprint-status.yaml")
	if len(tracker) > 0 {
		folder.Fault(tracker[0], b.readTracker(tracker[0], folder.Text(tracker[0])))
	} else {
		b.readStoryFiles(folder)
	}
	for _, u := range b.epics {
		if u.tally(); len(tracker) == 0 || u.File == tracker[0] {
			u.settle()
			p.Units = append(p.Units, *u)
		}
	}
	slices.SortStableFunc(p.Units, byNumber)
	for _, file := range folder.Glob(planning+"[pP][rR][dD].md", "docs/[pP][rR][dD].md") {
		p.Vision = Paper{File: file, Summary: load(folder, file).section("Executive Summary", "Vision", "Background Context", "Overview").lead()}
	}
	p.Research = studies(folder, planning+"research/*.md", "_bmad-output/analysis/research/*.md")
	switch {
	case slices.ContainsFunc(p.Units, func(u Unit) bool { return u.Status != Planned }):
		p.Stage = "implementation"
	case len(p.Units) > 0:
		p.Stage = "solutioning"
	case p.Vision.File != "":
		p.Stage = "planning"
	}
}

type backlog struct {
	epics  []*Unit
	titles map[string]string // of stories, by "epic.story"
}

func (b *backlog) epic(n string) *Unit {
	if i := slices.IndexFunc(b.epics, func(u *Unit) bool { return u.Number == number(n) }); i >= 0 {
		return b.epics[i]
	}
	b.epics = append(b.epics, &Unit{Kind: "Epic", Number: number(n)})
	return b.epics[len(b.epics)-1]
}

// story adds a story to its epic, or updates it.
func (b *backlog) story(epic, n, title, status string) {
	id := number(epic) + "." + number(n)
	item := Item{Text: id + " " + title, Status: statusOf(status), Detail: clean(status)}
	u := b.epic(epic)
	if i := slices.IndexFunc(u.Items, func(other Item) bool { return strings.HasPrefix(other.Text, id+" ") }); i >= 0 {
		u.Items[i] = item
	} else {
		u.Items = append(u.Items, item)
	}
}

func (b *backlog) readEpics(file string, p page) {
	for _, s := range p.all() {
		if match := patterns().epic.FindStringSubmatch("# " + s.heading); match != nil {
			u := b.epic(match[1])
			if title := clean(match[2]); u.Title == "" || u.Title == title {
				u.Title, u.Goal, u.File = title, cmp.Or(u.Goal, s.field("Goal", "Epic Goal"), s.lead()), file
			}
		} else if match := patterns().story.FindStringSubmatch(s.heading); match != nil {
			b.titles[number(match[1])+"."+number(match[2])] = clean(match[3])
			b.story(match[1], match[2], clean(match[3]), "")
		}
	}
}

func (b *backlog) readTracker(file, text string) error {
	var tracker struct {
		Status yaml.Node `yaml:"development_status"` // a node, as the order is that of the work
	}
	if err := yaml.Unmarshal([]byte(text), &tracker); err != nil {
		return err
	}
	for _, u := range b.epics {
		u.Items = nil // the tracker lists the stories that still count
	}
	for _, match := range patterns().epic.FindAllStringSubmatch(text, -1) { // its comments name the epics as they are numbered now
		if u, title := b.epic(match[1]), clean(match[2]); !strings.HasPrefix(title, u.Title) || u.Title == "" {
			u.Title, u.Goal = title, ""
		}
	}
	for entries := tracker.Status.Content; len(entries) >= 2; entries = entries[2:] {
		key, status := entries[0].Value, entries[1].Value
		if match := patterns().storyKey.FindStringSubmatch(key); match != nil {
			// Several planning files may each have a story of this number.
			title := b.titles[number(match[1])+"."+number(match[2])]
			if first, _, _ := strings.Cut(match[3], "-"); !strings.Contains(strings.ToLower(title), first) || title == "" {
				title = spelled(match[3])
			}
			b.story(match[1], match[2], title, status)
			b.epic(match[1]).File = file
		} else if n, isEpic := strings.CutPrefix(key, "epic-"); isEpic && !strings.Contains(n, "-") {
			b.epic(n).Status, b.epic(n).File = statusOf(status), file
		}
	}
	return nil
}

func (b *backlog) readStoryFiles(folder *checkout.Folder) {
	for _, file := range folder.Glob("docs/stories/*.md", "_bmad-output/implementation-artifacts/[0-9]*.md") {
		p := load(folder, file)
		if match := patterns().story.FindStringSubmatch(p.heading); match != nil {
			b.story(match[1], match[2], clean(match[3]), cmp.Or(p.field("Status"), p.section("Status").lead()))
			b.epic(match[1]).File = cmp.Or(b.epic(match[1]).File, file)
		}
	}
}
