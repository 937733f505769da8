package documents

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/methodology"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// progress is "3 of 8", or "" for a unit without tasks.
func progress(u methodology.Unit) string {
	return when(u.Total > 0, fmt.Sprintf("%d of %d", u.Done, u.Total))
}

// standing sums a plan up in a line.
func standing(p methodology.Plan) string {
	done := 0
	for _, u := range p.Units {
		if u.Status == methodology.Completed {
			done++
		}
	}
	if len(p.Units) == 0 || p.Home == "" {
		return ""
	}
	return fmt.Sprintf("%s: %d of %s completed (%d%%)", p.Method, done, markdown.Count(len(p.Units), strings.ToLower(p.Units[0].Kind)), 100*done/len(p.Units))
}

func open(items []methodology.Item) []methodology.Item {
	return slices.DeleteFunc(slices.Clone(items), func(i methodology.Item) bool {
		return i.Status == methodology.Completed || i.Status == methodology.Deferred
	})
}

// boxes words tasks, with their status where a box does not tell it.
func boxes(items []methodology.Item) []string {
	return each(items, func(i methodology.Item) string {
		switch text := markdown.Escape(i.Text); i.Status {
		case "":
			return markdown.Join(": ", text, markdown.Escape(i.Detail))
		case methodology.Completed:
			return "[x] " + text
		case methodology.Planned:
			return "[ ] " + text
		default:
			return "[ ] " + text + " (" + string(i.Status) + ")"
		}
	})
}

// sprints are the team's own or, without any, the numbered units that have been taken up.
func (p Project) sprints() []methodology.Unit {
	units := p.Sprints
	for _, plan := range p.Plans {
		if current := plan.Current(); len(units) == 0 {
			units = slices.DeleteFunc(slices.Clone(plan.Units), func(u methodology.Unit) bool {
				return u.Number == "" || u.Total == 0 || len(u.Items) == 0 && u.Goal == "" || u.Status == methodology.Planned && (current == nil || u.Label() != current.Label())
			})
		}
	}
	return slices.CompactFunc(slices.Clone(units), func(a, b methodology.Unit) bool { return a.Number == b.Number })
}

func sprintFile(u methodology.Unit) string { return "sprints/sprint-" + u.Number + ".md" }

func source(file string) string { return labelled("Source", markdown.Code(file)) }

// paper words what one file of a plan says.
func paper(file, title, kind string, p methodology.Paper) Document {
	d := Document{Path: file, Title: title, Type: kind}
	if p.Empty() {
		return d
	}
	d.block("lead", markdown.Escape(p.Summary), source(p.File))
	for _, s := range p.Sections {
		d.section(s.Title, markdown.Escape(s.Text), list(first(60, boxes(s.Items))))
	}
	return d
}

// papers words a folder of them, and lists those that say something.
func (f Folder) papers(pattern, kind string, all []methodology.Paper) (docs []Document, index string) {
	var links []string
	for _, p := range all {
		file := fmt.Sprintf(pattern, markdown.FileName(p.Name))
		if !p.Empty() && !slices.ContainsFunc(docs, func(d Document) bool { return strings.EqualFold(d.Path, file) }) {
			docs, links = append(docs, paper(file, p.Title, kind, p)), append(links, f.link(file, p.Title))
		}
	}
	return docs, list(links)
}

// Planning words METHODOLOGY.md, each method's own documents, the sprints and the research.
func (p Project) Planning(serves func(method, path string) bool) []Document {
	about := Document{Path: "METHODOLOGY.md", Title: "Methodology", Type: "methodology", About: "how the work is planned", Properties: p.properties()}
	var docs []Document
	research := p.Research
	for _, plan := range p.Plans {
		own := map[methodology.Method]func(methodology.Plan) []Document{
			methodology.BMAD: p.bmad, methodology.OpenSpec: p.openSpec, methodology.GSD: p.gsd,
			methodology.SpecKit: func(plan methodology.Plan) []Document { return p.specKit(plan, serves) },
		}[plan.Method](plan)
		docs, research = append(docs, own...), append(slices.Clip(research), plan.Research...)
		inHand := ""
		if u := plan.Current(); u != nil && plan.Home != "" {
			inHand = markdown.Escape(u.Label()) + around(" (", progress(*u), " done)")
		}
		_, completed, _ := strings.Cut(standing(plan), ": ")
		about.section(string(plan.Method),
			cmp.Or(around("The plans are read from ", markdown.Code(around("", plan.Home, "/")), "."), "Chosen for this project. The repository holds none of its files, so the documents follow the task lists and notes."),
			markdown.Join("\n", labelled("Stage", plan.Stage), labelled("In hand", inHand), labelled("Progress", completed)),
			list(each(own, func(d Document) string {
				return when(d.About != "" && !d.Empty(), p.link(d.Path, d.Title)+": "+d.About)
			})))
	}
	for _, u := range p.sprints() {
		d := Document{Path: sprintFile(u), Title: u.Label(), Type: "sprint"}
		d.block("lead", markdown.Join("\n", labelled("Goal", markdown.Escape(u.Goal)), labelled("Status", markdown.Join(", ", string(u.Status), u.Date, around("", progress(u), " done"))), source(u.File)))
		d.section("Tasks", list(first(60, boxes(u.Items))))
		docs = append(docs, d)
	}
	studies, index := p.papers("research/%s.md", "research", research)
	if len(p.Plans) == 0 {
		for i := range studies {
			studies[i].About = markdown.Escape(studies[i].Title)
		}
	} else {
		about.section("Research", index)
	}
	return slices.Concat([]Document{about}, docs, studies)
}
