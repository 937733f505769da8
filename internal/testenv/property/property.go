// Package property runs property tests from a fixed seed, so that a commit
// passes or fails the same way each time. RAPID_SEED=0 explores other cases.
package property

import (
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"
)

func init() {
	if _, chosen := os.LookupEnv("RAPID_SEED"); !chosen {
		_ = flag.Set("rapid.seed", "1") // rapid has defined the flag, and -rapid.seed still overrides it
	}
}

// Check is rapid.Check from that seed.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, holds)
}
