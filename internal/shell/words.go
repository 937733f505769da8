package shell

import (
	"strings"
	"unicode"
)

// in reports whether word is one of the space-separated words of list. Tables
// kept as constant strings cost nothing at start.
func in(word, list string) bool {
	if word == "" || strings.Contains(word, " ") {
		return false
	}
	for from := 0; ; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
		from = start + 1
	}
}

// anyIn reports whether one of words, less any "=value", is in list.
func anyIn(words []string, list string) bool {
	for _, word := range words {
		if name, _, _ := strings.Cut(word, "="); in(name, list) {
			return true
		}
	}
	return false
}

func join(words []string) string { return strings.Join(words, " ") }

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

// isAssignment reports whether word has the form NAME=value.
func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// skipFlags drops the leading flags of args. Those in valued take a value.
func skipFlags(args []string, valued string) []string {
	for len(args) > 0 && (isFlag(args[0]) || strings.HasPrefix(args[0], "+")) {
		if args[0] == "--" {
			return args[1:]
		}
		if in(args[0], valued) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

// first splits args into its first word, or "", and the rest.
func first(args []string) (string, []string) {
	if len(args) == 0 {
		return "", nil
	}
	return args[0], args[1:]
}

// nameWords splits a task's name, such as "app:testDebugUnit", into lower-case words.
func nameWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
