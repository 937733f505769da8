package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// date is a day or a moment as someone spelt it.
type date struct {
	at      time.Time // in the zone that it names, else the local one
	text    string    // all that was searched
	start   int
	end     int
	parts   []part // in the order of the text
	numeric bool   // day and month are told apart by size alone
}

// part is one field of a date, named as in spellings.
type part struct {
	name       string
	start, end int
}

var errNoDate = errors.New("no date")

// spellings is compiled only for a date that is not plain YYYY-MM-DD.
var spellings = sync.OnceValue(func() *regexp.Regexp {
	const (
		month   = `(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?`
		weekday = `(?P<weekday>(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)\b`
		day     = `(?P<day>\d\d?)(?P<ordinal>st|nd|rd|th)?`
		gap     = `[\s\x{a0}\x{202f}]`
		clock   = `(?:(?:T|,?` + gap + `+(?:at )?|-)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?` +
			`(?:` + gap + `?(?P<half>[ap]m)\b)?(?: ?(?P<zone>(?:utc|gmt)(?:[+-]\d\d?(?::?\d\d)?)?|z|[+-]\d\d:?\d\d)\b)?)?`
	)
	return regexp.MustCompile(`(?i)(?:\b` + weekday + `\.?,? )?(?:` + strings.Join([]string{
		`(?P<year>\d{4})(?:[-/.‐‑–]| ?年 ?)(?P<month>\d\d?)(?:[-/.‐‑–]| ?月 ?)(?P<day>\d\d?)日?`,
		`(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)`,
		`(?P<year>\d{4})[- ]` + month + `[- ]` + day,
		day + `(?:\.?` + gap + `*(?:of )?|[-/])` + month + `(?:,?` + gap + `*|[-/])(?P<year>\d{4})`,
		`(?P<day>\d\d?)-` + month + `-(?P<year>\d\d)`,
		month + gap + `*` + day + `(?:,` + gap + `*|` + gap + `+)(?P<year>\d{4})`,
		`(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})`,
		`(?P<first>\d\d?)[-/](?P<other>\d\d?)[-/](?P<year>\d{4})`,
	}, "|") + `)` + clock + `(?:,? \(?` + weekday + `)?`)
})

// findDate reads the first date in a text.
func findDate(text string, local *time.Location) (date, error) {
	d, found := plainDate(text)
	if !found {
		if !strings.ContainsAny(text, "0123456789") {
			return d, errNoDate
		}
		match := spellings().FindStringSubmatchIndex(text)
		if match == nil || digitAt(text, match[0]-1) || digitAt(text, match[1]) {
			return d, errNoDate
		}
		d = date{text: text, start: match[0], end: match[1]}
		for i, name := range spellings().SubexpNames() {
			if name != "" && match[2*i] >= 0 {
				d.parts = append(d.parts, part{name, match[2*i], match[2*i+1]})
			}
		}
	}
	err := d.resolve(local)
	return d, err
}

// plainDate finds YYYY-MM-DD with only markup around it, or a title after it.
func plainDate(text string) (date, bool) {
	start := len(text) - len(strings.TrimLeft(text, markup))
	end := min(start+len(time.DateOnly), len(text))
	rest := strings.TrimLeft(text[end:], markup)
	if _, err := time.Parse(time.DateOnly, text[start:end]); err != nil || rest != "" && !strings.HasPrefix(rest, ":") && !strings.HasPrefix(rest, "—") {
		return date{}, false
	}
	return date{text: text, start: start, end: end, parts: []part{{"year", start, start + 4}, {"month", start + 5, start + 7}, {"day", start + 8, end}}}, true
}

func digitAt(text string, i int) bool {
	return i >= 0 && i < len(text) && text[i] >= '0' && text[i] <= '9'
}

func (d *date) String() string { return d.text[d.start:d.end] }

func (d *date) field(name string) string {
	if i := slices.IndexFunc(d.parts, func(p part) bool { return p.name == name }); i >= 0 {
		return d.text[d.parts[i].start:d.parts[i].end]
	}
	return ""
}

func (d *date) number(name string) int {
	n, _ := strconv.Atoi(d.field(name)) // a missing field is 0
	return n
}

