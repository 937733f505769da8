package skills

import (
	"fmt"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// GenerateOne makes the named finding's skill, whatever its priority.
func GenerateOne(in Input, name string) (*Plan, error) {
	p := newPlan(in)
	if i := p.ledger.index(name); i >= 0 && p.ledger.Skills[i].State.InUse() {
		if err := p.tend(&p.ledger.Skills[i], p.match()[i]); err != nil || p.ledger.Skills[i].State.InUse() {
			return p, err
		}
	}
	f, err := p.named(name)
	if err != nil {
		return nil, err
	}
	why, err := p.obstacle(f, true)
	if why != "" {
		return nil, fmt.Errorf("%s %s", name, why)
	}
	p.make(f, true)
	return p, err
}

// Dismiss removes a skill, unless a person has edited it, and keeps it or a
// finding that has no skill yet from being made again.
func Dismiss(in Input, name string) (*Plan, error) {
	p := newPlan(in)
	if p.ledger.index(name) < 0 {
		f, err := p.named(name)
		if err != nil {
			return nil, err
		}
		p.ledger.Skills = append(p.ledger.Skills, Skill{Name: name, Finding: f})
	}
	s := &p.ledger.Skills[p.ledger.index(name)]
	state, err := p.stateOnDisk(*s)
	switch {
	case err != nil || s.State.Refused():
	case state == Edited:
		s.Files = nil
		p.end(s, Dismissed, "its files were edited, so they stay")
	default:
		p.end(s, Dismissed, "")
	}
	return p, err
}

// Restore forgets that a skill was deleted or dismissed, and returns the
// folders that the writer must take back.
func Restore(in Input, name string) (Ledger, []writer.Target, error) {
	p := newPlan(in)
	i := p.ledger.index(name)
	if i < 0 || !p.ledger.Skills[i].State.Refused() {
		return Ledger{}, nil, fmt.Errorf("no deleted or dismissed skill is named %q; `brainsyncd skills` lists them", name)
	}
	p.ledger.Skills = slices.Delete(p.ledger.Skills, i, i+1)
	var folders []writer.Target
	for _, folder := range p.folders(name) {
		if !exists(in.Files, folder) { // what is there is a person's
			folders = append(folders, writer.InProject(in.Project, folder))
		}
	}
	return p.ledger, folders, nil
}

func (p *Plan) named(name string) (finding.Finding, error) {
	i := slices.IndexFunc(p.in.Findings, func(f finding.Finding) bool { return f.Name == name })
	if i < 0 {
		return finding.Finding{}, fmt.Errorf("no skill or recommendation is named %q; `brainsyncd analyze` lists them", name)
	}
	return p.in.Findings[i], nil
}
