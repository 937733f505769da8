package lex

import (
	"iter"
	"math/bits"
	"strings"
)

// Occurrences yields, in order, where any of up to 64 needles occurs, and
// which. A needle of two bytes, the least, is not found at the very end.
func Occurrences(source string, needles ...string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		// A search for each would read the source twenty times. This samples three
		// bytes at a time, as far apart as will miss no needle, and has a bit for
		// each needle that a byte could be the first, second or third of such a sample in.
		stride := len(source)
		for _, needle := range needles {
			stride = min(stride, max(1, len(needle)-2))
		}
		var could [3][256]uint64
		for i, needle := range needles {
			for place := range could {
				for _, c := range []byte(needle[place:min(len(needle), place+stride)]) {
					could[place][c] |= 1 << i
				}
			}
			for c := 0; len(needle) == 2 && c < 256; c++ {
				could[2][c] |= 1 << i
			}
		}
		for at := 0; at+2 < len(source); at += stride {
			likely := could[0][source[at]] & could[1][source[at+1]] & could[2][source[at+2]]
			if likely == 0 {
				continue
			}
			for start := max(0, at-stride+1); start <= at; start++ {
				for rest := likely; rest != 0; rest &= rest - 1 {
					if needle := needles[bits.TrailingZeros64(rest)]; strings.HasPrefix(source[start:], needle) && !yield(start, needle) {
						return
					}
				}
			}
		}
	}
}

// IsWordByte reports whether a byte can be part of a name in source code.
func IsWordByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80
}

// LastWord is the name or keyword that source code ends in, if any.
func LastWord(source string) string {
	start := len(source)
	for start > 0 && (IsWordByte(source[start-1]) || source[start-1] == '$') {
		start--
	}
	return source[start:]
}
