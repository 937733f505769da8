package gitlog

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// repo is a repository whose clock moves a minute with each git command.
type repo struct {
	*testing.T
	dir     string
	clock   int64
	project project.Project
	sink    *testenv.Sink
}

func newRepo(t *testing.T) *repo {
	testenv.Home(t)
	r := &repo{T: t, dir: testenv.Dir(t), clock: 1_780_000_000, sink: &testenv.Sink{}}
	r.project = project.Project{ID: "p", Root: r.dir}
	r.git("init", "-q", "-b", "main")
	r.commit("Start", "README.md")
	return r
}

func (r *repo) git(args ...string) string {
	r.Helper()
	r.clock += 60
	r.Setenv("GIT_AUTHOR_DATE", fmt.Sprint(r.clock, " +0000"))
	r.Setenv("GIT_COMMITTER_DATE", fmt.Sprint(r.clock, " +0000"))
	r.Setenv("GIT_EDITOR", "true")
	return testenv.Git(r, r.dir, args...)
}

func (r *repo) commit(message string, paths ...string) {
	r.Helper()
	for _, path := range paths {
		testenv.Write(r, r.dir, map[string]string{path: message})
	}
	r.git("add", "-A")
	r.git("commit", "-q", "--allow-empty", "-m", message)
}

// clone moves the project, with its trace, to a new clone.
func (r *repo) clone(options ...string) {
	r.git("config", "uploadpack.allowFilter", "true")
	dir := testenv.Dir(r)
	r.git(slices.Concat([]string{"clone", "-q"}, options, []string{"file://" + r.dir, dir})...)
	r.dir, r.project.Root = dir, dir
}

func (r *repo) scan() bool {
	r.Helper()
	changed, err := Scan(r.Context(), r.project, r.sink)
	if err != nil {
		r.Fatal(err)
	}
	return changed
}

func (r *repo) events(kind event.Kind) []event.Event {
	found, _ := event.Collect(r.sink.Trace("p"), event.Query{Kinds: []event.Kind{kind}}, 0)
	return found
}

func (r *repo) refs() Refs {
	r.Helper()
	refs, err := ReadRefs(r.Context(), r.project)
	if err != nil {
		r.Fatal(err)
	}
	return refs
}

// expect scans, and compares the commits' subjects in any order.
func (r *repo) expect(want ...string) {
	r.Helper()
	r.scan()
	var got []string
	for _, e := range r.events(event.Commit) {
		got = append(got, e.Summary)
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		r.Fatalf("commits = %q, want %q", got, want)
	}
}

// expectAsFirstRead also checks that a first read finds the same commits.
func (r *repo) expectAsFirstRead(want ...string) {
	r.Helper()
	r.expect(want...)
	live := r.events(event.Commit)
	fresh := *r
	fresh.sink = &testenv.Sink{}
	fresh.scan()
	if first := fresh.events(event.Commit); fmt.Sprint(first) != fmt.Sprint(live) {
		r.Fatalf("a first read gives\n%v\nbut the live trace is\n%v", first, live)
	}
}

// firstParents walks the default branch as a reader of the trace would.
func (r *repo) firstParents() []string {
	commits := r.events(event.Commit)
	var subjects []string
	for id := r.refs().DefaultTip; id != ""; {
		i := slices.IndexFunc(commits, func(e event.Event) bool { return e.ID == id })
		if i < 0 {
			return append(subjects, "missing")
		}
		if subjects, id = append(subjects, commits[i].Summary), ""; len(commits[i].Items) > 0 {
			id = commits[i].Items[0]
		}
	}
	return subjects
}

func TestCommitFields(t *testing.T) {
	r := newRepo(t)
	r.git("switch", "-qc", "topic")
	paths := []string{"a b/é\n.go"}
	for i := range 49 {
		paths = append(paths, fmt.Sprintf("src/%02d.go", i))
	}
	r.commit("Add it\n\nSee https://me:hunter2hunter2@example.com/x\n"+strings.Repeat("é", 2000), paths...)
	r.git("switch", "-q", "main")
	r.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", "", "--author", "dependabot[bot] <1@example.com>")
	r.git("merge", "-q", "--no-ff", "-m", "Merge topic", "topic")
	merged := r.clock
	r.expect("Start", "Add it", "", "Merge topic")

	commits := r.events(event.Commit)
	add, bump, merge := commits[1], commits[2], commits[3]
	if add.Count != 50 || len(add.Paths) != maxPaths || add.Paths[0] != paths[0] || add.Author != "dev" || add.Machine {
		t.Errorf("commit = %+v", add)
	}
	if strings.Contains(add.Detail, "hunter2") || !strings.HasSuffix(add.Detail, "é…") || len(add.Detail) > maxBody+3 {
		t.Errorf("body = %q", add.Detail)
	}
	if !bump.Machine || bump.Count != 0 {
		t.Errorf("bot commit = %+v", bump)
	}
	if merge.Count != 50 || !slices.Equal(merge.Items, []string{bump.ID, add.ID}) || merge.Time.Unix() != merged {
		t.Errorf("merge = %+v", merge)
	}
}

