package brain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
	"github.com/brainsyncd/brainsyncd/internal/brain/methodology"
	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/wikilink"
	"github.com/brainsyncd/brainsyncd/internal/writer"
	"github.com/brainsyncd/brainsyncd/internal/writer/writertest"
)

var day = time.Date(2026, 8, 1, 12, 0, 0, 0, time.UTC)

type failer interface {
	Fatal(...any)
	Errorf(string, ...any)
}

// machine is one user's writer, and a vault.
type machine struct {
	*testing.T
	vault  string
	writer *writer.Writer
}

func newMachine(t *testing.T, vault string) machine {
	w, _ := writertest.New(config.Paths{Home: testenv.Home(t)})
	return machine{t, vault, w}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// everything has something for every document, with the same text wherever text goes.
func everything(text string) (*codemap.Map, digest.Digest, methodology.Work) {
	m := &codemap.Map{
		Description: text, Languages: []codemap.Language{{Name: "Go", Files: 2, Lines: 2}},
		Files: []codemap.File{{Path: "api/a.go", Language: "Go", Lines: 1, Imports: []string{"store/b.go"}}, {Path: "store/b.go", Language: "Go", Lines: 1, Purpose: text}},
		Endpoints: []codemap.Endpoint{
			{Method: "GET", Path: "/orders/" + text, File: "api/a.go", Purpose: text, Auth: text, Framework: "gin"}, {Method: "POST", Path: "/orders", File: "api/a.go", Framework: "gin"},
		},
		Models: []codemap.Model{{Name: "Order", ORM: "SQL", File: "store/b.go", Relations: []codemap.Relation{{Name: text, Target: text}}}, {Name: text, ORM: "SQL", File: "store/b.go"}},
	}
	note := notes.Note{ID: "n1", Time: day, Text: text, Why: text}
	d := digest.Digest{
		Active: &digest.Work{Text: text, Basis: digest.Noted, Time: day}, Shipped: []digest.Change{{ID: "c1", Time: day, Title: "Add " + text}},
		Decisions: []digest.Decision{{ID: "d1", Time: day, Text: text}}, Bugs: []digest.Bug{{Note: note}}, Facts: []notes.Note{note},
	}
	papers := []methodology.Paper{{Name: text, Title: text, Summary: text, Sections: []methodology.Section{{Title: text, Text: text}}}}
	w := methodology.Work{Method: methodology.Hybrid}
	for _, method := range []methodology.Method{methodology.BMAD, methodology.OpenSpec, methodology.GSD, methodology.SpecKit} {
		w.Plans = append(w.Plans, methodology.Plan{
			Method: method, Home: "plans", Vision: papers[0], Specs: papers, Contexts: papers, Research: papers,
			Units: []methodology.Unit{{Kind: "Epic", Number: "1", Title: text, Status: methodology.InProgress, Total: 1, Items: []methodology.Item{{Text: text, Status: methodology.Planned}}}},
		})
	}
	return m, d, w
}

// update writes a brain, and returns how many edits changed something.
func (m machine) update(t failer, b *Brain, code *codemap.Map, d digest.Digest, w methodology.Work) int {
	folder := must(checkout.Open(m.vault))
	defer folder.Close()
	survey := b.Inspect(code, folder, nil, "")
	edits := must(b.Plan(Input{Vault: m.vault, Project: b.Name, Digest: &d, Work: w, Survey: survey, Map: string(must(code.JSON())), States: m.writer.State}))
	report := must(m.writer.Apply(m.Context(), edits, writer.Options{By: writer.User}))
	if err := report.Err(); err != nil {
		t.Fatal(err)
	}
	return len(report.Changed())
}

// checkLinks resolves each link as Obsidian would, and wants it to stay in its project.
func (m machine) checkLinks(t failer) (links int) {
	files := must(vault.Files(m.vault, ""))
	resolver := wikilink.NewResolver(files)
	for _, file := range slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !vault.IsNote(file) }) {
		text := must(vault.Read(m.vault, file))
		if err := markdown.DecodeFrontMatter(text, new(struct{ Project, Type string })); err != nil {
			t.Errorf("%s: %v", file, err)
		}
		for _, link := range wikilink.Scan(text).Links {
			links++
			if i, found := resolver.Resolve(file, link.Target); !found || strings.Split(files[i], "/")[1] != strings.Split(file, "/")[1] {
				t.Errorf("%s links to %q", file, link.Target)
			}
		}
	}
	return links
}

func named(name string) *Brain { return &Brain{Name: name, Folder: FolderFor(name), Created: day} }

