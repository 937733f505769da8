package engine

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/audit"
	"github.com/brainsyncd/brainsyncd/internal/checkpoint"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/memory"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/projectdocs"
	"github.com/brainsyncd/brainsyncd/internal/source/gitlog"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
	"github.com/brainsyncd/brainsyncd/internal/vault/dispatch"
	"github.com/brainsyncd/brainsyncd/internal/vault/mode"
	"github.com/brainsyncd/brainsyncd/internal/version"
	"github.com/brainsyncd/brainsyncd/internal/writer"
	"github.com/brainsyncd/brainsyncd/store"
)

// SyncRequest asks for a sync of the project at call.Dir.
type SyncRequest struct {
	Migrate bool `json:"migrate,omitempty"` // fold PROGRESS.md and ROADMAP.md into STATUS.md
}

// SyncResult is the report of a sync.
type SyncResult struct {
	Mode    mode.Mode  `json:"mode"`
	Changed bool       `json:"changed"`
	Files   []SyncLine `json:"files"`

	Audit *audit.Report `json:"audit,omitempty"` // only if there is something to trim

	Migrated []string       `json:"migrated,omitempty"`
	Legacy   []string       `json:"legacy,omitempty"` // what --migrate would fold in
	Stale    []memory.Stale `json:"stale,omitempty"`
	Nudge    string         `json:"nudge,omitempty"` // one sentence on friction, or where else to sync

	Digest digest.Digest `json:"digest"`
	Written
}

// Sync is the operation of Engine.Sync.
var Sync = define("sync", (*Engine).Sync).repeatable()

// Sync brings a project's status files, its agent's memory and the vault up to date.
func (e *Engine) Sync(ctx context.Context, call Call, request SyncRequest) (SyncResult, error) {
	j, err := e.begin(ctx, call, anyProject)
	if err != nil {
		return SyncResult{}, err
	}
	defer j.end()
	if j.checkout == j.project.Root {
		go func() { _, _ = j.status() }() // the digest takes its result
		go checkpoint.Prefetch(j.ctx, j.checkout)
	}
	go gitlog.Prefetch(j.ctx, j.project)
	_, _ = j.ownedFiles() // while git works; the digest meets the same fault
	j.catchUp()
	s := syncing{job: j, label: "sync", trace: j.trace, migrate: request.Migrate}
	if err := s.run(); err != nil {
		return SyncResult{}, err
	}
	if s.Mode == mode.Project {
		s.Nudge = memory.Friction(s.findings, j.project.Root, s.trace)
		s.addAudit()
	}
	return s.SyncResult, nil
}

// settle is the sync that nobody asks for. A merge or a rebase under way puts
// it off: its end is a change, which brings the next pass.
func (j *job) settle() error {
	if busy, err := j.midOperation(); err != nil || busy {
		return err
	}
	s := syncing{job: j, label: "sync", trace: j.trace}
	return s.run()
}

// syncing is one sync in the making.
type syncing struct {
	*job
	SyncResult
	label   string
	trace   event.Trace
	migrate bool

	findings []finding.Finding
	analysed bool // the findings are complete
	edits    []writer.Edit
	remarks  map[string]string // for the report, by absolute path
	report   writer.Report
}

func (s *syncing) run() error {
	place, err := s.detect(s.Vault(s.settings))
	if err != nil {
		return err
	}
	s.Mode, s.Nudge, s.remarks = place.Mode, place.Nudge(), map[string]string{}
	if s.migrate && s.Mode != mode.Project {
		return Usagef("--migrate is for projects, and %s is a vault or holds vaults", s.project.Root)
	}
	in, err := s.digestInput()
	if err != nil {
		return err
	}
	if s.unasked && in.Git != nil && in.Git.Operation != "" {
		return nil
	}
	if in.Trace = s.trace; s.migrate {
		in = withoutFiles(in, projectdocs.Legacy(s.project.Root))
	} else if _, stored := s.trace.(store.Trace); stored {
		in.Keep = s.keptDigest(in)
	}
	if s.Digest, err = digest.Build(in); err != nil {
		return err
	}
	s.warnings = append(s.warnings, s.Digest.Faults...)
	if s.Mode == mode.Project {
		s.findings, err = s.lessons(in.Git)
		s.analysed = err == nil
		s.warn(err)
	}
	if err := s.plan(); err != nil {
		return err
	}
	if s.report, err = s.apply(s.label, s.edits...); err != nil {
		return err
	}
	s.warn(s.saveBrief())
	s.Changed, s.Files, s.Written = len(s.report.Changed()) > 0, s.lines(), s.written()
	return nil
}

// lessons returns the findings that memory and the friction sweep draw on. Its
// stamp spares the listing of all files that an analysis needs to know its own.
func (j *job) lessons(state *digest.Git) ([]finding.Finding, error) {
	revision, err := j.trace.Revision(event.Prompt, event.Command, event.Edit, event.Miss)
	if err != nil || revision == 0 {
		return nil, err
	}
	inputs := []any{version.String(), revision, j.now.Format(time.DateOnly), j.call.AsOf}
	if state != nil {
		inputs = append(inputs, state.Status)
	}
	for _, name := range []string{"CLAUDE.md", "AGENTS.md", "GEMINI.md", settings.FileName} {
		if info, err := os.Stat(filepath.Join(j.project.Root, name)); err == nil {
			inputs = append(inputs, name, info.ModTime().UnixNano())
		}
	}
	found, err := cached(j, "lessons", stampOf(inputs...), func() ([]finding.Finding, error) {
		a, _, err := j.analysis(settings.Overrides{})
		return slices.DeleteFunc(a.Findings, func(f finding.Finding) bool { return f.Kind == finding.Tasks || f.Kind == finding.Recorded }), err
	})
	if err != nil {
		return nil, err
	}
	ledger, err := j.skillLedger()
	return slices.DeleteFunc(found, ledger.Refuses), err
}

