package vault

import (
	"strconv"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Property returns the value of a top-level key in front matter, with a list's
// items joined by commas. It reads lines, not YAML: that is many times faster,
// and still serves where one line, as often, is not valid YAML.
func Property(front, key string) (value string) {
	found := false
	for line := range strings.Lines(front) {
		if item, listed := strings.CutPrefix(strings.TrimLeft(line, " \t"), "- "); found && listed {
			value = strings.TrimPrefix(value+", "+scalar(item), ", ")
		} else if found {
			break
		} else if len(line) > len(key) && line[len(key)] == ':' && strings.EqualFold(line[:len(key)], key) {
			value, found = scalar(line[len(key)+1:]), true
		}
	}
	return value
}

func scalar(text string) string {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, `"`) {
		text, _, _ = strings.Cut(text, " #")
	} else if quoted, err := strconv.QuotedPrefix(text); err == nil && !strings.HasPrefix(quoted, `"[[`) {
		text, _ = strconv.Unquote(quoted) // it has just been checked
		return text
	}
	if strings.IndexAny(text, `"'[`) != 0 {
		return strings.TrimSpace(text)
	}
	return strings.Trim(text, "\"'[] ")
}

// Retired reports whether a note's status says that it is no longer in force.
func Retired(status string) bool {
	word, _, _ := strings.Cut(strings.ToLower(status), " ")
	switch word {
	case "archived", "superseded", "deprecated", "rejected", "template", "arquivado", "arquivada", "obsoleto", "rejeitado":
		return true
	}
	return false
}

// FrontMatter starts a new note. more are whole lines, such as Field makes.
func FrontMatter(created string, tags []string, more ...string) string {
	quoted := make([]string, len(tags))
	for i, tag := range tags {
		quoted[i] = markdown.YAML(tag)
	}
	return "---\ntags: [" + strings.Join(quoted, ", ") + "]\nstatus: active\ncreated: " + created + "\nupdated: " + created + "\n" +
		strings.Join(more, "") + "---\n\n"
}

// Field is one line of front matter. Its value holds no wikilink, quoted or not.
func Field(key, value string) string {
	for strings.Contains(value, "[[") {
		value = strings.ReplaceAll(value, "[[", "[ [")
	}
	return key + ": " + markdown.YAML(value) + "\n"
}
