package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/memory"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/projectdocs"
	"github.com/brainsyncd/brainsyncd/internal/snapshot"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/dispatch"
	"github.com/brainsyncd/brainsyncd/internal/vault/registry"
	"github.com/brainsyncd/brainsyncd/internal/vault/review"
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
	j, _ := e.newJob(ctx, call) // it can do without the settings
	j.project, j.registered = p, true
	defer j.refreshBriefs() // once the project's lock is given back
	defer e.lockProject(p.ID).Unlock()
	if request.Purge {
		err = j.purge()
		result.Written = j.written()
	}
	if err != nil || call.DryRun {
		return result, err
	}
	return result, errors.Join(os.RemoveAll(HookFolder(e.paths, p.ID)), e.editRegistry(func(projects *project.Registry) error {
		projects.Put(p, false)
		return nil
	}))
}

func (j *job) purge() error {
	const label = "remove --purge"
	err := errors.Join(j.takeBack(label, j.project.ID, nil, append(j.leaveSharedPages(), j.leaveCurrentState(j.project.Name)...)...), j.leaveApproved(label))
	j.keepLogsNaming()
	j.warnOfAbsentVault()
	if err != nil || j.call.DryRun {
		return err
	}
	// After a later add, the skills that went here must not read as deleted by the user.
	decisions, key := j.store.Table(decisionsTable), j.project.ID+skillsKey
	ledger, err := decisions.Get(key)
	return errors.Join(err, decisions.Write(map[string][]byte{key: refusalsIn(ledger)}))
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
	const label = "add --private"
	before := len(j.writes)
	err := j.takeBack(label, j.project.ID, func(item writer.Item) bool { return item.Target.Place == writer.Vault })
	// Only once, or we would fight a machine on which the project is not private.
	if err == nil && len(j.writes[before:].Changed()) > 0 {
		_, err = j.apply(label, j.leaveCurrentState(j.project.Name)...)
	}
	return err
}

// leaveApproved takes back the notes approved from the project, but for those
// that a person reworded. Only a command may: a pass must not undo an approval.
func (j *job) leaveApproved(label string) error {
	approved, err := j.storedCandidates(func(c review.Candidate) bool { return c.Verdict == review.Approved && c.From(j.project) })
	if err != nil {
		return err
	}
	v := vault.Vault{Root: j.Vault(j.settings)}
	approved = slices.DeleteFunc(approved, func(c review.Candidate) bool {
		if c.Reworded && v.Has(c.Path) {
			j.kept = append(j.kept, filepath.Join(v.Root, c.Path))
		}
		return c.Reworded
	})
	return errors.Join(j.takeBackNotes(label, approved), j.reopen(approved))
}

// leaveName takes back what would show a renamed project twice. Earlier days keep the name that it had.
func (j *job) leaveName(former string) error {
	rewritten := j.writes.Changed()
	return j.takeBack("add --name", j.project.ID, func(item writer.Item) bool {
		return item.Target.Place == writer.Vault && dispatch.WrittenAs(item, former) &&
			slices.ContainsFunc(rewritten, func(r writer.Result) bool { return r.Target.Abs() == item.Target.Abs() })
	}, j.leaveCurrentState(former)...)
}

func (j *job) leaveCurrentState(name string) []writer.Edit {
	if v, ok := j.vaultWithState(); ok {
		return []writer.Edit{registry.Withdraw(v, name)}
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
