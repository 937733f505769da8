package registry

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const (
	lastUpdate    = "Last Update"
	earlierUpdate = "Earlier Update"
	updateKey     = "last-update"
	maxItems      = 8 // in one section
)

// planCurrentState puts the session at the top of current-state.md. It replaces
// only an update that brainsyncd wrote and nobody changed. Any other stays below
// as an earlier one, and a later one stays on top.
func (p *planner) planCurrentState() {
	day, kind := p.date(p.noted.time), "session"
	for _, w := range slices.Concat(p.units(), p.Work) {
		if w.Date >= day {
			day, kind = w.Date, w.Type
		}
	}
	heading := "## " + lastUpdate + ": " + day + " (" + kind + " — " + markdown.Escape(p.Project.Name) + ")\n"
	sections, ownRow, dialect := p.sections(day), p.portfolioRow(), p.Vault.Dialect
	p.add(p.Vault.Merge(vault.CurrentState, vault.StateSeed(p.date(p.Now)), func(text string, lineEnds func(string) string) string {
		if updatedOn(text) > day {
			return text
		}
		body := heading
		if dialect != vault.HSEOS {
			body += "\n### " + dialect.Say("Active Projects", "Projetos Ativos") + "\n\n" + portfolio(dialect, text, ownRow)
		}
		block := writer.Block(updateKey, body+sections+"\n")
		span, found := block.Find(text)
		if found && block.Adopt(markdown.LF(text[span.Start:span.End])) {
			return demote(text[:span.Start]) + lineEnds(block.Text) + demote(text[span.End:])
		}
		text = demote(text)
		at := top(text)
		if at == len(text) {
			return text + lineEnds(vault.Gap(text)+block.Text)
		}
		return text[:at] + lineEnds(vault.Gap(text[:at])+block.Text+"\n") + text[at:]
	}))
}

// updatedOn is the date of the file's last update, or "".
func updatedOn(text string) string {
	for _, section := range markdown.Sections(text) {
		if rest, ok := strings.CutPrefix(section.Title, lastUpdate+":"); ok {
			if day, ok := markdown.ParseDay(rest); ok {
				return vault.Date(day)
			}
		}
	}
	return ""
}

// demote renames the headings of other updates, and drops the markers from
// one of ours that someone has made their own.
func demote(text string) string {
	var out strings.Builder
	at := 0
	for line := range markdown.Lines(text) {
		switch {
		case line.Kind == markdown.Comment && strings.Contains(line.Text, "brainsyncd:"+updateKey) && strings.HasSuffix(line.Text, "-->"):
			out.WriteString(text[at:line.Start])
			at = line.End
		case line.Kind == markdown.Prose && strings.HasPrefix(line.Text, "## "+lastUpdate):
			out.WriteString(text[at:line.Start] + "## " + earlierUpdate)
			at = line.Start + len("## "+lastUpdate)
		}
	}
	return out.String() + text[at:]
}

// top is where an update goes: before the first section, and before the rule
// that opens an HSEOS block.
func top(text string) int {
	for _, section := range markdown.Sections(text) {
		if section.Level == 1 {
			continue
		}
		_, body := markdown.SplitFrontMatter(text[:section.Start])
		if above := strings.TrimRight(body, "\r\n"); strings.HasSuffix("\n"+above, "\n---") {
			return section.Start - len(body) + len(above) - len("---")
		}
		return section.Start
	}
	return len(text)
}

func (p *planner) sections(day string) string {
	var done, decided, open []string
	for _, w := range slices.Backward(p.units()) {
		if w.Date == day && !slices.Contains(done, w.Description) {
			done = append(done, w.Description)
		}
	}
	for _, n := range slices.Backward(p.Notes) {
		if n.Kind == notes.Decision && n.Withdrawn.IsZero() && p.date(n.Time) == day {
			decided = append(decided, notes.Untagged(n.Text))
		}
	}
	for _, bug := range p.Digest.OpenBugs() {
		open = append(open, bug.Text)
	}
	if active := p.Digest.Active; active != nil && active.Check != nil && active.Check.Failed {
		open = append(open, "`"+active.Check.Command+"` "+p.Vault.Say("is failing", "está falhando"))
	}
	list := func(title string, items ...string) string {
		if text := bulleted(items[:min(len(items), maxItems)]...); text != "" {
			return "\n### " + title + "\n\n" + text
		}
		return ""
	}
	text := list("What Was Done", done...) + list("Decisions Made", decided...)
	if p.Vault.Dialect == vault.HSEOS {
		if decided == nil {
			text += "\n### Decisions Made\n\nNenhuma decisão estratégica nesta sessão.\n"
		}
		if phase := p.phase(); phase != "" {
			text += list("Current Phase", p.Project.Name+" — "+phase)
		}
	}
	return text + list("Next Steps", p.nextSteps()...) + list("Open Questions", open...)
}

func (p *planner) portfolioRow() []string {
	cell := func(text string) string { return markdown.Cell(cmp.Or(markdown.Clip(text, 100), "—")) }
	return []string{cell(p.Project.Name), cell(p.phase()), cell(p.nextStep())}
}

// portfolio is the table of all projects: this one's row, and the others' as they were.
func portfolio(dialect vault.Dialect, text string, own []string) string {
	rows := dialect.Say("| Project | Phase | Next Step |", "| Projeto | Fase | Próximo Passo |") + "\n|---|---|---|\n" + row(own...)
	section, _ := markdown.FindSection(text, "Active Projects", "Projetos Ativos")
	before, _ := findTable(text[section.Body:section.End], func(t table) bool { return len(t.columns) == len(own) })
	for _, line := range before.rows {
		name := markdown.Cells(line.Text)[0]
		if _, label, linked := strings.Cut(name, `\|`); linked && strings.HasPrefix(name, "[[") {
			name = label
		}
		if markdown.Slug(name) != markdown.Slug(own[0]) {
			rows += line.Text + "\n"
		}
	}
	return rows
}
