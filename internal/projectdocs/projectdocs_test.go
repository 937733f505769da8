package projectdocs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
	"github.com/brainsyncd/brainsyncd/internal/writer"
	"github.com/brainsyncd/brainsyncd/internal/writer/writertest"
)

type fixture struct {
	Input
	t *testing.T
	w *writer.Writer
}

func newFixture(t *testing.T, files map[string]string) *fixture {
	home := testenv.Home(t)
	f := &fixture{t: t, Input: Input{
		Project: project.Project{ID: "p", Name: "tidepool", Root: testenv.Dir(t)}, Home: home,
		Now: time.Date(2026, 8, 1, 12, 0, 0, 0, time.UTC), Digest: &digest.Digest{Tree: &digest.Tree{Branch: "main", Default: "main", Head: "abc"}},
	}}
	f.newMachine()
	testenv.Write(t, f.Project.Root, files)
	f.ship("Tighten import checks")
	return f
}

func (f *fixture) newMachine() {
	f.w, _ = writertest.New(config.Paths{Home: f.Home})
	f.Ledger = f.w
}

func (f *fixture) ship(title string) {
	f.Now = f.Now.Add(time.Minute)
	n := f.Now.Minute()
	f.Digest.Shipped = slices.Insert(f.Digest.Shipped, 0, digest.Change{ID: fmt.Sprintf("c0ffee%d", n), Time: f.Now, Title: title, Ref: fmt.Sprint("#", n)})
}

// sync reports what was written; a file that is refused adds nothing to that.
func (f *fixture) sync() writer.Report {
	changelog, _ := Changelog(f.Input)
	status, _ := Status(f.Input)
	return f.apply(append(changelog.Edits, status.Edits...)...)
}

func (f *fixture) apply(edits ...writer.Edit) writer.Report {
	report, err := f.w.Apply(context.Background(), edits, writer.Options{By: writer.User})
	if err != nil {
		f.t.Fatal(err)
	}
	return report
}

func (f *fixture) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(f.Project.Root, name))
	return string(data)
}

func (f *fixture) wantSettled() {
	f.t.Helper()
	if changed := f.sync().Changed(); changed != nil {
		f.t.Errorf("a second sync wrote %+v", changed)
	}
}

// eachSaving runs a test on a sample as published, with CRLF, and with a BOM.
func eachSaving(t *testing.T, pattern string, test func(t *testing.T, kind, name, text string)) {
	files, _ := filepath.Glob(testenv.Shared(t, "documents", pattern))
	if len(files) == 0 {
		t.Fatal("no samples")
	}
	for _, file := range files {
		text, kind := testenv.Read(t, file), filepath.Base(filepath.Dir(file))
		for saving, saved := range map[string]string{
			"published": text, "bom": markdown.BOM + strings.TrimPrefix(text, markdown.BOM),
			"crlf": strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text),
		} {
			t.Run(kind+"/"+saving, func(t *testing.T) { test(t, kind, filepath.Base(file), saved) })
		}
	}
}

// lost returns the first line of before that after lacks, in order, or "".
func lost(before, after string) string {
	for line := range strings.Lines(strings.TrimPrefix(before, markdown.BOM)) {
		var found bool
		if _, after, found = strings.Cut(after, line); !found {
			return line
		}
	}
	return ""
}

func TestSampleChangelogs(t *testing.T) {
	eachSaving(t, "changelog/*/*", func(t *testing.T, kind, name, text string) {
		f := newFixture(t, map[string]string{name: text})
		f.sync()
		want := text
		if kind == "sync-style" {
			line := "- 2026-08-01: Tighten import checks (#1)\n"
			if strings.Contains(text, "\r\n") {
				line = strings.Replace(line, "\n", "\r\n", 1)
			}
			want = strings.Replace(text, "- 2026-07-17", line+"- 2026-07-17", 1)
		}
		if got := f.read(name); got != want {
			t.Errorf("%.600s", got)
		}
		f.wantSettled()
	})
}

func TestSampleStatusFiles(t *testing.T) {
	eachSaving(t, "status/*/*", func(t *testing.T, _, name, text string) {
		f := newFixture(t, map[string]string{name: text})
		f.sync()
		f.ship("Add tides")
		f.sync()
		status := f.read(StatusFile)
		if line := lost(text, f.read(name)); line != "" || !strings.Contains(status, "Add tides") || strings.Count(status, "Last shipped") != 1 ||
			strings.Count(status, "\n") > statusCap || strings.HasPrefix(f.read(name), markdown.BOM) != strings.HasPrefix(text, markdown.BOM) {
			t.Errorf("lost %q in:\n%s", line, status)
		}
		if name == StatusFile && strings.Contains(text, "\r\n") && strings.Count(status, "\r\n") != strings.Count(status, "\n") {
			t.Error("mixed line ends")
		}
		f.wantSettled()
	})
}

