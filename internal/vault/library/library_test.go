package library_test

import (
	"slices"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/vault/library"
)

func TestRelevant(t *testing.T) {
	var notes library.Library
	for _, note := range [][2]string{
		{"api-design", "# Nouns\n"}, {"hseos-event-sourcing", "# Streams\n"}, {"hseos-fonts", "---\ntags: [learning, hseos, data]\n---\n# Kerning\n"},
		{"old-api-design", "---\nstatus: superseded\n---\n"}, {"refunds", "# Refunds need idempotency keys\n"},
		{"canonical", ""}, {"ddd", ""}, {"hexagonal", ""}, {"architecture", ""}, {"misc", "# Misc\n\nFirst.\n\nWe saw one refund once.\n"},
	} {
		notes = append(notes, library.Parse("_learnings/"+note[0]+".md", note[1]))
	}
	for task, want := range map[string][]string{
		"add an endpoint for refunds":     {"Nouns", "Refunds need idempotency keys"},
		"publish to Kafka":                {"Streams"},
		"write an agent skill":            nil,
		"capital letters in the restroom": nil,
		"rethink the architecture":        {"architecture", "canonical", "ddd"},
	} {
		var got []string
		for _, match := range notes.Relevant(task) {
			got = append(got, match.Title)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", task, got, want)
		}
	}
}

func TestDecisionsOn(t *testing.T) {
	notes := library.Library{
		library.Parse("_decisions/a.md", "# ADR-7: Use PostgreSQL for primary persistence\n"),
		library.Parse("_decisions/b.md", "---\nstatus: superseded\n---\n# Use MySQL for primary persistence\n"),
		library.Parse("_learnings/c.md", "# Primary persistence fills up\n"),
	}
	for statement, want := range map[string]int{
		"Use MongoDB for primary persistence because customer documents vary widely between regions": 1,
		"Paint the primary button blue": 0,
	} {
		if got := notes.DecisionsOn(statement); len(got) != want {
			t.Errorf("%s: got %v", statement, got)
		}
	}
}
