package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/synapse"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/library"
	"github.com/brainsyncd/brainsyncd/internal/vault/review"
)

// candidateKeys starts the keys, in decisionsTable, of the candidates that
// were proposed, edited or judged. The others are found anew each time.
const candidateKeys = "vault/candidate/"

// candidates lists every candidate, and brings the escalations among them to status.
func (j *job) candidates(v vault.Vault) ([]review.Candidate, error) {
	projects, err := j.Projects()
	if err != nil {
		return nil, err
	}
	offers, err := j.offers(projects)
	if err != nil {
		return nil, err
	}
	stored, err := j.storedCandidates(func(c review.Candidate) bool {
		return c.Verdict != review.Pending || !slices.ContainsFunc(projects, func(p project.Project) bool { return p.Private && c.From(p) })
	})
	found := review.Find(offers, stored, func() library.Library { return j.approved(v) })
	var stopped []error
	for _, c := range pending(found) {
		stopped = append(stopped, c.Check(v, j.now, false))
	}
	j.escalate(project.Project{}, reviewStep, stopped...)
	return found, err
}

func (j *job) storedCandidates(keep func(review.Candidate) bool) (stored []review.Candidate, err error) {
	err = j.store.Table(decisionsTable).Each(candidateKeys, func(_ string, value []byte) bool {
		var c review.Candidate
		if json.Unmarshal(value, &c) == nil && keep(c) {
			stored = append(stored, c)
		}
		return true
	})
	return stored, err
}

func (j *job) approved(v vault.Vault) library.Library {
	approved, err := library.Approved(v.Root)
	j.warn(err)
	return approved
}

// offers gathers the notes and the cross-project fixes of the projects that are not private.
func (j *job) offers(projects project.Set) ([]review.Project, error) {
	fixes := j.fixesOf(projects, "", nil)
	shared := synapse.CrossProject(fixes)
	var offers []review.Project
	for i, p := range projects {
		if p.Private {
			continue
		}
		current, err := notes.Current(j.store.Trace(p.ID), j.now)
		if err != nil {
			return nil, err
		}
		offer, known := review.Project{Name: p.Name, Notes: current}, fixes[i].Fixes
		for _, s := range shared {
			if s.Advice != "" && slices.ContainsFunc(known, func(fix finding.Fix) bool { return fix.Signature == s.Signature }) {
				offer.Fixes = append(offer.Fixes, s.Fix)
			}
		}
		offers = append(offers, offer)
	}
	return offers, nil
}

func pending(candidates []review.Candidate) []review.Candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c review.Candidate) bool { return c.Verdict != review.Pending })
}

func (j *job) saveCandidate(c review.Candidate) error {
	if c.Conflicts = nil; j.call.DryRun {
		return nil
	}
	projects, err := j.Projects()
	if err != nil {
		return err
	}
	for _, p := range projects {
		if slices.Contains(c.Projects, p.Name) && !slices.Contains(c.ProjectIDs, p.ID) {
			c.ProjectIDs = append(c.ProjectIDs, p.ID)
		}
	}
	return j.store.Table(decisionsTable).Save(candidateKeys+c.ID, c)
}

func cleanWording(w review.Wording) (review.Wording, error) {
	for _, field := range []*string{&w.Title, &w.Text, &w.Why, &w.How} {
		if utf8.RuneCountInString(*field) > notes.MaxText {
			return w, Usagef("the text is longer than the limit of %d characters", notes.MaxText)
		}
		*field = markdown.OneLine(redact.String(*field))
	}
	return w, nil
}

// ProposeRequest puts a decision or a learning forward for review.
type ProposeRequest struct {
	Kind review.Kind `json:"kind"`
	review.Wording
}

// ProposeResult is the candidate, or the note that makes it needless.
type ProposeResult struct {
	Candidate  *review.Candidate `json:"candidate,omitempty"`
	Already    bool              `json:"already_proposed,omitempty"`
	Documented *library.Ref      `json:"already_in_vault,omitempty"`
}

// VaultPropose is the operation of Engine.VaultPropose.
var VaultPropose = define("vault-propose", (*Engine).VaultPropose).repeatable()

// VaultPropose adds a candidate. It writes nothing to the vault, so an agent may call it.
func (e *Engine) VaultPropose(ctx context.Context, call Call, request ProposeRequest) (ProposeResult, error) {
	wording, err := cleanWording(request.Wording)
	if err != nil {
		return ProposeResult{}, err
	}
	if request.Kind != review.Decision && request.Kind != review.Learning || wording.Text == "" {
		return ProposeResult{}, Usagef("give a kind, decision or learning, and a text")
	}
	j, err := e.newJob(ctx, call)
	if err != nil {
		return ProposeResult{}, err
	}
	c := review.New(request.Kind, review.Proposed, wording, j.now)
	if at, err := e.registered(ctx, call.Dir); err == nil { // outside a project it has no source
		j.project, c.Projects = at.Project, []string{at.Project.Name}
	}
	v, err := j.needVault()
	if err != nil {
		return ProposeResult{}, err
	}
	return j.propose(v, c)
}

