package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/vault/dispatch"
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

func (j *job) dispatchInput(d *digest.Digest) dispatch.Input {
	return dispatch.Input{Vault: j.vault(), Project: j.project, Digest: d, Now: j.now, AsOf: !j.call.AsOf.IsZero(), States: j.writer.State}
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
