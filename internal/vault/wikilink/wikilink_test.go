package wikilink_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/vault/wikilink"
)

const sample = `---
type: "[[Label]]"
---
# Setup: step 1
[[A|label]] ![[b.png]] | [[C#Top\|x]] | [[#^here]]
` + "`[[code]]` ``a ` [[code]]`` ` [[D]]\n- ```\n  [[fenced]]\n  ```\n> ~~~\n> [[quoted]]\n" + `[[[E]]] \[[escaped]] [[]] <!-- [[hidden]]
[[hidden]] --> [text](My%20Note.md) [web](https://example.com) ^here

Underlined
==========
`

func TestScan(t *testing.T) {
	want := []wikilink.Link{
		{Target: "Label", Line: 2, FrontMatter: true},
		{Target: "A", Line: 5}, {Target: "b.png", Line: 5, Embed: true}, {Target: "C", Fragment: "Top", Line: 5}, {Fragment: "^here", Line: 5},
		{Target: "D", Line: 6}, {Target: "E", Line: 12}, {Target: "My Note.md", Line: 13, Markdown: true},
	}
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		note := wikilink.Scan(text)
		if !reflect.DeepEqual(note.Links, want) {
			t.Errorf("got %+v", note.Links)
		}
		if !reflect.DeepEqual(note.Headings, []string{"Setup: step 1", "Underlined"}) {
			t.Errorf("headings: %q", note.Headings)
		}
	}
}

func TestAnchors(t *testing.T) {
	note := wikilink.Scan("# Setup: step 1\ntext ^Here\n## Later\nx^2\n")
	anchors := wikilink.NewAnchors(note.Headings, note.Blocks)
	for fragment, want := range map[string]wikilink.Reason{
		"setup step 1": "", "Setup step 1#Later": "", "Later#Setup step 1": wikilink.NoHeading, "Setup": wikilink.NoHeading,
		"^here": "", "^2": wikilink.NoBlock,
	} {
		if got := anchors.Missing(fragment); got != want {
			t.Errorf("%s: got %q, want %q", fragment, got, want)
		}
	}
}

func TestResolve(t *testing.T) {
	files := []string{"a/deep/Note.md", "b/Note.md", "a/deep/From.md", "img/x.png", "Cafe\u0301.md", "a/v1.2.md"}
	r := wikilink.NewResolver(files)
	for _, c := range [][3]string{
		{"a/deep/From.md", "note", "a/deep/Note.md"}, {"Top.md", "NOTE.md", "b/Note.md"}, {"Top.md", "deep/Note", "a/deep/Note.md"},
		{"a/deep/From.md", "../../b/Note", "b/Note.md"}, {"a/deep/From.md", "", "a/deep/From.md"}, {"Top.md", "x.png", "img/x.png"},
		{"Top.md", "Café", "Cafe\u0301.md"}, {"Top.md", "v1.2", "a/v1.2.md"},
		{"Top.md", "x", ""}, {"Top.md", "eep/Note", ""}, {"Top.md", "/Note", ""}, {"Top.md", "../Note", ""},
	} {
		got := ""
		if i, ok := r.Resolve(c[0], c[1]); ok {
			got = files[i]
		}
		if got != c[2] {
			t.Errorf("[[%s]] in %s: got %q, want %q", c[1], c[0], got, c[2])
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add(sample)
	r := wikilink.NewResolver([]string{"a.md"})
	f.Fuzz(func(t *testing.T, text string) {
		for _, link := range wikilink.Scan(text).Links {
			r.Resolve("a.md", link.Target)
			if !link.Markdown && !strings.Contains(strings.Split(text, "\n")[link.Line-1], link.Target) {
				t.Errorf("%+v is not on its line", link)
			}
		}
	})
}
