package hseos

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/library"
)

// vaultSections are the vault's headings in their order, each followed by the
// titles that mean the same in an ADR or a learning.
func vaultSections(decision bool) [][]string {
	if decision {
		return [][]string{
			{"Contexto", "Context", "Context and Problem Statement", "Problem", "Background"},
			{"Decisão", "Decision", "Decision Outcome"},
			{"Raciocínio", "Rationale", "Reasoning", "Justificativa"},
			{"Consequências", "Consequences"},
			{"Trade-offs", "Tradeoffs", "Risks", "Riscos"},
			{"Reversibilidade", "Reversibility"},
		}
	}
	return [][]string{
		{"O que aprendemos", "What we learned", "Learning", "Lesson", "Insight", "Core insight"},
		{"Por que importa", "Why it matters"},
		{"Como aplicar", "How to apply", "What changes in practice"},
		{"Impacto", "Impact"},
	}
}

// stated reads a field from front matter, a "Field: value" line or a section.
func stated(note library.Note, names ...string) string {
	for _, name := range names {
		if value := note.Property(name); value != "" {
			return value
		}
		for line := range markdown.Lines(note.Text) {
			key, value, found := strings.Cut(line.Text, ":")
			if found && line.Kind == markdown.Prose && strings.EqualFold(strings.Trim(key, "*-_> "), name) {
				return strings.Trim(value, "*_` ")
			}
		}
		if section, found := markdown.FindSection(note.Text, name); found {
			value, _, _ := strings.Cut(strings.TrimSpace(note.Text[section.Body:section.End]), "\n")
			return strings.Trim(value, "*_`- ")
		}
	}
	return ""
}

// convert puts an artifact in the vault's format. Known sections get the vault's
// headings and order; all other text follows them unchanged.
func (a artifact) convert(note library.Note, origin, sourceKey, date, today string) string {
	kind, credit := "learning", "registrado por HSEOS QUILL"
	if a.decision {
		kind, credit = "decision", "gerado por HSEOS CIPHER"
	}
	tags := []string{kind, "hseos"}
	if tag := cmp.Or(library.DomainTag(note.Title+" "+note.Summary), library.DomainTag(a.text)); tag != "" {
		tags = append(tags, tag)
	}
	front := strings.Replace(vault.FrontMatter(date, tags, vault.Field("source", sourceKey)), "updated: "+date, "updated: "+today, 1)
	text := front + "# " + markdown.Escape(redact.String(note.Title)) + "\n\n"

	_, body := markdown.SplitFrontMatter(redact.String(a.text))
	order := vaultSections(a.decision)
	known, others, preamble := make([]string, len(order)), "", body
	sections := slices.DeleteFunc(markdown.Sections(body), func(s markdown.Section) bool { return s.Level > 2 })
	for i, section := range sections {
		end := len(body)
		if i+1 < len(sections) {
			end = sections[i+1].Start
		}
		if i == 0 {
			preamble = body[:section.Start]
		}
		switch slot := slices.IndexFunc(order, func(titles []string) bool { return section.Is(titles...) }); {
		case i == 0 && section.Level == 1:
			preamble += body[section.Body:end]
		case slot >= 0:
			known[slot] += paragraph(body[section.Body:end])
		default:
			others += paragraph(body[section.Start:end])
		}
	}
	if !strings.Contains(preamble, "**Fonte:**") {
		text += "**Fonte:** " + markdown.Code(origin) + " — " + credit + "\n\n"
	}
	// Without a heading for it, the opening text is the decision or the learning.
	if gist := map[bool]int{true: 1}[a.decision]; known[gist] == "" && library.FirstParagraph(preamble) != "" {
		known[gist], preamble = paragraph(preamble), ""
	}
	text += paragraph(preamble)
	for i, content := range known {
		if content != "" {
			text += "## " + order[i][0] + "\n\n" + content
		}
	}
	return strings.TrimRight(text+others, "\n") + "\n"
}

func paragraph(text string) string {
	if text = strings.Trim(text, "\n"); strings.TrimSpace(text) == "" {
		return ""
	}
	return text + vault.Gap(text)
}