func TestNothingNewIsOneProcessAndNoCommit(t *testing.T) {
	r := newRepo(t)
	r.git("worktree", "add", "-q", "--detach", filepath.Join(testenv.Dir(t), "other"))
	r.clone()
	r.git("tag", "v1")
	if !r.scan() {
		t.Fatal("the first scan found nothing")
	}
	trace := filepath.Join(testenv.Dir(t), "trace")
	t.Setenv("GIT_TRACE", trace)
	if r.scan() || r.sink.Commits != 1 {
		t.Errorf("a second scan changed something; %d commits", r.sink.Commits)
	}
	if runs := testenv.Read(t, trace); strings.Count(runs, "built-in: git") != 1 {
		t.Errorf("git ran as:\n%s", runs)
	}
}

func TestWithoutGitOrCommits(t *testing.T) {
	r := newRepo(t)
	unborn := testenv.Dir(t)
	testenv.Git(t, unborn, "init", "-q")
	for _, r.project.Root = range []string{testenv.Dir(t), unborn} {
		if r.scan() || r.sink.Commits != 0 || r.refs() != (Refs{}) {
			t.Errorf("%s yielded something", r.project.Root)
		}
	}
	r.project.Root = filepath.Join(unborn, "gone")
	if _, err := Scan(t.Context(), r.project, r.sink); err == nil {
		t.Error("a missing root is no error")
	}
	r.project.Root = r.dir
	t.Setenv("PATH", unborn)
	if r.scan() {
		t.Error("events without a git program")
	}
}

func TestRewrittenWorkCountsOnce(t *testing.T) {
	squashAll := func(r *repo, action string) {
		r.Setenv("GIT_SEQUENCE_EDITOR", "sed -i.bak '2,$s/^pick/"+action+"/'")
		r.git("rebase", "-qi", "main")
	}
	cases := map[string]struct {
		rewrite func(*repo)
		want    []string
	}{
		"amend": {func(r *repo) {
			testenv.Write(r, r.dir, map[string]string{"b": "more"})
			r.git("commit", "-qa", "--amend", "-m", "Better")
		}, []string{"One", "Better"}},
		"rebase":           {func(r *repo) { r.git("rebase", "-q", "main") }, []string{"One", "Two"}},
		"squash":           {func(r *repo) { squashAll(r, "squash") }, []string{"One"}},
		"reset and squash": {func(r *repo) { r.git("reset", "-q", "--soft", "HEAD~2"); r.commit("Both") }, []string{"Both"}},
		"squash merge": {func(r *repo) {
			r.git("switch", "-q", "main")
			r.git("merge", "-q", "--squash", "topic")
			r.commit("Topic (#4)\n\n* One\n\n* Two")
		}, []string{"Topic (#4)"}},
		"cherry-pick": {func(r *repo) { r.git("switch", "-q", "main"); r.git("cherry-pick", "topic~") }, []string{"One", "Two"}},
		"revert":      {func(r *repo) { r.git("revert", "HEAD") }, []string{"One", "Two", `Revert "Two"`}},
		"merge":       {func(r *repo) { r.git("switch", "-q", "main"); r.git("merge", "-q", "-m", "Merge", "topic") }, []string{"One", "Two", "Merge"}},
	}
	for name, c := range cases {
		for _, backup := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " backup ", backup), func(t *testing.T) {
				r := newRepo(t)
				r.git("switch", "-qc", "topic")
				r.commit("One", "a")
				r.commit("Two", "b")
				r.git("switch", "-q", "main")
				r.commit("Meanwhile", "c")
				r.git("switch", "-q", "topic")
				if backup {
					r.git("branch", "backup")
				}
				r.expect("Start", "Meanwhile", "One", "Two")
				c.rewrite(r)
				r.expectAsFirstRead(append(c.want, "Start", "Meanwhile")...)
			})
		}
	}
}

