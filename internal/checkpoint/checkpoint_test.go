package checkpoint

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

type repo struct {
	*testing.T
	dir, author string
}

func newRepo(t *testing.T) repo {
	testenv.Home(t)
	r := repo{t, testenv.Dir(t), "dev"}
	testenv.Git(t, r.dir, "init", "-q", "-b", "main")
	return r
}

// commit changes files on a day of May 2026. A file is "path" or "path=content".
func (r repo) commit(day int, subject string, files ...string) {
	r.Setenv("GIT_AUTHOR_DATE", fmt.Sprintf("2026-05-%02dT12:00:00Z", day))
	contents := map[string]string{}
	for _, file := range files {
		name, content, given := strings.Cut(file, "=")
		if contents[name] = content; !given {
			contents[name] = fmt.Sprintln(day, subject)
		}
	}
	testenv.Write(r, r.dir, contents)
	testenv.Git(r, r.dir, "add", "-A")
	testenv.Git(r, r.dir, "commit", "-qm", subject, "--author", r.author+" <dev@example.com>")
}

func (r repo) expect(from string, want Verdict, subject string) Report {
	r.Helper()
	report, warnings, err := Check(r.Context(), Input{Root: r.dir, From: filepath.Join(r.dir, from), Now: session})
	got := ""
	if report.LastCommit != nil {
		got = report.LastCommit.Subject
	}
	if err != nil || warnings != nil || report.Verdict != want || got != subject {
		r.Errorf("from %q: want %s by %q, got %v %v\n%s", from, want, subject, err, warnings, Render(report))
	}
	return report
}

func numbered(format string, n int) (files []string) {
	for i := range n {
		files = append(files, fmt.Sprintf(format, i))
	}
	return files
}

func TestManyProjectsInOneRepository(t *testing.T) {
	r := newRepo(t)
	r.commit(1, "Import", numbered("projects/p%d/CONTEXT.md=Last session: 2026-05-02", 5)...)
	r.expect("projects/p0", Unknown, "")
	r.commit(2, "Draft", "projects/p0/drafts/a.md", "projects/p1/a.md", "projects/p2/a.md")
	r.commit(3, "Revise", "projects/p1/a.md")
	r.commit(4, "Rename a term", numbered("projects/p%d/a.md", 4)...)
	r.commit(5, "Move tools", append(numbered("tools/%d", 11), "projects/p0/a.md")...)
	r.commit(6, "Tidy", "projects/p0/REFERENCE.md", "projects/p0/sessions/2026-04.md=### 2026-04-01: Old", "projects/index.yaml=- {id: p4, status: completed}")
	r.commit(7, "Log", "projects/p2/sessions/2026-05.md=### 2026-05-07: Call with the printer")
	r.commit(8, "Archive", "projects/p4/a.md")

	if report := r.expect("projects/p0/drafts", Fresh, "Draft"); !strings.Contains(Render(report), "1 context-only commit, 2 bulk commits") {
		t.Error(Render(report))
	}
	r.expect("projects/p1", Stale, "Revise")
	r.expect("projects/p2", Stale, "Log")
	r.expect("projects/p4", Unknown, "Archive")
	if report := r.expect("", Unknown, "Archive"); len(report.Projects) != 5 {
		t.Errorf("projects: %v", report.Projects)
	}
	if found, _, err := Find(filepath.Join(r.dir, "projects/p0"), "p1"); err != nil || found != filepath.Join(r.dir, "projects/p1") {
		t.Errorf("found %s, %v", found, err)
	}
}

func TestWhatCountsAsASession(t *testing.T) {
	r := newRepo(t)
	testenv.Write(t, r.dir, map[string]string{"CONTEXT.md": "Last session: 2026-05-01"})
	r.expect("", Unknown, "")
	r.commit(1, "Start", "main.go")
	r.commit(2, "style: run gofmt", numbered("src/%d.go", 12)...)
	r.author = "renovate[bot]"
	for i := range recentCommits + 2 {
		r.commit(3, fmt.Sprint("Bump ", i), "go.sum")
	}
	r.expect("", Fresh, "Start")

	r.author = "copilot-swe-agent[bot]"
	r.commit(9, "Add export", numbered("src/%d.go", 40)...)
	r.author = "dev"
	r.commit(4, "Picked from an old branch", "main.go")
	r.expect("", Stale, "Add export")

	r.commit(12, "Refresh the context", "CONTEXT.md=Last session: 2026-05-12")
	r.expect("", Fresh, "Add export")
	testenv.Write(t, r.dir, map[string]string{"new.go": ""})
	if report := r.expect("", Ahead, "Add export"); !slices.Equal(report.Uncommitted, []string{"new.go"}) {
		t.Errorf("uncommitted: %v", report.Uncommitted)
	}
}

func TestAFeatureAcrossPackagesIsASession(t *testing.T) {
	r := newRepo(t)
	r.commit(1, "Start", "api/CONTEXT.md=Last session: 2026-05-01", "api/main.go")
	r.commit(2, "Add export", append(numbered("api/%d.go", 5), "web/a.ts", "docs/a.md", "ci/a.yml")...)
	r.expect("api", Stale, "Add export")
}

func TestRealContextFiles(t *testing.T) {
	for file, want := range map[string]string{
		"numbered-tasks/CONTEXT.md": "2026-04-12", "short/CONTEXT.md": "2026-04-08", "gsd-state/STATE.md": "2026-06-15",
		"placeholder/context-snapshot.md": "", "glossary/CONTEXT.md": "",
	} {
		text := testenv.Read(t, testenv.Shared(t, "documents", "context", file))
		for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n")} {
			r := newRepo(t)
			r.Setenv("GIT_AUTHOR_DATE", session.Add(-time.Hour).Format(time.RFC3339))
			testenv.Commit(t, r.dir, "Work", map[string]string{filepath.Base(file): saved, "main.go": ""})
			verdict := Stale
			if want == "" {
				verdict = Unknown
			}
			if c := r.expect("", verdict, "Work").Context; c == nil || c.LastSession != want || c.Unreadable {
				t.Errorf("%s: %+v, want %q", file, c, want)
			}
		}
	}
}
