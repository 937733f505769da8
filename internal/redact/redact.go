// Package redact removes secrets from text before it is stored, and personal
// details from text that leaves its project. Redact first and clip afterwards:
// half a token is no longer recognised.
package redact

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Mask stands where a secret was.
const Mask = "[REDACTED]"

// maxPasses bounds the search for a fixed point; real text needs two.
const maxPasses = 8

// String replaces each secret in text with Mask and keeps all else, but for a
// terminal's escape sequences. Applying it to its own result changes nothing.
func String(text string) string {
	text = lex.WithoutEscapes(text) // a colour's code would run into the token that it precedes
	// A mask can change how the text around it reads, so go on until it rests.
	for range maxPasses {
		masked := pass(text)
		if masked == text {
			break
		}
		text = masked
	}
	return text
}

// span is a stretch of text to mask. The zero span is none.
type span struct{ start, end int }

func (s span) found() bool { return s.end > s.start }

// pass walks the words of text once and asks each rule about each.
func pass(text string) string {
	var out strings.Builder
	var flags string // the password flags of the program that the current command runs
	copied := 0
	for i := 0; i < len(text); {
		if c := text[i]; !isWord(c) {
			switch {
			case c == '\n' && (i == 0 || text[i-1] != '\\'), c == ';', c == '|':
				flags = ""
			case c == '\\' && i+1 < len(text) && oneOf(text[i+1], "nrt"):
				i++ // an escaped line break is no part of the next word
			}
			i++
			continue
		}
		word := span{i, skip(text, i, isWord)}
		if f := passwordFlags(text[word.start:word.end]); f != "" {
			flags = f
		}
		secret := secretAt(text, word, flags)
		if !secret.found() || text[secret.start:secret.end] == Mask {
			i = word.end
			continue
		}
		out.WriteString(text[copied:secret.start])
		out.WriteString(Mask)
		copied, i = secret.end, secret.end
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// secretAt finds the secret that a word is, or announces.
func secretAt(text string, word span, flags string) span {
	if s := privateKey(text, word); s.found() {
		return s
	}
	if s := urlSecret(text, word); s.found() {
		return s
	}
	if s := token(text, word); s.found() {
		return s
	}
	s := argument(text, word, flags)
	if !s.found() {
		s = namedValue(text, word)
	}
	if s.end-s.start > maxValue/2 { // it may go on past what was judged
		for s.end < len(text) && text[s.end] > ' ' && !endsValue(text, s.end, shellEnds) {
			s.end++
		}
	}
	return s
}

func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' || c == '-' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// skip returns the first index from i on whose byte does not match.
func skip(text string, i int, match func(byte) bool) int {
	for i < len(text) && match(text[i]) {
		i++
	}
	return i
}

// ahead returns at most limit bytes from i on. Rules look ahead through it, so
// that their cost stays linear.
func ahead(text string, i, limit int) string { return text[i:min(len(text), i+limit)] }

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}