func TestAmendOfAPushedCommitAndItsUndoing(t *testing.T) {
	r := newRepo(t)
	r.commit("Pushed", "a")
	r.clone()
	r.expect("Start", "Pushed")
	r.git("commit", "-q", "--amend", "-m", "Amended")
	r.expectAsFirstRead("Start", "Amended")
	r.git("reset", "-q", "--hard", "origin/main")
	r.expectAsFirstRead("Start", "Pushed")
}

func TestCommitsOfOneSecondAreNotTwins(t *testing.T) {
	r := newRepo(t)
	for _, branch := range []string{"a", "b"} {
		testenv.Git(t, r.dir, "switch", "-qc", branch, "main")
		testenv.Commit(t, r.dir, "On "+branch, map[string]string{branch: "1"})
	}
	testenv.Commit(t, r.dir, "On b", map[string]string{"b": "2"})
	r.expect("Start", "On a", "On b", "On b")
}

func TestNothingIsRetractedDuringARebase(t *testing.T) {
	r := newRepo(t)
	r.git("switch", "-qc", "topic")
	r.commit("One", "a")
	r.commit("Two", "b")
	r.git("branch", "doomed", r.git("commit-tree", "-m", "Doomed", "main^{tree}"))
	r.expect("Start", "One", "Two", "Doomed")
	t.Setenv("GIT_SEQUENCE_EDITOR", "sed -i.bak '1s/^pick/edit/'")
	r.git("rebase", "-qi", "main")
	r.git("commit", "-q", "--amend", "-m", "Uno")
	r.git("branch", "-qD", "doomed")
	r.expect("Start", "One", "Two", "Doomed")
	r.git("rebase", "--continue")
	r.expectAsFirstRead("Start", "Uno", "Two")
}

func TestShallowHistoryRetractsNothing(t *testing.T) {
	r := newRepo(t)
	origin := r.dir
	r.commit("One", "a")
	r.expect("Start", "One")
	r.commit("Two", "b")
	r.clone("--depth=1")
	r.expect("Start", "One", "Two")
	if cut := r.events(event.Commit)[2]; cut.Count != 0 {
		t.Errorf("the commit where history is cut claims %q", cut.Paths)
	}
	testenv.Commit(t, origin, "Three", nil)
	r.git("fetch", "-q", "--depth=1")
	r.git("reset", "-q", "--hard", "origin/main")
	r.expect("Start", "One", "Two", "Three")
}

func TestPartialClonesNeverFetch(t *testing.T) {
	for _, filter := range []string{"blob:none", "tree:0"} {
		r := newRepo(t)
		r.commit("One", "dir/a")
		r.commit("Two", "dir/a")
		r.clone("--filter=" + filter)
		r.commit("Local", "b")
		objects := r.git("count-objects", "-v")
		r.expect("Start", "One", "Two", "Local")
		if local := r.events(event.Commit)[3]; !slices.Equal(local.Paths, []string{"b"}) {
			t.Errorf("%s: paths = %q", filter, local.Paths)
		}
		if r.git("count-objects", "-v") != objects {
			t.Errorf("%s: the scan fetched", filter)
		}
	}
}

func TestWorktreesAndSwitches(t *testing.T) {
	r := newRepo(t)
	other := filepath.Join(testenv.Dir(t), "other")
	r.git("worktree", "add", "-q", "--detach", other)
	r.scan()
	r.git("-C", other, "commit", "-q", "--allow-empty", "-m", "Detached")
	r.expect("Start", "Detached")
	r.git("-C", other, "switch", "-qc", "there")
	r.git("switch", "-qc", "here")
	r.scan()
	r.git("switch", "-q", "main")
	r.git("switch", "-q", "here")
	if !r.scan() {
		t.Error("a switch there and back went unseen")
	}
	var got []string
	for _, e := range r.events(event.Branch) {
		got = append(got, e.Summary)
	}
	if want := []string{"there", "here", "main", "here"}; !slices.Equal(got, want) {
		t.Errorf("switches = %q, want %q", got, want)
	}
}

