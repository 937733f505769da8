package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/audit"
	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/memory"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

// AuditRequest asks for an audit of the project at call.Dir. Its paths are absolute.
type AuditRequest struct {
	Home   string `json:"home,omitempty"`   // whose settings and memory to read, if not the user's
	Config string `json:"config,omitempty"` // in place of the usual context-audit.config.json
	// Disable names the servers that the user agreed to switch off. Only those
	// that this audit finds unused in .mcp.json are.
	Disable []string `json:"disable,omitempty"`
}

// AuditResult is an audit. audit.Render gives its text.
type AuditResult struct {
	audit.Report
	Written
}

// Audit is the operation of Engine.Audit.
var Audit = define("audit", (*Engine).Audit).repeatable()

// Audit says what Claude Code loads in a project, and what of it goes unused.
func (e *Engine) Audit(ctx context.Context, call Call, request AuditRequest) (AuditResult, error) {
	j, err := e.beginInFolder(ctx, call, func(string) bool { return true })
	if err != nil {
		return AuditResult{}, err
	}
	defer j.end()
	j.warn(j.readTranscripts())
	report, err := j.audit(request, false)
	if err == nil {
		err = j.disableServers(&report, request.Disable)
	}
	return AuditResult{report, j.written()}, err
}

// auditRoot is the folder whose agent settings are audited.
func (j *job) auditRoot() string { return audit.StartFolder(j.checkout, project.Resolve(j.call.Dir)) }

func (j *job) audit(request AuditRequest, onlyIfActionable bool) (report audit.Report, err error) {
	in := audit.Input{Root: j.auditRoot(), Paths: j.paths, Trace: j.trace, Now: j.now, OnlyIfActionable: onlyIfActionable}
	if request.Home != "" {
		in.Paths.Home, in.Paths.Claude = request.Home, filepath.Join(request.Home, ".claude")
	}
	in.Config, err = audit.LoadConfig(cmp.Or(request.Config, in.Paths.AuditConfig()))
	if err != nil && (request.Config != "" || !errors.Is(err, fs.ErrNotExist)) {
		return report, err
	}
	in.User, err = j.userServers(audit.UserFile(in.Paths), in.Root)
	j.warn(err)
	if in.Memory, err = memory.Locate(j.ctx, in.Paths, j.project); err != nil && !onlyIfActionable {
		j.warn(err) // a sync has said so already
	}
	if in.Generated, err = j.ours(); err != nil {
		return report, err
	}
	others, err := j.Projects()
	if err != nil {
		return report, err
	}
	for _, p := range others {
		if p.ID != j.project.ID && !p.Private && !j.project.Private {
			in.Others = append(in.Others, j.store.Trace(p.ID))
		}
	}
	report, warnings := audit.Run(j.ctx, in)
	for _, warning := range warnings {
		j.warn(warning)
	}
	report.SecondBrain = j.secondBrain(in, others)
	return report, nil
}

// userServers reads Claude Code's own file, which can be large, only when it has changed.
func (j *job) userServers(file, root string) (audit.UserServers, error) {
	info, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) {
		return audit.UserServers{}, nil
	} else if err != nil {
		return audit.UserServers{}, err
	}
	places := []string{root, j.checkout, j.project.Root, strings.TrimSuffix(j.project.Root, "/"+j.project.Origin.Subfolder)}
	return cached(j, "audit/servers", stampOf(file, info.Size(), info.ModTime().UnixNano(), places), func() (audit.UserServers, error) {
		return audit.ReadUserServers(file, places)
	})
}

func (j *job) secondBrain(in audit.Input, projects project.Set) audit.SecondBrain {
	settings := j.settings
	settings.SecondBrainPath = cmp.Or(settings.SecondBrainPath, in.Config.SecondBrainPath)
	vault := in.Paths.Vault(settings, projects.Roots()...)
	configured := vault
	if settings.SecondBrainPath != nil {
		configured = *settings.SecondBrainPath
	} else if customary := in.Paths.CustomaryVault(); vault == "" || vault == customary {
		configured, vault = config.CustomaryVault, customary
	}
	found := audit.FindSecondBrain(configured, vault)
	found.Dispatch = found.Dispatch && !j.project.Private
	return found
}

func (j *job) disableServers(r *audit.Report, agreed []string) error {
	servers := slices.DeleteFunc(r.Disableable(), func(name string) bool { return !slices.Contains(agreed, name) })
	if len(servers) == 0 {
		return nil
	}
	folder, _ := project.Below(j.checkout, j.auditRoot())
	changed, err := j.rewrite("audit --apply", path.Join(folder, audit.SettingsFile), func(text string) (string, error) {
		return audit.Disable(text, servers)
	})
	for i, item := range r.Items {
		r.Items[i].Applied = changed && !j.call.DryRun && item.Category == audit.MCP && slices.Contains(servers, item.Name)
	}
	return err
}

// addAudit gives a sync's report its first block, if there is something to trim.
func (s *syncing) addAudit() {
	report, err := s.audit(AuditRequest{}, true)
	if s.warn(err); len(report.Items) > 0 {
		s.Audit = &report
	}
	s.Written = s.written()
}
