package outcome

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Most of what agents run only prints files and listings, and most of all
// output is theirs. It is not worth parsing the one or reading the other.

// onlyPrints reports whether a command surely runs nothing but programs that
// display text, and if so, whether the status of one can hide that of another.
// It may say no to a command that does only print.
func onlyPrints(command string) (only, hides bool) {
	if lex.Contains(command, "$(", "`", "<<", "-exec") {
		return false, false
	}
	start := 0
	var quote byte
	for i := 0; i <= len(command); i++ {
		c := byte(';')
		if i < len(command) {
			c = command[i]
		}
		switch {
		case c == '\\' && quote != '\'' && i+1 < len(command):
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == ';' || c == '|' || c == '\n' || c == '&' && (i == 0 || command[i-1] != '>'):
			if !prints(strings.TrimSpace(command[start:i])) {
				return false, false
			}
			start, hides = i+1, hides || c != '&' && i < len(command)
		}
	}
	return quote == 0, hides
}

// Plain reports whether a command that exits with 0 has passed, whatever its output.
func Plain(command string) bool {
	if !lex.Contains(command, "|", ";", "\n") {
		return true
	}
	only, hides := onlyPrints(command)
	return only && !hides
}

func prints(step string) bool {
	switch program, args, _ := strings.Cut(step, " "); program {
	case "", "cat", "sed", "nl", "rg", "grep", "head", "tail", "ls", "wc", "find", "echo", "printf", "pwd", "sort", "jq", "cd", "true":
		return true
	case "git":
		return lex.StartsWith(args, "status", "diff", "log", "show", "rev-parse", "ls-files")
	case "gh":
		return lex.StartsWith(args, "api", "pr view", "pr diff", "pr checks", "issue view", "run view")
	}
	return false
}

// glance keeps the lines of a long output in which a program that only prints
// would have complained: the first, the last, and those about missing files.
func glance(output string) string {
	const edge, most = 400, 20
	if len(output) <= 3*edge {
		return output
	}
	head := strings.LastIndexByte(output[:edge], '\n') + 1
	tail := len(output) - edge
	tail += strings.IndexByte(output[tail:]+"\n", '\n')
	kept := output[:head] + strings.Repeat("…\n", shortOutput) // so that it still counts as long
	for middle, n := output[head:tail], 0; n < most; n++ {
		at := strings.Index(middle, "No such file")
		if at < 0 {
			break
		}
		line, rest, _ := strings.Cut(middle[strings.LastIndexByte(middle[:at], '\n')+1:], "\n")
		kept, middle = kept+line[:min(len(line), maxLine)]+"\n", rest
	}
	return kept + output[tail:]
}
