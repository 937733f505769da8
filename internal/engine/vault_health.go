package engine

import (
	"context"
	"fmt"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/vault/dispatch"
	"github.com/brainsyncd/brainsyncd/internal/vault/health"
	"github.com/brainsyncd/brainsyncd/internal/vault/lint"
	"github.com/brainsyncd/brainsyncd/internal/vault/obsidian"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// LintResult is an audit of a vault.
type LintResult struct {
	Vault string `json:"vault"`
	lint.Result
	Written
}

// VaultLint is the operation of Engine.VaultLint.
var VaultLint = define("vault-lint", (*Engine).VaultLint).repeatable()

// VaultLint audits the vault in the folder dir. For "" that is the vault which
// holds call.Dir, or else the one in use.
func (e *Engine) VaultLint(ctx context.Context, call Call, dir string) (LintResult, error) {
	j, err := e.newJob(ctx, call)
	if err != nil {
		return LintResult{}, err
	}
	v, err := j.vaultToLint(dir)
	if err != nil {
		return LintResult{}, err
	}
	result := LintResult{Vault: v.Root}
	result.Result, err = lint.Run(v, j.now)
	j.warn(err)
	edit, entry := result.Plan(v, j.now)
	_, err = j.applyLogged(v, "vault lint", []writer.Edit{edit}, entry)
	result.Written = j.written()
	return result, err
}

func (j *job) vaultToLint(dir string) (vault.Vault, error) {
	if dir != "" {
		if !vault.Exists(dir) || project.OffLimits(dir, j.paths.Home) {
			return vault.Vault{}, fmt.Errorf("%s is not a vault's folder", dir)
		}
		return j.openVault(dir), nil
	}
	inUse, err := j.needVault()
	if _, inside := project.Below(project.Resolve(inUse.Root), project.Resolve(j.call.Dir)); err == nil && inside {
		return inUse, nil
	}
	here := vault.Vault{Root: j.call.Dir}
	if enclosing, found := obsidian.Enclosing(here.Root); found {
		here.Root = enclosing.Root
	} else if !here.HasRegistry() && (err == nil || !vault.LooksLike(here.Root)) {
		return inUse, err
	}
	if project.OffLimits(here.Root, j.paths.Home) {
		return inUse, err
	}
	return j.openVault(here.Root), nil
}

// HeartbeatResult is a vault's pulse.
type HeartbeatResult struct {
	health.Pulse
	Candidates int `json:"candidates"`                 // that await review
	Archived   int `json:"archived_entries,omitempty"` // moved out of the activity log
	Written
}

// VaultHeartbeat is the operation of Engine.VaultHeartbeat.
var VaultHeartbeat = define("vault-heartbeat", (*Engine).VaultHeartbeat).repeatable()

// VaultHeartbeat writes the vault's health report, and moves old entries out of its activity log.
func (e *Engine) VaultHeartbeat(ctx context.Context, call Call, _ None) (HeartbeatResult, error) {
	j, v, err := e.beginInVault(ctx, call)
	if err != nil {
		return HeartbeatResult{}, err
	}
	return j.heartbeat(v)
}

// dailyHeartbeat beats in a vault with a registry, unless a restart, another
// machine or the vault's own script has done so today.
func (j *job) dailyHeartbeat() error {
	root := j.vault()
	if !vault.Exists(root) {
		j.escalate(project.Project{}, reviewStep)
		return nil
	}
	v := j.openVault(root)
	pulse, _ := health.Take(v, j.now) // heartbeat reports what cannot be read
	if !v.HasRegistry() || strings.HasPrefix(pulse.Heartbeat, vault.Date(j.now)) {
		_, err := j.candidates(v)
		return err
	}
	_, err := j.heartbeat(v)
	return err
}

func (j *job) heartbeat(v vault.Vault) (result HeartbeatResult, err error) {
	result.Pulse, err = health.Take(v, j.now)
	j.warn(err)
	candidates, err := j.candidates(v)
	if err != nil {
		return result, err
	}
	result.Candidates = len(pending(candidates))
	if result.Archived, err = j.moveOldActivity(v); err != nil {
		return result, err
	}
	edit, entry := result.Plan(v, result.Candidates, j.now)
	_, err = j.applyLogged(v, "vault heartbeat", []writer.Edit{edit}, entry)
	result.Written = j.written()
	return result, err
}

// moveOldActivity trims the log only once the archive holds what it loses.
func (j *job) moveOldActivity(v vault.Vault) (int, error) {
	move, err := activity.PlanMove(v, j.now, j.writer.Owned)
	if err != nil || move.Count == 0 {
		return 0, err
	}
	report, err := j.apply("archive the activity log", move.Archive...)
	if err != nil || report.Missed() != nil { // the job's results tell why
		return 0, err
	}
	entry := activity.Entry{Operation: activity.Update, Description: fmt.Sprintf(v.Say("old entries moved to _sessions: %d", "entradas antigas movidas para _sessions: %d"), move.Count)}
	_, err = j.applyLogged(v, "trim the activity log", move.Trim, entry)
	return move.Count, err
}

// VaultStatusResult is the vault at a glance.
type VaultStatusResult struct {
	Vault          string           `json:"vault"`
	DailyNote      string           `json:"daily_note"`
	ActiveProjects []dispatch.Entry `json:"active_projects"`
	Registry       vault.Dialect    `json:"registry,omitempty"`
	health.Pulse
	Candidates   int      `json:"candidates"` // that await review
	LastActivity string   `json:"last_activity,omitempty"`
	Escalations  []string `json:"escalations,omitempty"`
	Written
}

// VaultStatus is the operation of Engine.VaultStatus.
var VaultStatus = define("vault-status", (*Engine).VaultStatus).repeatable()

// VaultStatus describes the vault, and writes nothing to it.
func (e *Engine) VaultStatus(ctx context.Context, call Call, _ None) (VaultStatusResult, error) {
	j, v, err := e.beginInVault(ctx, call)
	if err != nil {
		return VaultStatusResult{}, err
	}
	result := VaultStatusResult{Vault: v.Root}
	if v.HasRegistry() {
		result.Registry = v.Dialect
	}
	note, err := obsidian.Daily(v.Root, j.now)
	j.warn(err)
	memory, err := v.Read(vault.Memory)
	j.warn(err)
	result.DailyNote, result.ActiveProjects = note.Path, append([]dispatch.Entry{}, dispatch.Entries(memory)...)
	result.Pulse, err = health.Take(v, j.now)
	j.warn(err)
	result.LastActivity, err = activity.Last(v)
	j.warn(err)
	candidates, err := j.candidates(v)
	j.warn(err)
	result.Candidates, result.Written = len(pending(candidates)), j.written()

	status, err := e.Status(ctx, call, None{})
	for _, p := range status.Projects {
		status.Faults = append(status.Faults, p.Faults...)
	}
	for _, fault := range status.Faults {
		if strings.HasPrefix(fault.Step, "vault") {
			result.Escalations = append(result.Escalations, fault.Messages...)
		}
	}
	return result, err
}
