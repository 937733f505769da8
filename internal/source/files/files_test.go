package files

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

type folder struct {
	*testing.T
	p      project.Project
	sink   testenv.Sink
	seen   map[string]bool
	writes int
}

func newFolder(t *testing.T, root, subfolder string) *folder {
	testenv.Home(t)
	f := &folder{T: t, seen: map[string]bool{}}
	f.p = project.Project{ID: "p", Root: filepath.Join(root, subfolder), Origin: project.Origin{Subfolder: subfolder}}
	f.expect()
	return f
}

func (f *folder) write(paths ...string) {
	for _, rel := range paths {
		f.writes++
		testenv.Write(f, f.p.Root, map[string]string{rel: strings.Repeat("x", f.writes)})
	}
}

func (f *folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *folder) status() (git.Status, error) { return git.ReadStatus(f.Context(), f.p.Root) }

func (f *folder) scan() (bool, error) {
	return Scan(f.Context(), f.p, &f.sink, f.status, func(rel string) bool { return rel == "STATUS.md" }, time.Now())
}

// expect scans for one new event with these paths, or none, and then for nothing.
func (f *folder) expect(paths ...string) (found event.Event) {
	f.Helper()
	changed, err := f.scan()
	f.must(err)
	for _, e := range f.sink.Trace("p") {
		if !f.seen[e.ID] {
			f.seen[e.ID], found = true, e
		}
	}
	if changed != (len(paths) > 0) || found.Count != len(paths) || !slices.Equal(found.Paths, paths[:min(len(paths), maxPaths)]) {
		f.Fatalf("changed = %v, event = %+v; want %q", changed, found, paths)
	}
	commits := f.sink.Commits
	if changed, err := f.scan(); changed || err != nil || f.sink.Commits != commits {
		f.Fatalf("a second scan: changed = %v, error = %v, %d commits", changed, err, f.sink.Commits-commits)
	}
	return found
}

func TestEditsInEachKindOfProject(t *testing.T) {
	start := map[string]string{"app/a": "", "app/dir/b": "", "other": "", ".gitignore": "node_modules\n*.swp\n"}
	for _, kind := range []string{"plain", "repository", "subfolder", "untracked subfolder"} {
		t.Run(kind, func(t *testing.T) {
			root, subfolder := testenv.Dir(t), ""
			if kind != "plain" {
				root = testenv.Repo(t, start)
			}
			if strings.HasSuffix(kind, "subfolder") {
				subfolder = map[bool]string{true: "app", false: "new/app"}[kind == "subfolder"]
			}
			testenv.Write(t, filepath.Join(root, subfolder), map[string]string{"a": "dirty from the start", "dir/b": ""})
			f := newFolder(t, root, subfolder)

			f.write("a", "new/deep/[c]", "STATUS.md", "node_modules/x/y", ".a.swp")
			if e := f.expect("a", "new/deep/[c]"); e.Summary != "a and 1 more" || e.Kind != event.Change || e.Source != event.Files {
				t.Errorf("event = %+v", e)
			}
			f.write("new/deep/[c]")
			f.expect("new/deep/[c]")
			f.must(os.Rename(filepath.Join(f.p.Root, "dir"), filepath.Join(f.p.Root, "moved")))
			f.expect("dir/b", "moved/b")

			commits := f.sink.Commits
			f.write("STATUS.md", "node_modules/x/y")
			if subfolder != "" {
				f.write("../beside")
			}
			if f.expect(); f.sink.Commits != commits {
				t.Error("our own output moved the cursor")
			}
		})
	}
}

func TestGitsOwnDoings(t *testing.T) {
	f := newFolder(t, testenv.Repo(t, map[string]string{"a": "", "b": ""}), "")
	git := func(args ...string) { testenv.Git(t, f.p.Root, args...) }
	git("switch", "-qc", "topic")
	var many []string
	for i := range 300 {
		many = append(many, fmt.Sprintf("d%03d/f", i))
	}
	f.write(many...)
	if e := f.expect(many...); e.Branch != "topic" {
		t.Errorf("branch = %q", e.Branch)
	}
	git("add", "-A")
	f.expect()
	git("commit", "-qm", "Many")
	f.expect()
	git("switch", "-q", "main")
	f.expect()

	for range 2 {
		git("rm", "-q", "a")
		f.expect("a")
		git("checkout", "-q", "HEAD", "a")
		f.expect("a")
	}

	f.write("server.log")
	f.expect("server.log")
	f.write("server.log")
	testenv.Write(t, f.p.Root, map[string]string{".git/info/exclude": "*.log\n"})
	f.expect()
}

func TestWorkIsDatedByItsFiles(t *testing.T) {
	f := newFolder(t, testenv.Dir(t), "")
	f.write("a")
	edited, restarted := time.Now().Add(time.Hour).Truncate(time.Second), time.Now().Add(48*time.Hour)
	f.must(os.Chtimes(filepath.Join(f.p.Root, "a"), edited, edited))
	_, err := Scan(t.Context(), f.p, &f.sink, f.status, nil, restarted)
	if events := f.sink.Trace("p"); err != nil || len(events) != 1 || !events[0].Time.Equal(edited) {
		t.Errorf("events = %+v, error = %v", events, err)
	}
}

func TestAMissingRootIsNoDeletion(t *testing.T) {
	f := newFolder(t, testenv.Dir(t), "")
	f.write("a", "dir/b")
	f.expect("a", "dir/b")
	away := filepath.Join(testenv.Dir(t), "away")
	f.must(os.Rename(f.p.Root, away))
	if _, err := f.scan(); err == nil || !strings.Contains(err.Error(), f.p.Root) {
		t.Errorf("error = %v", err)
	}
	f.must(os.Mkdir(f.p.Root, 0o755)) // a mount point without its disk
	f.expect()
	f.must(os.Remove(f.p.Root))
	f.must(os.Rename(away, f.p.Root))
	f.expect()
}

func TestAnUnreadableFolderIsNoDeletion(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("skipped: root can read any folder")
	}
	f := newFolder(t, testenv.Dir(t), "")
	f.write("dir/b")
	f.expect("dir/b")
	for _, mode := range []os.FileMode{0, 0o755} {
		f.must(os.Chmod(filepath.Join(f.p.Root, "dir"), mode))
		f.expect()
	}
}

func TestEntriesSurviveTheCursor(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		name := rapid.Map(rapid.SliceOfN(rapid.ByteMin(1), 1, 20), func(b []byte) string { return string(b) })
		stamps := rapid.Custom(func(t *rapid.T) stamp { return stamp{rapid.Int64().Draw(t, "size"), rapid.Int64().Draw(t, "time")} })
		want, got := rapid.MapOf(name, stamps).Draw(t, "files"), map[string]stamp{}
		var entries []byte
		for rel, s := range want {
			entries = appendEntry(entries, rel, s)
		}
		if readEntries(entries, got); !maps.Equal(got, want) {
			t.Fatalf("read %v", got)
		}
	})
}

func FuzzReadEntries(f *testing.F) {
	f.Add(appendEntry(nil, "a", stamp{1, 2}))
	f.Fuzz(func(t *testing.T, entries []byte) {
		files := map[string]stamp{}
		readEntries(entries, files)
		for rel, s := range files {
			if !strings.Contains(string(entries), string(appendEntry(nil, rel, s))) {
				t.Errorf("made up %q", rel)
			}
		}
	})
}
