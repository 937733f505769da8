package outcome

import (
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// causes lie outside the code under work, and so tend to come back.
var causes = [...]string{
	"command not found", "not recognized as", "executable file not found", "bad interpreter", "could not determine executable",
	"permission denied", "operation not permitted", "read-only file system", "access denied", "eacces", "eperm", "sandbox denied",
	"could not resolve", "couldn't resolve host", "no such host", "name resolution", "network is unreachable", "connection refused",
	"failed to connect", "error connecting to", "enotfound", "econnrefused", "eai_again", "certificate verify failed",
	"address already in use", "eaddrinuse", "no space left", "too many open files", "out of memory", "index.lock",
	"no module named", "cannot find module", "module not found", "cannot find package", "no required module", "missing go.sum",
	"cannot find main module", "go.mod file not found", "updates to go.mod needed", "cannot load such file", "externally-managed",
	"missing script", "no rule to make target", "no such command", "unknown command", "no task ", "not a git repository",
	"unknown flag", "unknown shorthand", "unknown option", "unknown argument", "unrecognized option", "unrecognized argument",
	"invalid option", "illegal option", "unexpected argument", "no such option", "provided but not defined",
	"does not match go tool version", "requires go >=", "requires rustc", "requires a different python", "unsupported engine",
	"unsupported class file", "compiled against a different",
	"build constraints exclude", "is not installed", "not trusted", "is not set", "unable to locate a java",
}

// causesByStart lets a line be searched for all causes in one pass.
var causesByStart = sync.OnceValue(func() *[1 << 10][]string {
	var index [1 << 10][]string
	for _, cause := range causes {
		index[startOf(cause)] = append(index[startOf(cause)], cause)
	}
	return &index
})

// startOf packs the first two letters of a text, in whichever case.
func startOf(text string) int { return int(text[0]&31)<<5 | int(text[1]&31) }

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// namesCause reports whether one of the causes starts at a word of the line.
func namesCause(line string, indented bool) bool {
	if len(line) < 12 || lex.StartsWith(line, "warning", "hint:", "//", "===", "---", "✓", "+", "> ") ||
		strings.HasSuffix(line, `")`) || strings.HasSuffix(line, "{") {
		return false // advice, source code, or the name of a test
	}
	index := causesByStart()
	for i := 0; i+1 < len(line); i++ {
		if !isLetter(line[i]) {
			continue
		}
		for _, cause := range index[startOf(line[i:])] {
			if end := i + len(cause); end <= len(line) && line[end-1]|0x20 == cause[len(cause)-1] && strings.EqualFold(line[i:end], cause) {
				return true
			}
		}
		for i < len(line) && isLetter(line[i]) {
			i++
		}
	}
	return !indented && (strings.HasSuffix(line, ": not found") || strings.HasSuffix(line, "s a directory") ||
		strings.Contains(line, "such file or directory"))
}
