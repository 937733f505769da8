package dispatch_test

import (
	"os"
	"path/filepath"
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
	"github.com/brainsyncd/brainsyncd/internal/vault/dispatch"
	"github.com/brainsyncd/brainsyncd/internal/vault/wikilink"
	"github.com/brainsyncd/brainsyncd/internal/writer"
	"github.com/brainsyncd/brainsyncd/internal/writer/writertest"
)

const today = "daily/2026-08-01.md"

var zone = time.FixedZone("", 8*3600)

func at(hour, minute int) time.Time { return time.Date(2026, 8, 1, hour, minute, 0, 0, zone) }

// machine is one daemon with its own record of what it wrote.
type machine struct {
	*testing.T
	dispatch.Input
	writer *writer.Writer
}

func newMachine(t *testing.T, vault string) *machine {
	w, _ := writertest.New(config.Paths{})
	return &machine{t, dispatch.Input{
		Vault: vault, Project: project.Project{ID: "p1", Name: "tidepool", Root: "/code/tidepool"},
		Digest: &digest.Digest{}, Now: at(23, 0), States: w.State,
	}, w}
}

func (m *machine) ship(title string, when time.Time) *machine {
	m.Digest = &digest.Digest{LastActivity: when, Shipped: []digest.Change{{Title: title, Time: when}}}
	return m
}

func (m *machine) work(text string, when time.Time) *machine {
	m.Digest = &digest.Digest{LastActivity: when, Active: &digest.Work{Text: text, Touched: when}}
	return m
}

func (m *machine) apply(edits []writer.Edit, err error) (changed bool) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
	report, err := m.writer.Apply(m.Context(), edits, writer.Options{By: writer.Daemon})
	if err != nil || report.Err() != nil {
		m.Fatal(err, report.Err())
	}
	return len(report.Changed()) > 0
}

// sync dispatches, and checks that a second pass has nothing to write.
func (m *machine) sync() bool {
	m.Helper()
	changed := m.apply(dispatch.Project(m.Input))
	if m.apply(dispatch.Project(m.Input)) {
		m.Fatal("a second pass wrote")
	}
	return changed
}

func (m *machine) holds(path, want string) {
	m.Helper()
	if got := testenv.Read(m, m.Vault, path); got != want {
		m.Fatalf("%s is\n%s\nwant\n%s", path, got, want)
	}
}

func (m *machine) replace(path, old, text string) {
	testenv.Write(m, m.Vault, map[string]string{path: strings.Replace(testenv.Read(m, m.Vault, path), old, text, 1)})
}

func TestOneBlockADayIsKeptCurrent(t *testing.T) {
	m := newMachine(t, testenv.Dir(t))
	m.work("add CSV export", at(3, 53)).sync()
	m.holds(today, "## 03:53: sync from tidepool\n- Active: add CSV export\n")
	m.holds("MEMORY.md", "# Memory\n\n## Active Projects\n\n- **tidepool**: add CSV export (2026-08-01)\n")
	m.replace(today, "export\n", "export\n- my own line\n")
	m.ship("Export CSV", at(18, 55)).sync()
	m.holds(today, "## 18:55: sync from tidepool\n- Shipped: Export CSV\n- my own line\n")
	m.holds("MEMORY.md", "# Memory\n\n## Active Projects\n\n- **tidepool**: shipped Export CSV (2026-08-01)\n")
}

func TestNothingToSayWritesNothing(t *testing.T) {
	for name, prepare := range map[string]func(*machine){
		"bots only": func(m *machine) { m.ship("6 dependency updates", at(9, 0)).Digest.Shipped[0].Routine = true },
		"private":   func(m *machine) { m.ship("A", at(9, 0)).Project.Private = true },
		"dormant":   func(m *machine) { m.ship("A", at(9, 0).AddDate(0, 0, -31)) },
		"no vault":  func(m *machine) { m.ship("A", at(9, 0)).Vault = "" },
		"unmounted": func(m *machine) { m.ship("A", at(9, 0)).Vault += "/gone" },
		"backup":    func(m *machine) { m.ship("Vault backup: 2026-08-01 09:00", at(9, 0)).Project.Root = m.Vault },
	} {
		m := newMachine(t, testenv.Dir(t))
		if prepare(m); m.sync() {
			t.Errorf("%s: something was written", name)
		}
	}
}

