package lex

import (
	"slices"
	"testing"
)

func TestOnlyWholeWordsMatch(t *testing.T) {
	const list = "pnpm npm-cli npm go"
	for word, want := range map[string]bool{"npm": true, "pnpm": true, "go": true, "pm": false, "cli": false, "npm go": false, "": false} {
		if got := In(word, list); got != want {
			t.Errorf("In(%q) = %v", word, got)
		}
	}
	for text, want := range map[string]bool{"tools/NPM_setup.sh": true, "cargo": false, "": false} {
		if got := HasWord(text, list); got != want {
			t.Errorf("HasWord(%q) = %v", text, got)
		}
	}
}

func TestNameWords(t *testing.T) {
	if got := NameWords("app:testDebug_e2e-Größe"); !slices.Equal(got, []string{"app", "test", "debug", "e2e", "größe"}) {
		t.Errorf("got %q", got)
	}
}
