package hseos

import (
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault/library"
)

// The source property is how a later sync knows the note again.
func FuzzConvert(f *testing.F) {
	f.Add("---\nstatus: accepted\n---\n# ADR 1: Use \"UTC\"\n\n**Date:** 2026-01-05\n\n## Decision\n\nYes.\n\n## Other\n```\nopen", true)
	f.Fuzz(func(t *testing.T, text string, decision bool) {
		note := library.Parse("a.md", text)
		stated(note, "status", "date")
		converted := artifact{"a.md", text, decision}.convert(note, "app/E1", "E1/a.md", "2026-01-05", "2026-01-06")
		front, _ := markdown.SplitFrontMatter(converted)
		var properties struct{ Source string }
		if err := yaml.Unmarshal([]byte(front), &properties); err != nil || properties.Source != "E1/a.md" {
			t.Errorf("got %q, %v", converted, err)
		}
	})
}
