package markdown

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func TestReadFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.md")
	for _, data := range []string{"é\r\n", BOM + "é\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00", "\xfe\xff\x00\xe9\x00\r\x00\n"} {
		equal(t, os.WriteFile(path, []byte(data), 0o644), nil)
		text, err := ReadFile(path)
		equal(t, err, nil)
		equal(t, text, "é\r\n")
	}
	equal(t, errors.Join(os.Truncate(path, MaxFileSize+1), syscall.Mkfifo(path+".pipe", 0o644)), nil)
	for path, want := range map[string]error{path: ErrTooLarge, path + ".pipe": ErrNotFile} {
		if _, err := ReadFile(path); !errors.Is(err, want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestLineKinds(t *testing.T) {
	for text, want := range map[string]string{
		"---\na: 1\n---\nb":               "fffp",
		"---\nnever closed\n":             "pp",
		"a\n````go\n```\n````\nb":         "pcccp",
		"```a``` is a span\nb":            "pp",
		"~~~\n<!--\n~~~\nb":               "cccp",
		"<!-- a\n```\n--> \nb <!-- c\nd":  "hhhpp",
		"- ```sh\n  a\n  ```\nb":          "cccp",
		"- a\n    ```\n    b\n\n# c":      "pcccp",
		"```\n    ```\nstill\n``` \nover": "ccccp",
	} {
		for _, text := range []string{text, BOM + strings.ReplaceAll(text, "\n", "\r\n")} {
			got := ""
			for line := range Lines(text) {
				got += string("pfch"[line.Kind])
			}
			if got != want {
				t.Errorf("%q: got %s, want %s", text, got, want)
			}
		}
	}
}

func TestSections(t *testing.T) {
	text := BOM + "---\r\na: b\r\n---\r\nTop\r\n===\r\n## 🚀 Active  projects: ##\r\n#tag\r\n- item\r\n---\r\n### C#\r\n```\r\n# no\r\n```\r\n\r\nNext\r\n---\r\n"
	var got []string
	for _, s := range Sections(text) {
		got = append(got, fmt.Sprint(s.Line, s.Level, " ", s.Title))
	}
	equal(t, strings.Join(got, "|"), "4 1 Top|6 2 🚀 Active  projects:|10 3 C#|15 2 Next")
	section, found := FindSection(text, "Other", "Active Projects")
	equal(t, found, true)
	equal(t, text[section.Body:section.End], "#tag\r\n- item\r\n---\r\n### C#\r\n```\r\n# no\r\n```\r\n\r\n")
}

func TestDecodeFrontMatter(t *testing.T) {
	var front struct{ Title string }
	equal(t, DecodeFrontMatter(BOM+"---\r\ntitle: a\r\n---\r\n", &front), nil)
	equal(t, DecodeFrontMatter("title: b", &front), nil)
	equal(t, front.Title, "a")
	equal(t, DecodeFrontMatter("---\ntitle: a: b\n---", &front) != nil, true)
}

func FuzzStructure(f *testing.F) {
	for _, seed := range []string{"---\na\n---\n# b\n", "- ```\n  a", "a\r\n==\r\n<!--", BOM + "\t~~~"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		joined := ""
		for line := range Lines(text) {
			joined += text[line.Start:line.End]
		}
		equal(t, joined, strings.TrimPrefix(text, BOM))
		for _, s := range Sections(text) {
			equal(t, s.Start < s.Body && s.Body <= s.End && s.End <= len(text), true)
		}
		equal(t, Unclosed(text+"\n"+Unclosed(text)), "")
	})
}

func TestEveryLineEndGivesTheSameStructure(t *testing.T) {
	const text = "---\nname: a\n---\n# Title\n```\n# code\n```\n## Next\n- x\n"
	for _, end := range []string{"\n", "\r\n", "\r"} {
		saved := strings.ReplaceAll(text, "\n", end)
		var front struct{ Name string }
		err := DecodeFrontMatter(saved, &front)
		next, _ := FindSection(saved, "Next")
		if err != nil || front.Name != "a" || len(Sections(saved)) != 2 || next.Line != 8 || saved[next.Body:] != "- x"+end ||
			LineEnd(saved) != end || LF(saved) != text {
			t.Errorf("%q: %v, %+v, %+v", end, err, front, Sections(saved))
		}
	}
}

func TestParseDay(t *testing.T) {
	for _, value := range []string{
		"2026-03-04", "2026-3-4 10:00", "2026/03/04", "2026-03-04T10:00:00Z", "2026-03-04-use-sqlite.md", "20260304-use-sqlite.md",
		"March 4, 2026", "4 Mar 2026 (accepted)", "4-Mar-2026",
	} {
		if day, ok := ParseDay(value); !ok || day.Format(time.DateOnly) != "2026-03-04" {
			t.Errorf("%q gave %v", value, day)
		}
	}
	for _, value := range []string{"", "03/04/2026", "2026-02-30", "00010203-use-sqlite.md", "soon"} {
		if day, ok := ParseDay(value); ok {
			t.Errorf("%q gave %v", value, day)
		}
	}
}

func TestCells(t *testing.T) {
	equal(t, strings.Join(Cells(`| a | b \| c ||`), "/"), `a/b \| c/`)
	equal(t, strings.Join(Cells(`a | b \|`), "/"), `a/b \|`)
}
