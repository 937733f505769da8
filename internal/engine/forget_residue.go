package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/forget"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/synapse/skills"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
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

// forgotten is what the text that was written from some events can be known by.
type forgotten struct {
	forget.Selection
	keys  map[string]bool      // of the notes, commits, sessions and days that entries may stand for
	days  map[string]time.Time // by date
	notes []notes.Note
	// approved holds the paths of the approved notes that go with them, and of their index.
	approved map[string]bool
}

func newForgotten(selection forget.Selection) *forgotten {
	return &forgotten{Selection: selection, keys: map[string]bool{}, days: map[string]time.Time{}, approved: map[string]bool{}}
}

func (f *forgotten) add(e *event.Event, zone *time.Location) {
	switch {
	case e.Kind == event.Note:
		f.notes = append(f.notes, notes.Note{Kind: notes.Kind(strings.Clone(e.Type)), Text: strings.Clone(e.Summary)})
		f.keys[strings.Clone(e.Replaces)] = true
		fallthrough
	case e.Kind == event.Commit:
		f.keys[strings.Clone(e.ID)] = true
	case e.Kind == event.Prompt && f.Text == "":
		f.keys[strings.Clone(e.Session)] = true
	case e.Kind != event.Prompt:
		return
	}
	if at := e.Time.In(zone); !f.ByTextAlone() {
		f.days[vault.Date(at)] = at
		for _, key := range registry.DayKeys(vault.Date(at)) {
			f.keys[key] = true
		}
	}
}

// isAll is true if a project's whole history goes.
func (f *forgotten) isAll() bool { return f.Selection == forget.Selection{} }

// isNamedIn looks for a key among an item's words and pairs of words.
func (f *forgotten) isNamedIn(item writer.Item) bool {
	_, property, _ := strings.Cut(item.Text, "\nnote: ")
	previous, _, _ := strings.Cut(property, "\n")
	named := previous != "" && f.keys[previous]
	for word := range strings.FieldsSeq(item.Key) {
		named, previous = named || f.keys[word] || f.keys[previous+" "+word], word
	}
	return named
}

// withdrawSummaries takes back the blocks of today and of the days concerned, the project's
// line and its current state. A pass would leave them standing if it has nothing newer to say.
func (j *job) withdrawSummaries(f *forgotten) (err error) {
	root := j.vault()
	if !vault.Exists(root) {
		return nil
	}
	summaries := map[string]bool{vault.Memory: true}
	for _, day := range append(slices.Collect(maps.Values(f.days)), j.now) {
		note, unknown := obsidian.Daily(root, day)
		summaries[note.Path], err = true, cmp.Or(err, unknown)
	}
	return errors.Join(err, j.takeBack("forget", j.project.ID, func(item writer.Item) bool {
		return item.Target.Place == writer.Vault && (summaries[item.Target.Path] || f.isAll() && activity.IsLog(item.Target.Path))
	}, j.leaveCurrentState(j.project.Name)...))
}

// withdrawCandidates drops the candidates that the forgotten events put forward, and their notes.
func (j *job) withdrawCandidates(f *forgotten, in project.Set) error {
	noted, residue := review.Stating(f.notes), f.Residue()
	candidates, err := j.storedCandidates(func(c review.Candidate) bool {
		if f.ByTextAlone() && holdsText(c, residue, in) {
			return c.Verdict == review.Approved // the others are masked
		}
		inSpan := f.Session == "" && f.Text == "" && !c.Time.Before(f.Since) && (f.Until.IsZero() || !c.Time.After(f.Until))
		return c.From(j.project) && (f.isAll() || noted(c) || inSpan && c.Origin == review.Proposed)
	})
	if err := errors.Join(err, j.takeBackNotes("forget", candidates)); err != nil || j.call.DryRun {
		return err
	}
	gone := map[string][]byte{}
	for _, c := range candidates {
		if gone[candidateKeys+c.ID] = nil; c.Path != "" {
			f.approved[c.Path], f.approved[vault.KnowledgeIndex] = true, true
		}
	}
	if err := j.store.Table(decisionsTable).Write(gone); err != nil || f.ByTextAlone() {
		return err
	}
	return j.reopen(candidates)
}

// holdsText is never true of a candidate that only other projects put forward.
func holdsText(c review.Candidate, residue func(string) bool, in project.Set) bool {
	return (len(c.Projects) == 0 || slices.ContainsFunc(in, c.From)) && slices.ContainsFunc([]string{c.Title, c.Text, c.Why, c.How, c.First}, residue)
}

// withdrawResidue takes back what no pass rewrites: the log rows, entries and
// memories that are still ours and hold the text.
func (j *job) withdrawResidue(selection forget.Selection) error {
	residue := selection.Residue()
	var state []writer.Edit
	if v, ok := j.vaultWithState(); ok {
		state = append(state, registry.Forget(v, residue))
	}
	return j.takeBack("forget", j.project.ID, func(item writer.Item) bool {
		return item.Target.Place != writer.Project && residue(item.Text)
	}, state...)
}

// withdrawText takes a text out of what we wrote in the vault about no one
// project, and names the notes that still hold it.
func (j *job) withdrawText(selection forget.Selection, in project.Set) error {
	residue := selection.Residue()
	err := j.withdrawCandidates(newForgotten(selection), in)
	staying, unread := j.storedCandidates(func(c review.Candidate) bool { return c.Verdict == review.Approved && !holdsText(c, residue, in) })
	err = errors.Join(err, unread, j.takeBack("forget", "", func(item writer.Item) bool {
		// A whole note may be the only copy of a braindump or a source.
		return item.Target.Place == writer.Vault && (item.Key != "" || item.Target.Path == vault.LintReport) && residue(item.Text) && !isAbout(item, staying)
	}))
	j.keepNotes("", func(path, text string) bool { return residue(path) || residue(text) })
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

// scrubDecisions masks a text in what the user decided about the projects and the vault.
func (e *Engine) scrubDecisions(projects project.Set, selection forget.Selection) error {
	decisions, changes, pattern := e.store.Table(decisionsTable), map[string][]byte{}, selection.Pattern()
	residue := selection.Residue()
	err := decisions.Each("", func(key string, value []byte) bool {
		var c review.Candidate
		if strings.HasPrefix(key, candidateKeys) && json.Unmarshal(value, &c) == nil && !holdsText(c, residue, projects) {
			return true
		}
		owner, _, _ := strings.Cut(key, "/")
		if _, selected := projects.ByID(owner); pattern != nil && (selected || strings.HasPrefix(key, vaultDecisions)) && !strings.HasSuffix(key, forgottenKey) {
			changes[key] = forget.Scrub(value, pattern)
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
