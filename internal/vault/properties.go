package vault

import (
	"strings"
	"time"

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
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, `"`) {
		text, _, _ = strings.Cut(text, " #")
	}
	return strings.Trim(text, "\"'[] ")
}

// ParseDay reads the date that a value starts with, written year first or
// with the month's name. An order such as 01/02/2026 is not guessed at.
func ParseDay(value string) (day time.Time, ok bool) {
	words := strings.Fields(strings.ReplaceAll(value, ",", " "))
	if len(words) == 0 {
		return day, false
	}
	first, _, _ := strings.Cut(words[0], "T")
	three := strings.Join(words[:min(3, len(words))], " ")
	for _, try := range [][2]string{
		{"2006-1-2", first}, {"2006/1/2", first}, {"2006.1.2", first}, {"20060102", first}, {"2-Jan-2006", first},
		{"January 2 2006", three}, {"Jan 2 2006", three}, {"2 January 2006", three}, {"2 Jan 2006", three},
	} {
		if day, err := time.Parse(try[0], try[1]); err == nil {
			return day, true
		}
	}
	return day, false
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
