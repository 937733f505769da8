package outcome

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// recognise says what a line is, by how it starts and ends.
func (r *reading) recognise(line string, indented bool, command string) (sign, bool) {
	if s, ok := r.rustLint(line); ok {
		return s, true
	}
	if s, ok := located(line, indented); ok {
		return s, true
	}
	labelled := !indented && strings.IndexByte(line[:min(len(line), maxLabel)], ':') >= 0
	if labelled && complains(line, command) {
		return sign{class: complaint, proof: certain, text: line}, true
	}
	if c, p, ok := byStart(line, indented); ok {
		return sign{class: c, proof: p, text: line}, true
	}
	switch {
	case countsFailures(line):
		return sign{class: summary, proof: certain, text: line}, true
	case labelled && isException(line):
		return sign{class: message, proof: unlessPassed, text: line}, true
	}
	r.passed = r.passed || passes(line)
	return sign{}, false
}

// maxLabel is how far into a line the name of a program or an exception may reach.
const maxLabel = 100

// passes recognises a test runner's word that something went well.
func passes(line string) bool {
	switch c := line[0]; {
	case c == '=' || c == 'T' || c-'0' < 10:
		return line == "0 fail" || strings.HasPrefix(line, "=== RUN") ||
			len(line) < 100 && (strings.Contains(line, " passed") || strings.Contains(line, " passing") || strings.Contains(line, " 0 failures"))
	case c == 'o' || c == 'O':
		return strings.HasPrefix(line, "ok ") || line == "OK"
	case c == 'P' || c == '-' || c == 't' || c == 'B' || c == '[' || c == '(' || c == "✓"[0]:
		return lex.StartsWith(line, "PASS", "--- PASS", "test result: ok", "BUILD SUCCESS", "[INFO] BUILD SUCCESS", "✓", "✔", "(pass)")
	}
	return false
}

// start is how the lines of one kind begin.
type start struct {
	prefix string
	class  class
	proof  proof
	nested bool // it may be indented
}

var starts = [...]start{
	{"--- FAIL", failedTest, certain, true}, {"FAIL ", failedTest, certain, true}, {"FAIL:", failedTest, certain, false},
	{"FAIL\t", summary, certain, false}, {"FAILED ", failedTest, certain, false}, {"FAILED (", summary, certain, false},
	{"FAILURE: ", summary, certain, false}, {"FAILURES!", summary, certain, false}, {"Failed!", summary, certain, false},
	{"Failed to compile", summary, certain, false}, {"not ok ", failedTest, certain, false}, {"rspec ./", failedTest, certain, false},
	{"(fail) ", failedTest, certain, false}, {"✘ ", failedTest, certain, true}, {"FAILED: ", summary, certain, false},
	{`error: script "`, summary, certain, false}, {`error: "`, summary, unlessPassed, false}, {"error: Recipe ", summary, certain, false},
	{"test result: FAILED", summary, certain, false}, {"panic: ", message, unlessPassed, false}, {"thread '", message, never, false},
	{"BUILD FAILED", summary, certain, false}, {"** BUILD FAILED", summary, certain, false}, {"** TEST FAILED", summary, certain, false},
	{"Build FAILED", summary, certain, false}, {"[INFO] BUILD FAILURE", summary, certain, false}, {"[ERROR] ", message, unlessPassed, false},
	{"Execution failed for task", message, certain, false}, {"e: ", diagnostic, certain, false}, {"** (", message, unlessPassed, false},
	{"make: ***", summary, certain, false}, {"ninja: build stopped", summary, certain, false}, {"CMake Error", message, certain, false},
	{"npm ERR! ", summary, certain, false}, {"npm error ", summary, certain, false}, {"ELIFECYCLE", summary, certain, true},
	{"ERR_PNPM_", message, certain, true}, {"error Command failed", summary, certain, false}, {"error TS", diagnostic, certain, false},
	{"ERROR task failed", summary, certain, false}, {"task: Failed to run", summary, certain, false},
	{"error[", diagnostic, certain, false}, {"error: could not compile", summary, certain, false},
	{"error: test failed", summary, certain, false}, {"error: aborting", summary, certain, false},
	{"error: ", message, unlessPassed, false}, {"Error: ", message, unlessPassed, false}, {"ERROR: ", message, unlessPassed, false},
	{"Error response from daemon", message, certain, false}, {"Cannot connect to the Docker", environment, certain, false},
	{"failed to solve", message, certain, false}, {"error during build", summary, certain, false},
	{"fatal: ", message, unlessPassed, false}, {"fatal error: ", message, unlessPassed, false}, {"usage: git", message, unlessPassed, false},
	{"CONFLICT (", message, certain, false}, {"! [rejected]", message, certain, true}, {"! [remote rejected]", message, certain, true},
	{"Traceback (most recent", summary, unlessPassed, false}, {"E   ", message, certain, false}, {"E: ", message, unlessPassed, false},
	{"Exception in thread", message, unlessPassed, false}, {"Segmentation fault", message, certain, false},
	{"exit status ", summary, unlessPassed, false}, {"flag provided but not defined", environment, unlessPassed, false},
	{"[warn] Code style issues", message, certain, false}, {"would reformat ", message, certain, false},
	{"Would reformat: ", message, certain, false}, {"Diff in ", message, certain, false}, {"husky - ", summary, never, false},
}

