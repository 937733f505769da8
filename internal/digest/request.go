package digest

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// grade says how well a prompt can stand for the task in hand.
type grade int

const (
	filler   grade = iota // "yes", "continue", a pasted log
	vague                 // "can you fix it?": means nothing without what came before
	question              // asks for an answer, not for work
	request
)

const maxRequest = 160

// IsNod reports whether a prompt only tells the agent to go on, as "yes" does.
func IsNod(prompt string) bool { return len(prompt) < 40 && gradeOf(prompt) == filler }

// readRequest finds the sentence in a prompt that asks for something.
func readRequest(prompt string) (string, grade) {
	text := plain(leadingProse(prompt))
	g := gradeOf(text)
	if g == filler {
		return "", filler
	}
	return clipSentences(text, maxRequest), g
}

var courtesy = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)(?:(?:ok|okay|so|and|now|yes|also|great|thanks|hey|hi)[,.!]? +)*(?:(?:(?:can|could|would|will) you|please|pls),? +)+([^?]+)\??(.*)$`)
})

// headline is the work as a line of state, where it is not quoted: "can you add
// an export?" gives "add an export".
func (w *Work) headline() string {
	if match := courtesy().FindStringSubmatch(w.Text); match != nil && w.Basis == Asked {
		return phrase(markdown.Join("; ", match[1], strings.TrimSpace(match[2])))
	}
	return phrase(w.Text)
}

var pasted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\s{2,}|\t|[-=+*_]{3}|[+-]\s{3}|[$%❯➜>⎿│┌└●✗✘×✕{}<]|\[[^\]]*\]|@@|diff --git|/[a-z][\w:-]*(\s|$)` +
		`|\d{4}[-/]\d\d[-/]\d\d[T ]\d|\d\d:\d\d:\d\d|\S+\.\w+[:(]\d+[:,]|at \S+ ?\(|goroutine \d|Traceback |npm (ERR|WARN|error)` +
		`|(FAIL|PASS|FAILED|ERROR|WARN|WARNING|INFO|DEBUG|FATAL)\b|(Uncaught |Unhandled )?[\w.]*(Error|Exception)\b[^:]{0,20}:` +
		`|(?i:error|fatal|panic|warning|bash|zsh|sh|make)(\[\w+\])?:|exit (status|code) \d|unknown (command|flag|option)\b` +
		`|Operation stopped by hook|(High|Medium|Low) Severity$|https?://\S+$` +
		`|[~/]\S* .{0,60}[❯➜$%] |curl ['"-]|(.*\s=\s){2})`)
})

var attachment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[(Image|Pasted text)[^\]\n]*\] ?`)
})

// leadingProse returns what the person wrote themselves: the line that opens the
// prompt or, after a paste, the one that closes it.
func leadingProse(prompt string) string {
	all := strings.Split(strings.TrimSpace(attachment().ReplaceAllString(prompt, "")), "\n")
	var prose []string
	fenced, opens, closes := false, false, false
	for i, line := range all {
		line = strings.TrimRight(line, " \r")
		switch {
		case strings.HasPrefix(strings.TrimSpace(line), "```"):
			fenced = !fenced
		case fenced || line == "" || pasted().MatchString(line) || !mostlyLetters(line):
		default:
			prose = append(prose, strings.TrimLeft(line, "#-* "))
			opens = opens || i == 0 || i <= 2 && strings.HasSuffix(all[0], " Severity")
			closes = i > 0 && i == len(all)-1 && (strings.TrimSpace(all[i-1]) == "" || strings.HasPrefix(all[i-1], "```"))
		}
	}
	switch {
	case opens && len(prose) > 1 && gradeOf(prose[0]) < question:
		// "Implement the following plan:" only introduces what is meant.
		return strings.TrimRight(prose[0], ":.") + ": " + strings.TrimPrefix(prose[1], "Plan: ")
	case opens:
		return strings.TrimRight(prose[0], ":： ")
	case closes:
		return prose[len(prose)-1]
	default:
		return ""
	}
}

func mostlyLetters(line string) bool {
	letters, others := 0, 0
	for _, r := range line {
		if unicode.IsLetter(r) || unicode.IsMark(r) {
			letters++
		} else if !unicode.IsSpace(r) {
			others++
		}
	}
	return letters > 2*others
}

func gradeOf(text string) grade {
	all := words(text)
	common, specific := 0, 0
	for _, word := range all {
		switch {
		case vocabulary().filler[word] || !strings.ContainsFunc(word, unicode.IsLetter) || len(word) == 1:
		case vocabulary().common[word]:
			common++
		case strings.ContainsFunc(word, lex.Unspaced):
			specific += len([]rune(vocabulary().unspacedFiller.Replace(word))) / 2
		default:
			specific++
		}
	}
	switch {
	case common+specific < 2:
		return filler
	case specific == 0 || isChore(all) || len(all) < 3 && common == 0 && !strings.ContainsFunc(text, lex.Unspaced):
		return vague
	case asks(text, all):
		return question
	default:
		return request
	}
}

// isChore reports whether a prompt is about putting work away, as "commit with the samples" is.
func isChore(all []string) bool {
	first := slices.IndexFunc(all, func(word string) bool { return word == "commit" || !vocabulary().filler[word] })
	return slices.Contains([]string{"commit", "rebase", "git"}, all[first]) &&
		!slices.Contains(all[:first], "the") && !slices.Contains(all[first:], "then")
}

// asks tells "why is it slow?" from "can you add an export?".
func asks(text string, all []string) bool {
	for len(all) > 1 && slices.Contains([]string{"ok", "okay", "and", "but", "so", "hmm", "ah", "oh", "yes", "no", "also", "now"}, all[0]) {
		all = all[1:]
	}
	if len(all) > 2 && slices.Contains([]string{"can", "could", "would", "will"}, all[0]) && (all[1] == "you" || all[1] == "we") {
		return slices.Contains([]string{"explain", "tell", "show", "give", "summarize", "summarise", "double"}, all[2])
	}
	return strings.HasSuffix(text, "?") || strings.HasSuffix(text, "？") ||
		slices.Contains([]string{"what", "what's", "why", "how", "where", "which", "who", "is", "are", "does", "did", "question", "explain"}, all[0])
}

// clipSentences keeps whole sentences where one fits.
func clipSentences(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) <= limit {
		return string(runes)
	}
	for i := limit - 1; i > limit/3; i-- {
		if strings.ContainsRune("。！？", runes[i]) || strings.ContainsRune(".?!", runes[i]) && runes[i+1] == ' ' && runes[i-2] != '.' {
			return strings.TrimSuffix(string(runes[:i+1]), ".")
		}
	}
	return markdown.Clip(string(runes), limit)
}
