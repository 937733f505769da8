package detect

import (
	"strings"
	"testing"
)

func TestANameEndsOnATellingWord(t *testing.T) {
	for phrase, want := range map[string]string{
		"dont forget to switch to a new branch":       "dont forget to switch to a new branch",
		"ensure that all web tests pass on the train": "ensure that all web tests pass",
		"use pnpm": "use pnpm",
	} {
		if got := nameFrom(strings.Fields(phrase)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
