package lex

import (
	"iter"
	"math/bits"
	"strings"
)

// Occurrences yields, in order, where any of up to 64 needles occurs, and which. Each is two
// bytes or more, and a short one is not found at the very end.
func Occurrences(source string, needles ...string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		// A search for each would read the source twenty times. This reads it once,
		// with a bit for each needle that a byte could be the first, second or third of.
		var first, second, third [256]uint64
		for i, needle := range needles {
			first[needle[0]] |= 1 << i
			second[needle[1]] |= 1 << i
			if len(needle) > 2 {
				third[needle[2]] |= 1 << i
				continue
			}
			for c := range third {
				third[c] |= 1 << i
			}
		}
		for at := 0; len(needles) > 0 && at+2 < len(source); at++ {
			for likely := first[source[at]] & second[source[at+1]] & third[source[at+2]]; likely != 0; likely &= likely - 1 {
				if needle := needles[bits.TrailingZeros64(likely)]; strings.HasPrefix(source[at:], needle) && !yield(at, needle) {
					return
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
