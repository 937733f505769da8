// Package lex splits names into words, and matches text against lists of words.
// A list is one string with spaces between its words: as a constant, it costs
// nothing at start.
package lex

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// In reports whether word is one of the list's.
func In(word, list string) bool {
	if word == "" {
		return false
	}
	for from := 0; ; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
		from = start + 1
	}
}

// HasWord reports whether text, in any case, holds one of the list's words.
func HasWord(text, list string) bool {
	return slices.ContainsFunc(words(strings.ToLower(text)), func(word string) bool { return In(word, list) })
}

// Set indexes a long list, which may span lines.
func Set(list string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		members[word] = true
	}
	return members
}

// StartsWith reports whether text has any of the prefixes.
func StartsWith(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// EndsWith reports whether text has any of the suffixes.
func EndsWith(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// Contains reports whether text holds any of the parts.
func Contains(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// NameWords splits a name in any convention, such as "app:testDebugUnit", into lower-case words.
func NameWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return words(spaced.String())
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// FileStem is a file's name without its folder and its extension.
func FileStem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// Unspaced reports whether r is of a script that puts no spaces between words.
func Unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer)
}
