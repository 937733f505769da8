package markdown

import (
	"strings"
	"time"
)

// ParseDay reads the date that a value or a file's name starts with, written
// year first or with the month's name, as its midnight in UTC. An order such as
// 01/02/2026 is not guessed at.
func ParseDay(value string) (day time.Time, ok bool) {
	words := strings.Fields(strings.ReplaceAll(value, ",", " "))
	if len(words) == 0 {
		return day, false
	}
	first, _, _ := strings.Cut(words[0], "T")
	// These have a fixed width, so anything may follow. 00010203 is a number.
	for _, layout := range []string{time.DateOnly, "2006/01/02", "2006.01.02", "20060102"} {
		if day, err := time.Parse(layout, first[:min(len(first), len(layout))]); err == nil && day.Year() > 1990 {
			return day, true
		}
	}
	three := strings.Join(words[:min(3, len(words))], " ")
	for _, try := range [][2]string{
		{"2006-1-2", first}, {"2006/1/2", first}, {"2006.1.2", first}, {"2-Jan-2006", first},
		{"January 2 2006", three}, {"Jan 2 2006", three}, {"2 January 2006", three}, {"2 Jan 2006", three},
	} {
		if day, err := time.Parse(try[0], try[1]); err == nil {
			return day, true
		}
	}
	return day, false
}
