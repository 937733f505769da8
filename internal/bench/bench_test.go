package main

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"
)

func TestAMissedBudgetFailsTheRun(t *testing.T) {
	var out strings.Builder
	r := report{out: &out}
	r.ratio("fast", figure{3, "ms"}, "peer", figure{1, "ms"}, 3)
	r.skip("no peer")
	if err := r.conclude(); err != nil {
		t.Fatalf("a met and a skipped budget gave %v", err)
	}
	r.ratio("slow", figure{3.1, "ms"}, "peer", figure{1, "ms"}, 3)
	r.atLeast("rate", figure{19, "MB/s"}, 20)
	r.atMost("size", figure{91, "MB"}, 90)
	if r.conclude() == nil || !strings.Contains(out.String(), "1 met, 3 missed, 1 skipped") {
		t.Fatalf("the misses did not count:\n%s", &out)
	}
}

func TestAFailureEndsOnlyItsBenchmark(t *testing.T) {
	cause := errors.New("no space")
	if err := attempt(func() { check(cause); t.Error("went on") }); !errors.Is(err, cause) {
		t.Fatalf("got %v", err)
	}
}

func TestACopyHasItsOwnRootDaysAndIDs(t *testing.T) {
	sample := `{"cwd":"/old/sub","uuid":"a","timestamp":"2020-02-28T10:00:00Z"}{"cwd":"/old","timestamp":"2020-03-01T10:00:00Z"}`
	want := `{"cwd":"/new/sub","uuid":"7a","timestamp":"2030-01-01T10:00:00Z"}{"cwd":"/new","timestamp":"2030-01-03T10:00:00Z"}`
	moved := moveTo([]byte(sample), "/new", time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	if got := bytes.Join(splitAtIDs(moved), []byte("7")); string(got) != want {
		t.Fatalf("got %s", got)
	}
}
