package lint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/lint"
)

var now = time.Date(2026, 8, 1, 12, 0, 0, 0, time.UTC)

const complete = "---\ntags:\n  - x\nstatus: active\ncreated: 2026-07-01\n---\n"

func audit(t testing.TB, root string) lint.Result {
	t.Helper()
	result, err := lint.Run(vault.Open(root, vault.English), now)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func expect(t *testing.T, check string, got []lint.Defect, want ...string) {
	t.Helper()
	var lines []string
	for _, defect := range got {
		lines = append(lines, strings.TrimSpace(defect.Note+" "+defect.Detail))
	}
	if !slices.EqualFunc(lines, want, strings.HasPrefix) {
		t.Errorf("%s: got %q, want %q", check, lines, want)
	}
}

func TestRegistry(t *testing.T) {
	root := testenv.Dir(t)
	testenv.Write(t, root, map[string]string{
		"README.md":                            "no front matter, and no link to it",
		"_index/MASTER-INDEX.md":               "[[../_knowledge/projects/api/api]]\n- `projects/gone`\n[[old]] [[Shelved]] [[bare]] [[colon]]",
		"_index/PATTERN-MATRIX.md":             "| [[../_patterns/saga\\|saga]] | [[_patterns/lost]] |",
		"_index/FEATURE-CATALOG.md":            "",
		"_patterns/saga.md":                    complete,
		"_features/login.md":                   complete,
		"_knowledge/projects/api/api.md":       complete,
		"_knowledge/projects/api/state.md":     "---\nupdated: 2026-07-30\n---\n",
		"_knowledge/projects/web/index.md":     complete,
		"_knowledge/projects/_template/hub.md": "---\ncreated: {{date}}\n---\n[[{{slug}}]]",
		"_learnings/bare.md":                   "---\nstatus: active\ntags: []\n---\n",
		"_learnings/colon.md":                  "---\ntitle: Use when: x\n---\n",
		"_learnings/old.md":                    "\ufeff---\r\ntags: [x]\r\nstatus: active\r\ncreated: 2020-01-01\r\nupdated: \"May 2, 2026\"\r\n---\r\n",
		"_learnings/shelved.md":                "---\ntags: [x]\nstatus: archived\ncreated: 2020-01-01\nupdated: 2020-01-01\n---\n",
		"_sources/2026-01-01-a.md":             "---\ntags: [source]\nsource_url: local\ningested: 2026-01-01\n---\n",
		"_knowledge/projects/README.md":        "explains the folder",
	})
	r := audit(t, root)
	expect(t, "indexes", r.Indexes,
		"_index/MASTER-INDEX.md does not list _knowledge/projects/web", "_index/MASTER-INDEX.md lists _knowledge/projects/gone,",
		"_index/PATTERN-MATRIX.md lists _patterns/lost,", "_index/FEATURE-CATALOG.md does not list _features/login")
	expect(t, "front matter", r.FrontMatter,
		"_learnings/bare.md missing tags, created", "_learnings/colon.md invalid YAML", "_sources/2026-01-01-a.md missing source_type, author")
	expect(t, "orphans", r.Orphans, "_features/login.md")
	expect(t, "stale", r.Stale, "_learnings/old.md updated 2026-05-02")
	if len(r.BrokenLinks) != 1 || r.Critical != 7 || r.Score != 3 {
		t.Errorf("got %+v", r)
	}
}

func TestLinksInAFolderOfAnObsidianVault(t *testing.T) {
	root := testenv.Dir(t)
	testenv.Write(t, root, map[string]string{
		".obsidian/app.json": "{}", "Outside.md": "# Top\ntext ^id\n[[nowhere]] [[a]]", "doc.pdf": "",
		"Memory/a.md": "---\nkind: \"[[Label]]\"\n---\n[[outside#top]] [[Outside#^id]] [[doc.pdf#page=2]]\n![[Outside#Gone]] [[#^none]] [[app.json]]",
	})
	want := []lint.BrokenLink{
		{Note: "a.md", Line: 2, Target: "Label", Reason: "file", FrontMatter: true},
		{Note: "a.md", Line: 5, Target: "app.json", Reason: "file"},
		{Note: "a.md", Line: 5, Target: "Outside", Fragment: "Gone", Reason: "heading", Embed: true},
		{Note: "a.md", Line: 5, Fragment: "^none", Reason: "block"},
	}
	if r := audit(t, filepath.Join(root, "Memory")); !reflect.DeepEqual(r.BrokenLinks, want) || r.Minor != 3 {
		t.Errorf("got %+v", r)
	}
}

func TestPublishedVault(t *testing.T) {
	want := strings.Split(strings.TrimSpace(testenv.Read(t, testenv.Shared(t, "documents", "UNRESOLVED-LINKS.tsv"))), "\n")[1:]
	word := map[bool]string{true: "yes", false: "no"}
	var got []string
	for _, link := range audit(t, testenv.Shared(t, "documents", "vault")).BrokenLinks {
		if link.Reason == "file" {
			got = append(got, strings.Join([]string{link.Note, link.Target, word[link.Embed], word[link.FrontMatter]}, "\t"))
		}
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestUnreadableNoteIsNamed(t *testing.T) {
	root := testenv.Dir(t)
	if err := os.Symlink("gone.md", filepath.Join(root, "link.md")); err != nil {
		t.Fatal(err)
	}
	expect(t, "unreadable", audit(t, root).Unreadable, "link.md no such file")
}

func BenchmarkRun(b *testing.B) {
	const notes = 10_000
	root, files := testenv.Dir(b), map[string]string{}
	for i := range notes {
		files[fmt.Sprintf("f%d/Note %d.md", i%100, i)] = complete + "# Top\n" + strings.Repeat("Some plain prose in a paragraph.\n", 40) +
			fmt.Sprintf("[[Note %d]] [[Note %d#Top|label]] [[Missing %d]]\n", i*7%notes, i*13%notes, i)
	}
	testenv.Write(b, root, files)
	for b.Loop() {
		if r := audit(b, root); len(r.BrokenLinks) != notes {
			b.Fatal(len(r.BrokenLinks))
		}
	}
}