func TestSampleMigrations(t *testing.T) {
	eachSaving(t, "status/*/[Pp]*", func(t *testing.T, _, name, text string) {
		f := newFixture(t, map[string]string{name: text})
		f.sync()
		m, err := Migrate(f.Input)
		if err != nil {
			t.Fatal(err)
		}
		if err := f.apply(append(m.Deletes, m.Fold)...).Err(); err != nil || f.read(name) != "" {
			t.Fatalf("not migrated: %v", err)
		}
		for line := range markdown.Lines(text) {
			if strings.HasPrefix(line.Text, "- ") && strings.Contains(f.read(StatusFile), line.Text) == (line.Text == "- (None)") {
				t.Errorf("%q in:\n%s", line.Text, f.read(StatusFile))
			}
		}
		f.wantSettled()
	})
}

func TestMigrationRefusesToOverflow(t *testing.T) {
	f := newFixture(t, map[string]string{"ROADMAP.md": strings.Repeat("- [ ] A task\n", 90)})
	m, _ := Migrate(f.Input)
	if err := f.apply(m.Fold).Err(); err == nil || !strings.Contains(err.Error(), "the cap is 80") {
		t.Errorf("%v", err)
	}
}

func TestChangelogLife(t *testing.T) {
	f := newFixture(t, nil)
	f.ship("Add tides")
	f.sync()
	if got := f.read(ChangelogFile); got != header+"- 2026-08-01: Add tides (#2)\n- 2026-08-01: Tighten import checks (#1)\n" {
		t.Fatalf("%s", got)
	}
	f.Digest.Shipped = f.Digest.Shipped[1:] // reverted
	f.ship("Add maps")
	f.ship("Add alerts")
	f.sync()
	testenv.Write(t, f.Project.Root, map[string]string{ChangelogFile: strings.Replace(f.read(ChangelogFile), "- 2026-08-01: Add maps (#3)\n", "", 1)})
	f.sync()
	if got := f.read(ChangelogFile); got != header+"- 2026-08-01: Add alerts (#4)\n- 2026-08-01: Tighten import checks (#1)\n" {
		t.Fatalf("%s", got)
	}
	_ = os.Remove(filepath.Join(f.Project.Root, ChangelogFile))
	f.ship("Add more")
	if f.sync(); f.read(ChangelogFile) != "" {
		t.Error("a deleted changelog came back")
	}
	_ = os.Remove(filepath.Join(f.Project.Root, StatusFile))
	if f.sync(); f.read(StatusFile) == "" {
		t.Error("STATUS.md was not rebuilt")
	}
}

func TestAChangelogInLatin1LosesWhatWasReverted(t *testing.T) {
	theirs := header + "- 2026-08-02: r\xe9sum\xe9\n"
	f := newFixture(t, map[string]string{ChangelogFile: theirs})
	f.Now = f.Now.AddDate(0, 0, 2)
	f.ship("Add tides")
	f.sync()
	testenv.Write(t, f.Project.Root, map[string]string{ChangelogFile: strings.Replace(f.read(ChangelogFile), "git.", "git. Caf\xe9", 1)})
	f.Digest.Shipped = f.Digest.Shipped[1:]
	if f.sync(); f.read(ChangelogFile) != strings.Replace(theirs, "git.", "git. Caf\xe9", 1) {
		t.Errorf("%q", f.read(ChangelogFile))
	}
}

func TestChangelogCap(t *testing.T) {
	theirs := header
	for day := 25; day > 5; day-- {
		theirs += fmt.Sprintf("- 2026-07-%02d: theirs\n  wrapped\n", day)
	}
	f := newFixture(t, map[string]string{ChangelogFile: theirs})
	f.Digest.Shipped = append(f.Digest.Shipped, digest.Change{ID: "0ld", Title: "Old", Time: f.Now.AddDate(0, 0, -20)})
	f.ship("Add tides")
	if plan, _ := Changelog(f.Input); plan.Remark != "+2 entries (oldest 2 dropped)" {
		t.Errorf("remark: %q", plan.Remark)
	}
	f.sync()
	if got := f.read(ChangelogFile); strings.Count(got, "\n- ") != 20 || !strings.HasSuffix(got, "07-08: theirs\n  wrapped\n") || strings.Contains(got, "Old") {
		t.Errorf("%s", got)
	}
	for i := range 30 {
		f.ship(fmt.Sprint("Change ", i))
		f.sync()
	}
	if got := f.read(ChangelogFile); strings.Count(got, "\n- ") != 20 || !strings.HasPrefix(got, header+"- 2026-08-01: Change 29") {
		t.Errorf("%s", got)
	}
	f.wantSettled()
}

