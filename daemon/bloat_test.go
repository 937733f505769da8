package daemon

import (
	"errors"
	"testing"
	"time"
)

func TestOnlyALargeJobsLeftoversAreWorthAReplacement(t *testing.T) {
	const mb = 1_000_000
	for _, c := range []struct {
		name           string
		resident, peak int64
		recent, want   bool
	}{
		{"after a large job", 27 * mb, 563 * mb, false, true},
		{"all given back", 12 * mb, 563 * mb, false, false},
		{"holding what it needs", 25 * mb, 60 * mb, false, false},
		{"bloated by its own start", 27 * mb, 563 * mb, true, false},
	} {
		if got := worthReplacing(c.resident, c.peak, c.recent); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestABloatedDaemonStopsOnlyAtRest(t *testing.T) {
	stopped := false
	d := &daemon{
		Options: Options{Now: time.Now, Bloated: func(time.Duration) bool { return true }},
		stop:    func() { stopped = true }, tidy: time.NewTimer(time.Hour),
	}
	d.tidied.Store(true)
	d.work(func() {
		if err := d.stopIfBloated(); err != nil || stopped {
			t.Errorf("stopped during a request: %v", err)
		}
	})
	if err := d.stopIfBloated(); err != nil || stopped {
		t.Errorf("stopped before memory was given back: %v", err)
	}
	d.tidied.Store(true)
	if err := d.stopIfBloated(); !errors.Is(err, ErrOutdated) || !stopped {
		t.Errorf("at rest: stopped %v, with %v", stopped, err)
	}
}
