package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/forget"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/synapse/skills"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/obsidian"
	"github.com/brainsyncd/brainsyncd/internal/vault/registry"
	"github.com/brainsyncd/brainsyncd/internal/vault/review"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// forgetSkills removes the skills that quote what is forgotten, which would
// outlive their evidence. What the rest of the trace supports is made again.
func (j *job) forgetSkills(selection forget.Selection) error {
	ledger, err := j.skillLedger()
	if err != nil || len(ledger.Skills) == 0 {
		return err
	}
	var edits []writer.Edit
	residue := selection.Residue()
	ledger.Skills = slices.DeleteFunc(ledger.Skills, func(s skills.Skill) bool {
		finding, _ := json.Marshal(s.Finding)
		if s.State.Refused() || s.State == skills.Edited || selection != (forget.Selection{}) && !residue(string(finding)) {
			return false
		}
		for _, file := range s.Files {
			edits = append(edits, writer.Edit{Target: writer.InProject(j.project, path.Join(file.Folder, file.Path)), Change: writer.Remove{}})
		}
		ledger.History = slices.DeleteFunc(ledger.History, func(c skills.Change) bool { return c.Name == s.Name })
		return true
	})
	_, err = j.apply("forget", edits...)
	return errors.Join(err, j.saveSkillLedger(ledger))
}

// withdrawSummaries takes back today's block, the project's line and its current
// state. A pass would leave them standing if it has nothing, or nothing newer, to say.
func (j *job) withdrawSummaries() error {
	root := j.vault()
	if !vault.Exists(root) {
		return nil
	}
	today, dailyErr := obsidian.Daily(root, j.now)
	edits, err := j.writer.Purge(j.project.ID, func(item writer.Item) bool {
		return item.Target.Place == writer.Vault && (item.Target.Path == today.Path || item.Target.Path == vault.Memory)
	})
	if err == nil {
		_, err = j.apply("forget", append(edits, j.leaveCurrentState()...)...)
	}
	return errors.Join(dailyErr, err)
}

// withdrawResidue takes back what no pass rewrites: the log rows, entries and
// memories that are still ours and hold the text, or stand for one of the sources.
func (j *job) withdrawResidue(selection forget.Selection, sources map[string]bool) error {
	residue := selection.Residue()
	edits, err := j.writer.Purge(j.project.ID, func(item writer.Item) bool {
		_, property, _ := strings.Cut(item.Text, "\nnote: ")
		note, _, _ := strings.Cut(property, "\n")
		names := append(strings.Fields(item.Key), note)
		return item.Target.Place != writer.Project && (residue(item.Text) || slices.ContainsFunc(names, func(id string) bool { return id != "" && sources[id] }))
	})
	if err != nil {
		return err
	}
	if v, ok := j.vaultWithState(); ok {
		edits = append(edits, registry.Forget(v, residue))
	}
	_, err = j.apply("forget", edits...)
	return err
}

// eraseTraces removes a text from what was derived from it, then the bytes of all that was deleted.
func (e *Engine) eraseTraces(projects project.Set, selection forget.Selection) error {
	residue := selection.Residue()
	_, err := e.writer.Forget(func(_ time.Time, change writer.FileChange) bool {
		return residue(change.Diff) || residue(change.Target.Path)
	})
	err = errors.Join(err, e.scrubDecisions(projects, selection), e.writer.ForgetNames(residue), e.dropVaultIndex())
	for _, log := range []string{e.paths.Log(), e.paths.Log() + ".1"} {
		// The log names files, and some files are named after their text.
		err = errors.Join(err, dropLines(log, func(line string) bool {
			return residue(line) || selection.Text == "" && slices.ContainsFunc(projects, func(p project.Project) bool {
				return strings.Contains(line, "msg=wrote ") && strings.Contains(line, p.Name)
			})
		}))
	}
	if err := errors.Join(err, e.store.Compact()); err != nil {
		return err
	}
	return e.store.Backup(e.clock())
}

// scrubDecisions masks a text in what the user decided about the projects and
// the vault. With a whole project go the candidates that it alone put forward.
func (e *Engine) scrubDecisions(projects project.Set, selection forget.Selection) error {
	decisions, changes, pattern := e.store.Table(decisionsTable), map[string][]byte{}, selection.Pattern()
	err := decisions.Each("", func(key string, value []byte) bool {
		owner, _, _ := strings.Cut(key, "/")
		var c review.Candidate
		switch _, selected := projects.ByID(owner); {
		case pattern != nil && (selected || strings.HasPrefix(key, vaultDecisions)) && !strings.HasSuffix(key, forgottenKey):
			changes[key] = forget.Scrub(value, pattern)
		case selection == forget.Selection{} && strings.HasPrefix(key, candidateKeys) && json.Unmarshal(value, &c) == nil && len(c.Projects) == 1:
			if _, selected := projects.ByName(c.Projects[0]); selected {
				changes[key] = nil
			}
		}
		return true
	})
	return errors.Join(err, decisions.Write(changes))
}

// dropLines rewrites a log in place, since the daemon may have it open.
func dropLines(log string, match func(line string) bool) error {
	content, err := os.ReadFile(log)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	kept := bytes.Join(slices.DeleteFunc(slices.Collect(bytes.Lines(content)), func(line []byte) bool { return match(string(line)) }), nil)
	if err != nil || len(kept) == len(content) {
		return err
	}
	return os.WriteFile(log, kept, 0o600)
}
