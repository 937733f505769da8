package markdown

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Minute is the layout of a time in prose.
const Minute = "2006-01-02 15:04"

// Count makes a phrase such as "1 fix", "7 fixes" or "1,984 commands".
func Count(n int, noun string) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits + " " + plural(n, noun)
}

// plural gives a regular English noun the form that goes with n.
func plural(n int, noun string) string {
	stem, endsInY := strings.CutSuffix(noun, "y")
	switch {
	case n == 1:
		return noun
	case endsInY && strings.TrimRight(stem, "aeiou") == stem:
		return stem + "ies"
	case strings.TrimRight(noun, "sxz") != noun || strings.HasSuffix(noun, "ch") || strings.HasSuffix(noun, "sh"):
		return noun + "es"
	}
	return noun + "s"
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Aside makes " (text)", or "" for no text.
func Aside(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

// FirstFew makes "a, b and 3 more" of a list that is longer than limit.
func FirstFew(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
}

// Capital puts a text's first letter in upper case.
func Capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