// withoutFiles is the input as it will be once a migration has deleted the files.
func withoutFiles(in digest.Input, files []string) digest.Input {
	in.Tasks = slices.DeleteFunc(in.Tasks, func(d tasks.Document) bool { return slices.Contains(files, d.File) })
	ours := in.Ours
	in.Ours = func(file string) bool { return ours(file) || slices.Contains(files, file) }
	return in
}

func (s *syncing) plan() error {
	d := &s.Digest
	docs := projectdocs.Input{Project: s.project, Digest: d, Now: s.now, Home: s.paths.Home, Ledger: s.writer}
	sending := s.dispatchInput(d)
	switch s.Mode {
	case mode.Vault:
		sending.Vault = s.project.Root
		s.add(dispatch.Vault(sending))
		docs.Digest, docs.InVault = dispatch.Material(sending), true
		docs.OnlyExisting = !slices.ContainsFunc(d.Shipped, func(c digest.Change) bool { return c.Noted })
		s.addDocument(s.outputs.Changelog, projectdocs.Changelog, docs)
	case mode.Orchestrator:
		docs.OnlyExisting = true
		s.addDocument(s.outputs.Changelog, projectdocs.Changelog, docs)
		s.addDocument(s.outputs.Status, projectdocs.Status, docs)
	case mode.Project:
		addMemory := s.planMemory()
		s.addDocument(s.outputs.Changelog, projectdocs.Changelog, docs)
		err := s.planMigration(docs)
		s.addDocument(s.outputs.Status && s.Migrated == nil, projectdocs.Status, docs)
		dispatched, dispatchErr := dispatch.Project(sending)
		addMemory()
		s.add(dispatched, dispatchErr)
		return err
	}
	return nil
}

// add takes a planner's edits. Its fault concerns some files, and stops no others.
func (s *syncing) add(edits []writer.Edit, err error) {
	s.edits = append(s.edits, edits...)
	s.warn(err)
}

func (s *syncing) addDocument(wanted bool, planner func(projectdocs.Input) (projectdocs.Plan, error), in projectdocs.Input) {
	if !wanted {
		return
	}
	plan, err := planner(in)
	if s.add(plan.Edits, err); plan.Remark != "" {
		s.remarks[plan.Edits[0].Target.Abs()] = plan.Remark
	}
}

// planMigration deletes nothing unless a trial shows that STATUS.md takes the text.
func (s *syncing) planMigration(in projectdocs.Input) error {
	if !s.migrate {
		s.Legacy = projectdocs.Legacy(s.project.Root)
		return nil
	}
	m, err := projectdocs.Migrate(in)
	if err != nil || len(m.Files) == 0 {
		return err
	}
	edits := append([]writer.Edit{m.Fold}, m.Deletes...)
	trial, err := s.trial(edits)
	if err = errors.Join(err, trial.Err()); err != nil {
		return err
	}
	if i := slices.IndexFunc(trial.Results, func(r writer.Result) bool { return r.Outcome == writer.Held }); i >= 0 {
		return errors.New("nothing was migrated: " + trial.Results[i].Target.Path + " " + trial.Results[i].Reason.Explain())
	}
	s.edits, s.Migrated, s.label = append(s.edits, edits...), m.Files, "sync --migrate"
	return nil
}

func (j *job) memoryFolder() (memory.Folder, error) {
	folder, err := memory.Locate(j.ctx, j.paths, j.project)
	if err != nil {
		return folder, err
	}
	all, err := j.Projects()
	j.warn(err)
	folder.Shared = folder.Shared || slices.ContainsFunc(all, func(p project.Project) bool {
		return p.Origin.Subfolder != "" && p.Root == filepath.Join(j.project.Root, p.Origin.Subfolder)
	})
	return folder, nil
}

// planMemory works beside the other planners, as it takes as long as all of
// them. The function that it returns waits for its edits, and adds them.
func (s *syncing) planMemory() (add func()) {
	folder, err := s.memoryFolder()
	if err != nil {
		return func() { s.warn(err) }
	}
	if newest := s.Digest.Memories; s.label == "note" && folder.Off && len(newest) > 0 && s.now.Sub(newest[0].Time) < time.Minute {
		s.warn(errors.New("auto memory is switched off in Claude Code, so no memory file is written"))
	}
	in := memory.Input{
		Project: s.project, Folder: folder, Digest: &s.Digest, Trace: s.trace, Now: s.now, Ledger: s.writer,
		Findings: s.findings, Analysed: s.analysed, Brain: s.outputs.Brain, Typed: s.outputs.Memory,
	}
	var plan memory.Plan
	var planning sync.WaitGroup
	planning.Go(func() {
		defer s.survive(&err)
		plan, err = memory.Sync(in)
	})
	return func() {
		planning.Wait()
		s.add(plan.Edits, err)
		s.Stale = plan.Stale
		maps.Copy(s.remarks, plan.Remarks)
	}
}

// detect says whether the project's root is a project, a vault or a folder of vaults, given the vault in use.
func (j *job) detect(vault string) (mode.Place, error) {
	return mode.Detect(j.project.Root, mode.Known{Home: j.paths.Home, Vault: vault, Projects: []string{j.project.Root}})
}

func (j *job) isVault() bool {
	place, err := j.detect(j.Vault(j.settings))
	return err == nil && place.Mode != mode.Project
}

func (j *job) isProject(vault string) bool {
	place, err := j.detect(vault)
	return err == nil && place.Mode == mode.Project
}
