package detect

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/shell"
)

const (
	maxPrompt   = 2000 // bytes of a prompt that are read
	maxSentence = 400
)

// sentence is a sentence of a prompt.
type sentence struct {
	text, lower string
	themes      []int // indexes into themeList
	buried      bool  // deep in a long prompt, where templates and pasted text lie
}

// ownWords cuts from a prompt what the person did not write for the occasion:
// blocks that a tool wraps in tags, fenced text, and a pasted document.
func ownWords(prompt string) string {
	for {
		prompt = strings.TrimSpace(prompt)
		tag, _, closed := strings.Cut(strings.TrimPrefix(prompt, "<"), ">")
		if !strings.HasPrefix(prompt, "<") || !closed {
			break
		}
		name, _, _ := strings.Cut(tag, " ")
		_, prompt, _ = strings.Cut(prompt, "</"+name+">")
	}
	prompt = beforeQuotation(prompt)
	var own strings.Builder
	fenced := false
	for line := range strings.Lines(prompt[:min(len(prompt), maxPrompt)]) {
		switch trimmed := strings.TrimSpace(line); {
		case strings.HasPrefix(trimmed, "```"):
			fenced = !fenced
		case !fenced && (strings.HasPrefix(trimmed, "# ") || strings.HasPrefix(trimmed, "## ")):
			return own.String()
		case !fenced && pastedCommand(trimmed) != "": // its output follows
			return own.String() + trimmed
		case !fenced && !strings.HasPrefix(trimmed, ">"):
			own.WriteString(line)
		}
	}
	return own.String()
}

// pastedCommand returns the check that a line copied from a terminal ran, or "".
func pastedCommand(line string) string {
	for _, sign := range []string{"❯ ", "$ ", "% "} {
		if before, command, found := strings.Cut(line, sign); found && (sign == "❯ " || before == "" || strings.Contains(before, "@")) {
			if step, ok := shell.LastCheck(command); ok {
				return step.Text()
			}
		}
	}
	return ""
}

// beforeQuotation cuts a prompt where a long passage in quotes begins.
func beforeQuotation(prompt string) string {
	const longest = 120 // bytes of a name or a message that a sentence may quote
	at := 0
	for i, part := range strings.SplitN(prompt, `"`, 20) {
		if i%2 == 1 && len(part) > longest {
			return prompt[:at-1]
		}
		at += len(part) + 1
	}
	return prompt
}

// plain evens out apostrophes, and keeps a folder or task from reading as the word "test".
var plain = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("’", "'", "tests/", "folder/", "test/", "folder/", "test:", "task:")
})

func sentencesOf(text string) []sentence {
	var found []sentence
	start := 0
	end := func(at int) {
		if s := strings.TrimSpace(text[start:at]); len(s) > 3 && len(s) <= maxSentence {
			found = append(found, sentence{text: s, lower: plain().Replace(strings.ToLower(s))})
		}
		start = at
	}
	for i, r := range text {
		next := i + utf8.RuneLen(r)
		switch r {
		case '\n', '。', '！', '？':
			end(next)
		case '.', '!', '?', ';':
			if next < len(text) && text[next] == ' ' {
				end(next)
			}
		}
	}
	end(len(text))
	for i := 2; i < len(found) && len(text) > shortPrompt; i++ {
		found[i].buried = i < len(found)-1 || len(text) > maxPrompt/2
	}
	for i := range head(found, themeSentences) {
		found[i].themes = themesOf(found[i].lower)
	}
	return found
}

// isProse tells a sentence from a pasted line of a log or of code.
func (s sentence) isProse() bool {
	other := 0
	for _, r := range s.text {
		if !unicode.IsLetter(r) && !strings.ContainsRune(" ,.'`-", r) {
			other++
		}
	}
	return other <= 2+len(s.text)/10 && !strings.Contains(s.lower, "error:") && strings.IndexAny(s.text, "[$%❯➜│") != 0 &&
		!lex.Contains(s.text, `@"`, `":`, "://")
}
