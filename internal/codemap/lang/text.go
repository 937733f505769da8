package lang

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

const (
	maxSignature = 200
	maxSummary   = 160
)

// signature puts a declaration on one line, without comments.
func signature(head string) string {
	head = head[:min(len(head), 8*maxSignature)]
	if strings.Contains(head, "\n") {
		var joined []byte
		for line := range strings.Lines(head) {
			line, _, _ = strings.Cut(line, " // ")
			line, _, _ = strings.Cut(line, " # ")
			line = strings.TrimSpace(line)
			if line == "" || line[0] == '/' || line[0] == '#' || strings.HasPrefix(line, "* ") || line == "*/" {
				continue
			}
			if last := len(joined) - 1; last >= 0 {
				if closes := line[0] == ')' || line[0] == '>'; closes && joined[last] == ',' {
					joined = joined[:last]
				} else if !closes && joined[last] != '(' && joined[last] != '<' {
					joined = append(joined, ' ')
				}
			}
			joined = append(joined, line...)
		}
		head = string(joined)
	}
	return clip(redact.String(strings.TrimRight(strings.TrimSuffix(strings.TrimSpace(head), "=>"), " \t={:;")), maxSignature)
}

func clip(text string, limit int) string {
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	return text
}

// summary is the first sentence of a comment, without its markers.
func summary(comment string) string {
	words := make([]string, 0, 32)
sentence:
	for line := range strings.Lines(comment) {
		line = strings.TrimSpace(strings.TrimLeft(strings.TrimSuffix(strings.TrimSpace(line), "*/"), "/*#!"))
		for _, tag := range [...]string{"@fileoverview", "@file", "@description", "@desc", "@summary", "@Summary"} {
			line = strings.TrimPrefix(line, tag+" ")
		}
		if !strings.ContainsFunc(line, unicode.IsLetter) || isDirective(line) {
			if len(words) > 0 {
				break
			}
			continue
		}
		for word := range strings.FieldsSeq(line) {
			if words = append(words, word); strings.HasSuffix(word, ".") && word != "e.g." && word != "i.e." && word != "vs." {
				break sentence
			}
		}
		if len(words) > maxSummary/2 {
			break
		}
	}
	text := strings.TrimRight(strings.Join(words, " "), ".:")
	if strings.Contains(text, "{@") {
		text = strings.NewReplacer("{@link ", "", "{@code ", "", "}", "").Replace(text)
	}
	return clip(redact.String(text), maxSummary)
}

// isDirective reports whether a comment line speaks to a tool, or is code that was commented out.
func isDirective(line string) bool {
	return lex.EndsWith(line, ";", "{") || lex.StartsWith(line,
		"@", "<", "eslint", "biome-", "oxlint", "prettier-", "tslint", "istanbul", "global ", "jshint", "nolint", "go:", "+build", "swagger:",
		"-*-", "coding", "pylint", "flake8", "noqa", "ruff:", "mypy:", "pyright:", "type:", "fmt:", "isort:", "vim:", "usr/bin", "bin/",
		"frozen_string", "typed:", "rubocop", "encoding:", "TODO", "FIXME", "NOTE", "import ", "http://", "https://",
	)
}

// fileSummary is summary for a comment at the top of a file, which is often a licence or a mere label.
func fileSummary(comment string) string {
	text := summary(comment)
	if !strings.Contains(text, " ") || lex.Contains(strings.ToLower(comment), "copyright", "licensed", "license,", "license.", "spdx-", "all rights reserved", "©") {
		return ""
	}
	return text
}

// testedVerbs lists the HTTP methods that a function compares a request's
// method with, each after "!" if the comparison is negative.
func testedVerbs(body string) string {
	if !lex.Contains(body, ".method", ".Method", "(method", "{ method") {
		return ""
	}
	var found []string
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		isCase := strings.HasPrefix(line, "case ")
		isTest := lex.Contains(line, "method", "Method") && lex.Contains(line, "==", "!=", " in ", "includes(")
		if !isCase && !isTest {
			continue
		}
		if colon := strings.IndexByte(line, ':'); isCase && colon > 0 {
			line = line[:colon+1]
		}
		sign := ""
		if lex.Contains(line, "!=", "not in ", "![") && !strings.Contains(line, " ==") && !strings.Contains(body, "render(") { // else the other methods get a page
			sign = "!"
		}
		for _, verb := range facts.Verbs {
			if lex.Contains(line, `"`+verb+`"`, `'`+verb+`'`, "."+verb+":", ".Method"+verb[:1]+strings.ToLower(verb[1:])) && !slices.Contains(found, sign+verb) {
				found = append(found, sign+verb)
			}
		}
	}
	return strings.Join(found, " ")
}

func isUpper(text string) bool { return text != "" && text[0] >= 'A' && text[0] <= 'Z' }

// valueKind tells a constant from a variable by the custom of capitals.
func valueKind(name string) facts.Kind {
	if isUpper(name) && strings.ToUpper(name) == name {
		return facts.Constant
	}
	return facts.Variable
}
