package digest

import (
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/notes"
)

func TestMergeForms(t *testing.T) {
	for message, want := range map[string]string{
		"Merge pull request #26 from dev/checks\n\nTighten import checks":                                      "Tighten import checks (#26)",
		"Merge pull request #26 from dev/checks":                                                               "Reject empty rows (#26)",
		"Tighten import checks (#26)":                                                                          "Tighten import checks (#26)",
		"Merge branch 'checks' into 'main'\n\nTighten import checks\n\nCloses #3\n\nSee merge request a/b!26":  "Tighten import checks (!26)",
		"Merged in checks (pull request #26)\n\nTighten import checks\n\nApproved-by: dev":                     "Tighten import checks (#26)",
		"Merged in checks (pull request #26)\n\nApproved-by: dev":                                              "Reject empty rows (#26)",
		"Pull request #26: Tighten import checks\n\nMerge in A/b from checks to main":                          "Tighten import checks (#26)",
		"Merge pull request #26 in A/b from checks to main\n\n* commit 'abc':\n  Reject empty rows":            "Reject empty rows (#26)",
		"Merged PR 26: Tighten import checks":                                                                  "Tighten import checks (#26)",
		"Merge pull request 'Tighten import checks' (#26) from checks into main\n\nReviewed-on: https://x/y/1": "Tighten import checks (#26)",
		"Merge #26\n\n26: Tighten import checks r=dev a=dev":                                                   "Tighten import checks (#26)",
		"Merge branch 'checks'\n\n# Conflicts:\n#\ta.js":                                                       "Reject empty rows",
		"Merge remote-tracking branch 'origin/checks'":                                                         "Reject empty rows",
	} {
		s := newStory()
		s.commit("Start")
		s.merge(message, "Reject empty rows|a.js")
		s.wantShipped(t, want, "Start")
	}
}

func TestMergeIsTalliedWithoutTestsAndLockFiles(t *testing.T) {
	s := newStory()
	s.commit("Start")
	s.merge("Merge pull request #26 from dev/checks\n\nTighten import checks",
		"feat: check headers|src/import/a.js test/a.js test/b.js test/c.js", "fix: blank rows|src/import/b.js package-lock.json", "fix(cli): exit code|src/cli.js")
	s.wantShipped(t, "Tighten import checks (#26: 1 feature, 2 fixes; mostly `src/import`)", "Start")
}

func TestPullDoesNotHideWhatOthersShipped(t *testing.T) {
	s := newStory()
	base := s.commit("Start").ID
	theirs := s.commitOn(base, "Add tides (#4)").ID
	s.commit("Add stations")
	pull := s.commit("Merge branch 'main' of github.com:a/b")
	pull.Items = append(pull.Items, theirs)
	s.wantShipped(t, "Add stations", "Add tides (#4)", "Start")
}

func TestBotsFoldByDayAndAgentsDoNot(t *testing.T) {
	s := newStory()
	s.bot("dependabot[bot]", "Bump a from 1 to 2 (#1)", "package.json")
	s.wait(1)
	s.bot("renovate[bot]", "Update Node.js to v24 (#2)", ".nvmrc")
	s.commit("Refresh", "yarn.lock")
	s.merge("Merge pull request #3 from a/dependabot/npm/b-2\n\nBump b", "Bump b|package.json")
	s.bot("github-actions[bot]", "Update release notes", "notes.md")
	s.bot("copilot-swe-agent[bot]", "Add tide tables (#5)", "a.js")
	s.commit("Sync status", "STATUS.md")
	s.commit(DateCorrection+"CONTEXT.md", "CONTEXT.md")
	s.wantShipped(t, "Add tide tables (#5)", "3 dependency updates", "1 dependency update")
}

func TestReverts(t *testing.T) {
	s := newStory()
	s.commit("Start")
	tides := s.commit("Add tides").ID
	s.merge("Merge pull request #7 from a/maps\n\nAdd maps", "Draw a map|m.js")
	undo := s.commit("Revert \"Add tides\"\n\nThis reverts commit " + tides + ".").ID
	s.merge("Merge pull request #8 from a/revert-7\n\nRevert \"Add maps\"", "Revert it|m.js")
	s.wantShipped(t, "Start")

	s.commit("Reapply \"Add tides\"\n\nThis reverts commit " + undo + ".")
	s.wantShipped(t, "Add tides", "Start")

	s.wait(60)
	s.commit("Revert \"Start\"")
	s.wantShipped(t, `Revert "Start"`, "Add tides", "Start")
}