func TestYesterdayGetsALineButNoNote(t *testing.T) {
	m := newMachine(t, testenv.Dir(t))
	m.ship("A", at(9, 0).AddDate(0, 0, -1)).sync()
	m.holds("MEMORY.md", "# Memory\n\n## Active Projects\n\n- **tidepool**: shipped A (2026-07-31)\n")
	if _, err := os.Stat(filepath.Join(m.Vault, "daily")); err == nil {
		t.Error("a past day's note was made")
	}
}

func TestEditedOrDeletedBlockIsLeftAlone(t *testing.T) {
	m := newMachine(t, testenv.Dir(t))
	m.ship("A", at(9, 0)).sync()
	m.replace(today, "A\n", "A, at last\n")
	m.ship("B", at(10, 0)).sync()
	m.holds(today, "## 09:00: sync from tidepool\n- Shipped: A, at last\n")
	testenv.Write(t, m.Vault, map[string]string{today: "mine\n"})
	m.ship("C", at(11, 0)).sync()
	m.holds(today, "mine\n")
}

func TestTemplateStartsTheNote(t *testing.T) {
	m := newMachine(t, testenv.Dir(t))
	testenv.Write(t, m.Vault, map[string]string{
		".obsidian/daily-notes.json": `{"folder":"Log","format":"YYYY/MMM-DD","template":"Day"}`, "Day.md": "---\ntags: [daily]\n---\n# {{date}}",
	})
	m.ship("A", at(9, 0)).sync()
	m.holds("Log/2026/Aug-01.md", "---\ntags: [daily]\n---\n# 2026-08-01\n\n## 09:00: sync from tidepool\n- Shipped: A\n")
}

func TestVaultModeLeavesMemoryAlone(t *testing.T) {
	m := newMachine(t, testenv.Dir(t))
	testenv.Write(t, m.Vault, map[string]string{"MEMORY.md": "mine"})
	m.apply(dispatch.Vault(m.ship("Reorganise people", at(9, 0)).Input))
	m.holds(today, "## 09:00: sync\n- Shipped: Reorganise people\n")
	m.holds("MEMORY.md", "mine")
}

func TestOnlyDormantLinesOfOurShapeAreDropped(t *testing.T) {
	const old = "- **old**: shipped x (2026-07-01)\n"
	const before = "## Other\n- **a**: x (2020-01-01)\n\n## Active projects\n\n" + old + "- **edge**: y (2026-07-02)\n- **hand** — z (2020-01-01)\n" +
		"- **parent**: p (2020-01-01)\n  - detail\n\n### Client\n- **Status**: blocked (2020-01-01)\n"
	m := newMachine(t, testenv.Dir(t))
	testenv.Write(t, m.Vault, map[string]string{"MEMORY.md": before})
	m.apply(dispatch.Expire(m.Vault, m.Now))
	m.holds("MEMORY.md", strings.Replace(before, old, "", 1))
}

func TestDroppedLineReturnsWithNewWork(t *testing.T) {
	vault := testenv.Dir(t)
	m, other := newMachine(t, vault), newMachine(t, vault)
	m.ship("A", at(9, 0)).sync()
	m.Now = m.Now.AddDate(0, 2, 0)
	other.apply(dispatch.Expire(vault, m.Now))
	m.ship("B", m.Now)
	m.Digest.Shipped = append(m.Digest.Shipped, digest.Change{Title: "A", Time: at(9, 0)})
	m.sync()
	if got := testenv.Read(t, vault, "MEMORY.md"); !strings.Contains(got, "shipped B (2026-10-01)") || strings.Contains(got, "shipped A") {
		t.Errorf("got\n%s", got)
	}
}

func TestAnotherMachinesShippedLineStays(t *testing.T) {
	vault := testenv.Dir(t)
	a, b := newMachine(t, vault), newMachine(t, vault)
	a.ship("A", at(9, 0)).sync()
	b.work("one", at(10, 0)).sync()
	b.work("two", at(11, 0)).sync()
	a.sync()
	a.holds(today, "## 11:00: sync from tidepool\n- Active: two\n- Shipped: A\n")
}

