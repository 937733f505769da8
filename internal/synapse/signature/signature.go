// Package signature reduces a line of a failure's output to what stays the same
// each time that the failure recurs, on any machine.
package signature

import (
	"slices"
	"strings"
	"unicode"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

const maxLength = 100

// Signature names a failure.
type Signature struct {
	Text  string // without paths, hosts or numbers
	Cause Cause
}

// Of returns the signature of one output line. Ordinary compile, test and lint
// failures have none, and neither do lines that only say that something failed.
func Of(line string) (Signature, bool) {
	line = withoutSpeaker(strings.Trim(line, " \t\r\n│┃")) // some tools draw a box around it
	if pointsAtCode(line) {
		return Signature{}, false
	}
	lower := strings.ToLower(line)
	if program := missingProgram(line, lower); program != "" {
		return Signature{"command not found: " + general(program), MissingTool}, true
	}
	switch { // these lines go on with the command or the file
	case strings.HasPrefix(line, "exec_command failed") && strings.Contains(line, "SandboxDenied"):
		return Signature{"SandboxDenied", Denied}, true
	case strings.HasPrefix(line, "Diff in "):
		return Signature{"Diff in <path>", Unformatted}, true
	}
	cause := causeOf(lower)
	if cause == UnquotedGlob {
		return Signature{"no matches found: <pattern>", cause}, true
	}
	if cause == Unformatted || cause == LeadingEquals { // the rest of the line varies
		markers := strings.Split(causes[cause].markers, "|")
		return Signature{markers[slices.IndexFunc(markers, func(m string) bool { return strings.Contains(lower, m) })], cause}, true
	}
	if cause == Unexplained && (len(strings.Fields(line)) < 3 || containsAny(strings.Replace(lower, "failed to ", "", 1), ordinary)) {
		return Signature{}, false
	}
	return Signature{general(line), cause}, true
}

// All returns the distinct signatures of an event's error lines.
func All(lines []string) []Signature {
	var all []Signature
	for _, line := range lines {
		if s, ok := Of(line); ok && !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}

// ordinary marks the output of code that is not finished yet, and summaries.
const ordinary = "fail|assert|expect|undefined|not defined|unused|not used|traceback|panic|syntaxerror|typeerror|nameerror|" +
	"attributeerror|keyerror|valueerror|indexerror|referenceerror|cannot use|cannot find name|mismatched|could not compile|" +
	"aborting due|error[e|error ts|exit code|exited with|exit status|errors were|found n error|problem|issues|warning|" +
	"conflict|complete log|tool_use_error|unhandled error|***|no such file|not found:|usage:"

func containsAny(text, alternatives string) bool {
	for marker := range strings.SplitSeq(alternatives, "|") {
		if strings.Contains(text, marker) {
			return true
		}
	}
	return false
}

// withoutSpeaker drops what shells and task runners put before a message.
func withoutSpeaker(line string) string {
	for {
		word, rest, _ := strings.Cut(line, " ")
		name, _, _ := strings.Cut(word[strings.LastIndexByte(word, '/')+1:], ":")
		switch {
		case rest == "":
			return line
		case strings.HasSuffix(word, ":") && slices.Contains([]string{"(eval)", "zsh", "bash", "sh", "-bash", "line"}, name),
			strings.HasSuffix(word, ":") && isNumber(name),
			word == "line" || word == "E" || word == "npm" && strings.HasPrefix(strings.ToLower(rest), "err"),
			word == "ERR!" || strings.EqualFold(strings.TrimSuffix(word, ":"), "error"),
			strings.HasPrefix(word, "[") && strings.HasSuffix(word, "]"):
			line = strings.TrimSpace(rest)
		default:
			return line
		}
	}
}

// pointsAtCode reports whether a line starts at a place in a source file, or
// quotes one.
func pointsAtCode(line string) bool {
	word, rest, _ := strings.Cut(line, " ")
	if isNumber(word) || word == ">" || word == "at" || word == "raise" || word == "throw" || word == "File" {
		return true
	}
	i := strings.IndexAny(word, ":(")
	return i > 0 && i+1 < len(word) && isNumber(word[i+1:i+2]) && rest != "" && (strings.Contains(word[:i], ".") || isNumber(word[:i]))
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

func missingProgram(line, lower string) string {
	if _, program, found := strings.Cut(line, "command not found: "); found {
		return program
	}
	for _, ending := range []string{": command not found", ": not found"} {
		if before, found := strings.CutSuffix(line, ending); found && !strings.Contains(lower, "http") {
			i := strings.LastIndexByte(before, ' ')
			if i < 0 || strings.HasSuffix(before[:i], ":") { // else a sentence ends so
				return before[i+1:]
			}
		}
	}
	return ""
}

// general replaces the words that differ between runs and machines.
func general(line string) string {
	words := strings.Fields(strings.ReplaceAll(line, "`", "'")) // a signature is shown as a code span
	for i, word := range words {
		core := strings.Trim(word, "\"'`()[]{},:;.")
		switch flag, value, _ := strings.Cut(core, "="); {
		case strings.HasPrefix(flag, "-") && isNumber(value):
			words[i] = strings.Replace(word, core, flag+"=N", 1)
		case strings.ContainsAny(core, `/\`):
			words[i] = strings.Replace(word, strings.Trim(word, "\"'`()[]{},:;"), "<path>", 1)
		case core != "" && (unicode.IsDigit(rune(core[0])) || isHash(core)):
			words[i] = strings.Replace(word, core, "N", 1)
		}
	}
	text := strings.Join(slices.Compact(words), " ")
	if strings.ContainsAny(strings.TrimRight(text, "."), ".@=") {
		text = redact.Generalise(text, "")
	}
	return markdown.Clip(text, maxLength)
}

func isHash(word string) bool {
	return len(word) >= 7 && strings.Trim(word, "0123456789abcdef-") == "" && strings.ContainsAny(word, "0123456789")
}
