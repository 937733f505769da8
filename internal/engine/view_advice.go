package engine

import (
	"context"
	"os"
	"path"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/synapse/skills"
)

const maxSkillText = 256 << 10

// Advice is a project's recommendations and skills.
type Advice struct {
	WindowDays int               `json:"window_days"`
	History    finding.Evidence  `json:"history,omitzero"`
	Findings   []finding.Finding `json:"findings,omitempty"` // those that have no skill and were not refused
	Skills     []SkillView       `json:"skills,omitempty"`
	Fault      string            `json:"fault,omitempty"` // why there is no analysis
}

// SkillView is a skill, with the finding behind it.
type SkillView struct {
	skills.Standing
	Finding finding.Finding `json:"finding"`
	Text    string          `json:"text,omitempty"` // its SKILL.md as it is now
}

// ViewAdvice is the operation of Engine.ViewAdvice.
var ViewAdvice = define("view.advice", (*Engine).ViewAdvice).repeatable()

// ViewAdvice returns the project's recommendations and skills, or nil before its first sync.
func (e *Engine) ViewAdvice(ctx context.Context, call Call, _ None) (*Advice, error) {
	p, err := e.rootedAt(call.Dir)
	if err != nil {
		return nil, err
	}
	advice, err := recall(ctx, e, call, p.ID, adviceKey, func(s summary) Advice { return s.advice })
	if advice == nil || err != nil {
		return nil, err
	}
	for i, skill := range advice.Skills {
		if len(skill.Folders) > 0 {
			advice.Skills[i].Text = skillText(p.Root, skill.Folders[0])
		}
	}
	return advice, nil
}

// skillText follows no link out of the project. A skill that is gone has no text.
func skillText(root, folder string) string {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return ""
	}
	defer dir.Close()
	text, _ := markdown.ReadIn(dir, path.Join(folder, "SKILL.md"))
	return text[:min(len(text), maxSkillText)]
}

func (j *job) advice() (Advice, error) {
	analysis, s, err := j.analysis(settings.Overrides{})
	if err != nil {
		return Advice{}, err
	}
	in, err := j.skillsInputFrom(analysis, s)
	if err != nil {
		return Advice{}, err
	}
	standings, err := skills.Standings(in)
	advice := Advice{WindowDays: analysis.WindowDays, History: analysis.History, Findings: slices.Clone(analysis.Findings)}
	for i, standing := range standings { // in the ledger's order
		view := SkillView{Standing: standing, Finding: in.Ledger.Skills[i].Finding}
		at := slices.IndexFunc(advice.Findings, func(f finding.Finding) bool { return f.Key == view.Finding.Key || f.Name == view.Name })
		if at >= 0 && standing.State != skills.Retired {
			view.Finding = advice.Findings[at]
			advice.Findings = slices.Delete(advice.Findings, at, at+1)
		}
		advice.Skills = append(advice.Skills, view)
	}
	advice.Findings = slices.DeleteFunc(advice.Findings, in.Ledger.Refuses)
	return advice, err
}
