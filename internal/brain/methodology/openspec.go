package methodology

import (
	"cmp"
	"path"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
)

// readOpenSpec reads the specs, which say what is built, and the changes, open and archived.
func readOpenSpec(folder *checkout.Folder, p *Plan) {
	const specs, changes = "openspec/specs/", "openspec/changes/"
	p.Vision = Paper{File: "openspec/project.md"}
	p.Vision.Summary = load(folder, p.Vision.File).section("Purpose").lead()
	for _, file := range folder.Glob(specs+"*/spec.md", specs+"*/*/spec.md") {
		text, name := load(folder, file), strings.TrimPrefix(path.Dir(file), specs)
		spec := Paper{Name: name, Title: name, File: file, Summary: text.section("Purpose").lead()}
		requirements := Section{Title: "Requirements"}
		for _, s := range text.all() {
			if title, ok := strings.CutPrefix(s.heading, "Requirement:"); ok && clean(title) != "" {
				requirements.Items = append(requirements.Items, Item{Text: clean(title), Detail: s.lead()})
			}
		}
		spec.add(requirements)
		p.Specs = append(p.Specs, spec)
	}
	for _, file := range folder.Glob(changes+"archive/*/proposal.md", changes+"*/proposal.md") {
		dir := path.Dir(file)
		proposal := load(folder, file)
		u := Unit{Kind: "Change", Name: path.Base(dir), File: file, Goal: cmp.Or(proposal.section("Why", "Summary", "Intent").lead(), proposal.lead())}
		if strings.HasPrefix(dir, changes+"archive/") {
			u.Status, u.Date = Completed, dateIn(u.Name)
			u.Name = strings.TrimPrefix(u.Name, u.Date+"-")
		}
		u.Title = spelled(u.Name)
		for _, delta := range folder.Glob(dir+"/specs/*/spec.md", dir+"/specs/*/*/spec.md") {
			u.Specs = append(u.Specs, strings.TrimPrefix(path.Dir(delta), dir+"/specs/"))
		}
		p.Units = append(p.Units, withTasks(folder, u, dir+"/tasks.md"))
		date := cmp.Or(u.Date, dateIn(folder.Text(dir+"/.openspec.yaml")))
		for _, s := range load(folder, dir+"/design.md").section("Decisions", "Key Decisions", "Architecture Decisions", "Design Decisions").children() {
			text, why := clean(patterns().ordinal.ReplaceAllString(s.heading, "")), cmp.Or(s.field("Rationale", "Why"), s.gist())
			if why != "" || strings.Count(text, " ") >= 3 { // a bare topic decides nothing
				p.Decisions = append(p.Decisions, Decision{date, cmp.Or(s.decision(), text), why, u.Title, dir + "/design.md"})
			}
		}
	}
	p.Research = studies(folder, "openspec/explorations/*.md")
	if u := p.Current(); u != nil {
		p.Stage = map[Status]string{Planned: "propose", InProgress: "apply"}[u.Status]
	}
}
