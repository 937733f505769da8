package obsidian

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

var momentToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[[^\[]*\]|\\?(?:LTS|LT|L{1,4}|l{1,4}|[Hh]mm(?:ss)?|Mo|M{1,4}|Do|DDDo|D{1,4}|d{2,4}|do?|w[ow]?|W[oW]?|Qo?|` +
		`YYYY|YY?|gg(?:gg)?|GG(?:GG)?|[eEaAxX]|hh?|HH?|kk?|mm?|ss?|S{1,9}|ZZ?)`)
})

// Moment formats t as Moment.js does in its English locale.
func Moment(format string, t time.Time) string {
	return momentToken().ReplaceAllStringFunc(format, func(token string) string {
		switch token[0] {
		case '[':
			return token[1 : len(token)-1]
		case '\\':
			return token[1:]
		case 'S':
			return fmt.Sprintf("%09d", t.Nanosecond())[:len(token)]
		}
		if text, ok := momentText(token, t); ok {
			return text
		}
		return momentNumber(token, t)
	})
}

func momentText(token string, t time.Time) (string, bool) {
	if layout, ok := goLayouts()[token]; ok {
		return t.Format(layout), true
	}
	switch token {
	case "dd":
		return t.Format("Mon")[:2], true
	case "Hmm", "Hmmss":
		return strconv.Itoa(t.Hour()) + t.Format("0405")[:len(token)-1], true
	case "hmm", "hmmss":
		return t.Format("3") + t.Format("0405")[:len(token)-1], true
	case "X":
		return strconv.FormatInt(t.Unix(), 10), true
	case "x":
		return strconv.FormatInt(t.UnixMilli(), 10), true
	}
	return "", false
}

var goLayouts = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"YYYY": "2006", "YY": "06", "Y": "2006", "MMMM": "January", "MMM": "Jan", "dddd": "Monday", "ddd": "Mon",
		"DDDD": "002", "A": "PM", "a": "pm", "Z": "-07:00", "ZZ": "-0700", "LT": "3:04 PM", "LTS": "3:04:05 PM",
		"L": "01/02/2006", "LL": "January 2, 2006", "LLL": "January 2, 2006 3:04 PM", "LLLL": "Monday, January 2, 2006 3:04 PM",
		"l": "1/2/2006", "ll": "Jan 2, 2006", "lll": "Jan 2, 2006 3:04 PM", "llll": "Mon, Jan 2, 2006 3:04 PM",
	}
})

// momentNumber serves the tokens that come plain (D), padded (DD) or as an ordinal (Do).
func momentNumber(token string, t time.Time) string {
	isoYear, isoWeek := t.ISOWeek()
	// An English week starts on Sunday and belongs to the year of its Saturday.
	saturday := t.AddDate(0, 0, int(time.Saturday-t.Weekday()))
	n := map[byte]int{
		'M': int(t.Month()), 'D': t.Day(), 'd': int(t.Weekday()), 'e': int(t.Weekday()), 'E': (int(t.Weekday())+6)%7 + 1,
		'Q': (int(t.Month()) + 2) / 3, 'w': (saturday.YearDay() + 6) / 7, 'g': saturday.Year(), 'W': isoWeek, 'G': isoYear,
		'H': t.Hour(), 'h': (t.Hour()+11)%12 + 1, 'k': (t.Hour()+23)%24 + 1, 'm': t.Minute(), 's': t.Second(),
	}[token[0]]
	if strings.HasPrefix(token, "DDD") {
		n = t.YearDay()
	}
	switch {
	case strings.HasSuffix(token, "o"):
		return ordinal(n)
	case len(token) == 2:
		return fmt.Sprintf("%02d", n%100)
	}
	return strconv.Itoa(n)
}

func ordinal(n int) string {
	suffix := "th"
	if last := n % 10; n%100/10 != 1 && last >= 1 && last <= 3 {
		suffix = [...]string{"st", "nd", "rd"}[last-1]
	}
	return strconv.Itoa(n) + suffix
}
