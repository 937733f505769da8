package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/capture"
	"github.com/brainsyncd/brainsyncd/internal/vault/dispatch"
	"github.com/brainsyncd/brainsyncd/internal/vault/library"
	"github.com/brainsyncd/brainsyncd/internal/vault/review"
	"github.com/brainsyncd/brainsyncd/internal/version"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// CaptureResult says where a braindump or a source went.
type CaptureResult struct {
	capture.Note
	Proposed []review.Candidate `json:"proposed,omitempty"`
	Written
}

// VaultBraindump is the operation of Engine.VaultBraindump.
var VaultBraindump = define("vault-braindump", (*Engine).VaultBraindump).repeatable()

// VaultBraindump keeps the user's text in the vault, and proposes the
// decisions and learnings that it states.
func (e *Engine) VaultBraindump(ctx context.Context, call Call, text string) (result CaptureResult, err error) {
	j, v, err := e.beginInVault(ctx, call)
	if err != nil {
		return result, err
	}
	if result.Note, err = capture.Braindump(v, text, j.approved(v), j.now); err != nil {
		return result, err
	}
	if _, err := j.applyLogged(v, "vault braindump", result.Edits, result.Log...); err != nil {
		return result, err
	}
	for _, claim := range capture.Claims(text, j.now) {
		proposed, err := j.propose(v, claim)
		if j.warn(err); proposed.Candidate != nil && !proposed.Already {
			result.Proposed = append(result.Proposed, *proposed.Candidate)
		}
	}
	result.Written = j.written()
	return result, nil
}

// VaultIngest is the operation of Engine.VaultIngest.
var VaultIngest = define("vault-ingest", (*Engine).VaultIngest).repeatable()

// VaultIngest keeps an outside source in the vault, as Markdown.
func (e *Engine) VaultIngest(ctx context.Context, call Call, source capture.Source) (result CaptureResult, err error) {
	if source.Type != "" && !slices.Contains(capture.SourceTypes, source.Type) {
		return result, Usagef("the type is one of %s", strings.Join(capture.SourceTypes, ", "))
	}
	j, v, err := e.beginInVault(ctx, call)
	if err != nil {
		return result, err
	}
	if result.Note, err = capture.Ingest(v, source, j.approved(v), j.now); err != nil {
		return result, err
	}
	_, err = j.applyLogged(v, "vault ingest", result.Edits, result.Log...)
	result.Written = j.written()
	return result, err
}

// RelevantResult is the few notes to read.
type RelevantResult struct {
	Vault string          `json:"vault"`
	Notes []library.Match `json:"notes"`
	Written
}

// VaultRelevant is the operation of Engine.VaultRelevant.
var VaultRelevant = define("vault-relevant", (*Engine).VaultRelevant).repeatable()

// VaultRelevant picks the notes for a task or, for "", those that the brief of
// the project at call.Dir offers. Other projects' registries are never among them.
func (e *Engine) VaultRelevant(ctx context.Context, call Call, task string) (RelevantResult, error) {
	j, v, err := e.beginInVault(ctx, call)
	if err != nil {
		return RelevantResult{}, err
	}
	result := RelevantResult{Vault: v.Root, Notes: []library.Match{}}
	if strings.TrimSpace(task) != "" {
		knowledge, err := library.Knowledge(v)
		j.warn(err)
		knowledge = slices.DeleteFunc(knowledge, func(n library.Note) bool { return dispatch.HoldsBlock(n.Text) })
		result.Notes, result.Written = append(result.Notes, knowledge.Relevant(task)...), j.written()
		return result, nil
	}
	if j, err = e.begin(ctx, call, anyProject); err != nil {
		return result, err
	}
	defer j.end()
	j.catchUp()
	d, err := j.digest()
	result.Notes = append(result.Notes, j.briefNotes(&d)...)
	result.Written = j.written()
	return result, err
}

// briefNotes are the approved notes for a project's session brief: those that
// bear on its work in hand, then the newest.
func (j *job) briefNotes(d *digest.Digest) []library.Match {
	root := j.vault()
	if !vault.Exists(root) {
		return nil
	}
	task := ""
	if d.Active != nil {
		task = d.Active.Text
	}
	if task == "" && len(d.Next) > 0 {
		task = d.Next[0].Text
	}
	// Every sync and many passes come here, and reading the notes would be most of their work.
	matches, err := cached(j, "brief/vault", stampOf(version.String(), root, task, string(approvedVersions(root))), func() ([]library.Match, error) {
		approved, _ := library.Approved(root) // `vault status` tells of a note that cannot be read
		return approved.Fill(approved.Relevant(task)), nil
	})
	j.warn(err)
	return matches
}

// approvedVersions changes whenever a note in Tier 2 does.
func approvedVersions(root string) (versions []byte) {
	for _, folder := range []string{vault.Decisions, vault.Learnings} {
		files, _ := vault.Files(root, folder) // what cannot be listed cannot be read either
		for _, file := range files {
			if info, err := os.Stat(filepath.Join(root, file)); err == nil {
				versions = fmt.Appendln(versions, file, info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return versions
}

// refreshBriefs has changes to Tier 2 reach each project's next session. The
// caller holds no project's lock.
func (j *job) refreshBriefs() {
	approved := func(r writer.Result) bool { return vault.In(r.Target.Path, vault.Decisions, vault.Learnings) }
	if !j.call.DryRun && slices.ContainsFunc(j.writes.Changed(), approved) {
		j.warn(j.inEachProject(Call{}, func(in *job) { _ = in.prepareBrief() })) // the project's next pass tries again, and reports
	}
}