func (d *date) resolve(local *time.Location) error {
	if first, other := d.number("first"), d.number("other"); d.field("first") != "" {
		if ambiguous(first, other) {
			return fmt.Errorf("%q can mean %s %d or %s %d; write it as YYYY-MM-DD", d, time.Month(first), other, time.Month(other), first)
		}
		names := map[string]string{"first": "month", "other": "day"}
		if first > 12 {
			names = map[string]string{"first": "day", "other": "month"}
		}
		for i, p := range d.parts {
			d.parts[i].name = cmp.Or(names[p.name], p.name)
		}
		d.numeric = true
	}
	year, month, hour := d.number("year"), time.Month(d.number("month")), d.number("hour")
	if len(d.field("year")) == 2 {
		year += 2000
	}
	if name := d.field("name"); name != "" {
		named, _ := time.Parse("Jan", name[:3]) // the pattern admits only months
		month = named.Month()
	}
	switch half := strings.ToLower(d.field("half")); {
	case d.field("hour") == "":
		hour = 12 // in some zones a day's midnight does not exist
	case half == "am":
		hour %= 12
	case half == "pm":
		hour = hour%12 + 12
	}
	d.at = time.Date(year, month, d.number("day"), hour, d.number("minute"), d.number("second"), 0, zoneOf(d.field("zone"), local))
	if d.at.Month() != month || d.at.Day() != d.number("day") {
		return fmt.Errorf("%q is not a date in the calendar", d)
	}
	return nil
}

func ambiguous(a, b int) bool { return a != b && min(a, b) >= 1 && max(a, b) <= 12 }

// zoneOf reads "Z", "UTC", "GMT+2" or "-04:00".
func zoneOf(name string, local *time.Location) *time.Location {
	if name == "" {
		return local
	}
	offset := strings.ReplaceAll(strings.TrimLeft(strings.ToUpper(name), "UTCGMZ"), ":", "")
	n, _ := strconv.Atoi(offset) // none means UTC
	if len(offset) <= 3 {
		n *= 100
	}
	return time.FixedZone(name, n/100*3600+n%100*60)
}

// respell writes another moment the way this one was written.
func (d *date) respell(t time.Time) string {
	t = t.In(d.at.Location())
	// A day and month that could be taken for each other become YYYY-MM-DD.
	unclear := d.numeric && ambiguous(t.Day(), int(t.Month()))
	var out strings.Builder
	at := d.start
	for _, p := range d.parts {
		switch {
		case !unclear || p.name != "day" && p.name != "month" && p.name != "year":
			out.WriteString(d.text[at:p.start] + d.spell(p, t))
		case p.name == "year":
			out.WriteString(t.Format(time.DateOnly))
		case !digitAt(d.text, at-1):
			out.WriteString(d.text[at:p.start])
		}
		at = p.end
	}
	return out.String() + d.text[at:d.end]
}

func (d *date) spell(p part, t time.Time) string {
	old := d.text[p.start:p.end]
	pick := func(condition bool, then, otherwise string) string {
		if condition {
			return t.Format(then)
		}
		return t.Format(otherwise)
	}
	padded := len(d.field("day")) == 2 && len(d.field("month")) == 2 || strings.HasPrefix(old, "0")
	switch p.name {
	case "year":
		return pick(len(old) == 2, "06", "2006")
	case "month":
		return pick(padded, "01", "1")
	case "day":
		return pick(padded, "02", "2")
	case "name":
		return sameCase(old, pick(strings.EqualFold(old, d.at.Month().String()), "January", "Jan"))
	case "weekday":
		return sameCase(old, pick(len(old) > len("Thurs"), "Monday", "Mon"))
	case "ordinal":
		return cmp.Or(map[int]string{1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}[t.Day()], "th")
	case "hour":
		return pick(d.field("half") != "", "3", "15")
	case "minute":
		return t.Format("04")
	case "second":
		return t.Format("05")
	case "fraction":
		return strings.Repeat("0", len(old))
	case "half":
		return sameCase(old, t.Format("PM"))
	default:
		return old
	}
}

func sameCase(model, word string) string {
	switch model {
	case strings.ToLower(model):
		return strings.ToLower(word)
	case strings.ToUpper(model):
		return strings.ToUpper(word)
	default:
		return word
	}
}
