package obsidian

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// variables are what a daily note's template may ask for.
type variables struct {
	Date string `json:"dateFormat"`
	Time string `json:"timeFormat"`

	now        time.Time
	title      string
	noteFormat string
}

var (
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\{\{\s*(date|time|title|yesterday|tomorrow)\s*(?:([+-]\d{1,6})([yqmwdhs]))?\s*(?::(.*?))?\}\}`)
	})
	// Of the Templater plugin's JavaScript, only the calls that are plain dates.
	templaterCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<%\s*tp\.(?:file\.(title)|(?:date\.(now|yesterday|tomorrow)|file\.(creation_date))` +
			`\(\s*(?:(?:"([^"]*)"|'([^']*)')\s*(?:,\s*([+-]?\d{1,6})\s*(?:,\s*tp\.file\.title\s*,\s*["'][^"']*["']\s*)?)?)?\))\s*%>`)
	})
)

// expand fills in a template. What it does not know stays, as in Obsidian.
func (v variables) expand(template string) string {
	template = placeholder().ReplaceAllStringFunc(template, func(match string) string {
		m := placeholder().FindStringSubmatch(match)
		name, format := strings.ToLower(m[1]), v.noteFormat
		switch name {
		case "title":
			return v.title
		case "date":
			format = v.Date
		case "time":
			format = v.Time
		}
		return Moment(cmp.Or(strings.TrimSpace(m[4]), format), shift(v.named(name), m[2], m[3]))
	})
	return templaterCall().ReplaceAllStringFunc(template, func(match string) string {
		m := templaterCall().FindStringSubmatch(match)
		format := defaultFormat
		switch {
		case m[1] != "":
			return v.title
		case m[3] != "":
			format += " HH:mm"
		}
		return Moment(cmp.Or(m[4], m[5], format), shift(v.named(m[2]), m[6], "d"))
	})
}

func (v variables) named(day string) time.Time {
	return v.now.AddDate(0, 0, map[string]int{"yesterday": -1, "tomorrow": 1}[day])
}

func shift(t time.Time, amount, unit string) time.Time {
	n, _ := strconv.Atoi(amount) // absent means no shift
	if unit != "M" {             // to Moment, M is months and m is minutes
		unit = strings.ToLower(unit)
	}
	switch unit {
	case "y":
		return addMonths(t, 12*n)
	case "q":
		return addMonths(t, 3*n)
	case "M":
		return addMonths(t, n)
	case "w":
		return t.AddDate(0, 0, 7*n)
	case "d":
		return t.AddDate(0, 0, n)
	}
	return t.Add(time.Duration(n) * map[string]time.Duration{"h": time.Hour, "m": time.Minute, "s": time.Second}[unit])
}

// addMonths stops at the end of a shorter month, where AddDate would run over.
func addMonths(t time.Time, n int) time.Time {
	shifted := t.AddDate(0, n, 0)
	if shifted.Day() != t.Day() {
		return shifted.AddDate(0, 0, -shifted.Day())
	}
	return shifted
}
