package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/brief"
	"github.com/brainsyncd/brainsyncd/internal/checkpoint"
	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/memory"
	"github.com/brainsyncd/brainsyncd/internal/statefile"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// The hook has no time for the store, git or a lock, so all that it may say
// of a project is kept ready in files of the data folder.
const (
	briefFile = "brief.json"
	fixesFile = "fixes.json"
)

// HookFolder holds all that is kept for a project's hooks.
func HookFolder(paths config.Paths, projectID string) string {
	return filepath.Join(paths.Data, "hooks", projectID)
}

// SavedBrief reads a project's brief, and says when it last changed.
func SavedBrief(paths config.Paths, projectID string) (b brief.Brief, changed time.Time, err error) {
	path := filepath.Join(HookFolder(paths, projectID), briefFile)
	info, err := os.Stat(path)
	if err != nil {
		return b, changed, err
	}
	err = statefile.Load(path, &b)
	return b, info.ModTime(), err
}

// BriefResult is a brief as of this moment.
type BriefResult struct {
	Text     string   `json:"text"`
	Warnings []string `json:"warnings,omitempty"`
}

// Brief is the operation of Engine.Brief.
var Brief = define("brief", (*Engine).Brief).repeatable()

// Brief reads the sources, and returns what a session that started now would be told.
func (e *Engine) Brief(ctx context.Context, call Call, _ None) (BriefResult, error) {
	j, err := e.begin(ctx, call, anyProject)
	if err != nil {
		return BriefResult{}, err
	}
	defer j.end()
	j.catchUp()
	b, err := j.freshBrief()
	if err != nil {
		return BriefResult{}, err
	}
	j.warn(j.keepForHook(briefFile, b))
	return BriefResult{b.Opening(brief.Moment{Now: j.now, Checkout: j.checkout}), j.warnings}, nil
}

// prepareBrief is the daemon's step between syncs.
func (j *job) prepareBrief() error {
	if j.briefed {
		return nil
	}
	b, err := j.freshBrief()
	if err != nil {
		return err
	}
	return j.keepForHook(briefFile, b)
}

func (j *job) freshBrief() (brief.Brief, error) {
	in, err := j.digestInput()
	if err != nil {
		return brief.Brief{}, err
	}
	d, err := digest.Build(in)
	if err != nil {
		return brief.Brief{}, err
	}
	var findings []finding.Finding
	if len(d.Sessions) > 0 {
		findings, err = j.lessons(in.Git)
		j.warn(err)
	}
	return j.briefOf(&d, findings)
}

// saveBrief ends a sync, from what that has derived.
func (s *syncing) saveBrief() error {
	b, err := s.briefOf(&s.Digest, s.findings)
	if err != nil {
		return err
	}
	return s.keepForHook(briefFile, b)
}

func (j *job) briefOf(d *digest.Digest, findings []finding.Finding) (brief.Brief, error) {
	in := brief.Input{
		Checkout: j.workplace(), Digest: d, Trace: j.trace, Now: j.now, Findings: findings,
		Review: memory.NewChecker(j.project.Root, j.trace).Review, Vault: j.vault(),
	}
	in.VaultNotes = j.briefNotes(d)
	if checkpoint.HasContext(in.Checkout) {
		// The checkpoint command tells what could not be read.
		in.Context, _, _ = checkpoint.Check(j.ctx, checkpoint.Input{Root: in.Checkout, From: in.Checkout, Now: j.now})
	}
	j.briefed = true
	return brief.Build(in)
}

// keepForHook saves a value if it has changed.
func (j *job) keepForHook(name string, value any) error {
	if !j.registered || j.call.hypothetical() {
		return nil
	}
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	path := filepath.Join(HookFolder(j.paths, j.project.ID), name)
	saved, err := os.ReadFile(path)
	if bytes.Equal(saved, content) || errors.Is(err, fs.ErrNotExist) && string(content) == "[]" {
		return nil
	}
	return statefile.Write(path, content)
}
