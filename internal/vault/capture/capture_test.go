package capture_test

import (
	"strings"
	"testing"
	"time"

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
