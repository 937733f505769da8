package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// OneLine joins a text into one line of valid UTF-8 with single spaces, and
// drops control characters and those that hide or reorder text.
func OneLine(text string) string {
	return strings.Join(strings.Fields(printable(text)), " ")
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		const tags, tagsEnd = 0xe0000, 0xe007f // an invisible copy of ASCII
		hidden := unicode.IsControl(r) && !unicode.IsSpace(r) || r == 0xfeff || r == 0x200b ||
			r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069 || r >= tags && r <= tagsEnd
		if hidden {
			return -1
		}
		return r
	}, lex.WithoutEscapes(text))
}

// Clip makes one line of at most limit characters. A longer text is cut,
// between words where it can be, and ends in "…". Clip first, then escape.
func Clip(text string, limit int) string {
	text = OneLine(text)
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	if limit <= 0 {
		return ""
	}
	kept := firstRunes(text, limit-1)
	if space := strings.LastIndexByte(text[:len(kept)+1], ' '); space > len(kept)/2 {
		kept = kept[:space]
	}
	return strings.TrimRight(kept, " ,;:") + "…"
}

func firstRunes(text string, n int) string {
	for at := range text {
		if n--; n < 0 {
			return text[:at]
		}
	}
	return text
}

// maxName keeps a name and its decorations under the 255 bytes of file systems.
const maxName = 120

func clipBytes(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// Slug makes a lower-case name of letters and digits in any script, joined by
// hyphens, of at most 60 characters. It is "" if the text holds none.
func Slug(text string) string {
	words := strings.FieldsFunc(strings.ToLower(norm.NFC.String(text)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && (!unicode.IsMark(r) || unicode.Is(unicode.Variation_Selector, r))
	})
	whole := strings.Join(words, "-")
	slug := clipBytes(firstRunes(whole, 60), maxName)
	if len(slug) < len(whole) {
		if hyphen := strings.LastIndexByte(whole[:len(slug)+1], '-'); hyphen > len(slug)/2 {
			slug = slug[:hyphen]
		}
	}
	return strings.TrimRight(slug, "-")
}

// FileName keeps a title's case and spaces, and drops what a file system or an
// Obsidian link cannot hold. It adds no extension, and never returns "".
func FileName(title string) string {
	name := OneLine(strings.Map(func(r rune) rune {
		if strings.ContainsRune("/\\:*?\"<>|#^[]%`", r) {
			return ' '
		}
		return r
	}, norm.NFC.String(title)))
	if name = strings.Trim(clipBytes(name, maxName), ". "); name == "" {
		return "untitled"
	}
	return name
}
