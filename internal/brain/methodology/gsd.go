package methodology

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
)

const planning = ".planning/"

// readGSD reads the roadmap, and each phase's folder, in which a plan is done once it has a summary.
func readGSD(folder *checkout.Folder, p *Plan) {
	readRoadmap(load(folder, planning+"ROADMAP.md"), p)
	for _, dir := range folder.Glob(planning+"milestones/*-phases/[0-9]*", planning+"phases/[0-9]*") {
		readPhase(folder, dir, p)
	}
	for i := range p.Units {
		if u := &p.Units[i]; len(u.Items) > 0 { // else the roadmap's own count stands
			u.Done, u.Total = 0, 0
			u.tally()
		}
		p.Units[i].settle()
	}
	slices.SortStableFunc(p.Units, byNumber)

	project := load(folder, planning+"PROJECT.md")
	p.Vision = Paper{File: planning + "PROJECT.md", Summary: cmp.Or(project.section("What This Is").lead(), project.lead())}
	for _, title := range []string{"Core Value", "Constraints", "Out of Scope"} {
		s := project.section(title)
		p.Vision.add(Section{title, s.lead(), s.items()})
	}
	for _, row := range project.section("Key Decisions").rows(2) {
		p.Decisions = append(p.Decisions, Decision{Text: row[0], Why: row[1], File: p.Vision.File})
	}
	p.Requirements.File = planning + "REQUIREMENTS.md"
	scopes := load(folder, p.Requirements.File).children()
	if len(scopes) == 0 { // it is archived with each milestone
		p.Requirements.File, scopes = p.Vision.File, project.section("Requirements").children()
	}
	for _, s := range scopes {
		p.Requirements.add(Section{Title: clean(s.heading), Items: s.items()})
	}
	for _, item := range load(folder, planning+"STATE.md").section("Blockers").items() {
		if item.Status != Completed && !strings.HasPrefix(item.Text, "~~") {
			p.Blockers = append(p.Blockers, item.Text)
		}
	}
	p.Research = studies(folder, planning+"research/*.md")
	p.Stage = gsdStage(p)
}

func gsdStage(p *Plan) string {
	switch u := p.Current(); {
	case len(p.Units) == 0:
		return "new-project"
	case u == nil:
		return ""
	case u.Total > 0 && u.Name != "":
		return "execute-phase"
	case slices.ContainsFunc(p.Contexts, func(c Paper) bool { return c.Title == u.Label() }):
		return "plan-phase"
	}
	return "discuss-phase"
}

func (p *Plan) phase(n string) *Unit {
	i := slices.IndexFunc(p.Units, func(u Unit) bool { return u.Number == number(n) })
	if i < 0 {
		i, p.Units = len(p.Units), append(p.Units, Unit{Kind: "Phase", Number: number(n), File: planning + "ROADMAP.md"})
	}
	return &p.Units[i]
}

// readRoadmap joins what the checklist, the sections and the table say of each phase.
func readRoadmap(roadmap page, p *Plan) {
	for _, item := range roadmap.items() {
		if match := patterns().phase.FindStringSubmatch(item.Text); match != nil && item.Status != "" {
			u := p.phase(match[1])
			title, goal, _ := strings.Cut(match[2], " - ")
			if u.Status = item.Status; u.Status == Completed {
				u.Date = dateIn(match[2])
			}
			u.Title, u.Goal = withoutProgress(title), withoutProgress(goal)
			u.readCount(match[2])
		}
	}
	for _, s := range roadmap.all() {
		if match := patterns().phase.FindStringSubmatch(s.heading); match != nil {
			u := p.phase(match[1])
			u.Title, u.Goal = withoutProgress(clean(match[2])), cmp.Or(s.field("Goal"), u.Goal)
			u.Items = slices.DeleteFunc(s.items(), func(item Item) bool { return item.Status == "" || !strings.Contains(item.Text, match[1]+"-") })
		}
	}
	for _, row := range roadmap.section("Progress").rows(2) {
		n, _, _ := strings.Cut(strings.TrimPrefix(row[0], "Phase "), " ")
		if !slices.ContainsFunc(p.Units, func(u Unit) bool { return u.Number == number(strings.TrimRight(n, ".:")) }) {
			continue
		}
		u := p.phase(strings.TrimRight(n, ".:"))
		for _, cell := range row[1:] {
			if status := statusOf(cell); status != Planned && u.Status != Completed {
				u.Status = status
			}
			u.Date = cmp.Or(u.Date, dateIn(cell))
			u.readCount(cell)
		}
	}
}

// readCount takes a phase's progress from "3/4" or "(3/4 plans)".
func (u *Unit) readCount(text string) {
	if match := patterns().count.FindStringSubmatch(text); match != nil {
		u.Done, _ = strconv.Atoi(match[1] + match[3])
		u.Total, _ = strconv.Atoi(match[2] + match[4])
	}
}

// withoutProgress drops a tail such as "(3/3 plans) — completed 2026-03-24".
func withoutProgress(text string) string {
	if i := strings.LastIndex(text, " ("); i >= 0 && strings.Contains(text[i:], " plan") {
		text = text[:i]
	}
	for _, tail := range []string{" — completed", " (completed", " - completed"} {
		text, _, _ = strings.Cut(text, tail)
	}
	return text
}

func readPhase(folder *checkout.Folder, dir string, p *Plan) {
	n, slug, _ := strings.Cut(path.Base(dir), "-")
	if strings.HasPrefix(n, "999") { // where ideas are parked
		return
	}
	u := p.phase(n)
	u.Name, u.Title = path.Base(dir), cmp.Or(u.Title, spelled(slug))
	if strings.Contains(dir, "/milestones/") {
		u.Status = Completed
	}
	for _, file := range folder.Glob(dir + "/*PLAN.md") {
		id := strings.TrimSuffix(path.Base(file), "-PLAN.md")
		i := slices.IndexFunc(u.Items, func(item Item) bool { return strings.HasPrefix(item.Text, id) })
		if i < 0 {
			_, objective, _ := strings.Cut(folder.Text(file), "<objective>")
			i, u.Items = len(u.Items), append(u.Items, Item{Text: strings.TrimSuffix(id+": "+page{text: objective}.lead(), ": "), Status: Planned})
		}
		if u.Status == Completed || folder.Has(strings.TrimSuffix(file, "PLAN.md")+"SUMMARY.md") {
			u.Items[i].Status = Completed
		}
	}
	for _, file := range folder.Glob(dir + "/*CONTEXT.md") {
		text := load(folder, file)
		context := Paper{Name: n, Title: u.Label(), File: file, Summary: text.section("Phase Boundary").lead()}
		for _, s := range text.section("Implementation Decisions").children() {
			context.add(Section{Title: clean(s.heading), Items: s.items()})
		}
		p.Contexts = append(p.Contexts, context)
	}
	for _, file := range folder.Glob(dir + "/*RESEARCH.md") {
		found := study(folder, file, n)
		found.Title = u.Label()
		p.Findings = append(p.Findings, found)
	}
	for _, file := range folder.Glob(dir + "/*VERIFICATION.md") {
		front, _ := markdown.SplitFrontMatter(folder.Text(file))
		if status := clean(vault.Property(front, "status")); status != "" {
			p.Verifications = append(p.Verifications, Verification{u.Label(), dateIn(vault.Property(front, "verified")), status, clean(vault.Property(front, "score"))})
		}
	}
}
