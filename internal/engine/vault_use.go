package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/vault/dispatch"
	"github.com/brainsyncd/brainsyncd/internal/vault/obsidian"
)

// VaultUseRequest names the vault's folder.
type VaultUseRequest struct {
	Path     string `json:"path"` // absolute; "" is the vault in use
	Init     bool   `json:"init,omitempty"`
	Registry bool   `json:"registry,omitempty"`
}

// VaultUseResult says where dispatches go from now on.
type VaultUseResult struct {
	Vault     string        `json:"vault"`
	DailyNote string        `json:"daily_note"`
	Registry  vault.Dialect `json:"registry,omitempty"`
	Written
}

// VaultUse is the operation of Engine.VaultUse.
var VaultUse = define("vault-use", (*Engine).VaultUse).repeatable()

// VaultUse makes a folder the vault, starting it if asked to, and dispatches
// the registered projects there.
func (e *Engine) VaultUse(ctx context.Context, call Call, request VaultUseRequest) (VaultUseResult, error) {
	j, err := e.newJob(ctx, call)
	if err != nil {
		return VaultUseResult{}, err
	}
	root, err := j.vaultToUse(request)
	if err != nil {
		return VaultUseResult{}, err
	}
	v := j.openVault(root)
	if request.Init {
		if err := j.initVault(v, request.Registry); err != nil {
			return VaultUseResult{}, err
		}
	}
	if j.settings.SecondBrainPath == nil || j.Vault(j.settings) != root {
		key, err := config.FindKey(vaultKey)
		if err == nil {
			err = j.setConfig(key, "", root)
		}
		if err != nil {
			return VaultUseResult{}, err
		}
		j.escalate(project.Project{}, reviewStep) // those of the vault before
	}
	j.escalate(project.Project{}, rulesStep)
	result := VaultUseResult{Vault: root}
	if v.HasRegistry() || request.Registry {
		result.Registry = v.Dialect
		if !request.Init {
			j.warn(v.CheckRules())
		}
	}
	note, err := obsidian.Daily(root, j.now)
	j.warn(err)
	err = j.dispatchAll(root)
	result.DailyNote, result.Written = note.Path, j.written()
	return result, err
}

func (j *job) vaultToUse(request VaultUseRequest) (string, error) {
	root := request.Path
	if root == "" {
		if root = j.Vault(j.settings); root == "" {
			root = j.paths.CustomaryVault()
		}
	}
	info, err := os.Stat(root)
	switch {
	case project.OffLimits(root, j.paths.Home):
		return "", fmt.Errorf("%s is a home or system folder; name a folder inside it", root)
	case err == nil && !info.IsDir():
		return "", fmt.Errorf("%s is a file; name the vault's folder", root)
	case errors.Is(err, os.ErrNotExist) && !request.Init:
		return "", fmt.Errorf("%s does not exist; `brainsyncd vault init %s` makes a vault there", root, root)
	case err != nil && !errors.Is(err, os.ErrNotExist):
		return "", err
	case request.Init:
		return root, nil
	}
	return vault.Within(root), nil
}

// initVault adds what a vault lacks, and changes nothing that it has.
func (j *job) initVault(v vault.Vault, registry bool) error {
	note, err := obsidian.Daily(v.Root, j.now)
	if err != nil {
		return err
	}
	folders, edits := v.Start(j.now, registry)
	for _, folder := range append(folders, filepath.Dir(note.Path)) {
		if !j.call.DryRun {
			if err := os.MkdirAll(filepath.Join(v.Root, folder), 0o755); err != nil {
				return err
			}
		}
	}
	var entries []activity.Entry
	if registry {
		entries = append(entries, activity.Entry{Operation: activity.Update, Description: v.Say("registry started", "registro iniciado"), File: vault.MasterIndex})
	}
	report, err := j.applyLogged(v, "vault init", edits, entries...)
	return errors.Join(err, report.Err())
}

// dispatchAll brings every project to a vault, which a dry run has not saved.
func (j *job) dispatchAll(root string) error {
	return j.inEachProject(j.call, func(in *job) {
		in.settings.SecondBrainPath = &root
		in.catchUp()
		in.runSteps([]step{{name: "sync", run: (*job).dispatchAlone}, {name: registryStep, run: (*job).settleRegistry}, {name: "brief", run: (*job).prepareBrief}})
		j.writes, j.warnings = append(j.writes, in.writes...), append(j.warnings, in.warnings...)
	})
}

// dispatchAlone is the vault's part of a sync.
func (j *job) dispatchAlone() error {
	if !j.isProject(j.vault()) {
		return nil
	}
	d, err := j.digest()
	if err != nil {
		return err
	}
	edits, err := dispatch.Project(j.dispatchInput(&d))
	j.warn(err)
	_, err = j.apply("sync", edits...)
	return err
}
