package methodology

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// study reads research: its summary, and what it decides or recommends.
func study(folder *checkout.Folder, file, name string) Paper {
	p := load(folder, file)
	paper := Paper{Name: name, Title: cmp.Or(clean(p.heading), spelled(name)), File: file}
	paper.Summary = cmp.Or(p.section("Summary", "Executive Summary", "Overview", "Research Overview", "Conclusion").lead(), p.lead())
	decided, topics := Section{Title: "Decisions"}, []string{}
	if advice := p.field("Primary recommendation", "Recommendation"); advice != "" {
		decided.Items = append(decided.Items, Item{Text: advice})
	}
	for _, s := range p.all() {
		topic := clean(patterns().ordinal.ReplaceAllString(s.heading, ""))
		if decision := s.decision(); decision != "" {
			decided.Items = append(decided.Items, Item{Text: topic, Detail: decision})
		} else if strings.HasPrefix(strings.ToLower(s.heading), "decision: ") && topic != "" {
			decided.Items = append(decided.Items, Item{Text: topic})
		} else if topic != "" && len(s.children()) == 0 && len(topics) < 12 {
			topics = append(topics, topic)
		}
	}
	if paper.add(decided); paper.Empty() {
		paper.add(Section{Title: "Topics", Text: strings.Join(topics, "; ")})
	}
	return paper
}

// add takes a section that says something.
func (p *Paper) add(s Section) {
	if s.Text != "" || len(s.Items) > 0 {
		p.Sections = append(p.Sections, s)
	}
}

// Empty reports whether a paper says nothing.
func (p Paper) Empty() bool { return p.Summary == "" && len(p.Sections) == 0 }

func studies(folder *checkout.Folder, globs ...string) (papers []Paper) {
	for _, file := range folder.Glob(globs...) {
		papers = append(papers, study(folder, file, lex.FileStem(file)))
	}
	return papers
}

// sprints reads the sprint files that a team keeps by hand.
func sprints(folder *checkout.Folder) (units []Unit) {
	for _, file := range folder.Glob("sprints/*.md", "docs/sprints/*.md", "docs/[sS]print*.md") {
		name, isSprint := strings.CutPrefix(markdown.Slug(lex.FileStem(file)), "sprint")
		digits, _, _ := strings.Cut(strings.TrimPrefix(name, "-"), "-")
		if p := load(folder, file); isSprint && digits != "" && strings.Trim(digits, "0123456789") == "" {
			u := Unit{Kind: "Sprint", Number: number(digits), Goal: cmp.Or(p.field("Goal", "Sprint goal"), p.section("Goal", "Sprint goal").lead()), File: file}
			if strings.Contains(p.heading, ": ") {
				u.Title = p.title()
			}
			if u = withTasks(folder, u, file); u.Total > 0 {
				units = append(units, u)
			}
		}
	}
	slices.SortStableFunc(units, byNumber)
	return units
}

// decision is what a section decides itself, in a line or under a heading of that name.
func (p page) decision() string {
	switch below := p.children(); {
	case len(below) == 0:
		return p.field("Decision")
	case markdown.Slug(below[0].heading) == "decision":
		return below[0].lead()
	}
	return ""
}

// Introduction is the sentence or two with which a README says what the project is, or "".
func Introduction(folder *checkout.Folder, readme string) string {
	text := folder.Text(readme)
	for _, s := range markdown.Sections(text) {
		if s.Level == 2 && !strings.HasPrefix(s.Title, "About ") && !s.Is("About", "Overview", "Intro", "Introduction", "Description") {
			text = text[:s.Start]
			break
		}
	}
	_, text = markdown.SplitFrontMatter(text)
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if level, _ := markdown.Heading(paragraph); level > 0 {
			_, paragraph, _ = strings.Cut(paragraph, "\n")
		}
		lead := page{text: paragraph}.lead()
		if strings.Count(lead, " ") >= 7 && !strings.ContainsAny(lead, "<|·•") && !strings.Contains(paragraph, "![") {
			return lead
		}
	}
	return ""
}