func (j *job) propose(v vault.Vault, c review.Candidate) (ProposeResult, error) {
	approved := j.approved(v)
	if note, held := approved.Holding(c.Text, c.Kind == review.Decision); held {
		return ProposeResult{Documented: &note.Ref}, nil
	}
	known, err := j.candidates(v)
	if i := slices.IndexFunc(known, c.Same); i >= 0 {
		return ProposeResult{Candidate: &known[i], Already: true}, err
	}
	if c.Conflicts = approved.DecisionsOn(c.Text); err == nil {
		err = j.saveCandidate(c)
	}
	if err == nil {
		_, err = j.candidates(v)
	}
	return ProposeResult{Candidate: &c}, err
}

// ReviewRequest lists the candidates or, with IDs, acts on some.
type ReviewRequest struct {
	All     bool           `json:"all,omitempty"` // list the judged ones too
	IDs     []string       `json:"ids,omitempty"`
	Verdict review.Verdict `json:"verdict,omitempty"` // Pending only edits
	Wording review.Wording `json:"wording"`
	Force   bool           `json:"force,omitempty"` // approve despite a conflict
}

// ReviewResult holds the candidates listed or acted on.
type ReviewResult struct {
	Candidates  []review.Candidate `json:"candidates"`
	Escalations []vault.Escalation `json:"escalations,omitempty"`
	Written
}

// VaultReview is the operation of Engine.VaultReview. It carries a person's
// verdict, and must not be offered to agents.
var VaultReview = define("vault-review", (*Engine).VaultReview).repeatable()

// VaultReview lists, edits, approves or rejects candidates.
func (e *Engine) VaultReview(ctx context.Context, call Call, request ReviewRequest) (ReviewResult, error) {
	result := ReviewResult{Candidates: []review.Candidate{}}
	wording, err := cleanWording(request.Wording)
	if err != nil {
		return result, err
	}
	j, v, err := e.beginInVault(ctx, call)
	if err != nil {
		return result, err
	}
	for _, id := range request.IDs {
		// Each approval may make the next candidate a repeat or a conflict.
		c, err := j.candidate(v, id)
		if err == nil {
			c, err = j.judge(v, c, wording, request)
		}
		if stopped, ok := errors.AsType[vault.Escalation](err); ok {
			result.Escalations = append(result.Escalations, stopped)
		} else if err != nil {
			return result, err
		} else {
			result.Candidates = append(result.Candidates, c)
		}
	}
	j.refreshBriefs()
	all, err := j.candidates(v)
	if len(request.IDs) == 0 {
		if !request.All {
			all = pending(all)
		}
		result.Candidates = append(result.Candidates, all...)
	}
	result.Written = j.written()
	return result, err
}

// candidate finds a candidate by its id, or the start of that.
func (j *job) candidate(v vault.Vault, id string) (review.Candidate, error) {
	all, err := j.candidates(v)
	all = slices.DeleteFunc(all, func(c review.Candidate) bool { return id == "" || !strings.HasPrefix(c.ID, id) })
	if err == nil && len(all) != 1 {
		err = fmt.Errorf("%s match %q; `brainsyncd vault review --all` lists the ids", markdown.Count(len(all), "candidate"), id)
	}
	if err != nil {
		return review.Candidate{}, err
	}
	return all[0], nil
}

func (j *job) judge(v vault.Vault, c review.Candidate, wording review.Wording, request ReviewRequest) (review.Candidate, error) {
	if c.Verdict == review.Approved && v.Has(c.Path) {
		if request.Verdict == review.Approved && wording.Over(c.Wording) == c.Wording {
			return c, nil
		}
		return c, fmt.Errorf("%s is already approved; edit or delete %s", c.ID, c.Path)
	}
	c.Reworded = c.Reworded || wording.Over(c.Wording) != c.Wording
	c.Wording, c.Verdict, c.Path = wording.Over(c.Wording), request.Verdict, ""
	c.Conflicts = j.approved(v).DecisionsOn(c.Text)
	if c.Verdict == review.Approved {
		if err := j.checkRules(v); err != nil {
			return c, err
		}
		if err := c.Check(v, j.now, request.Force); err != nil {
			return c, err
		}
		path, edits, entry := review.Approve(v, c, j.now)
		report, err := j.applyLogged(v, "vault review", edits, entry)
		if err != nil {
			return c, err
		}
		if note := report.Results[0]; !note.Changed() {
			return c, fmt.Errorf("%s could not be written: %s", path, note.Error+note.Reason.Explain())
		}
		c.Path = path
	}
	return c, j.saveCandidate(c)
}
