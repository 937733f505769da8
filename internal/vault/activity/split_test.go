package activity

import "testing"

// Entries move between files, so no byte may fall between them.
func FuzzSplit(f *testing.F) {
	f.Add("# Log\n\n## [2026-01-05 10:00] lint | a\r\ntext\n```\n## [2026-01-06 10:00] b\n```\n## [later] c")
	f.Fuzz(func(t *testing.T, text string) {
		joined, entries := split(text)
		for _, entry := range entries {
			joined += entry.text
		}
		if joined != text {
			t.Errorf("got %q", joined)
		}
	})
}
