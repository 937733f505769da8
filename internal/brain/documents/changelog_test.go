package documents

import (
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/digest"
)

func TestGroupOf(t *testing.T) {
	for title, want := range map[string]string{
		"Add refunds": features, "Bugfix/support empty carts": fixes, "locale: add Swedish": infrastructure, "Rename the cart": refactoring, "Faster search": otherChanges,
	} {
		if got := groupOf(digest.Change{Title: title}); got != want {
			t.Errorf("%q is under %s, want %s", title, got, want)
		}
	}
}