func TestMachinesSettleOnTheNewest(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		vault := testenv.Dir(t)
		machines := []*machine{newMachine(t, vault), newMachine(t, vault)}
		var last time.Time
		for i, which := range rapid.SliceOfN(rapid.IntRange(0, 1), 1, 4).Draw(r, "workers") {
			last = at(9+i, 0)
			if machines[which].work(last.Format("task 15"), last); rapid.Bool().Draw(r, "syncs") {
				machines[which].sync()
			}
		}
		machines[0].sync()
		machines[1].sync()
		if machines[0].sync() || machines[1].sync() {
			r.Fatal("the machines fight")
		}
		machines[0].holds(today, last.Format("## 15:04: sync from tidepool\n- Active: task 15\n"))
		machines[0].holds("MEMORY.md", "# Memory\n\n## Active Projects\n\n- **tidepool**: "+last.Format("task 15")+" (2026-08-01)\n")
	})
}

func TestMachinesInAnyTwoZonesSettleOnTheNewest(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		vault := testenv.Dir(t)
		testenv.Write(t, vault, map[string]string{".stfolder/marker": ""})
		now := at(rapid.IntRange(0, 23).Draw(r, "hour"), 45)
		var machines []*machine
		for i, minutes := range rapid.SliceOfN(rapid.SampledFrom([]int{-480, -60, 0, 330, 480, 840}), 2, 2).Draw(r, "zones") {
			m := newMachine(t, vault)
			m.Now = now.In(time.FixedZone("", minutes*60))
			machines = append(machines, m.work([]string{"older", "newer"}[i], m.Now.Add(time.Duration(i-2)*time.Minute)))
		}
		dispatched := false
		for _, which := range append(rapid.SliceOfN(rapid.IntRange(0, 1), 0, 3).Draw(r, "order"), 1, 0) {
			machines[which].sync()
			if dispatched = dispatched || which == 1; dispatched && !strings.Contains(testenv.Read(t, vault, "MEMORY.md"), "newer") {
				r.Fatal("the older line stands")
			}
		}
		if machines[0].sync() || machines[1].sync() {
			r.Fatal("the machines fight")
		}
		if note := testenv.Read(t, vault, machines[1].Now.Format("daily/2006-01-02.md")); strings.Contains(note, "older") || strings.Count(note, "## ") != 1 {
			r.Fatalf("the note is\n%s", note)
		}
	})
}

func TestOneProjectsLineConcernsNoOther(t *testing.T) {
	const head, a, b = "# Memory\n\n## Active Projects\n", "- **a**: tables (2027-01-01)\n", "- **b**: charts (2027-01-02)\n"
	for after, want := range map[string][2]bool{
		head + b:     {true, false},
		head + b + a: {false, false},
		head + a + strings.Replace(b, "charts", "alerts", 1): {false, true},
		head + a + b: {true, true}, // changed, and changed back
		a + b:        {true, true},
		"":           {true, true},
	} {
		if concerned := dispatch.Concerned(head+a+b, after); [2]bool{concerned("a"), concerned("b")} != want {
			t.Errorf("want %v for\n%s", want, after)
		}
	}
}

// Syncthing settles each file by itself, so either machine may win either, in either order.
func TestAnyOutcomeOfAConflictSettlesOnTheNewest(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		var machines [2]*machine
		for i, text := range []string{"older", "newer"} {
			machines[i] = newMachine(t, testenv.Dir(t)).work(text, at(22, 10*i))
			testenv.Write(t, machines[i].Vault, map[string]string{".stfolder/marker": ""})
			machines[i].sync()
		}
		older, newer := machines[0], machines[1]
		for _, note := range rapid.Permutation([]string{"MEMORY.md", today}).Draw(r, "order") {
			winner := rapid.IntRange(0, 1).Draw(r, "winner")
			files := map[string]string{
				note: testenv.Read(t, machines[winner].Vault, note),
				strings.TrimSuffix(note, ".md") + ".sync-conflict-20260801-225900-ABCDEFG.md": testenv.Read(t, machines[1-winner].Vault, note),
			}
			for _, m := range machines {
				testenv.Write(t, m.Vault, files)
			}
			if newer.sync(); older.sync() {
				r.Fatal("the machine with the older work wrote")
			}
		}
		if both := testenv.Read(t, newer.Vault, "MEMORY.md") + testenv.Read(t, newer.Vault, today); strings.Count(both, "newer") != 2 {
			r.Fatalf("the vault has\n%s", both)
		}
		newer.Now = at(23, 59).Add(30 * time.Second)
		if newer.replace("MEMORY.md", "newer", "in my words"); newer.sync() {
			r.Fatal("an edit long after the conflict was overwritten")
		}
	})
}

