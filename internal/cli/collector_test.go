package cli

import "testing"

func TestAHeapGrowsLessNearItsCeilingButNeverStops(t *testing.T) {
	p := pace{growth: 300, ceiling: 40 << 20}
	for live, want := range map[uint64]int{0: 300, 5: 300, 20: 100, 25: 60, 35: usualGrowth, 160: 20, 4000: leastGrowth} {
		if got := p.growthAt(live << 20); got != want {
			t.Errorf("with %d MB live: %d%%, want %d%%", live, got, want)
		}
	}
}
