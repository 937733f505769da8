package notes

import (
	"regexp"
	"strings"
	"sync"
)

var sharedTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|\s)#(shared|cross-project)\b`)
})

// IsShared reports whether a note's text is tagged as one for other projects too.
func IsShared(text string) bool { return strings.Contains(text, "#") && sharedTag().MatchString(text) }

// Untagged drops that tag, which is no part of what the note says.
func Untagged(text string) string {
	if !IsShared(text) {
		return text
	}
	return strings.TrimSpace(sharedTag().ReplaceAllString(text, ""))
}
