package library

import (
	"strings"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
)

func FuzzParse(f *testing.F) {
	f.Add("---\nstatus: 'superseded' # old\ntitle: \"A\\\"\"\n---\n# ADR-1: Don't use \\[Kafka]\n\n> quote\n\nWe use queues.\n", `a: "b" #c`)
	f.Fuzz(func(t *testing.T, text, value string) {
		note := Parse("_decisions/a.md", text)
		Library{note}.Holding(value, true)
		Library{note}.DecisionsOn(value)
		Library{note}.Relevant(value)
		if strings.Contains(note.Summary, "\n") {
			t.Errorf("the summary has several lines: %q", note.Summary)
		}
		if value = markdown.OneLine(value); strings.Contains(value, "[[") {
			return // a field holds no wikilink
		}
		if got := Parse("a.md", vault.FrontMatter("2026-01-01", nil, vault.Field("source", value))).Property("source"); got != value {
			t.Errorf("the property %q was read back as %q", value, got)
		}
	})
}
