package tasks

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A phrase is text reduced for matching: its words in lower case, each with a
// space on both sides. In scripts that put no space between words, or join
// particles to them, every character is a word, so any run of them can match.
type phrase string

func phraseOf(text string) phrase {
	out := make([]rune, 1, len(text)+2)
	out[0] = ' '
	endWord := func() {
		if out[len(out)-1] != ' ' {
			out = append(out, ' ')
		}
	}
	for _, r := range norm.NFKC.String(text) {
		switch {
		case r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)):
			endWord()
			out = append(out, r, ' ')
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.Is(unicode.Mc, r):
			out = append(out, unicode.ToLower(r))
		case unicode.Is(unicode.So, r): // an emoji
			endWord()
			out = append(out, r, ' ')
		default:
			endWord()
		}
	}
	endWord()
	return phrase(out)
}

func (p phrase) words() []string { return strings.Fields(string(p)) }

// A vocabulary holds phrases by their first word.
type vocabulary map[string][]phrase

// vocabularyOf parses a comma-separated list.
func vocabularyOf(list string) vocabulary {
	v := vocabulary{}
	for entry := range strings.SplitSeq(list, ",") {
		if p := phraseOf(entry); p != " " {
			first := p.words()[0]
			v[first] = append(v[first], p)
		}
	}
	return v
}

// opens reports whether p starts with one of the phrases.
func (v vocabulary) opens(p phrase) bool {
	first, _, _ := strings.Cut(string(p[1:]), " ")
	return slices.ContainsFunc(v[first], func(entry phrase) bool { return strings.HasPrefix(string(p), string(entry)) })
}

// is reports whether p is exactly one of the phrases.
func (v vocabulary) is(p phrase) bool {
	first, _, _ := strings.Cut(string(p[1:]), " ")
	return slices.Contains(v[first], p)
}

// in reports whether one of the phrases occurs in p.
func (v vocabulary) in(p phrase) bool {
	for ; len(p) > 1; p = p[1+strings.IndexByte(string(p[1:]), ' '):] {
		if v.opens(p) {
			return true
		}
	}
	return false
}

// Keywords matches whole words and phrases, in any case and script.
type Keywords struct{ vocabulary }

// NewKeywords prepares keywords for matching.
func NewKeywords(keywords []string) Keywords {
	return Keywords{vocabularyOf(strings.Join(keywords, ","))}
}

// In reports whether text holds one of the keywords.
func (k Keywords) In(text string) bool { return k.in(phraseOf(text)) }
