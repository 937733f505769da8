package synapse

import (
	"testing"
	"testing/fstest"
)

func FuzzReadGuides(f *testing.F) {
	f.Add("See @docs/a.md and `@b.md`\n```\n@c\n```\n@CLAUDE.md @../up.md")
	f.Fuzz(func(t *testing.T, text string) {
		tree := fstest.MapFS{"CLAUDE.md": {Data: []byte(text)}, "docs/a.md": {Data: []byte(text)}}
		if guides := ReadGuides(tree, []string{"CLAUDE.md", "docs/a.md"}, ".claude/skills"); len(guides) > len(tree) {
			t.Errorf("two files gave %+v", guides)
		}
	})
}