func TestLinksResolveAndUpdatesRestWhateverTheText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "é", " ", "[[x]]", "![[y]]", "](z)", "|", "#", "`", "```", "<!-- brainsyncd:brain.lead -->", "---", "%%", `\`, `"`, ": ", "/"})
	for i := range 4 { // each round syncs some eighty files to disk
		text := "t" + strings.Join(rapid.SliceOfN(pieces, 4, 9).Example(i), "")
		m := newMachine(t, t.TempDir())
		for _, b := range []*Brain{named("shop"), named("shop " + text)} {
			code, d, w := everything(text)
			if first, second := m.update(t, b, code, d, w), m.update(t, b, code, d, w); first == 0 || second != 0 {
				t.Errorf("%q: %d changes, then %d", text, first, second)
			}
		}
		if links := m.checkLinks(t); links < 60 {
			t.Errorf("%q: only %d links", text, links)
		}
	}
}

func TestDeletedFilesStayDeletedAndUnlinked(t *testing.T) {
	m, b := newMachine(t, t.TempDir()), named("shop")
	code, d, w := everything("text")
	m.update(t, b, code, d, w)
	deleted := []string{"DECISIONS.md", "canvas/architecture.canvas", "sprints/sprint-1.md", "CODEBASE-MAP.json", "changelog/2026-08-01.md"}
	for _, file := range deleted {
		if err := os.Remove(filepath.Join(m.vault, b.Folder, file)); err != nil {
			t.Fatal(err)
		}
	}
	d.Decisions = append(d.Decisions, digest.Decision{ID: "d2", Time: day, Text: "A new one"})
	m.update(t, b, code, d, w)
	m.checkLinks(t)
	for _, file := range deleted {
		if _, err := os.Stat(filepath.Join(m.vault, b.Folder, file)); err == nil {
			t.Errorf("%s is back", file)
		}
	}
}

func TestDocumentsGoWithTheirContent(t *testing.T) {
	m, b := newMachine(t, t.TempDir()), named("shop")
	code, d, w := everything("text")
	m.update(t, b, code, d, w)
	m.update(t, b, &codemap.Map{}, digest.Digest{}, methodology.Work{})
	want := []string{"projects/shop/CODEBASE-MAP.json", "projects/shop/README.md", "projects/shop/changelog/2026-08-01.md"}
	if got := must(vault.Files(m.vault, "")); !slices.Equal(got, want) {
		t.Errorf("left: %q", got)
	}
	m.checkLinks(t)
}

func TestTwoMachinesShareAFolder(t *testing.T) {
	root := t.TempDir()
	desk, laptop, onDesk, onLaptop := newMachine(t, root), newMachine(t, root), named("shop"), named("shop")
	decided := func(texts ...string) (d digest.Digest) {
		for _, text := range texts {
			d.Decisions = append(d.Decisions, digest.Decision{ID: text, Time: day, Text: text})
		}
		return d
	}
	code, _, _ := everything("text")
	desk.update(t, onDesk, code, decided("Desk", "Both"), methodology.Work{})
	laptop.update(t, onLaptop, code, decided("Laptop", "Both"), methodology.Work{})
	desk.update(t, onDesk, code, decided("Later", "Desk", "Both"), methodology.Work{})
	got := must(vault.Read(root, "projects/shop/DECISIONS.md"))
	for _, heading := range []string{"ADR-001: Both", "ADR-002: Desk", "ADR-003: Laptop", "ADR-004: Later"} {
		if strings.Count(got, heading) != 1 {
			t.Errorf("not one %q in\n%s", heading, got)
		}
	}
}

func TestLargeMapLosesDetailAndSaysSo(t *testing.T) {
	code, _, _ := everything("text")
	code.Files[0].Definitions = facts.PackDefinitions(slices.Repeat([]codemap.Definition{{Name: "Pay", Signature: "func Pay()", Exported: true}}, 500))
	text := must(MapText(code, 8000))
	if len(text) > 8000 || strings.Contains(text, "Pay") || !strings.Contains(text, `"imports"`) || !strings.Contains(text, "map --json") {
		t.Errorf("got %s", text)
	}
}

func TestWebAddressHoldsNoCredentials(t *testing.T) {
	for remote, want := range map[string]string{
		"git@example.com:team/shop.git":                  "https://example.com/team/shop",
		"https://user:secret@example.com/team/shop.git":  "https://example.com/team/shop",
		"ssh://git@example.com:2222/team/shop?key=value": "https://example.com/team/shop",
		"/srv/git/shop.git":                              "",
	} {
		if got := webAddress(remote); got != want {
			t.Errorf("%s gives %q", remote, got)
		}
	}
}

func TestANameOpensNoLinkInFrontMatter(t *testing.T) {
	p := planner{Brain: named("a [[[b]]]")}
	if seed := p.seed("Title", "overview", ""); strings.Contains(seed, "[[") {
		t.Errorf("got %s", seed)
	}
}
