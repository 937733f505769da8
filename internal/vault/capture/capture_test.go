package capture_test

import (
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/capture"
	"github.com/brainsyncd/brainsyncd/internal/vault/wikilink"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

func ingest(t *testing.T, file, content string) (string, error) {
	note, err := capture.Ingest(vault.Vault{Root: testenv.Dir(t)}, capture.Source{File: file, Content: []byte(content)}, nil, time.Unix(0, 0))
	if err != nil {
		return "", err
	}
	return note.Edits[0].Change.(writer.Rewrite).Func("", false)
}

func TestSourcesAsTheyAreSaved(t *testing.T) {
	for _, c := range [][3]string{
		{"a.html", "<meta charset=iso-8859-1><title>T</title><p>caf\xe9", "\n\ncafé\n"},
		{"", "<!DOCTYPE html><!--" + strings.Repeat(" ", 2000) + "--><p>café <i>x</i>", "café *x*"},
		{"", "BMW is no bitmap", "\n\nBMW is no bitmap\n"},
		{"a.md", "# Own\r\rone\rtwo\r", "# Own\n\none\ntwo\n"},
		{"a.html", "<table><tr><th colspan=2>Wide<tr><td>a<td>b</table>", "| a | b |"},
		{"a.txt", "\xff\xfeh\x00i\x00", "# a\n\nhi\n"},
		{"a.md", "---\ntitle: Own\nurl: https://example.com/a\n---\n<!-- x -->\ntext", "source_url: \"https://example.com/a\""},
		{"a.md", "# T\n\n`[[code]]` [[link]] <% run() %>\n```\nopen", "`[[code]]` \\[\\[link]] <\u2060% run() %>\n```\nopen\n```\n"},
	} {
		if text, err := ingest(t, c[0], c[1]); err != nil || !strings.Contains(text, c[2]) || len(wikilink.Scan(text).Links) > 0 {
			t.Errorf("%q became %q, %v", c[1], text, err)
		}
	}
	for content, cause := range map[string]string{"": "no text", "\x89PNG\r\n\x1a\n\x00": "image/png", strings.Repeat("a", capture.MaxSource+1): "limit"} {
		if _, err := ingest(t, "file", content); err == nil || !strings.HasPrefix(err.Error(), "file") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", cause, err)
		}
	}
}

func TestAPageThatWouldExplodeIsRefused(t *testing.T) {
	for _, page := range []string{
		"<table><tr><td colspan=100000000 rowspan=100000>x",
		"<table><tr>" + strings.Repeat("<td>x", 2000) + strings.Repeat("<tr><td>y", 2000),
		strings.Repeat("<blockquote><ul><li>", 100) + "x",
	} {
		if _, err := ingest(t, "a.html", page); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%.50s: got %v", page, err)
		}
	}
}

// Whatever a source holds, its note keeps its own properties and runs no template.
func FuzzIngest(f *testing.F) {
	f.Add("---\ntitle: \"a: b\"\nauthor: [x]\n---\n# T\n\n`[[code]]` [[link]] <% run() %>\n```\nopen")
	f.Add("<html><title>T</title><meta name=author content='a: #'><main><table><tr><td colspan=2>x</table><ul><li>[[y]]</ul>")
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, content string) {
		note, err := capture.Ingest(vault.Vault{Root: root}, capture.Source{Content: []byte(content)}, nil, time.Unix(0, 0))
		if err != nil {
			return
		}
		text, _ := note.Edits[0].Change.(writer.Rewrite).Func("", false)
		front, body := markdown.SplitFrontMatter(text)
		var properties struct{ Ingested string }
		if err := yaml.Unmarshal([]byte(front), &properties); err != nil || properties.Ingested == "" || strings.Contains(body, "<%") {
			t.Errorf("got %q, %v", text, err)
		}
	})
}
