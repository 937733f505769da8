package engine

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// After each kind of change, a sync that has its caches must say what one without them does.
func TestCachesHideNoChangeFromSync(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	e := openEngine(t, nil)
	now := time.Now().Add(time.Hour)
	e.clock = func() time.Time { now = now.Add(time.Millisecond); return now }
	root := testenv.Repo(t, map[string]string{"main.go": "1", "TODO.md": "- [ ] Write the guide\n", "CONTEXT.md": "Last session: 2020-01-01\n"})
	call := Call{Dir: root}
	added, err := e.Add(t.Context(), call, AddRequest{})
	must(err)
	cache, prefix := e.store.Table(cacheTable), added.Project.ID+"/"

	sync := func() (SyncResult, string) {
		result, err := e.Sync(t.Context(), call, SyncRequest{})
		must(err)
		digest, err := json.Marshal(result.Digest)
		must(err)
		return result, string(digest) + testenv.Read(t, HookFolder(e.paths, added.Project.ID), briefFile)
	}
	kept := func() string {
		digest, err := cache.Get(prefix + "digest")
		must(err)
		return string(digest)
	}
	git := func(args ...string) func() { return func() { testenv.Git(t, root, args...) } }
	write := func(name, text string) func() {
		return func() { testenv.Write(t, root, map[string]string{name: text}) }
	}
	transcript := ""
	prompt := func(text string, after time.Duration) func() {
		return func() {
			transcript += fmt.Sprintf(`{"type":"user","uuid":%q,"sessionId":"s","cwd":%q,"timestamp":%q,"message":{"content":%[1]q}}`+"\n",
				text, root, now.Add(after).Format(time.RFC3339))
			testenv.Write(t, e.paths.Claude, map[string]string{"projects/p/s.jsonl": transcript})
		}
	}
	_, last := sync()
	for _, step := range []struct {
		name   string
		change func()
	}{
		{"an edit", write("main.go", "2")},
		{"a stash", git("stash", "-q")},
		{"a branch", git("checkout", "-qb", "side")},
		{"a commit", func() { testenv.Commit(t, root, "Add a parser", map[string]string{"parser.go": "1"}) }},
		{"an amendment", git("commit", "-q", "--amend", "-m", "Add a lexer", "--date", "2021-01-01T10:00:00Z")},
		{"a tag", git("tag", "v1.0.0")},
		{"a task", write("TODO.md", "- [ ] Write the manual\n")},
		{"the task again", write("TODO.md", "- [ ] Write the README\n")},
		{"a manifest", write("Makefile", "test:\n")},
		{"the manifest again", write("Makefile", "lint:\n")},
		{"a note", func() {
			_, err := e.Note(t.Context(), call, NoteRequest{Drafts: []notes.Draft{{ID: notes.NewID(), Kind: notes.Next, Text: "Publish the docs"}}})
			must(err)
		}},
		{"a prompt", func() {
			prompt("add CSV export to the report command", 0)()
			prompt("add JSON import to the load command", 24*time.Hour)()
		}},
		{"the day of a prompt that was dated ahead", func() { now = now.Add(25 * time.Hour) }},
		{"a clock set back", func() { now = now.Add(-24 * time.Hour) }},
		{"another zone", func() { now = now.In(time.FixedZone("far", 11*3600+60)) }},
	} {
		step.change()
		_, got := sync()
		if got == last {
			t.Errorf("%s changed nothing", step.name)
		}
		must(cache.Write(map[string][]byte{prefix + "digest": nil, prefix + "brief/commits": nil}))
		if result, want := sync(); got != want || result.Changed {
			t.Errorf("after %s:\n got %s\nwant %s\nwrites %v", step.name, got, want, result.Files)
		}
		before := kept()
		result, again := sync()
		if last = got; again != got || result.Changed || before == "" || kept() != before {
			t.Errorf("after %s, a sync with nothing new did not answer the same from its cache", step.name)
		}
	}

	status := testenv.Read(t, root, "STATUS.md")
	write("STATUS.md", strings.Replace(status, "README", "book", 1))()
	if result, _ := sync(); !result.Changed {
		t.Error("an edit of STATUS.md goes unnoticed")
	}
	must(os.Remove(filepath.Join(root, "STATUS.md")))
	if sync(); testenv.Read(t, root, "STATUS.md") != status {
		t.Error("a deleted STATUS.md does not come back as it was")
	}

	testenv.Write(t, filepath.Dir(e.paths.Config), map[string]string{filepath.Base(e.paths.Config): "status = false\n"})
	write("TODO.md", "- [ ] Write the FAQ\n")()
	if sync(); testenv.Read(t, root, "STATUS.md") != status {
		t.Error("STATUS.md is written after it was switched off")
	}
}
