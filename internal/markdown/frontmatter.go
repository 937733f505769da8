package markdown

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// SplitFrontMatter returns the YAML between the leading "---" lines, and the
// rest of the text. The body always is a suffix of text, without a BOM.
func SplitFrontMatter(text string) (front, body string) {
	text = strings.TrimPrefix(text, BOM)
	start, at := 0, 0
	for line := range rawLines(text) {
		switch rule := isRule(line); {
		case at == 0 && !rule:
			return "", text
		case at == 0:
			start = len(line)
		case rule:
			return text[start:at], text[at+len(line):]
		}
		at += len(line)
	}
	return "", text
}

func isRule(line string) bool { return strings.TrimRight(line, " \t\r\n") == "---" }

// DecodeFrontMatter reads a text's front matter into a struct with yaml tags.
// Without front matter it leaves the struct as it is. Never encode the result
// back: YAML does not survive the round trip.
func DecodeFrontMatter(text string, into any) error {
	front, _ := SplitFrontMatter(text)
	if err := yaml.Unmarshal([]byte(front), into); err != nil {
		return fmt.Errorf("front matter: %w", err)
	}
	return nil
}