var startsByInitial = sync.OnceValue(func() *[256][]start {
	var index [256][]start
	for _, s := range starts {
		index[s.prefix[0]] = append(index[s.prefix[0]], s)
	}
	return &index
})

func byStart(line string, indented bool) (class, proof, bool) {
	for _, s := range startsByInitial()[line[0]] {
		if (s.nested || !indented) && strings.HasPrefix(line, s.prefix) {
			return s.class, s.proof, true
		}
	}
	failed := line == "FAIL" || strings.HasPrefix(line, "make[") && strings.Contains(line, "]: ***") ||
		strings.HasSuffix(line, "...Failed") // pre-commit
	if strings.HasSuffix(line, " FAILED") && !indented {
		return failedTest, certain, true
	}
	return summary, certain, failed
}

// complains reports whether the shell, or a program of the command, says that
// it could not do as asked: "ls: x: No such file or directory".
func complains(line, command string) bool {
	speaker, said, ok := strings.Cut(line[:min(len(line), maxLabel)], ":")
	if !ok || speaker == "" || said == "" || strings.IndexByte(speaker, ' ') >= 0 || strings.IndexByte(speaker, '\t') >= 0 {
		return false
	}
	said = line[len(speaker)+1:]
	switch name := strings.TrimPrefix(path.Base(speaker), "-"); name {
	case "sh", "bash", "zsh", "dash", "fish", "(eval)", "env":
		// What it names must be in the command, or this is a line of some log.
		for part := range strings.SplitSeq(said, ":") {
			if part = strings.TrimSpace(part); len(part) > 1 && number(part) != part && strings.Contains(command, part) {
				return true
			}
		}
		return name == "(eval)"
	default:
		return said[0] == ' ' && !strings.Contains(name, ".") && isProgramOf(name, command) &&
			!strings.HasPrefix(said, " warning") && (namesCause(line, false) || lex.StartsWith(said, " error", " (", " cannot ", " fatal"))
	}
}

func isProgramOf(name, command string) bool {
	for rest := command; ; {
		before, after, found := strings.Cut(rest, name+" ")
		if !found {
			return false
		}
		if before = strings.TrimRight(before, " "); before == "" || strings.ContainsAny(before[len(before)-1:], "|&;(\n/") ||
			strings.HasSuffix(before, "sudo") || strings.HasSuffix(before, "xargs") || strings.HasSuffix(before, " do") {
			return true
		}
		rest = after
	}
}

// countsFailures recognises tallies: "2 failed, 5 passed", "Found 3 errors.",
// "Tests run: 4, Failures: 1", "✖ 2 problems (1 error, 1 warning)".
func countsFailures(line string) bool {
	if len(line) > 160 || strings.HasSuffix(line, " 0 remaining).") {
		return false
	}
	if c := line[0]; c == '=' || c == '#' || c == "✖"[0] {
		line = strings.TrimLeft(line, "=✖ℹ# ")
	}
	capital := line != "" && line[0]-'A' < 26
	opens := number(line) != "" || strings.HasPrefix(line, "fail ") || capital && lex.StartsWith(line, "Test", "Found ", "Ran ", "Executed ", "Summary", "Lint: ")
	// Most lines that open with a number are numbered source, which is costly to split.
	if !opens || !lex.Contains(line, "ail", "rror", "ffense", "issues:") {
		return false
	}
	words := strings.FieldsFunc(line, func(r rune) bool {
		return r <= ' ' || r == ',' || r == '.' || r == ';' || r == '(' || r == ')' || r == '|'
	})
	for i := 1; i < len(words); i++ {
		switch previous, word := words[i-1], words[i]; {
		case isCount(word) && (previous == "Failures:" || previous == "Errors:" || previous == "fail"):
			return true
		case isCount(previous) && slices.Contains(failureWords, word):
			// "3 failed runs are retried" is a sentence.
			if i+1 == len(words) || number(words[i+1]) != "" || lex.StartsWith(words[i+1], "in", "detected", "generated", "found", "and", "=") {
				return true
			}
		}
	}
	return false
}

var failureWords = []string{"failed", "failing", "fail", "failure", "failures", "error", "errors", "issues:", "offense", "offenses"}

func isCount(word string) bool { return word != "" && word[0] != '0' && number(word) == word }

// number returns the digits that text starts with.
func number(text string) string {
	end := 0
	for end < len(text) && text[end]-'0' < 10 {
		end++
	}
	return text[:end]
}

// isException recognises "ValueError: …" and "Error [ERR_X]: …".
func isException(line string) bool {
	line = line[:min(len(line), maxLabel)]
	word, rest := firstWord(line)
	name, closed := strings.CutSuffix(word, ":")
	return (strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception")) &&
		(closed && len(word) < len(line) || !closed && strings.HasPrefix(rest, "[") && strings.Contains(rest, ": "))
}
