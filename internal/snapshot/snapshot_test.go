package snapshot

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

func page(date, where string, next ...string) Page {
	p := Page{Title: "Status", Date: date, Cap: 40, Sections: []Section{{Title: "Where we are"}, {Title: "Next", Log: true}}}
	if where != "" {
		p.Sections[0].Lines = []Line{{Text: where, Rank: 1}}
	}
	for i, text := range next {
		p.Sections[1].Lines = append(p.Sections[1].Lines, Line{Text: "- " + text, Rank: 2 + i})
	}
	return p
}

func merge(t *testing.T, p Page, current string) string {
	t.Helper()
	merged, err := p.Merge(current)
	if err != nil {
		t.Fatal(err)
	}
	return merged
}

func wantPage(t *testing.T, got, want string) {
	t.Helper()
	if shown, _, _ := strings.Cut(got, "\n"+listOpen); shown != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestDateMovesOnlyWithTheText(t *testing.T) {
	first := merge(t, page("2026-08-01", "On main.", "a"), "")
	wantPage(t, first, "# Status\n\n> Updated: 2026-08-01\n\n## Where we are\nOn main.\n\n## Next\n- a\n")
	if again := merge(t, page("2026-08-09", "On main.", "a"), first); again != first || !untouched(first) {
		t.Errorf("an idle day wrote:\n%s", again)
	}
	wantPage(t, merge(t, page("2026-08-09", "On csv."), first), "# Status\n\n> Updated: 2026-08-09\n\n## Where we are\nOn csv.\n")
	if empty := merge(t, page("2026-08-09", ""), first); empty != "" {
		t.Errorf("with nothing to say: %q", empty)
	}
}

func TestOthersEditsStayAndOursGoOn(t *testing.T) {
	text := merge(t, page("D", "On main.", "a", "b", "c"), "")
	text = strings.NewReplacer("- a\n", "", "- b\n", "- b, but sooner\n", "- c\n", "- c\n- mine\n").Replace(text) + "\n## Notes\nKeep.\n"
	text = merge(t, page("D", "On csv.", "a", "b", "d"), text)
	wantPage(t, text, "# Status\n\n> Updated: D\n\n## Where we are\nOn csv.\n\n## Next\n- b, but sooner\n- d\n- mine\n\n## Notes\nKeep.\n")

	text = merge(t, page("D", "On csv.", "a", "b", "d"), strings.Replace(text, "## Where we are\nOn csv.\n\n", "", 1))
	if text = merge(t, page("D", "On maps."), text); strings.Contains(text, "Where") || !strings.Contains(text, "## Next\n- b, but sooner\n- mine\n") {
		t.Errorf("a deleted section came back, or a heading went from above their lines:\n%s", text)
	}
}

func TestCapPrunesOnlyOurs(t *testing.T) {
	var many []string
	for i := range 100 {
		many = append(many, fmt.Sprint("task ", i))
	}
	theirs := strings.Repeat("theirs\n", 25)
	text := merge(t, page("D", "On main.", many...), theirs)
	if strings.Count(text, "\n") != 40 || !strings.HasPrefix(text, theirs) || !strings.Contains(text, "On main.\n\n## Next\n- task 0\n") {
		t.Errorf("%s", text)
	}
	full := strings.Repeat("theirs\n", 38)
	if text := merge(t, page("D", "On main.", many...), full); text != full {
		t.Errorf("%s", text)
	}
}

func TestUnsafeTextIsRefused(t *testing.T) {
	for _, text := range []string{"```\nopen", "<!-- open\n", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n"} {
		if _, err := page("D", "x").Merge(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

// survives checks what must hold for any prior text, over a run of pages.
func survives(t interface{ Fatalf(string, ...any) }, prior string, pages ...Page) {
	text := prior
	for _, p := range pages {
		merged, err := p.Merge(text)
		if err != nil {
			if Check(prior) == nil {
				t.Fatalf("we made %q unreadable: %v", text, err)
			}
			return
		}
		if again, _ := p.Merge(merged); again != merged {
			t.Fatalf("a second merge changed\n%q to\n%q", merged, again)
		}
		rest := merged
		for l := range markdown.Lines(prior) {
			line := prior[l.Start:l.End]
			var found bool
			if _, rest, found = strings.Cut(rest, line); !found && strings.TrimSpace(strings.TrimPrefix(prior, markdown.BOM)) != "" {
				t.Fatalf("%q of %q is not in %q", line, prior, merged)
			}
		}
		text = merged
	}
}

func TestAnyPriorTextSurvives(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"", "", " ", "# Title", "## Next", "## next:", "## Where we are", "### Sub", "- a", "- theirs", "  wrapped", "prose", "On main.",
		"---", "===", "```", "<!-- c -->", "> Updated: then", "\xff",
	})
	property.Check(t, func(t *rapid.T) {
		end := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "end")
		prior := rapid.SampledFrom([]string{"", markdown.BOM}).Draw(t, "bom") + strings.Join(rapid.SliceOfN(piece, 0, 45).Draw(t, "lines"), end)
		pages := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Page {
			return page("D", rapid.SampledFrom([]string{"", "On main.", "On csv."}).Draw(t, "where"),
				rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 0, 3).Draw(t, "next")...)
		}), 1, 3).Draw(t, "pages")
		survives(t, prior, pages...)
	})
}

func FuzzMerge(f *testing.F) {
	f.Add("# T\r\n## Next\r\n- x")
	f.Add("\r\r")
	f.Add("a\n\nb\r")
	f.Fuzz(func(t *testing.T, prior string) {
		if !strings.Contains(prior, listOpen) {
			survives(t, prior, page("D", "On main.", "a"), page("D", "On csv."))
		}
	})
}

func TestWithdrawingKeepsTheHeadingsAboveOthersText(t *testing.T) {
	ours := merge(t, page("2026-08-01", "On main.", "Publish"), "")
	d := parse(strings.Replace(ours, "- Publish\n", "- Publish\n- Mine\n", 1))
	d.withdraw()
	if got, want := d.String(), "# Status\n\n## Next\n- Mine\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
