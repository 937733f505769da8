package skills

import (
	"regexp"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/shell"
)

// maxQuoted bounds one piece of mined text, in characters.
const maxQuoted = 400

// quoter fits mined text into a file that may get published.
type quoter struct{ home string }

func (q quoter) general(text string) string { return redact.Generalise(text, q.home) }

func (q quoter) prose(text string) string {
	return markdown.Escape(markdown.Clip(q.general(text), maxQuoted))
}

func (q quoter) code(text string) string {
	return markdown.Code(markdown.Clip(q.general(text), maxQuoted))
}

// advise is prose, without the sentences that would offer a harmful command.
func (q quoter) advise(text string) string {
	var kept []string
	for _, sentence := range sentences().FindAllString(markdown.OneLine(text), -1) {
		if !offersHarm(sentence) {
			kept = append(kept, sentence)
		}
	}
	return markdown.Escape(markdown.Clip(q.general(strings.Join(kept, "")), 4*maxQuoted))
}

var sentences = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?:`[^`]*`|.)+?(?:\\. |$)") })

func offersHarm(sentence string) bool {
	for i, span := range strings.Split(sentence, "`") {
		// A single word is as likely a path or a name; "<name>" would read as a redirection.
		line := strings.NewReplacer("<", "", ">", "").Replace(span)
		if i%2 == 1 && (strings.Contains(line, " ") || line == "sudo") && shell.Worst(shell.Parse(line)) == shell.Harmful {
			return true
		}
	}
	return false
}

var (
	mention      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(^|[\\s\\pZ])(@[^\\s\\pZ`]*)") })
	substitution = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\*\$(\d|ARGUMENTS|\{)`) })
)

// inert disarms what an agent acts on while it loads a skill, in code as well as
// in prose: !`command`, a fence opened with !, @file, and $1 or $ARGUMENTS.
func inert(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "!`", "! `"), "`!", "` !")
	text = mention().ReplaceAllString(text, "$1'$2'") // to a shell, the same word
	return substitution().ReplaceAllStringFunc(text, func(found string) string {
		// Only one backslash escapes, and only an argument.
		if rest := strings.TrimLeft(found, `\`); rest != "${" {
			return `\` + rest
		}
		return "$ {"
	})
}
