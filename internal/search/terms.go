package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// maxWordSize leaves out encoded blobs, but not a SHA-1.
const maxWordSize = 64

type letter uint8

const (
	separator letter = iota
	lower
	upper
	unspaced // of a script that does not mark where words end
)

func letterOf(r rune) letter {
	switch {
	case 'a' <= r && r <= 'z' || '0' <= r && r <= '9':
		return lower
	case 'A' <= r && r <= 'Z':
		return upper
	case r < utf8.RuneSelf:
		return separator
	case r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unspaced
	case unicode.IsUpper(r):
		return upper
	case unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r):
		return lower
	}
	return separator
}

// eachWord visits the byte ranges that are indexed: words, the humps of a
// camelCase word besides the word itself, and in unspaced scripts each
// character and each pair of neighbours.
func eachWord(text string, visit func(start, end int)) {
	word, hump, previous, last := 0, 0, 0, separator
	endHump := func(end int) {
		if end-hump <= maxWordSize {
			visit(hump, end)
		}
		hump = end
	}
	finish := func(end int) {
		if last != lower && last != upper || end-word > maxWordSize {
			return
		}
		if visit(word, end); hump > word {
			visit(hump, end)
		}
	}
	for i, r := range text {
		now := letterOf(r)
		switch {
		case now == separator:
			finish(i)
		case now == unspaced:
			finish(i)
			end := i + utf8.RuneLen(r)
			if last == unspaced {
				visit(previous, end)
			}
			visit(i, end)
		case last == separator || last == unspaced:
			word, hump = i, i
		case now == upper && last == lower:
			endHump(i)
		case now == lower && last == upper && previous > hump && r > '9' && r != 's':
			endHump(previous) // HTTPServer, but not IDs
		}
		previous, last = i, now
	}
	finish(len(text))
}

// termOf reduces a word to what its spellings share: no case, no accents on
// Latin letters, no English ending.
func termOf(word string) string {
	term := fold(word)
	if len(term) < 4 || strings.ContainsFunc(term, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return term
	}
	env := snowballstem.NewEnv(term)
	english.Stem(env)
	return env.Current()
}

func fold(word string) string {
	if norm.NFKD.IsNormalString(word) && !strings.ContainsFunc(word, isAccent) {
		return strings.ToLower(word)
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if isAccent(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(word)))
}

func isAccent(r rune) bool { return 0x300 <= r && r <= 0x36f }
