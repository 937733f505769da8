package lang

import (
	"math/bits"
	"strings"
)

// offsets lists, in order, where any of up to 32 needles occurs. Each is two
// bytes or more, and a short one is not found at the very end.
func offsets(source string, needles []string) (found []int) {
	if len(needles) == 0 {
		return nil
	}
	// A search for each would read the source twenty times. This reads it once,
	// with a bit for each needle that a byte could be the first, second or third of.
	var first, second, third [256]uint32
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
	for at := 0; at+2 < len(source); at++ {
		for likely := first[source[at]] & second[source[at+1]] & third[source[at+2]]; likely != 0; likely &= likely - 1 {
			if strings.HasPrefix(source[at:], needles[bits.TrailingZeros32(likely)]) {
				found = append(found, at)
			}
		}
	}
	return found
}
