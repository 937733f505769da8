package parallel

import (
	"slices"
	"strings"
	"testing"
)

func TestEachIndexIsVisitedOnce(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		visits := make([]int, n)
		if err := Each(t.Context(), n, 4, func(i int) { visits[i]++ }); err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("of %d: got %v, %v", n, visits, err)
		}
	}
}

func TestAPanicIsAnError(t *testing.T) {
	if err := Each(t.Context(), 8, 4, func(int) { panic("neap") }); err == nil || !strings.Contains(err.Error(), "neap") {
		t.Errorf("got %v", err)
	}
}
