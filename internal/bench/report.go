package main

import (
	"fmt"
	"io"
	"time"
)

// figure is a measurement with its unit.
type figure struct {
	value float64
	unit  string
}

func (f figure) String() string {
	if f.value >= 100 {
		return fmt.Sprintf("%.0f %s", f.value, f.unit)
	}
	return fmt.Sprintf("%.3g %s", f.value, f.unit)
}

func millis(d time.Duration) figure { return figure{d.Seconds() * 1000, "ms"} }
func megabytes(n int64) figure      { return figure{float64(n) / 1e6, "MB"} }

// report prints each budget as it is measured, and keeps the score.
type report struct {
	out                          io.Writer
	met, missed, skipped, failed int
}

func (r *report) line(what string, ours figure, against, budget string, met bool) {
	verdict := "met"
	if met {
		r.met++
	} else {
		verdict = "MISSED"
		r.missed++
	}
	fmt.Fprintf(r.out, "  %-46s %10s  %-44s %-18s %s\n", what, ours, against, budget, verdict)
}

// ratio holds ours to at most limit times the baseline.
func (r *report) ratio(what string, ours figure, name string, baseline figure, limit float64) {
	ratio := ours.value / baseline.value
	r.line(what, ours, fmt.Sprintf("%.3gx %s (%s)", ratio, name, baseline), fmt.Sprintf("at most %gx", limit), ratio <= limit)
}

func (r *report) atMost(what string, ours figure, limit float64) {
	r.line(what, ours, "", "at most "+figure{limit, ours.unit}.String(), ours.value <= limit)
}

func (r *report) atLeast(what string, ours figure, limit float64) {
	r.line(what, ours, "", "at least "+figure{limit, ours.unit}.String(), ours.value >= limit)
}

// note prints a figure that has no budget.
func (r *report) note(what string, ours figure) { fmt.Fprintf(r.out, "  %-46s %10s\n", what, ours) }

func (r *report) skip(why string) {
	r.skipped++
	fmt.Fprintln(r.out, "  skipped:", why)
}

func (r *report) fail(err error) {
	r.failed++
	fmt.Fprintln(r.out, "  FAILED:", err)
}

func (r *report) conclude() error {
	fmt.Fprintf(r.out, "\n%d met, %d missed, %d skipped, %d failed\n", r.met, r.missed, r.skipped, r.failed)
	if r.missed+r.failed > 0 {
		return fmt.Errorf("not every budget holds")
	}
	return nil
}
