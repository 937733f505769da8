package documents

import (
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
)

// The headings of a day's changelog.
const (
	features       = "Features"
	fixes          = "Fixes"
	refactoring    = "Refactoring"
	infrastructure = "Infrastructure"
	otherChanges   = "Changes"
)

// Entry is one line of a day's changelog. It is written once.
type Entry struct{ ID, Day, Heading, Line string }

// ChangelogFile is the note of one day.
func ChangelogFile(day string) string { return "changelog/" + day + ".md" }

// groupOf sorts a change by what its commits announce, or else by its first word.
func groupOf(c digest.Change) string {
	verb, _, _ := strings.Cut(c.Title, " ")
	switch {
	case c.Minor || lex.HasWord(verb, "locale l10n i18n"):
		return infrastructure
	case c.Features > 0 || c.Noted:
		return features
	case c.Fixes > 0 || lex.HasWord(verb, "fix fixes fixed bugfix hotfix prevent correct"):
		return fixes
	case lex.HasWord(verb, "add adds added support implement introduce allow enable"):
		return features
	case lex.HasWord(verb, "refactor rename move simplify extract split inline clean tidy"):
		return refactoring
	}
	return otherChanges
}

// Changelog lists what people shipped, decided and found since a time, oldest
// first. Updates by bots are left out: their count changes through the day.
func (p Project) Changelog(r *Register, since time.Time) (entries []Entry) {
	add := func(id string, at time.Time, heading, line string) {
		if !at.Before(since) {
			entries = append(entries, Entry{id, vault.Date(at), heading, "- " + markdown.Escape(line)})
		}
	}
	for _, c := range slices.Backward(p.Shipped) {
		if !c.Routine {
			add(c.ID, c.Time, groupOf(c), c.Detailed())
		}
	}
	for _, c := range slices.Backward(p.Decisions) {
		add(c.ID, c.Time, "Decisions", label("ADR", r.Decisions[c.ID])+": "+c.Text)
	}
	for _, b := range slices.Backward(p.Bugs) {
		add(b.ID, b.Time, "Bugs", "Found "+label("BUG", r.Bugs[b.ID])+": "+b.Text)
		add(b.ID+"/fixed", b.Fixed, "Bugs", "Resolved "+label("BUG", r.Bugs[b.ID])+": "+b.Text)
	}
	return entries
}
