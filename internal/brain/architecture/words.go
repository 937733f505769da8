package architecture

import (
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// anonymous files take their meaning from their folder.
const anonymous = "index __init__ mod lib route page"

// is reports whether a word is in a list that spaces separate.
func is(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

func stem(file string) string {
	name := path.Base(file)
	return strings.TrimSuffix(name, path.Ext(name))
}

func moduleName(file string) string {
	if name, _, _ := strings.Cut(path.Base(file), "."); name != "" && !is(name, anonymous) {
		return name
	}
	return path.Base(path.Dir(file))
}

// splitWords reads a name in any case convention as lower-case words.
func splitWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if previous = r; !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.Fields(spaced.String())
}

func singular(word string) string {
	switch {
	case strings.HasSuffix(word, "ies") && len(word) > 4:
		return word[:len(word)-3] + "y"
	case strings.HasSuffix(word, "sses"), strings.HasSuffix(word, "ches"), strings.HasSuffix(word, "xes"):
		return word[:len(word)-2]
	case strings.HasSuffix(word, "ss"), strings.HasSuffix(word, "us"):
		return word
	}
	return strings.TrimSuffix(word, "s")
}

// some lists as many names as fit in a width, at least one, and counts the rest.
func some(names []string, width int) string {
	if len(names) == 0 {
		return ""
	}
	list := names[0]
	for i, name := range names[1:] {
		if len(list)+len(name)+6 > width && (i+2 < len(names) || len(list)+len(name)+2 > width) {
			return fmt.Sprintf("%s +%d", list, len(names)-1-i)
		}
		list += ", " + name
	}
	return list
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
