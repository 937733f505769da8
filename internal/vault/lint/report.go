package lint

import (
	"fmt"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// maxListed keeps the report readable, and light enough for Obsidian to open.
const maxListed = 200

// Check is one kind of defect, as the report shows it.
type Check struct {
	Name    string
	Defects []Defect
	Counts  bool // false for what is only listed
}

// Checks lists the findings by kind, in a dialect's language.
func (r Result) Checks(d vault.Dialect) []Check {
	describe := func(links []BrokenLink) []Defect {
		defects := make([]Defect, len(links))
		for i, link := range links {
			name := link.Target
			if link.Fragment != "" {
				name += "#" + link.Fragment
			}
			defects[i] = Defect{link.Note, fmt.Sprintf("line %d: no %s for %s", link.Line, link.Reason, markdown.Code(redact.String(name)))}
		}
		return defects
	}
	checks := []Check{
		{d.Say("Indexes", "Sincronismo de índices"), r.Indexes, true},
		{d.Say("Front matter", "Frontmatter obrigatório"), r.FrontMatter, true},
		{d.Say("Broken links", "Links quebrados"), describe(r.links(false)), true},
		{d.Say("Orphans", "Notas órfãs"), r.Orphans, true},
		{d.Say("Stale notes", "Notas obsoletas"), r.Stale, true},
	}
	if len(r.Unreadable) > 0 {
		checks = append(checks, Check{d.Say("Unreadable notes", "Notas ilegíveis"), r.Unreadable, true})
	}
	if labels := r.links(true); len(labels) > 0 {
		checks = append(checks, Check{d.Say("Front-matter labels without a note", "Rótulos de frontmatter sem nota"), describe(labels), false})
	}
	return checks
}

// Plan writes the findings to lint-latest.md, unless that already holds them.
// It names notes in code spans: a link would end the orphanhood it reports.
func (r Result) Plan(v vault.Vault, now time.Time) (writer.Edit, activity.Entry) {
	var table, lists strings.Builder
	for _, check := range r.Checks(v.Dialect) {
		status := "OK"
		if len(check.Defects) > 0 {
			if check.Counts {
				status = v.Say("REVIEW", "REVISAR")
			}
			lists.WriteString("\n### " + check.Name + "\n\n")
		}
		fmt.Fprintf(&table, "| %s | %d | %s |\n", check.Name, len(check.Defects), status)
		for _, defect := range check.Defects[:min(len(check.Defects), maxListed)] {
			lists.WriteString(strings.TrimSuffix("- "+markdown.Code(defect.Note)+": "+markdown.Escape(defect.Detail), ": ") + "\n")
		}
		if more := len(check.Defects) - maxListed; more > 0 {
			fmt.Fprintf(&lists, v.Say("- and %d more", "- e mais %d")+": `brainsyncd vault lint --json`\n", more)
		}
	}
	body := fmt.Sprintf(v.Say(
		"**Score:** %d/10 | **Critical defects:** %d | **Warnings:** %d\n\n| Check | Defects | Status |\n",
		"**Score:** %d/10 | **Defeitos críticos:** %d | **Avisos:** %d\n\n| Verificação | Defeitos | Status |\n"),
		r.Score, r.Critical, r.Minor) + "|---|---|---|\n" + table.String()
	if lists.Len() > 0 {
		body += "\n## " + v.Say("Defects", "Defeitos") + "\n" + lists.String()
	}
	front := "---\ntags: [memory, lint]\nupdated: " + vault.Date(now) + "\n---\n\n"
	summary := fmt.Sprintf(v.Say("%d critical, %d warnings (score %d/10)", "%d defeitos críticos, %d avisos (score %d/10)"), r.Critical, r.Minor, r.Score)
	return v.Report(vault.LintReport, front, "Vault Lint", now.Format(markdown.Minute), "", body), activity.Entry{Operation: activity.Lint, Description: summary}
}
