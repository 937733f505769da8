package lang

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Test cases are often half of a project's bytes, and define nothing. Their
// bodies are cut out before parsing, by their indentation; each line stays, so
// that line numbers hold. If the result does not parse, the whole file is parsed.

// A caseFinder says whether a line, given after the one above it, opens a test
// case, and what stands in for the body.
type caseFinder func(above, line string) (filler string, opens bool)

func scriptCase(_, line string) (string, bool) {
	name := line[:max(0, strings.IndexAny(line, "(."))]
	return "", (name == "describe" || name == "test" || name == "it") && strings.HasSuffix(line, "{")
}

func pythonCase(_, line string) (string, bool) {
	if !strings.HasSuffix(line, ":") {
		return "", false
	}
	head := strings.TrimPrefix(strings.TrimLeft(line, " \t"), "async ")
	return line[:indentOf(line)] + " pass", strings.HasPrefix(head, "def test") || head == "):" || head == ") -> None:"
}

func rustCase(above, line string) (string, bool) {
	return "", above == "#[cfg(test)]" && strings.HasPrefix(line, "mod ") && strings.HasSuffix(line, "{")
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func foldCases(source string, opens caseFinder) string {
	var folded strings.Builder
	above, copied := "", 0
	for at := 0; at < len(source); {
		line, _, _ := strings.Cut(source[at:], "\n")
		at = min(at+len(line)+1, len(source))
		line = strings.TrimSuffix(line, "\r")
		filler, ok := opens(above, line)
		if above = line; !ok {
			continue
		}
		body := indentedBlock(source[at:], indentOf(line))
		if foldable(body) {
			folded.WriteString(source[copied:at] + filler + strings.Repeat("\n", strings.Count(body, "\n")))
			at += len(body)
			copied = at
		}
	}
	if copied == 0 {
		return source
	}
	return folded.String() + source[copied:]
}

func indentedBlock(source string, outer int) string {
	end := 0
	for line := range strings.Lines(source) {
		if indentOf(line) <= outer && strings.TrimSpace(line) != "" {
			break
		}
		end += len(line)
	}
	return source[:end]
}

// foldable reports whether a body imports nothing, declares no method and does not end inside a string.
func foldable(body string) bool {
	return strings.Contains(body, "\n") && !lex.Contains(body, "import(", "require(", "import ", "def ") &&
		strings.Count(body, "`")%2 == 0 && strings.Count(body, `"""`)%2 == 0 && strings.Count(body, "'''")%2 == 0
}
