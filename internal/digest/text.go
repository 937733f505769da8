package digest

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// plain puts borrowed text in the house style: no emoji and no em-dashes.
func plain(text string) string {
	text = strings.Map(func(r rune) rune {
		if r >= 0x1f000 && r <= 0x1faff || r >= 0x2300 && r <= 0x2bff && unicode.Is(unicode.So, r) && r != '⌘' || r == 0xfe0f || r == 0x200d {
			return -1
		}
		return r
	}, text)
	return strings.Trim(markdown.OneLine(undashed(text)), ", ")
}

func undashed(text string) string {
	for _, dash := range []string{" — ", "——", "—"} {
		text = strings.ReplaceAll(text, dash, ", ")
	}
	return text
}

var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(`[^`]*`)" + `|!?\[([^\]]*)\]\([^)]*\)|\*\*([^*]+)\*\*`)
})

// unlinked keeps the words of a Markdown line, without link targets or bold.
func unlinked(text string) string { return markup().ReplaceAllString(text, "$1$2$3") }
