package lex

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

func TestOccurrencesAgreeWithAPlainSearch(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		needles := rapid.SliceOfN(rapid.StringMatching("[ab]{2,7}"), 0, 3).Draw(t, "needles")
		source := strings.Join(rapid.SliceOf(rapid.SampledFrom(append([]string{"a", "b", "é"}, needles...))).Draw(t, "source"), "")
		var got, want []int
		for at := range Occurrences(source, needles...) {
			got = append(got, at)
		}
		for at := range len(source) {
			for _, needle := range needles {
				if strings.HasPrefix(source[at:], needle) && at+2 < len(source) {
					want = append(want, at)
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
