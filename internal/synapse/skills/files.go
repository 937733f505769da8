package skills

import (
	"path"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// The files of a skill.
const (
	skillFile     = "SKILL.md"
	scriptFile    = "scripts/main.py"
	referenceFile = "references/details.md"
)

func (p *Plan) folders(name string) []string {
	return each(p.dirs(), func(dir string) string { return path.Join(dir, name) })
}

func (p *Plan) edit(file File, content string) writer.Edit {
	change := writer.File{Content: content, Group: file.Folder}
	if file.Path == scriptFile {
		change.Mode = 0o755
	}
	return writer.Edit{Target: writer.InProject(p.in.Project, path.Join(file.Folder, file.Path)), Change: change}
}

// stateOnDisk is Live, Edited or Deleted. What a person does to one copy of a
// skill holds for all.
func (p *Plan) stateOnDisk(s Skill) (State, error) {
	found := Live
	for _, file := range s.Files {
		if file.Path != skillFile {
			continue
		}
		switch state, err := p.in.States(p.edit(file, "?")); {
		case err != nil:
			return "", err
		case state == writer.Edited, state == writer.Foreign, state == writer.Deleted && exists(p.in.Files, path.Join(file.Folder, skillFile)):
			return Edited, nil
		case state == writer.Deleted:
			found = Deleted
		}
	}
	return found, nil
}

func (p *Plan) write(s *Skill) {
	var files []File
	for _, folder := range p.folders(s.Name) {
		// A folder that came into use later may hold another's skill of this name.
		if !slices.Contains(s.Files, File{folder, skillFile}) && len(s.Files) > 0 && exists(p.in.Files, folder) {
			continue
		}
		contents := render(*s, folder, p.in.Settings.SkillGeneration, p.in.Home)
		for _, name := range []string{skillFile, scriptFile, referenceFile} {
			if file := (File{folder, name}); contents[name] != "" {
				files = append(files, file)
				p.Edits, p.owners = append(p.Edits, p.edit(file, contents[name])), append(p.owners, s.Name)
			}
		}
	}
	p.remove(s, files)
	s.Files = files
}

func (p *Plan) remove(s *Skill, keep []File) {
	for _, file := range s.Files {
		if !slices.Contains(keep, file) {
			edit := writer.Edit{Target: p.edit(file, "").Target, Change: writer.Remove{}}
			p.Edits, p.owners = append(p.Edits, edit), append(p.owners, s.Name)
		}
	}
}

// Settle returns the ledger to keep and what changed, given the result of each
// edit. A skill whose files could not be written stays as it was, so the next
// pass tries again; a person's refusal is kept whatever became of the files.
func (p *Plan) Settle(results []writer.Result) (Ledger, []Change) {
	ledger, changes := p.ledger.clone(), append([]Change{}, p.changes...)
	undone := map[string]bool{}
	for i, result := range results {
		name := p.owners[i]
		at := ledger.index(name)
		if result.Outcome != writer.Failed && result.Outcome != writer.Held || undone[name] || ledger.Skills[at].State.Refused() {
			continue
		}
		undone[name] = true
		changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Name == name })
		if s := &ledger.Skills[at]; result.Reason == writer.WasUndone && path.Base(result.Target.Path) == skillFile && !exists(p.in.Files, result.Target.Path) {
			s.State, s.Ended, s.Files = Deleted, p.in.Now, nil
			changes = append(changes, Change{p.in.Now, name, Verb(Deleted), "its making was undone"})
		} else if before := p.in.Ledger.index(name); before >= 0 {
			ledger.Skills[at] = p.in.Ledger.Skills[before]
		} else {
			ledger.Skills = slices.Delete(ledger.Skills, at, at+1)
		}
		if result.Outcome == writer.Failed && ledger.lastChange(name) != Failed {
			changes = append(changes, Change{p.in.Now, name, Failed, result.Target.Path + " could not be written"})
		}
	}
	ledger.History = append(ledger.History, changes...)
	ledger.History = ledger.History[max(0, len(ledger.History)-maxHistory):]
	return ledger, changes
}
