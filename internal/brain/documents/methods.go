package documents

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/methodology"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
)

// units is a table of units, each linked to its sprint if it has one.
func (p Project) units(units []methodology.Unit) string {
	sprints := p.sprints()
	var rows [][]string
	for _, u := range units {
		name := markdown.Escape(u.Label())
		if slices.ContainsFunc(sprints, func(s methodology.Unit) bool { return s.File == u.File && s.Number == u.Number }) {
			name = p.link(sprintFile(u), u.Label())
		}
		rows = append(rows, []string{name, when(u.Status == methodology.Blocked, "blocked"), progress(u), u.Date, codes(3, u.Specs), markdown.Escape(markdown.Clip(u.Goal, 200))})
	}
	if len(rows) == 0 {
		return ""
	}
	return table([]string{units[0].Kind, "Status", "Done", "Completed", "Specs", "Goal"}, rows)
}

// byStatus adds the units that are open, then the rest, the latest first.
func (p Project) byStatus(d *Document, plan methodology.Plan) {
	only := func(statuses ...methodology.Status) []methodology.Unit {
		return slices.DeleteFunc(slices.Clone(plan.Units), func(u methodology.Unit) bool { return !slices.Contains(statuses, u.Status) })
	}
	completed := only(methodology.Completed)
	slices.Reverse(completed)
	d.section("In Progress", p.units(only(methodology.InProgress, methodology.Blocked)))
	d.section("Planned", p.units(only(methodology.Planned)))
	d.section("Completed", p.units(completed))
	d.section("Deferred", p.units(only(methodology.Deferred)))
}

func decisions(all []methodology.Decision, head ...string) string {
	var rows [][]string
	for _, c := range all {
		rows = append(rows, []string{c.Date, markdown.Escape(c.Text), markdown.Escape(c.Why), markdown.Escape(c.Scope)})
	}
	return table(head, rows)
}

func (p Project) bmad(plan methodology.Plan) []Document {
	backlog := Document{Path: "BACKLOG.md", Title: "Backlog", Type: "backlog", About: "open work, in the planned order"}
	var rows [][]string
	for _, u := range plan.Units {
		for _, item := range open(u.Items) {
			status := string(item.Status)
			if plan.Home != "" {
				status = cmp.Or(item.Detail, status) // the tracker's own word
			}
			rows = append(rows, []string{markdown.Escape(item.Text), markdown.Escape(status), markdown.Escape(u.Label())})
		}
	}
	backlog.section("Stories", table([]string{"Story", "Status", "Part of"}, rows))
	backlog.section("Bugs", list(each(p.OpenBugs(), func(n notes.Note) string { return markdown.Escape(n.Text) })))
	milestones := Document{Path: "MILESTONES.md", Title: "Milestones", Type: "milestones", About: "each epic and how far it is"}
	p.byStatus(&milestones, plan)
	return []Document{backlog, milestones}
}

func (p Project) openSpec(plan methodology.Plan) []Document {
	spec := Document{Path: "SPEC.md", Title: "Specification", Type: "spec", About: "each capability and its requirements"}
	spec.block("lead", markdown.Escape(plan.Vision.Summary))
	for _, s := range plan.Specs {
		requirements := each(s.Sections, func(s methodology.Section) string { return list(boxes(s.Items)) })
		if !s.Empty() {
			spec.section(s.Title, markdown.Escape(s.Summary), markdown.Join("\n", requirements...), source(s.File))
		}
	}
	all := slices.Clone(plan.Decisions)
	for _, c := range p.Decisions {
		all = append(all, methodology.Decision{Date: dated(c.Time), Text: c.Text, Why: c.Why})
	}
	slices.SortStableFunc(all, func(a, b methodology.Decision) int { return cmp.Compare(cmp.Or(a.Date, "9"), cmp.Or(b.Date, "9")) })
	log := Document{Path: "DECISION-LOG.md", Title: "Decision Log", Type: "decision-log", About: "the decisions of each change, by date"}
	log.block("log", decisions(all, "Date", "Decision", "Rationale", "Change"))
	status := Document{Path: "IMPLEMENTATION-STATUS.md", Title: "Implementation Status", Type: "status", About: "each change, its tasks and the specs that it touches"}
	p.byStatus(&status, plan)
	return []Document{spec, log, status}
}

