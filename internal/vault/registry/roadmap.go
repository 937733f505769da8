package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// phase is what the project is doing, or did last.
func (p *planner) phase() string {
	if active := p.Digest.Active; active != nil {
		return active.Text
	}
	if last := p.Digest.LastShipped(); last != nil {
		return p.Say("Shipped: ", "Entregue: ") + last.Title
	}
	return ""
}

// nextSteps are the agent's open steps, then the project's next tasks.
func (p *planner) nextSteps() []string {
	var steps []string
	if active := p.Digest.Active; active != nil {
		steps = slices.Clone(active.Steps[:min(2, len(active.Steps))])
	}
	for _, task := range p.Digest.Next {
		steps = append(steps, task.Text)
	}
	return steps
}

func (p *planner) nextStep() string { return cmp.Or(p.nextSteps()...) }

func bulleted(items ...string) string {
	var list strings.Builder
	for _, item := range items {
		if item != "" {
			list.WriteString("- " + markdown.Escape(item) + "\n")
		}
	}
	return list.String()
}

func (p *planner) planRoadmap() {
	backlog := ""
	for _, b := range p.Digest.Backlog {
		if b.Open > 0 {
			backlog += fmt.Sprintf(p.Say("- %s: %d open, %d done\n", "- %s: %d em aberto, %d concluído(s)\n"), markdown.Code(b.File), b.Open, b.Done)
		}
	}
	roadmap := p.path(roadmapFile)
	p.keep(roadmap, "phase", bulleted(p.phase()), writer.Under(p.Say("## Current Phase", "## Fase Atual")))
	p.keep(roadmap, "next", bulleted(p.nextSteps()...), writer.Under(p.Say("## Next Phases", "## Próximas Fases")))
	p.keep(roadmap, "backlog", backlog, writer.Under("## Backlog"))
	if p.Dialect == vault.Portuguese {
		p.planState()
	}
}

// planState fills state.md, unless the user keeps its fields.
func (p *planner) planState() {
	state := vault.Labelled("Fase", p.phase()) + vault.Labelled("Próximo passo", p.nextStep())
	if active := p.Digest.Active; active != nil {
		if check := active.Check; check != nil && check.Failed {
			state += "**Bloqueio:** " + markdown.Code(check.Command) + " falhando\n"
		}
		if active.Branch != "" {
			state += "**Branch ativa:** " + markdown.Code(active.Branch) + "\n"
		}
	}
	if path := p.path(stateFile); !strings.Contains(p.theirs(path, "state"), "**Fase:**") {
		p.keep(path, "state", state, nil)
	}
}

// theirs is a file without our block.
func (p *planner) theirs(path, key string) string {
	text := p.read(path)
	span, _ := writer.Block(key, "").Find(text)
	return text[:span.Start] + text[span.End:]
}