func TestRebasedRunIsOneChangeButQuickCommitsAreNot(t *testing.T) {
	s := newStory()
	s.commit("Start")
	for _, subject := range []string{"One", "Two"} {
		s.commit(subject)
		s.Now = s.Now.Add(-time.Minute)
	}
	s.wait(1)
	for _, subject := range []string{"fix typo", "feat: add tides", "Tidy names"} {
		s.commit(subject).Type = event.Replayed
		s.Now = s.Now.Add(-time.Minute)
	}
	s.wait(1)
	s.wantShipped(t, "Add tides (with 2 more commits)", "Two", "One", "Start")
}

func TestTitles(t *testing.T) {
	for _, c := range []struct {
		raw, title string
		sort       sort
	}{
		{"feat(api)!: add paging", "api: add paging", feature},
		{"feat: add paging.", "Add paging", feature},
		{"fix: crash on empty input", "Fix: crash on empty input", fix},
		{"🐛 Fix toast — again", "Fix toast, again", fix},
		{":sparkles: Add tides", "Add tides", other},
		{"fix: lint", "fix: lint", upkeep},
		{"ci: pin Go", "ci: pin Go", upkeep},
		{"chore(main): release 4.1.5", "Release 4.1.5", release},
		{"v2.1.2", "Release v2.1.2", release},
		{"ignore-0.4.33", "Release ignore-0.4.33", release},
		{"Upgrade to Go 1.26", "Upgrade to Go 1.26", other},
		{"chore(deps): bump x", "deps: bump x", dependency},
		{"[skip ci] docs: mend links", "[skip ci] docs: mend links", upkeep},
		{"iOS layout", "iOS layout", other},
		{"修复导出", "修复导出", other},
	} {
		if title, s := readTitle(c.raw); title != c.title || s != c.sort {
			t.Errorf("%q: %q, %d; want %q, %d", c.raw, title, s, c.title, c.sort)
		}
	}
}

func TestUpkeepIsKnownByItsFiles(t *testing.T) {
	s := newStory()
	s.commit("Add tides", "tides.go", "README.md")
	s.commit("Parse changes", "changes.go")
	s.commit("Merge commit from fork\n\n* Confine uploads\n\n* Test it", "src/a.go", "src/b.go", "src/c.go")
	s.commit("Ignore binaries", ".gitignore")
	s.commit("Organize tests", "tests/a.py", "CHANGELOG/CHANGELOG-1.4.md")
	if got := s.build(t).LastShipped().Detailed(); got != "Confine uploads" {
		t.Errorf("last shipped: %q", got)
	}

	list := newStory()
	list.commit("Check links", "check.sh")
	list.commit("Add a tide library", "README.md")
	list.commit("Add a map library", "README.md")
	if got := list.build(t).LastShipped(); got.Minor || got.Title != "Add a map library" {
		t.Errorf("where the README is the product: %+v", got)
	}
}

func TestShippedNoteRenamesItsCommit(t *testing.T) {
	s := newStory()
	s.commit("Add CSV export (#9)")
	s.note(notes.Shipped, "CSV export for the report command")
	s.note(notes.Shipped, "Moved DNS — at last")
	s.wantShipped(t, "Moved DNS, at last", "CSV export for the report command (#9)")
}

func TestLastChangeByAPersonIsFoundBehindManyBots(t *testing.T) {
	s := newStory()
	s.commit("Add tides")
	for range firstRead + 50 {
		s.bot("dependabot[bot]", "Bump a from 1 to 2")
	}
	if last := s.build(t).LastShipped(); last == nil || last.Title != "Add tides" {
		t.Errorf("last shipped: %+v", last)
	}
}

func FuzzMessage(f *testing.F) {
	f.Add("Merge pull request #1 from a/b", "feat(x): y (#2)")
	f.Fuzz(func(t *testing.T, subject, body string) {
		title, _ := readTitle(readMessage(&event.Event{Summary: subject, Detail: body, Items: []string{"a", "b"}}).title)
		if len([]rune(title)) > maxTitle {
			t.Errorf("title %q is too long", title)
		}
	})
}

func TestHousekeepingAndTranslationServicesAreNotTheLastChange(t *testing.T) {
	s := newStory()
	s.commit("Add tides", "tides.js")
	s.commit("Add a stale workflow", ".github/workflows/stale.yml", "CONTRIBUTING.md")
	s.wait(1)
	s.commit("chore(l10n): New Crowdin updates (#7)", "lang/de.json")
	if last := s.build(t).LastShipped(); last == nil || last.Title != "Add tides" {
		t.Errorf("last shipped: %+v", last)
	}
}
