package methodology

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
)

func read(t *testing.T, files []txtar.File, saved func(string) string, chosen Method, lists ...tasks.Document) Work {
	t.Helper()
	root := t.TempDir()
	for _, f := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(root, f.Name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, f.Name), []byte(saved(string(f.Data))), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	folder, err := checkout.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	return Read(folder, chosen, lists)
}

func asItIs(text string) string { return text }

func outline(w Work) string {
	var out strings.Builder
	for _, p := range w.Plans {
		fmt.Fprintln(&out, p.Method, "at", p.Stage)
		for _, u := range p.Units {
			fmt.Fprintf(&out, "%s | %s %d/%d %s | %s | %v\n", u.Label(), u.Status, u.Done, u.Total, u.Date, u.Goal, u.Items)
		}
		fmt.Fprintln(&out, p.Vision, p.Requirements, p.Specs, p.Contracts, p.DataModels, p.Contexts, p.Findings, p.Research, p.Decisions, p.Deviations, p.Verifications, p.Blockers, p.Questions)
	}
	return out.String()
}

func sample(t testing.TB, name string) *txtar.Archive {
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

// Each archive's comment lists what its files must say and, after "! ", must not.
func TestMethods(t *testing.T) {
	for _, name := range []string{"bmad.txtar", "bmad4.txtar", "openspec.txtar", "gsd.txtar", "speckit.txtar"} {
		archive := sample(t, name)
		got := outline(read(t, archive.Files, asItIs, ""))
		for line := range strings.Lines(string(archive.Comment)) {
			if text, absent := strings.CutPrefix(strings.TrimSpace(line), "! "); strings.Contains(got, text) == absent {
				t.Errorf("%s: %s does not hold for\n%s", name, line, got)
			}
		}
		onWindows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
		if other := outline(read(t, archive.Files, onWindows, "")); other != got {
			t.Errorf("%s with CRLF and a BOM gives\n%s", name, other)
		}
	}
}

func TestChoice(t *testing.T) {
	both := slices.Concat(sample(t, "gsd.txtar").Files, sample(t, "openspec.txtar").Files)
	if w := read(t, both, asItIs, ""); w.Method != Hybrid || len(w.Plans) != 2 {
		t.Errorf("detected %s with %d plans", w.Method, len(w.Plans))
	}
	if w := read(t, both, asItIs, GSD); w.Method != GSD || len(w.Plans) != 1 {
		t.Errorf("chose %s with %d plans", w.Method, len(w.Plans))
	}
	if w := read(t, nil, asItIs, ""); w.Method != "" || len(w.Plans) != 0 {
		t.Errorf("found %v in nothing", w)
	}
	w := read(t, both, asItIs, BMAD, tasks.Parse("TODO.md", "- [x] Pay\n- [ ] Refund\n"))
	if got := outline(w); !strings.Contains(got, "TODO.md | in-progress 1/2") {
		t.Errorf("without its files, a method reads\n%s", got)
	}
}

func TestIntroductionPassesATaglineButNoChapter(t *testing.T) {
	const sentence = "Tides is a small service that predicts the water level in any harbour."
	for before, want := range map[string]string{"# Tides\n\n### Know the sea.": sentence, "## About Tides": sentence, "# Tides\n\n## Install": ""} {
		root := t.TempDir()
		if err := os.WriteFile(filepath.Join(root, "README.md"), []byte(before+"\n\n"+sentence+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		folder, err := checkout.Open(root)
		if err != nil {
			t.Fatal(err)
		}
		if got := Introduction(folder, "README.md"); got != want {
			t.Errorf("after %q: %q", before, got)
		}
		folder.Close()
	}
}

func FuzzPlans(f *testing.F) {
	for _, file := range append(sample(f, "gsd.txtar").Files, sample(f, "bmad.txtar").Files...) {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, b := Plan{}, backlog{titles: map[string]string{}}
		readRoadmap(page{text: text}, &p)
		b.readEpics("epics.md", page{text: text})
		_ = b.readTracker("sprint-status.yaml", text) // any text but YAML is refused
		if lead := (page{text: text}).gist(); strings.ContainsAny(lead, "\r\n") {
			t.Errorf("%q is not one line", lead)
		}
	})
}
