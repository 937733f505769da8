package shell

import (
	"strings"
	"unicode"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// anyIn reports whether one of words, less any "=value", is in list.
func anyIn(words []string, list string) bool {
	for _, word := range words {
		if name, _, _ := strings.Cut(word, "="); lex.In(name, list) {
			return true
		}
	}
	return false
}

// hasFlag is anyIn for a list of flags, which most words can be seen not to be.
func hasFlag(words []string, flags string) bool {
	for i, word := range words {
		if isFlag(word) && anyIn(words[i:i+1], flags) {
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
		if lex.In(args[0], valued) && len(args) > 1 {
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
