package review

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/vault/library"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// Heading is the title of the candidate's note.
func (c Candidate) Heading() string {
	return markdown.Clip(strings.TrimRight(cmp.Or(c.Title, c.Text), "."), 90)
}

func (c Candidate) target(v vault.Vault, now time.Time) string {
	name := cmp.Or(markdown.Slug(c.Heading()), c.ID) + ".md"
	switch {
	case c.Kind == Decision && v.Dialect == vault.HSEOS:
		return vault.Decisions + "/hseos/" + vault.Date(now) + "-" + name
	case c.Kind == Decision:
		return vault.Decisions + "/" + vault.Date(now) + "-" + name
	case v.Dialect == vault.HSEOS:
		return vault.Learnings + "/hseos-" + name
	}
	return vault.Learnings + "/" + name
}

// Check returns the vault.Escalation that stands in the way of approving a
// candidate, if any. despiteConflict is the person's word that both may stand.
func (c Candidate) Check(v vault.Vault, now time.Time, despiteConflict bool) error {
	if path := c.target(v, now); v.Has(path) {
		return vault.Escalate(vault.Overwrite, "candidate %s would overwrite %s; rename it with `brainsyncd vault review edit %s --title TITLE`, or reject it", c.ID, path, c.ID)
	}
	if c.Kind == Decision && len(c.Conflicts) > 0 && !despiteConflict {
		return vault.Escalate(vault.Conflict, "candidate %s (%s) may conflict with %s; reject it, or run `brainsyncd vault review approve %s --force`",
			c.ID, c.Heading(), c.Conflicts[0].Path, c.ID)
	}
	return nil
}

// Approve plans a candidate's note and its line in the index.
func Approve(v vault.Vault, c Candidate, now time.Time) (path string, edits []writer.Edit, entry activity.Entry) {
	path = c.target(v, now)
	entry = activity.Entry{Operation: activity.Operation(c.Kind), Description: c.Heading(), File: path}
	return path, []writer.Edit{v.Put(path, c.note(v, now)), Index(v, path, c.Heading(), now)}, entry
}

// Index plans the line that keeps a note in Tier 2 from being an orphan.
func Index(v vault.Vault, path, title string, now time.Time) writer.Edit {
	heading := "## Learnings"
	if vault.In(path, vault.Decisions) {
		heading = "## Decisions"
	}
	return writer.Edit{Target: writer.InVault(v.Root, vault.KnowledgeIndex), Change: writer.Part{
		Key: path, Text: "- " + vault.Link(path, title), Once: true, Insert: writer.Under(heading),
		Create: true, Seed: vault.FrontMatter(vault.Date(now), []string{"index"}) + "# Knowledge Index\n",
	}}
}

func (c Candidate) note(v vault.Vault, now time.Time) string {
	tags := []string{string(c.Kind)}
	if v.Dialect == vault.HSEOS {
		tags = append(tags, "hseos")
	}
	if tag := library.DomainTag(c.Heading() + " " + c.Text + " " + c.Why); tag != "" {
		tags = append(tags, tag)
	}
	text := vault.FrontMatter(vault.Date(now), tags) + "# " + markdown.Escape(c.Heading()) + "\n"
	if len(c.Projects) > 0 {
		text += "\n" + vault.Labelled(v.Say("Source", "Fonte"), strings.Join(c.Projects, ", "))
	}
	section := func(english, portuguese, body string) {
		if body != "" {
			text += "\n## " + v.Say(english, portuguese) + "\n\n" + markdown.Escape(body) + "\n"
		}
	}
	if c.Kind == Decision {
		section("Context", "Contexto", c.Why)
		section("Decision", "Decisão", c.Text)
		section("Consequences", "Consequências", c.How)
	} else {
		section("Core insight", "O que aprendemos", c.Text)
		section("Why it matters", "Por que importa", c.Why)
		section("What changes in practice", "Como aplicar", c.How)
	}
	if related := c.related(v); related != "" {
		text += "\n## Related\n\n" + related
	}
	return text
}

func (c Candidate) related(v vault.Vault) (list string) {
	for _, folder := range v.ProjectFolders() {
		if slices.ContainsFunc(c.Projects, func(name string) bool { return markdown.Slug(name) == markdown.Slug(folder) }) {
			list += "- " + v.ProjectLink(folder) + v.Say(" — where it came up\n", " — onde surgiu\n")
		}
	}
	for _, decision := range c.Conflicts {
		list += "- " + vault.Link(decision.Path, decision.Title) + v.Say(" — on the same subject\n", " — sobre o mesmo assunto\n")
	}
	return list
}