func TestAnotherMachineCarriesOn(t *testing.T) {
	f := newFixture(t, nil)
	f.sync()
	f.newMachine()
	f.wantSettled()
	f.ship("Add tides")
	f.sync()
	if status := f.read(StatusFile); strings.Count(status, "Last shipped") != 1 || !strings.Contains(status, "Add tides") ||
		strings.Count(f.read(ChangelogFile), "\n- ") != 2 {
		t.Errorf("%s\n%s", status, f.read(ChangelogFile))
	}
}

func TestPublishedFilesHoldNoPromptHomeOrMarkup(t *testing.T) {
	f := newFixture(t, nil)
	f.Digest.Active = &digest.Work{Basis: digest.Asked, Text: "a private request", Opening: "a private opening"}
	f.ship("Read " + f.Home + "/data and /Users/kim/x <!-- [[note]]")
	f.sync()
	text := f.read(StatusFile) + f.read(ChangelogFile)
	for _, banned := range []string{"private", f.Home, "kim", "<!-- [", "[[note"} {
		if strings.Contains(text, banned) {
			t.Errorf("%q in:\n%s", banned, text)
		}
	}
	f.wantSettled()
}

func TestAnyPriorContent(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"", "# Changelog", "> Last 20 changes. Full history in git.", "- 2026-07-01: theirs", "- 2027-01-01: ahead", "  wrapped",
		"## Recent", "## Next", "- item", "prose", "```", "---", "\xe9",
	})
	property.Check(t, func(rt *rapid.T) {
		draw := func(name string) string {
			return rapid.SampledFrom([]string{"", markdown.BOM, header}).Draw(rt, name) +
				strings.Join(rapid.SliceOfN(piece, 1, 12).Draw(rt, name), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(rt, name)) + "x"
		}
		prior := map[string]string{StatusFile: draw("status"), ChangelogFile: draw("changelog")}
		f := newFixture(t, prior)
		report := f.sync()
		if again := f.sync().Changed(); again != nil {
			rt.Fatalf("a second sync wrote %+v", again)
		}
		for name, text := range prior {
			if line := lost(text, f.read(name)); line != "" {
				rt.Fatalf("%s lost %q: %q", name, line, f.read(name))
			}
		}
		if report.ID == 0 {
			return
		}
		if _, err := f.w.Undo(context.Background(), report.ID, false); err != nil {
			rt.Fatal(err)
		}
		for name, text := range prior {
			if got := f.read(name); got != text {
				rt.Fatalf("undo left %s as %q", name, got)
			}
		}
	})
}

func TestRecordsOnlyFillTheRoomLeftInRecent(t *testing.T) {
	f := newFixture(t, nil)
	f.ship("Add tides")
	f.Digest.Decisions = []digest.Decision{
		{Time: f.Now, Text: "Use SQLite", File: "adr/2.md"}, {Time: f.Now, Text: "Use Go", File: "adr/1.md"}, {Time: f.Now, Text: "Ship weekly"},
	}
	f.sync()
	if got := f.read(StatusFile); !strings.Contains(got, "Use SQLite") || strings.Contains(got, "Use Go") || !strings.Contains(got, "Ship weekly") {
		t.Error(got)
	}
}

func TestUndoKeepsALaterEdit(t *testing.T) {
	f := newFixture(t, map[string]string{StatusFile: "# Mine\n"})
	report := f.sync()
	edited := strings.Replace(f.read(StatusFile), "Tighten", "Loosen", 1)
	testenv.Write(t, f.Project.Root, map[string]string{StatusFile: edited})
	_, _ = f.w.Undo(context.Background(), report.ID, false)
	if got := f.read(StatusFile); got != edited {
		t.Errorf("%s", got)
	}
}

func FuzzReadChangelog(f *testing.F) {
	f.Add(header + "- 2026-01-01: a\n  b\n")
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := readChangelog(text)
		for _, e := range entries {
			if !strings.Contains(text[e.span.Start:e.span.End], e.date) {
				t.Errorf("%+v", e)
			}
		}
	})
}
