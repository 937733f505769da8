package brief

import (
	"unicode/utf8"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Tokens is an upper estimate of what text costs a model. Vocabularies split
// where letters meet digits, capitals or signs, hold a few letters to a token,
// and take other scripts nearly byte by byte.
func Tokens(text string) int {
	tokens, run, last := 0, 0, ' '
	for _, r := range text {
		switch {
		case r >= utf8.RuneSelf:
			tokens += utf8.RuneLen(r) - 1
		case isLower(r):
			if run++; !isLower(last) && !isUpper(last) || run > lettersPerToken {
				tokens, run = tokens+1, 1
			}
		case isUpper(r):
			if run += 2; !isUpper(last) || run > lettersPerToken {
				tokens, run = tokens+1, 1
			}
		case isDigit(r):
			if run++; !isDigit(last) || run > digitsPerToken {
				tokens, run = tokens+1, 1
			}
			if last == ' ' {
				tokens++ // a space joins a word, but not a number
			}
		case r != ' ' || last == ' ':
			tokens++
		}
		last = r
	}
	return tokens
}

const (
	lettersPerToken = 5
	digitsPerToken  = 3
)

func isLower(r rune) bool { return 'a' <= r && r <= 'z' }
func isUpper(r rune) bool { return 'A' <= r && r <= 'Z' }
func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// clip shortens one line to about so many tokens, whatever its script.
func clip(text string, tokens int) string {
	text = markdown.Clip(text, lettersPerToken*tokens)
	for limit := utf8.RuneCountInString(text); Tokens(text) > tokens; {
		limit = limit * 9 / 10
		text = markdown.Clip(text, limit)
	}
	return text
}
