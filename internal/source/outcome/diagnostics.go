package outcome

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// located recognises a message of a compiler or linter about a place in a file.
func located(line string, indented bool) (sign, bool) {
	if indented && number(line) == "" {
		return sign{}, false
	}
	first, rest := firstWord(line)
	if indented {
		return stylish(first, rest)
	}
	if isRuleCode(first) && rest != "" { // ruff, which gives the place on the next line
		return sign{class: lint, text: line, key: first}, true
	}
	if (strings.HasPrefix(rest, "lint/") || strings.HasPrefix(rest, "assist/")) && strings.Contains(rest, "━") { // biome
		rule, _, _ := strings.Cut(rest, " ")
		return sign{class: lint, text: first + ": (" + rule + ")", key: rule}, true
	}
	if first == "*" { // golangci-lint's tally, which is all that a tail may show of a rule
		rule, n, _ := strings.Cut(rest, ": ")
		return sign{class: lint, text: n + " found (" + rule + ")", key: rule}, isCount(n) && !strings.Contains(rule, " ") && rule != "typecheck"
	}
	if first == "vet:" || first == "[ERROR]" {
		first, rest, _ = strings.Cut(rest, " ")
	}
	numbers := place(first)
	if numbers == 0 || rest == "" {
		return sign{}, false
	}
	rest = strings.TrimLeft(rest, "- ")
	severe := lex.StartsWith(rest, "error", "fatal error")
	s := sign{class: diagnostic, proof: certain, text: line, key: rest, numbers: numbers}
	if rule := ruleOf(rest); rule != "" {
		s.class, s.key = lint, rule
	}
	switch {
	case lex.StartsWith(rest, "note", "info"), numbers == 1 && !severe: // grep -n prints file:line: too
		return sign{}, false
	case strings.HasPrefix(rest, "warning"):
		s.proof = never
		return s, s.class == lint
	}
	return s, true
}

// place counts the numbers of "a.go:1:2:", "a.ts(1,2):" or "A.java:[1,2]", and
// is 0 for any other word.
func place(word string) int {
	if word == "" || isLetter(word[len(word)-1]) || strings.IndexByte(word, '.') < 0 {
		return 0
	}
	end := strings.IndexAny(word, ":(")
	if end <= 0 || !strings.Contains(word[:end], ".") || strings.Trim(word[:end], "0123456789.") == "" {
		return 0
	}
	numbers := 0
	for rest := word[end:]; ; numbers++ {
		rest = strings.TrimLeft(rest, ":(),[]")
		digits := number(rest)
		if digits == "" {
			if rest != "" {
				return 0
			}
			return numbers
		}
		rest = rest[len(digits):]
	}
}

// ruleOf finds the rule in a diagnostic's message: "… (errcheck)",
// "… [arg-type]", "F401 …" or rubocop's "C: Style/Name: …".
func ruleOf(text string) string {
	if last := text[strings.LastIndexByte(text, ' ')+1:]; len(last) > 4 && (last[0] == '(' && last[len(last)-1] == ')' || last[0] == '[' && last[len(last)-1] == ']') {
		rule := last[1 : len(last)-1]
		if strings.Trim(strings.ToLower(rule), "abcdefghijklmnopqrstuvwxyz0123456789-_/@") == "" && rule != "typecheck" {
			return rule
		}
	}
	first, rest, _ := strings.Cut(text, " ")
	if first = strings.TrimSuffix(first, ":"); isRuleCode(first) {
		return first
	}
	cop, _, _ := strings.Cut(strings.TrimPrefix(rest, "[Correctable] "), ": ")
	if len(first) == 1 && strings.Contains(cop, "/") && !strings.Contains(cop, " ") {
		return cop
	}
	return ""
}

// isRuleCode recognises F401, PLR0913 and their like.
func isRuleCode(word string) bool {
	letters := 0
	for letters < len(word) && word[letters]-'A' < 26 {
		letters++
	}
	digits := word[letters:]
	return letters >= 1 && letters <= 5 && len(digits) >= 3 && len(digits) <= 4 && number(digits) == digits
}

// stylish recognises ESLint's "  12:5  error  Message  rule-name".
func stylish(first, rest string) (sign, bool) {
	row := number(first)
	column, placed := strings.CutPrefix(first[len(row):], ":")
	if !placed || !isCount(row) || column == "" || number(column) != column {
		return sign{}, false
	}
	rest = strings.TrimSpace(rest)
	s := sign{class: diagnostic, proof: certain, text: first + "  " + rest}
	if !strings.HasPrefix(rest, "error ") {
		s.proof = never
	}
	severity, text, _ := strings.Cut(rest, " ")
	text = strings.TrimSpace(text)
	if gap := strings.LastIndex(text, "  "); gap > 0 && !strings.Contains(text[gap+2:], " ") {
		s.class, s.key = lint, text[gap+2:]
		s.text = first + "  " + severity + "  " + strings.TrimSpace(text[:gap]) + "  " + s.key
	}
	return s, severity == "error" || severity == "warning"
}

// rustLint joins rustc's heading with the note that names its lint.
func (r *reading) rustLint(line string) (sign, bool) {
	if strings.HasPrefix(line, "error: ") || strings.HasPrefix(line, "warning: ") {
		r.heading = line
	}
	if r.heading == "" || !strings.HasPrefix(line, "= ") {
		return sign{}, false
	}
	var rule string
	if _, name, ok := strings.Cut(line, "/index.html#"); ok {
		rule = "clippy::" + name
	} else if _, name, ok := strings.Cut(line, "`-D "); ok {
		rule, _, _ = strings.Cut(name, "`")
	} else if _, name, ok := strings.Cut(line, "`#[deny("); ok {
		rule, _, _ = strings.Cut(name, ")")
	} else {
		return sign{}, false
	}
	rule = strings.ReplaceAll(rule, "-", "_")
	s := sign{class: lint, text: r.heading + " (" + rule + ")", key: rule}
	if strings.HasPrefix(r.heading, "error") {
		s.proof = certain
	}
	if last := len(r.signs) - 1; last >= 0 && r.signs[last].text == r.heading {
		r.counts[r.signs[last].class]--
		r.signs = r.signs[:last]
	}
	r.heading = ""
	return s, true
}
