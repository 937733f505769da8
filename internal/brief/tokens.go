package brief

import (
	"unicode/utf8"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// How many characters one token is taken to hold.
const (
	wordStart = 5 // most short words are one token
	wordRest  = 3 // as are three digits
	jumble    = 2 // after a change of case or a digit, as in a hash
)

// Tokens is an upper estimate of what text costs a model. Vocabularies split
// where letters meet digits, capitals or signs, and take other scripts nearly
// byte by byte.
func Tokens(text string) int {
	tokens, room, last := 0, 0, ' '
	for _, r := range text {
		letter, afterLetter := isLower(r) || isUpper(r), isLower(last) || isUpper(last)
		switch {
		case r >= utf8.RuneSelf:
			tokens += utf8.RuneLen(r) - 1
		case r == ' ' && last != ' ': // it joins the next word
		case isDigit(r) && last == ' ': // but not a number
			tokens, room = tokens+2, wordRest
		case letter && !afterLetter && !isDigit(last):
			tokens, room = tokens+1, wordStart
		case isUpper(r) && room < wordStart-1, letter && isDigit(last):
			tokens, room = tokens+1, jumble
		case letter && room == 0, isDigit(r) && (room == 0 || !isDigit(last)):
			tokens, room = tokens+1, wordRest
		case !letter && !isDigit(r):
			tokens++
		}
		room, last = room-1, r
	}
	return tokens
}

func isLower(r rune) bool { return 'a' <= r && r <= 'z' }
func isUpper(r rune) bool { return 'A' <= r && r <= 'Z' }
func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// clip shortens one line to about so many tokens, whatever its script.
func clip(text string, tokens int) string {
	text = markdown.Clip(text, wordStart*tokens)
	for limit := utf8.RuneCountInString(text); Tokens(text) > tokens; {
		limit = limit * 9 / 10
		text = markdown.Clip(text, limit)
	}
	return text
}
