package review_test

import (
	"slices"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/vault/library"
	"github.com/brainsyncd/brainsyncd/internal/vault/review"
)

func emptyVault() library.Library { return nil }

func TestOnlyWhatSpansProjectsIsACandidate(t *testing.T) {
	fix := finding.Fix{Signature: "cgo: C compiler not found", Advice: "Set `CGO_ENABLED=0`."}
	note := func(kind notes.Kind, text string) notes.Note { return notes.Note{Kind: kind, Text: text} }
	found := review.Find([]review.Project{
		{Name: "a", Fixes: []finding.Fix{fix}, Notes: []notes.Note{
			note(notes.Decision, "Use pnpm as the package manager for frontend builds"),
			note(notes.Gotcha, "Noted twice in one place"), note(notes.Gotcha, "Noted twice in one place"),
			note(notes.Fact, "The page lists all projects of a user"), note(notes.Next, "Ship it #shared"),
			note(notes.Decision, "Log as JSON in all our projects"),
		}},
		{Name: "b", Fixes: []finding.Fix{fix}, Notes: []notes.Note{note(notes.Decision, "Use yarn as the package manager for frontend builds")}},
	}, nil, emptyVault)
	var got []string
	for _, c := range found {
		got = append(got, string(c.Origin)+": "+c.Heading())
	}
	if want := []string{"marked: Log as JSON in all our projects", "pattern: cgo: C compiler not found"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
