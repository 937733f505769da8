package gitlog

import "testing"

func TestFirstAddedFollowsMovesBetweenFolders(t *testing.T) {
	r := newRepo(t)
	r.commit("Use a queue", "old/decisions/1.md")
	first := r.clock
	r.commit("Work", "main.go")
	r.git("mv", "old/decisions", "decisions")
	r.commit("Move")
	r.git("mv", "decisions", "adr")
	r.commit("Rename")
	r.git("checkout", "-q", "-b", "side")
	r.commit("Drop the cache", "adr-2.md")
	second := r.clock
	r.git("checkout", "-q", "main")
	r.commit("More work", "main.go")
	r.git("merge", "-q", "side")

	added := FirstAdded(r.Context(), r.dir, []string{"adr/1.md", "adr-2.md", "adr/3.md"}, ":(glob)**/adr/*.md", ":(glob)**/decisions/*.md", "adr*.md")
	if added["adr/1.md"].Unix() != first || added["adr-2.md"].Unix() != second || !added["adr/3.md"].IsZero() {
		t.Errorf("got %v, want %d, %d and none", added, first, second)
	}
}
