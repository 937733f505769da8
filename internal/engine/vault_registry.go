package engine

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/hseos"
	"github.com/brainsyncd/brainsyncd/internal/vault/library"
	"github.com/brainsyncd/brainsyncd/internal/vault/registry"
)

// The steps under which the vault's faults show in status.
const (
	registryStep = "vault registry"
	epicsStep    = "vault sync"
	reviewStep   = "vault review"
	rulesStep    = "vault rules"
)

// EndSessionResult says what a session added to the registry.
type EndSessionResult struct {
	Project string `json:"project"`
	registry.Session
	Unsynced   []string `json:"unsynced_epics,omitempty"` // in .hseos-output
	Candidates int      `json:"candidates"`               // that await review
	Written
}

// VaultEndSession is the operation of Engine.VaultEndSession.
var VaultEndSession = define("vault-end-session", (*Engine).VaultEndSession).repeatable()

// VaultEndSession records the work of the named project, or for "" of the one
// at call.Dir, in the vault's registry.
func (e *Engine) VaultEndSession(ctx context.Context, call Call, name string) (EndSessionResult, error) {
	p, err := e.named(ctx, call, name)
	if err != nil {
		return EndSessionResult{}, err
	}
	j, err := e.beginIn(ctx, call, p)
	if err != nil {
		return EndSessionResult{}, err
	}
	defer j.end()
	v, err := j.needVault()
	switch {
	case err != nil:
		return EndSessionResult{}, err
	case !v.HasRegistry() && !v.Has(vault.CurrentState):
		return EndSessionResult{}, fmt.Errorf("%s has no project registry; `brainsyncd vault init --registry` starts one", v.Root)
	case !j.isProject(v.Root):
		return EndSessionResult{}, fmt.Errorf("%s is a vault, and the registry is for projects; name one", p.Name)
	}
	j.catchUp()
	epics, err := hseos.ReadEpics(p.Root, j.now)
	j.warn(err)
	result := EndSessionResult{Project: p.Name}
	if result.Session, err = j.endSession(v, epics); err != nil {
		return result, err
	}
	if len(epics) > 0 {
		plan, err := j.planEpics(v, epics, false)
		j.warn(err)
		result.Unsynced = plan.Unsynced
	}
	candidates, err := j.candidates(v)
	result.Candidates, result.Written = len(pending(candidates)), j.written()
	return result, err
}

// settleRegistry is the end of a session that nobody asks for. Status finds a
// missing CLAUDE.md by itself.
func (j *job) settleRegistry() error {
	v := vault.Vault{Root: j.vault()}
	if trusted := v.CheckRules() == nil; v.Root == "" || !trusted || !v.HasRegistry() || !j.isProject(v.Root) {
		return nil
	}
	v = j.openVault(v.Root)
	epics, _ := hseos.ReadEpics(j.project.Root, j.now) // only their ids count here; `vault sync` reports the rest
	if _, err := j.endSession(v, epics); err != nil {
		return err
	}
	_, err := j.candidates(v)
	return err
}

func (j *job) endSession(v vault.Vault, epics []hseos.Epic) (registry.Session, error) {
	d, err := j.digest()
	if err != nil || j.unasked && d.Tree != nil && d.Tree.Operation != "" {
		return registry.Session{}, err
	}
	in := registry.Input{Vault: v, Project: j.project, Digest: &d, Now: j.now, States: j.writer.State, Asked: !j.unasked}
	if in.Notes, err = notes.All(j.trace, j.now); err != nil {
		return registry.Session{}, err
	}
	for _, epic := range epics {
		in.Epics = append(in.Epics, epic.ID)
	}
	in.Map = func() *codemap.Map {
		m, err := j.codeMap()
		j.warn(err)
		return m
	}
	session, err := registry.EndSession(in)
	if err != nil {
		return session, err
	}
	_, err = j.applyLogged(v, "vault end-session", session.Edits, session.Log...)
	return session, err
}

// VaultSyncResult says what became of a project's HSEOS epics.
type VaultSyncResult struct {
	Vault string `json:"vault"`
	Epics int    `json:"epics"`
	hseos.Plan
	Written
}

// VaultSync is the operation of Engine.VaultSync.
var VaultSync = define("vault-sync", (*Engine).VaultSync).repeatable()

// VaultSync carries the decisions and learnings in .hseos-output to the vault.
// The request is the user's word that a conflict or a newer state is no obstacle.
func (e *Engine) VaultSync(ctx context.Context, call Call, force bool) (VaultSyncResult, error) {
	j, err := e.begin(ctx, call, anyProject)
	if err != nil {
		return VaultSyncResult{}, err
	}
	defer j.refreshBriefs() // once the project's lock is given back
	defer j.end()
	v, err := j.epicsVault()
	if err != nil {
		return VaultSyncResult{}, err
	}
	shownIn := j.project
	if !j.registered {
		shownIn = project.Project{}
	}
	if err := j.checkRules(v); err != nil {
		return VaultSyncResult{}, err
	}
	epics, err := hseos.ReadEpics(j.checkout, j.now)
	j.warn(err)
	result := VaultSyncResult{Vault: v.Root, Epics: len(epics)}
	if result.Plan, err = j.planEpics(v, epics, force); err != nil {
		return result, err
	}
	var stopped []error
	for _, escalation := range result.Escalations {
		stopped = append(stopped, escalation)
	}
	j.escalate(shownIn, epicsStep, stopped...)
	_, err = j.applyLogged(v, "vault sync", result.Edits, result.Log...)
	result.Written = j.written()
	return result, err
}

// epicsVault is the vault that the project's HSEOS settings name, if this
// machine has it, and else the one in use.
func (j *job) epicsVault() (vault.Vault, error) {
	named := config.ReadHSEOS(j.checkout)
	if named.Enabled == nil || j.project.Private {
		return j.needVault()
	}
	settings := filepath.Join(j.checkout, config.HSEOSConfig)
	if !*named.Enabled {
		return vault.Vault{}, fmt.Errorf("second_brain is not enabled in %s", settings)
	}
	if root := j.paths.Expand(named.Path); filepath.IsAbs(root) && vault.Exists(root) {
		return j.openVault(filepath.Clean(root)), nil
	}
	v, err := j.needVault()
	if err != nil && named.Path != "" {
		err = fmt.Errorf("the vault %s, named in %s, does not exist", named.Path, settings)
	}
	return v, err
}

func (j *job) planEpics(v vault.Vault, epics []hseos.Epic, force bool) (hseos.Plan, error) {
	approved, err := library.Approved(v.Root)
	if err != nil { // what was not read might be written a second time
		return hseos.Plan{}, err
	}
	return hseos.Sync(hseos.Input{
		Vault: v, Project: j.project.Name, ProjectID: j.project.ID, Epics: epics, Approved: approved, Now: j.now, States: j.writer.State, Force: force,
	})
}
