package lex

import (
	"strings"
	"testing"
)

func FuzzWithoutEscapes(f *testing.F) {
	for text, want := range map[string]string{
		"\x1b[1;32mok\x1b[0m [32m": "ok [32m", "\x1b[?25l\x1b[2Ka\x1b(B\x1b[m": "a", "é\x1b": "é", "\x1b[3": "", "\x1b\x1b[0m[1m": "[1m",
		"\x1b]8;;file:///a\x1b\\name\x1b]8;;\x1b\\": "name", "\x1b]0;title\aok": "ok", "\x1b]0;cut\nnext": "\nnext",
	} {
		if got := WithoutEscapes(text); got != want {
			f.Errorf("%q became %q, want %q", text, got, want)
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		before, _, _ := strings.Cut(text, "\x1b")
		if got := WithoutEscapes(text); strings.Contains(got, "\x1b") || !strings.HasPrefix(got, before) {
			t.Errorf("%q became %q", text, got)
		}
	})
}
