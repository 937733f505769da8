package watch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

const (
	quiet    = 25 * time.Millisecond
	patience = 20 * time.Second
)

// conform runs a test against each backend.
func conform(t *testing.T, test func(*testing.T, *Watcher)) {
	for _, mode := range []Mode{Notified, Polling} {
		t.Run(string(mode), func(t *testing.T) {
			if mode == Notified && runtime.GOOS != "linux" {
				t.Skip("skipped: fsnotify is used on Linux only")
			}
			testenv.Home(t)
			w := New(Options{Poll: mode == Polling, PollInterval: 10 * time.Millisecond})
			t.Cleanup(w.Close)
			test(t, w)
		})
	}
}

// watched is a subscription and the hints it delivers.
type watched struct {
	*testing.T
	*Subscription
	dir         string
	files, refs chan Hint
	marks       int
}

func add(t *testing.T, w *Watcher, root Root) *watched {
	t.Helper()
	s := &watched{T: t, dir: root.Path, files: make(chan Hint, 1000), refs: make(chan Hint, 1000)}
	if root.Quiet < time.Second {
		root.Quiet = quiet
	}
	var err error
	s.Subscription, err = w.Add(root, func(h Hint) {
		if h.Git {
			s.refs <- h
		} else {
			s.files <- h
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *watched) write(paths ...string) {
	for _, rel := range paths {
		s.marks++
		testenv.Write(s, s.dir, map[string]string{rel: strings.Repeat("x", s.marks)})
	}
}

func (s *watched) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *watched) path(rel string) string { return filepath.Join(s.dir, rel) }

// until gathers hints until one satisfies done.
func (s *watched) until(hints chan Hint, what string, done func(Hint) bool) (seen []Hint) {
	s.Helper()
	for timeout := time.After(patience); ; {
		select {
		case h := <-hints:
			if seen = append(seen, h); done(h) {
				return seen
			}
		case <-timeout:
			s.Fatalf("no hint of %s; got %+v", what, seen)
		}
	}
}

// expect waits for a hint of any of the paths.
func (s *watched) expect(paths ...string) []Hint {
	s.Helper()
	return s.until(s.files, paths[0], func(h Hint) bool {
		return slices.ContainsFunc(paths, func(rel string) bool { return slices.Contains(h.Paths, s.path(rel)) })
	})
}

func (s *watched) expectRescan() {
	s.Helper()
	s.until(s.files, "a rescan", func(h Hint) bool { return h.Rescan })
}

// drain returns the paths hinted so far, by waiting for two changes of its own.
func (s *watched) drain() (paths []string) {
	s.Helper()
	for range 2 {
		mark := fmt.Sprintf("mark%d.jsonl", s.marks)
		s.write(mark)
		for _, h := range s.expect(mark) {
			for _, path := range h.Paths {
				if rel, _ := filepath.Rel(s.dir, path); !strings.HasPrefix(rel, "mark") {
					paths = append(paths, rel)
				}
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (s *watched) expectOnly(want ...string) {
	s.Helper()
	if got := s.drain(); !slices.Equal(got, want) {
		s.Fatalf("hinted %q, want %q", got, want)
	}
}

func (s *watched) expectGit(args ...string) {
	s.Helper()
	// A tag of its own shows when the hints of earlier commands are all in.
	s.marks++
	if _, err := os.Stat(s.path(".git/refs/tags")); err == nil {
		tag := fmt.Sprint("mark", s.marks)
		testenv.Git(s, s.dir, "tag", tag)
		s.until(s.refs, tag, func(h Hint) bool { return slices.Contains(h.Paths, s.path(".git/refs/tags/"+tag)) })
	}
	testenv.Git(s, s.dir, args...)
	s.until(s.refs, strings.Join(args, " "), func(Hint) bool { return true })
}

func TestEveryKindOfChange(t *testing.T) {
	conform(t, func(t *testing.T, w *Watcher) {
		dir := testenv.Dir(t)
		testenv.Write(t, dir, map[string]string{"a/b/old": "", "a/b/doomed": "", "a/b/saved": ""})
		s := add(t, w, Root{Path: dir})
		s.expectOnly()

		s.write("a/b/old", "new/deep/er/file")
		s.expectOnly("a/b/old", "new/deep/er/file")
		s.write("new/deep/er/file")
		s.expectOnly("new/deep/er/file")

		s.write("a/b/saved.tmp")
		s.must(os.Rename(s.path("a/b/saved.tmp"), s.path("a/b/saved")))
		s.expect("a/b/saved")
		s.drain()
		s.must(os.Remove(s.path("a/b/doomed")))
		s.expect("a/b/doomed", "a/b")

		s.must(os.RemoveAll(s.path("new")))
		s.write("new/deep/again")
		s.expect("new/deep/again")
	})
}

func TestMovedFoldersAreKnownByTheirNewName(t *testing.T) {
	conform(t, func(t *testing.T, w *Watcher) {
		dir, outside := testenv.Dir(t), testenv.Dir(t)
		testenv.Write(t, dir, map[string]string{"a/b/file": ""})
		s := add(t, w, Root{Path: dir})
		s.must(os.Rename(s.path("a"), s.path("z")))
		s.expect("z/b/file")
		s.drain()
		s.write("z/b/file")
		s.expectOnly("z/b/file")

		s.must(os.Rename(s.path("z"), filepath.Join(outside, "z")))
		s.expect("z", ".")
		s.drain()
		testenv.Write(t, outside, map[string]string{"z/b/file": "far away"})
		s.expectOnly()
	})
}

func TestRootComesAndGoes(t *testing.T) {
	conform(t, func(t *testing.T, w *Watcher) {
		base := testenv.Dir(t)
		s := add(t, w, Transcripts(filepath.Join(base, ".agent", "projects")))
		s.write("slug/first.jsonl")
		s.expectRescan()
		s.write("slug/first.jsonl", "slug/notes.txt", "slug/id/tool-results/big.json", "slug/id/subagents/a.jsonl")
		s.expectOnly("slug/first.jsonl", "slug/id/subagents/a.jsonl")

		s.must(os.Rename(s.dir, filepath.Join(base, "moved")))
		s.expectRescan()
		s.write("slug/second.jsonl")
		s.expectRescan()
		s.drain()
		testenv.Write(t, base, map[string]string{"moved/slug/first.jsonl": "no longer ours"})
		s.write("slug/second.jsonl")
		s.expectOnly("slug/second.jsonl")
	})
}

func TestOverlappingAndSymlinkedRoots(t *testing.T) {
	conform(t, func(t *testing.T, w *Watcher) {
		dir, link := testenv.Dir(t), filepath.Join(testenv.Dir(t), "link")
		testenv.Write(t, dir, map[string]string{"inner/sub/file": ""})
		outer := add(t, w, Root{Path: dir})
		outer.must(os.Symlink(outer.path("inner"), link))
		inner := add(t, w, Root{Path: link})
		inner.write("sub/file")
		outer.expect("inner/sub/file")
		inner.expect("sub/file")

		outer.Close()
		inner.write("sub/later")
		inner.expect("sub/later")
		for len(outer.files) > 0 {
			if h := <-outer.files; slices.Contains(h.Paths, outer.path("inner/sub/later")) {
				t.Errorf("a closed subscription got %+v", h)
			}
		}
	})
}

func TestARootWhoseAncestorMovedIsWatchedAnew(t *testing.T) {
	conform(t, func(t *testing.T, w *Watcher) {
		base := testenv.Dir(t)
		testenv.Write(t, base, map[string]string{"code/app/sub/file": ""})
		old := add(t, w, Root{Path: filepath.Join(base, "code/app")})
		old.must(os.Rename(filepath.Join(base, "code"), filepath.Join(base, "src")))
		s := add(t, w, Root{Path: filepath.Join(base, "src/app")})
		old.expectRescan()
		old.Close()
		s.write("sub/file")
		s.expect("sub/file")
	})
}

func TestACheckoutIsOneHint(t *testing.T) {
	conform(t, func(t *testing.T, w *Watcher) {
		dir := testenv.Repo(t, nil)
		files := map[string]string{}
		for i := range 1000 {
			files[fmt.Sprintf("d%d/e%d/f%d", i%20, i%200, i)] = ""
		}
		testenv.Git(t, dir, "switch", "-qc", "big")
		testenv.Commit(t, dir, "Many", files)
		testenv.Git(t, dir, "switch", "-q", "main")
		root := Project(dir, nil)
		root.Quiet = time.Second
		s := add(t, w, root)
		testenv.Git(t, dir, "switch", "-q", "big")
		h := s.until(s.files, "the checkout", func(Hint) bool { return true })[0]
		if h.Count < len(files) || len(h.Paths) != MaxPaths || !h.Rescan {
			t.Errorf("the first hint has %d paths of %d; rescan %v", len(h.Paths), h.Count, h.Rescan)
		}
	})
}

func TestAStormStillYieldsHints(t *testing.T) {
	conform(t, func(t *testing.T, w *Watcher) {
		s := add(t, w, Root{Path: testenv.Dir(t), Quiet: time.Hour, MaxWait: 50 * time.Millisecond})
		for start := time.Now(); len(s.files) < 2; runtime.Gosched() {
			if s.write("log"); time.Since(start) > patience {
				t.Fatal("no hints")
			}
		}
	})
}

func TestGitDecidesWhatIsIgnored(t *testing.T) {
	conform(t, func(t *testing.T, w *Watcher) {
		dir := testenv.Repo(t, map[string]string{".gitignore": "build/\n*.log\nTODO.md\nvendor\n", "src/.gitignore": "gen\n", ":odd/a": ""})
		testenv.Write(t, dir, map[string]string{"build/old": "", "vendor/kept/a": "", "nested/a": ""})
		testenv.Git(t, dir, "add", "-f", "vendor/kept/a")
		testenv.Git(t, filepath.Join(dir, "nested"), "init", "-q")
		s := add(t, w, Project(dir, func(rel string) bool { return rel == "TODO.md" }))
		s.write("build/old", "src/gen/new", "src/build/x/new", "debug.log", "nested/a", "vendor/other/a", "vendor/kept/a", "src/a.go", "TODO.md", ":odd/a")
		s.expectOnly(":odd/a", "TODO.md", "src/a.go", "vendor/kept/a")

		testenv.Write(t, dir, map[string]string{".gitignore": "src/\n"})
		s.expectRescan()
		s.drain()
		s.write("build/old", "src/a.go", "debug.log")
		s.expectOnly("build/old", "debug.log")

		s.must(os.Remove(s.path(".gitignore")))
		s.expectRescan()
		testenv.Write(t, dir, map[string]string{".git/info/exclude": "build\n"})
		s.expectRescan()
		s.drain()
		s.write("build/old", "src/a.go")
		s.expectOnly("src/a.go")
	})
}

func TestCommitsAndRefsAreHintedApart(t *testing.T) {
	conform(t, func(t *testing.T, w *Watcher) {
		other := filepath.Join(testenv.Dir(t), "other")
		s := add(t, w, Project(testenv.Repo(t, map[string]string{"a": ""}), nil))
		s.expectGit("commit", "-qm", "Empty", "--allow-empty")
		s.expectGit("switch", "-qc", "deep/er/branch")
		s.expectGit("pack-refs", "--all")
		s.expectGit("commit", "-qm", "After packing", "--allow-empty")
		s.expectGit("update-ref", "refs/remotes/origin/main", "HEAD")
		s.expectGit("worktree", "add", "-q", "--detach", other)
		s.expectGit("-C", other, "commit", "-qm", "Detached", "--allow-empty")
		s.expectOnly()

		// This is how git commits where refs are kept in a reftable.
		s.write(".git/reftable/tables.list")
		s.until(s.refs, "the reftable", func(h Hint) bool { return slices.Contains(h.Paths, s.path(".git/reftable/tables.list")) })
	})
}

func TestAPlainFolderBecomesARepository(t *testing.T) {
	conform(t, func(t *testing.T, w *Watcher) {
		s := add(t, w, Project(testenv.Dir(t), nil))
		s.write("node_modules/x/a", "docs/a")
		s.expectOnly("docs/a")
		repo := testenv.Repo(t, nil)
		s.must(os.Rename(filepath.Join(repo, ".git"), s.path(".git")))
		s.until(s.refs, "the new repository", func(h Hint) bool { return h.Rescan })
		s.expectGit("commit", "-qm", "First", "--allow-empty")
	})
}

func TestVaultAndFile(t *testing.T) {
	conform(t, func(t *testing.T, w *Watcher) {
		dir := testenv.Dir(t)
		s, file := add(t, w, Vault(dir)), add(t, w, File(filepath.Join(dir, "a.toml")))
		s.write("daily/a.md", ".trash/a.md", ".obsidian/workspace.json", ".obsidian/daily-notes.json", ".obsidian/plugins/x/data.json", "a.toml")
		s.expectOnly(".obsidian/daily-notes.json", "a.toml", "daily/a.md")
		if h := file.expect("a.toml")[0]; h.Count != 1 {
			t.Errorf("hint = %+v", h)
		}
	})
}

func TestRestingStartsNoProcess(t *testing.T) {
	conform(t, func(t *testing.T, w *Watcher) {
		dir := testenv.Repo(t, map[string]string{".gitignore": "*.log\nbuild\n"})
		testenv.Write(t, dir, map[string]string{"build/a": "", "dirty": ""})
		s := add(t, w, Project(dir, nil))
		s.write("server.log")
		s.expectOnly()
		trace := filepath.Join(testenv.Dir(t), "trace")
		t.Setenv("GIT_TRACE", trace)

		// Another root's hints serve as the clock.
		clock := add(t, w, Root{Path: testenv.Dir(t)})
		for range 2 {
			s.write("server.log", "build/a")
			clock.drain()
		}
		if runs, err := os.ReadFile(trace); err == nil || len(s.files)+len(s.refs) > 0 {
			t.Errorf("%d hints; git ran as:\n%s", len(s.files)+len(s.refs), runs)
		}
	})
}

func TestAddRefusesWhatCannotWork(t *testing.T) {
	w := New(Options{})
	if _, err := w.Add(Root{Path: "relative"}, nil); err == nil {
		t.Error("a relative path was accepted")
	}
	w.Close()
	if _, err := w.Add(Root{Path: testenv.Dir(t)}, nil); !errors.Is(err, ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
