package markdown

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

func TestEscape(t *testing.T) {
	for _, ordinary := range []string{
		"Tighten checks (#26: 1 feature)", "use `Vec<T>` in snake_case, a < b", "[WIP] mail me@example.com", "C:\\dir 100% done!", "--force is gone", "2.0 is out",
	} {
		equal(t, Escape(ordinary), ordinary)
	}
	for text, want := range map[string]string{
		"a\n## b\x1b\u202e":     "a ## b",
		"# a #tag":              `\# a \#tag`,
		"1. [[a]] ![b](c)":      `1\. \[\[a\]\] ![b]\(c)`,
		"<!-- a --> <img>":      "&lt;!-- a --> &lt;img>",
		"!`rm` @~/.ssh %%":      "!\\`rm\\` \\@~/.ssh \\%\\%",
		"[ ] a `b":              "\\[ ] a \\`b",
		"---":                   `\---`,
		`\[[a`:                  `\\\[\[a`,
		"`<!-- brainsyncd -->`": "\\`&lt;!-- brainsyncd -->\\`",
	} {
		equal(t, Escape(text), want)
	}
}

func TestPhrases(t *testing.T) {
	for got, want := range map[string]string{
		Clip("add CSV export, then more", 18): "add CSV export…",
		Clip("日本語のテキスト", 4):                   "日本語…",
		Clip("exactly ten", 11):               "exactly ten",
		Code("a `b`"):                         "`` a `b` ``",
		Fence("sh", "a\r\n```\n"):             "````sh\na\n```\n````\n",
		Cell("a|b\nc"):                        `a\|b c`,
		Slug("Decisa\u0303o: 日本/Go!"):         "decisão-日本-go",
		FileName("../a: [[b]] | #c?."):        "a b c",
		FileName("///"):                       "untitled",
		YAML("plain words"):                   "plain words",
		YAML("2026-01-01"):                    `"2026-01-01"`,
		Count(1, "fix"):                       "1 fix",
		Count(1984, "fix"):                    "1,984 fixes",
		Count(0, "memory"):                    "0 memories",
		Count(-123, "day"):                    "-123 days",
	} {
		equal(t, got, want)
	}
}

func TestTextStaysText(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"\n", " ", "`", "```", "~~~", "[", "]", "[[", "<!--", "-->", "|", "\\", "#", "---", "\"", "'", ": ", ",", "null", "no", "1", "*a", "&a", "{", "a", "\xff", "!",
	}))
	property.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(t, "text"), "")
		must := func(what string, holds bool) {
			if !holds {
				t.Fatalf("%s fails for %q", what, text)
			}
		}
		var front struct {
			Value any
			List  []any
		}
		err := DecodeFrontMatter("---\nvalue: "+YAML(text)+"\nlist: ["+YAML(text)+"]\n---\n", &front)
		must("YAML", err == nil && front.Value == any(OneLine(text)) && len(front.List) == 1 && front.List[0] == front.Value)

		escaped := Escape(text)
		must("Escape", !strings.Contains(escaped, "<!--") && !strings.Contains(escaped, "[[") && !strings.Contains(escaped, "!`"))
		page := escaped + "\n\n- " + escaped + "\n\n" + Code(text) + "\n\n" + Fence("", text) + "# End\n"
		must("the page", len(Sections(page)) == 1 && Sections(page)[0].Title == "End")
		must("Cell", strings.Count(Cell(text), "|") == strings.Count(Cell(text), `\|`))

		limit := rapid.IntRange(0, 20).Draw(t, "limit")
		must("Clip", utf8.RuneCountInString(Clip(text, limit)) <= limit)
		for _, name := range []string{Slug(text), FileName(text)} {
			must("a name", utf8.ValidString(name) && len(name) <= maxName && !strings.ContainsAny(name, "/\\\x00\n#|^[]:") && !strings.HasPrefix(name, "."))
		}
	})
}