func (p Project) gsd(plan methodology.Plan) []Document {
	vision := paper("PROJECT.md", "Project", "vision", plan.Vision)
	vision.section("Key Decisions", decisions(plan.Decisions, "", "Decision", "Rationale", ""))
	requirements := paper("REQUIREMENTS.md", "Requirements", "requirements", plan.Requirements)
	vision.About, requirements.About = "the vision and its limits", "what is in scope"
	contexts, contextIndex := p.papers("phases/%s-CONTEXT.md", "phase-context", plan.Contexts)
	findings, findingIndex := p.papers("phases/%s-RESEARCH.md", "phase-research", plan.Findings)
	roadmap := Document{Path: "ROADMAP.md", Title: "Roadmap", Type: "roadmap", About: "each phase and how far it is"}
	p.byStatus(&roadmap, plan)
	roadmap.section("Decisions by Phase", contextIndex)
	roadmap.section("Research by Phase", findingIndex)
	verification := Document{Path: "VERIFICATION.md", Title: "Verification", Type: "verification", About: "how each phase met its goal"}
	var rows [][]string
	for _, v := range plan.Verifications {
		rows = append(rows, []string{markdown.Escape(v.Phase), markdown.Escape(strings.ReplaceAll(v.Status, "_", " ")), markdown.Escape(v.Score), v.Date})
	}
	verification.block("results", table([]string{"Phase", "Result", "Score", "Date"}, rows))
	return slices.Concat([]Document{vision, requirements, roadmap, verification}, contexts, findings)
}

func (p Project) specKit(plan methodology.Plan, serves func(method, path string) bool) []Document {
	specs, specIndex := p.papers("SPEC/features/%s.md", "spec", plan.Specs)
	contracts, contractIndex := p.papers("SPEC/api/%s.md", "spec", plan.Contracts)
	data, dataIndex := p.papers("SPEC/data/%s.md", "spec", plan.DataModels)
	overview := paper("SPEC/overview.md", "Specification", "spec", plan.Vision)
	overview.About = "principles, features, contracts and entities"
	overview.section("Features", specIndex)
	overview.section("API Contracts", contractIndex)
	overview.section("Data Models", dataIndex)
	status := Document{Path: "IMPLEMENTATION/status.md", Title: "Implementation Status", Type: "status", About: "each feature and how far it is"}
	p.byStatus(&status, plan)
	deviations := Document{Path: "IMPLEMENTATION/deviations.md", Title: "Deviations", Type: "deviations", About: "where the work departs from the plan"}
	deviations.section("From the Constitution", decisions(plan.Deviations, "", "Deviation", "Why", "Feature"))
	deviations.section("Contracted, but Not Found in the Code", list(unserved(plan, serves)))
	return slices.Concat([]Document{overview, status, deviations}, specs, contracts, data)
}

// unserved lists what completed features promise and the code map lacks. A
// contract of which nothing is found may be that of another system, and WebSockets are not mapped.
func unserved(plan methodology.Plan, serves func(method, path string) bool) (lines []string) {
	for _, contract := range plan.Contracts {
		if !slices.ContainsFunc(plan.Units, func(u methodology.Unit) bool { return u.Name == contract.Name && u.Status == methodology.Completed }) {
			continue
		}
		for _, file := range contract.Sections {
			missing := each(file.Items, func(operation methodology.Item) string {
				method, url, _ := strings.Cut(operation.Text, " ")
				return when(!serves(method, url) && !lex.HasWord(url+" "+operation.Detail, "ws websocket"), markdown.Code(operation.Text)+" ("+markdown.Escape(contract.Title)+")")
			})
			if len(missing) < len(file.Items) {
				lines = append(lines, missing...)
			}
		}
	}
	return lines
}
