// Package review finds the decisions and learnings that span projects, and
// plans the note for one that a person approves.
package review

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/vault/library"
	"github.com/brainsyncd/brainsyncd/internal/vault/subject"
)

// Kind says which folder a candidate is for.
type Kind string

// The kinds.
const (
	Decision Kind = "decision"
	Learning Kind = "learning"
)

// Origin says why something is a candidate.
type Origin string

// The origins.
const (
	Marked   Origin = "marked"   // its note says that it holds for other projects
	Repeated Origin = "repeated" // several projects noted it
	Pattern  Origin = "pattern"  // one failure had one fix in several projects
	Proposed Origin = "proposed"
)

// Verdict is a person's word on a candidate.
type Verdict string

// The verdicts.
const (
	Pending  Verdict = "pending"
	Approved Verdict = "approved"
	Rejected Verdict = "rejected"
)

// Wording is what a person may edit before approving.
type Wording struct {
	Title string `json:"title,omitempty"` // if empty, the start of Text
	Text  string `json:"text,omitempty"`
	Why   string `json:"why,omitempty"`
	How   string `json:"how,omitempty"`
}

// Over returns old with the fields that w sets.
func (w Wording) Over(old Wording) Wording {
	return Wording{cmp.Or(w.Title, old.Title), cmp.Or(w.Text, old.Text), cmp.Or(w.Why, old.Why), cmp.Or(w.How, old.How)}
}

// Candidate is a decision or a learning that may deserve a place in Tier 2.
type Candidate struct {
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	Wording
	Projects []string  `json:"projects,omitempty"`
	Origin   Origin    `json:"origin"`
	Time     time.Time `json:"time,omitzero"`
	Verdict  Verdict   `json:"verdict"`

	// First is the text as it was found, by which an edited candidate is known again.
	First string `json:"first,omitempty"`
	// Reworded says that a person changed the wording in review.
	Reworded bool `json:"reworded,omitempty"`
	// ProjectIDs are those of Projects when it was stored, which outlast a change of name.
	ProjectIDs []string `json:"project_ids,omitempty"`
	// Conflicts are the decisions in force on the same subject.
	Conflicts []library.Ref `json:"conflicts,omitempty"`
	// Path is where an approved candidate went.
	Path string `json:"path,omitempty"`
}

// New makes a pending candidate. Its id follows from its text.
func New(kind Kind, origin Origin, wording Wording, at time.Time, projects ...string) Candidate {
	sum := sha256.Sum256([]byte(string(kind) + strings.ToLower(wording.Text)))
	return Candidate{
		ID: hex.EncodeToString(sum[:4]), Kind: kind, Wording: wording, Projects: projects,
		Origin: origin, Time: at, Verdict: Pending, First: wording.Text,
	}
}

// Same reports whether two candidates say one thing.
func (c Candidate) Same(other Candidate) bool {
	return c.ID == other.ID || found{c, subject.Of(c.First)}.says(found{other, subject.Of(other.First)})
}

// Project is what one project that is not private has to offer.
type Project struct {
	Name  string
	Notes []notes.Note
	Fixes []finding.Fix
}

var sharedPhrase = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(cross-project|(all|every|any|across)( (of )?(our|my))? (projects?|repos?|repositories)|todos os projetos)($|[.,;:]| (we|must|should|use|uses|and)\b)`)
})

// found is a candidate and its terms, while candidates are being joined.
type found struct {
	Candidate
	terms subject.Terms
}

func (f found) says(other found) bool {
	if f.Kind == Decision || f.Origin == Pattern {
		return f.Kind == other.Kind && f.terms.Same(other.terms)
	}
	return f.Kind == other.Kind && f.terms.Alike(other.terms)
}

// Find lists the candidates: the stored ones (proposed, edited or judged) and
// the new ones that the projects give rise to. A pending one that the vault
// already holds is left out. approved is called only if there are any.
func Find(projects []Project, stored []Candidate, approved func() library.Library) []Candidate {
	all := make([]found, len(stored))
	for i, c := range stored {
		all[i] = found{c, subject.Of(c.First)}
	}
	for _, f := range spanning(projects) {
		if i := slices.IndexFunc(all, func(known found) bool { return known.ID == f.ID || f.says(known) }); i >= 0 {
			all[i].Projects = union(all[i].Projects, f.Projects)
		} else {
			all = append(all, f)
		}
	}
	held := sync.OnceValue(approved)
	var candidates []Candidate
	for _, f := range all {
		if f.Verdict != Approved {
			if _, documented := held().Holding(f.Text, f.Kind == Decision); documented {
				continue
			}
			f.Conflicts = held().DecisionsOn(f.Text)
		}
		candidates = append(candidates, f.Candidate)
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return a.Time.Compare(b.Time) })
	return candidates
}

// spanning joins equal statements, and keeps those that are marked or that
// several projects made. The earliest gives the wording.
func spanning(projects []Project) []found {
	var statements []found
	for _, p := range projects {
		statements = append(statements, statementsOf(p)...)
	}
	slices.SortStableFunc(statements, func(a, b found) int { return a.Time.Compare(b.Time) })
	var groups []found
	byTerm := map[string][]int{} // only statements with a word in common are compared
	for _, s := range statements {
		best := len(groups)
		for term := range s.terms {
			for _, i := range byTerm[term] {
				if i < best && s.says(groups[i]) {
					best = i
				}
			}
		}
		if best == len(groups) {
			for term := range s.terms {
				byTerm[term] = append(byTerm[term], best)
			}
			groups = append(groups, s)
			continue
		}
		group := &groups[best]
		group.Projects, group.Wording = union(group.Projects, s.Projects), group.Over(s.Wording)
		if s.Origin == Marked {
			group.Origin = Marked
		}
	}
	return slices.DeleteFunc(groups, func(f found) bool { return f.Origin != Marked && len(f.Projects) < 2 })
}

func statementsOf(p Project) []found {
	var statements []found
	for _, n := range p.Notes {
		kind, origin := Learning, Repeated
		if n.Kind == notes.Decision {
			kind = Decision
		} else if n.Kind != notes.Gotcha && n.Kind != notes.Fact && n.Kind != notes.Feedback {
			continue
		}
		if whole := n.Text + ". " + n.Why; notes.IsShared(whole) || sharedPhrase().MatchString(whole) {
			origin = Marked
		}
		wording := Wording{Text: notes.Untagged(n.Text), Why: notes.Untagged(n.Why), How: n.How}
		if wording.Text != "" {
			statements = append(statements, found{New(kind, origin, wording, n.Time, p.Name), subject.Of(wording.Text)})
		}
	}
	for _, fix := range p.Fixes {
		wording := Wording{Title: fix.Signature, Text: fix.Signature + ": " + fix.Advice, How: fix.Advice}
		statements = append(statements, found{New(Learning, Pattern, wording, time.Time{}, p.Name), subject.Of(wording.Text)})
	}
	return statements
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