func TestSubfolderKeepsItsFirstParentHistory(t *testing.T) {
	r := newRepo(t)
	r.commit("Add app", "app/main.go", "lib/x.go")
	r.project.Root, r.project.Origin.Subfolder = filepath.Join(r.dir, "app"), "app"
	r.commit("Elsewhere", "lib/x.go")
	r.expect("Add app")
	r.commit("Elsewhere again", "lib/x.go")
	if r.scan() {
		t.Error("a commit outside the folder is a change")
	}
	r.git("switch", "-qc", "topic")
	r.commit("Feature", "app/feature.go")
	r.git("switch", "-q", "main")
	r.git("merge", "-q", "--no-ff", "-m", "Merge topic", "topic")
	r.commit("Last", "lib/x.go")
	r.expectAsFirstRead("Add app", "Feature", "Merge topic")
	if got := r.firstParents(); !slices.Equal(got, []string{"Merge topic", "Add app"}) {
		t.Errorf("first parents = %q", got)
	}
	if first := r.events(event.Commit)[0]; !slices.Equal(first.Paths, []string{"main.go"}) {
		t.Errorf("paths = %q", first.Paths)
	}
}

func TestReadRefs(t *testing.T) {
	r := newRepo(t)
	origin := r.dir
	r.git("tag", "v0.9.0")
	r.git("switch", "-qc", "next")
	r.commit("Release", "a")
	for _, tag := range []string{"v1.0.0-rc1", "v1.0.0", "v1", "latest"} {
		r.git("tag", "-a", "-m", tag, tag)
	}
	r.git("branch", "also-here")
	r.clone()
	release := r.git("rev-parse", "HEAD")
	r.git("-C", origin, "commit", "-q", "--allow-empty", "-m", "Fetched")
	r.git("fetch", "-q")
	r.git("switch", "-qc", "a,b")
	got := r.refs()
	if got.Default != "next" || got.DefaultTip != r.git("rev-parse", "origin/next") || got.Branch != "a,b" || got.Head != release ||
		got.Tag.Name != "v1.0.0" || got.Tag.Commit != release {
		t.Errorf("refs = %+v", got)
	}
	r.expect("Start", "Release", "Fetched")
	r.git("merge", "-q", "origin/next")
	if !r.scan() {
		t.Error("a fast-forward is no change")
	}
}

func TestUsersLogSettingsChangeNothing(t *testing.T) {
	r := newRepo(t)
	r.git("notes", "add", "-m", "a note")
	for _, setting := range []string{
		"log.showRoot=false", "log.follow=true", "log.excludeDecoration=refs/heads", "log.date=relative", "color.ui=always",
		"format.pretty=oneline", "log.abbrevCommit=true", "i18n.logOutputEncoding=UTF-16", "color.diff=always",
	} {
		name, value, _ := strings.Cut(setting, "=")
		r.git("config", name, value)
	}
	r.expect("Start")
	if first := r.events(event.Commit)[0]; first.Count != 1 || r.refs().DefaultTip != first.ID {
		t.Errorf("commit = %+v, refs = %+v", first, r.refs())
	}
}

func FuzzParse(f *testing.F) {
	f.Add("\x00h\x00t\x00p\x00a\x00e\x001\x002\x00s\x00b\x00\npath\x00")
	f.Add("HEAD@{1} h checkout: moving from a to b")
	f.Fuzz(func(t *testing.T, text string) {
		for _, c := range parseLog(text) {
			if c.hash == "" || len(c.paths) > maxPaths {
				t.Errorf("commit = %+v", c)
			}
		}
		if e, ok := parseSwitch(text); ok && e.ID == "" {
			t.Errorf("switch = %+v", e)
		}
	})
}

// BenchmarkFirstRead reads 12,000 commits, or the repository named by BENCH_REPO.
func BenchmarkFirstRead(b *testing.B) {
	testenv.Home(b)
	dir := os.Getenv("BENCH_REPO")
	if dir == "" {
		dir = testenv.Dir(b)
		testenv.Git(b, dir, "init", "-q", "-b", "main")
		var stream strings.Builder
		for i := range 12_000 {
			fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter dev <dev@example.com> %d +0000\ndata <<E\nChange %d\nE\nM 644 inline d%d/f%d\ndata <<E\n%d\nE\n",
				1_700_000_000+i*60, i, i%40, i%1000, i)
		}
		cmd := exec.Command("git", "-C", dir, "fast-import", "--quiet")
		cmd.Stdin = strings.NewReader(stream.String())
		if err := cmd.Run(); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		if _, err := Scan(b.Context(), project.Project{ID: "p", Root: dir}, &testenv.Sink{}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestBotsAreKnownByNameOrAddress(t *testing.T) {
	for who, want := range map[[2]string]bool{
		{"Releases (Bot)", "1@example.com"}: true, {"Merge Robot", "2@example.com"}: true, {"updater", "actions@github.com"}: true,
		{"talbot", "dev@thoughtbot.example"}: false,
	} {
		if IsBot(who[0], who[1]) != want {
			t.Errorf("%v: want %v", who, want)
		}
	}
}