func TestTextStaysText(t *testing.T) {
	m := newMachine(t, testenv.Dir(t))
	m.Project.Name = "a**b [[x]]"
	m.ship("see [[Note]]\n## Heading <!-- ```", at(9, 0)).sync()
	for _, file := range []string{today, "MEMORY.md"} {
		if text := testenv.Read(t, m.Vault, file); len(wikilink.Scan(text).Links) > 0 || markdown.Unclosed(text) != "" || strings.Contains(text, "\n## Heading") {
			t.Errorf("got\n%s", text)
		}
	}
}

// inserted returns what after has more than before, which must be one piece.
func inserted(t *testing.T, before, after string) string {
	start := 0
	for start < len(before) && before[start] == after[start] {
		start++
	}
	if !strings.HasSuffix(after[start:], before[start:]) {
		t.Fatalf("other bytes changed:\n%s", after)
	}
	return after[start : len(after)-len(before)+start]
}

func TestPublishedFilesKeepEveryByte(t *testing.T) {
	for folder, file := range map[string]string{"memory": "MEMORY.md", "daily": today} {
		samples, _ := filepath.Glob(testenv.Shared(t, "documents", folder) + "/*/*.md")
		if len(samples) == 0 {
			t.Fatal("no samples in", folder)
		}
		for _, sample := range samples {
			plain := testenv.Read(t, sample)
			for _, before := range []string{plain, markdown.BOM + strings.ReplaceAll(plain, "\n", "\r\n")} {
				m := newMachine(t, testenv.Dir(t))
				testenv.Write(t, m.Vault, map[string]string{file: before})
				m.ship("A", at(9, 0)).sync()
				m.ship("B", at(10, 0)).sync()
				after := testenv.Read(t, m.Vault, file)
				added := inserted(t, before, after)
				if strings.Count(added, "\r\n") != strings.Count(added, "\n") && before != plain {
					t.Errorf("%s: mixed line ends in %q", sample, added)
				}
				_, headed := markdown.FindSection(after, "10:00: sync from tidepool")
				if entries := dispatch.Entries(after); !headed && len(entries) != 1 || strings.Contains(added, "---") {
					t.Errorf("%s gained %q", sample, added)
				}
			}
		}
	}
}

func TestALineThatArrivesDuringAPassLeavesNoLastingHold(t *testing.T) {
	m := newMachine(t, testenv.Dir(t))
	m.ship("Older", at(9, 0)).sync()
	edits, err := dispatch.Project(m.Input)
	m.replace("MEMORY.md", "Older", "Newer")
	m.apply(edits, err)
	m.sync()
	if holds, err := m.writer.Holds(); holds != nil || err != nil {
		t.Errorf("status would name %+v, %v", holds, err)
	}
}

// FuzzNotes has any text in both files. The passes must settle, and nothing may panic.
func FuzzNotes(f *testing.F) {
	f.Add("## 08:00: sync from tidepool <!-- +02:00 -->\n\n- Active: a\n- Decided: b\nmine", "## Active Projects\n- **tidepool**: a (2026-07-01)\n  - b\n### Old\n- **x**: y (2020-01-01)\n\n---\n")
	f.Add("```\n## 08:00: sync from tidepool\r\n", "---\na: b\n---\nActive Projects\n---\n<!--")
	f.Fuzz(func(t *testing.T, day, memory string) {
		m := newMachine(t, testenv.Dir(t))
		m.writer.Rest = 0
		testenv.Write(t, m.Vault, map[string]string{today: day, "MEMORY.md": memory})
		m.ship("A", at(9, 0))
		for pass := range 2 {
			edits, _ := dispatch.Project(m.Input) // a file may be refused
			if report, _ := m.writer.Apply(t.Context(), edits, writer.Options{}); pass == 1 && report.Changed() != nil {
				t.Errorf("a second pass wrote %+v", report.Changed())
			}
		}
	})
}
