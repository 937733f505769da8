package engine

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/memory"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/projectdocs"
	"github.com/brainsyncd/brainsyncd/internal/snapshot"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/registry"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// RemoveRequest names a project by name or path; "" is the one at call.Dir.
type RemoveRequest struct {
	Project string `json:"project,omitempty"`
	Purge   bool   `json:"purge,omitempty"` // also take back every file and line that is still ours
}

// RemoveResult names the project that is no longer watched.
type RemoveResult struct {
	Project project.Project `json:"project"`
	Written
}

// Remove is the operation of Engine.Remove.
var Remove = define("remove", (*Engine).Remove)

// Remove unregisters a project. Its history stays, for a later add.
func (e *Engine) Remove(ctx context.Context, call Call, request RemoveRequest) (RemoveResult, error) {
	find := e.named
	if request.Purge {
		find = e.namedOrDormant
	}
	p, err := find(ctx, call, request.Project)
	result := RemoveResult{Project: p}
	if err != nil {
		return result, err
	}
	defer e.lockProject(p.ID).Unlock()
	if request.Purge {
		result.Written, err = e.purge(ctx, call, p)
	}
	if err != nil || call.DryRun {
		return result, err
	}
	return result, errors.Join(os.RemoveAll(HookFolder(e.paths, p.ID)), e.editRegistry(func(projects *project.Registry) error {
		projects.Put(p, false)
		return nil
	}))
}

func (e *Engine) purge(ctx context.Context, call Call, p project.Project) (Written, error) {
	j, _ := e.newJob(ctx, call) // it can do without the settings
	j.project, j.registered = p, true
	edits, err := e.writer.Purge(p.ID, nil)
	if err == nil {
		_, err = j.apply("remove --purge", slices.Concat(edits, j.leaveSharedPages(), j.leaveCurrentState())...)
	}
	if err != nil || call.DryRun {
		return j.written(), err
	}
	// After a later add, the skills that went here must not read as deleted by the user.
	decisions := e.store.Table(decisionsTable)
	ledger, err := decisions.Get(p.ID + skillsKey)
	return j.written(), errors.Join(err, decisions.Write(map[string][]byte{p.ID + skillsKey: refusalsIn(ledger)}))
}

// leaveSharedPages takes our lines out of a STATUS.md and a brain.md that hold others' too.
func (j *job) leaveSharedPages() []writer.Edit {
	edits := snapshot.Withdraw(writer.InProject(j.project, projectdocs.StatusFile))
	folder, err := j.memoryFolder()
	if err != nil {
		j.warn(err)
		return edits
	}
	brain, err := memory.WithdrawBrain(j.project, folder)
	j.warn(err)
	return append(edits, brain...)
}

// leaveVault takes back what the vault was told of a project before it turned private.
func (j *job) leaveVault() error {
	if !j.project.Private {
		return nil
	}
	edits, err := j.writer.Purge(j.project.ID, func(item writer.Item) bool { return item.Target.Place == writer.Vault })
	if err != nil || len(edits) == 0 {
		return err
	}
	_, err = j.apply("add --private", append(edits, j.leaveCurrentState()...)...)
	return err
}

func (j *job) leaveCurrentState() []writer.Edit {
	if v, ok := j.vaultWithState(); ok {
		return []writer.Edit{registry.Withdraw(v, j.project.Name)}
	}
	return nil
}

func (j *job) vaultWithState() (vault.Vault, bool) {
	root := j.Vault(j.settings)
	if !vault.Exists(root) || !(vault.Vault{Root: root}).Has(vault.CurrentState) {
		return vault.Vault{}, false
	}
	return j.openVault(root), true
}
