package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/vault/dispatch"
	"github.com/brainsyncd/brainsyncd/internal/vault/obsidian"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

func (j *job) openVault(root string) vault.Vault {
	return vault.Open(root, vault.Dialect(j.settings.VaultLanguage))
}

// MemoryChanged has the projects synced again that a change to the vault's
// MEMORY.md concerns. It returns the text, to be passed with the next change.
func (e *Engine) MemoryChanged(root, before string) string {
	after, _ := vault.Read(root, vault.Memory) // an unreadable file concerns all, and their syncs name the cause
	projects, _ := e.Projects()
	concerned := dispatch.Concerned(before, after)
	for _, p := range projects {
		if concerned(p.Name) {
			e.host.SettleAgain(p.ID)
		}
	}
	return after
}

// needVault returns the vault in use, for a command that cannot do without.
func (j *job) needVault() (vault.Vault, error) {
	root := j.Vault(j.settings)
	switch {
	case j.project.Private:
		return vault.Vault{}, fmt.Errorf("%s is private, so it stays out of the vault; `brainsyncd add --private=false` changes that", j.project.Name)
	case root == "":
		return vault.Vault{}, errors.New("no vault is in use; run `brainsyncd vault use DIR` or `brainsyncd vault init DIR`")
	case !vault.Exists(root):
		return vault.Vault{}, fmt.Errorf("the vault %s cannot be reached; `brainsyncd vault use DIR` names another", root)
	}
	return j.openVault(root), nil
}

// beginInVault starts a job that concerns the vault and no one project.
func (e *Engine) beginInVault(ctx context.Context, call Call) (*job, vault.Vault, error) {
	j, err := e.newJob(ctx, call)
	if err != nil {
		return nil, vault.Vault{}, err
	}
	v, err := j.needVault()
	return j, v, err
}

// applyLogged makes edits in the vault and, if a trial shows that they change
// anything, the activity log's entries in the same change set.
func (j *job) applyLogged(v vault.Vault, label string, edits []writer.Edit, entries ...activity.Entry) (writer.Report, error) {
	trial, err := j.trial(edits)
	if err != nil {
		return trial, err
	}
	return j.apply(label, slices.Concat(edits, activity.Record(v, j.now, trial.Changed(), entries))...)
}

// rulesFault is the escalation of a registry in a folder that may be the wrong one.
func rulesFault(root string) []Fault {
	if v := (vault.Vault{Root: root}); v.HasRegistry() {
		if err := v.CheckRules(); err != nil {
			return []Fault{faultOf(rulesStep, err.Error())}
		}
	}
	return nil
}

// checkRules guards a write to Tier 2. A refusal that rulesFault would not find
// is kept for status.
func (j *job) checkRules(v vault.Vault) error {
	err := v.CheckRules()
	if !v.HasRegistry() || err == nil {
		j.escalate(project.Project{}, rulesStep, err)
	}
	return err
}

// escalate shows stopped writes in status and doctor, until a later run of the step has none.
func (j *job) escalate(p project.Project, step string, stopped ...error) {
	var messages []string
	for _, err := range stopped {
		if err != nil {
			messages = append(messages, err.Error())
		}
	}
	if !j.call.DryRun {
		j.setFaults(p, step, messages)
	}
}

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

func (j *job) dispatchInput(d *digest.Digest) dispatch.Input {
	return dispatch.Input{Vault: j.vault(), Project: j.project, Digest: d, Now: j.now, AsOf: !j.call.AsOf.IsZero(), States: j.writer.State}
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

// inEachProject runs a job in every project that is neither private nor paused.
func (j *job) inEachProject(call Call, run func(*job)) error {
	projects, err := j.Projects()
	for _, p := range projects {
		if p.Private {
			continue
		}
		if in, err := j.beginIn(j.ctx, call, p); err == nil { // status tells why a project is paused
			func() {
				defer in.end()
				run(in)
			}()
		}
	}
	return err
}

// expireActiveProjects drops dormant projects' lines even while no project syncs.
func (j *job) expireActiveProjects() error {
	edits, err := dispatch.Expire(j.vault(), j.now)
	if err != nil {
		return err
	}
	_, err = j.apply("drop dormant projects", edits...)
	return err
}
