package checkpoint

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// markup may stand around a label or its value.
const markup = " \t\u00a0*_`\"'[]"

// maxLine bounds the work on one line; a label stands near its start.
const maxLine = 1000

// claim is one "Last session" of a context file.
type claim struct {
	line   int
	value  string // what follows the label
	offset int    // of value in the file
	date   date
	err    error // why the value holds no date
}

// readClaims finds the "Last session" of the front matter and the first of the
// body. One that holds a date outranks an earlier one that holds none.
func readClaims(text string, local *time.Location) []claim {
	var front, body *claim
	underHeading := false
	for line := range markdown.Lines(text) {
		if line.Kind == markdown.Fenced || line.Kind == markdown.Comment || line.Blank() {
			continue
		}
		level, _ := markdown.Heading(line.Text)
		value, labelled := valueOf(line.Text, "session", "last")
		if !labelled && underHeading {
			if value, labelled = valueOf(line.Text, "date", ""); !labelled {
				value = strings.TrimLeft(line.Text, "#->"+markup)
			}
		} else if !labelled {
			continue
		}
		c := claim{line: line.Number, value: value, offset: line.Start + len(line.Text) - len(value)}
		c.value, _, _ = strings.Cut(c.value[:min(len(c.value), maxLine)], "|")
		c.date, c.err = findDate(c.value, local)
		underHeading = labelled && (level > 0 || underHeading || strings.Trim(value, markup) == "") && errors.Is(c.err, errNoDate) && line.Kind == markdown.Prose
		if !labelled && (errors.Is(c.err, errNoDate) || c.date.start > 0) {
			continue // under the heading, but prose
		}
		slot := &body
		if line.Kind == markdown.FrontMatter {
			slot = &front
		}
		if *slot == nil || errors.Is((*slot).err, errNoDate) && !errors.Is(c.err, errNoDate) {
			*slot = &c
		}
	}
	var claims []claim
	for _, c := range []*claim{front, body} {
		if c != nil {
			claims = append(claims, *c)
		}
	}
	return claims
}

// valueOf returns the rest of a line after a label such as "**Last session:**",
// "last_session:" or "| Last Session |". Prose that only uses the words has none.
func valueOf(line, noun, adjective string) (string, bool) {
	lower := []byte(line[:min(len(line), maxLine)])
	for i, c := range lower {
		if c >= 'A' && c <= 'Z' {
			lower[i] += 'a' - 'A' // byte by byte, so that offsets hold
		}
	}
	before, after, found := strings.Cut(string(lower), noun)
	for found {
		if lead, ok := strings.CutSuffix(strings.TrimRight(before, " _-\u00a0"), adjective); ok && opensField(lead) {
			if rest, ok := closesLabel(after); ok {
				return line[len(lower)-len(rest):], true
			}
		}
		var between string
		between, after, found = strings.Cut(after, noun)
		before += noun + between
	}
	return "", false
}

// opensField reports whether a label may follow: at a line's start, or after another field.
func opensField(lead string) bool {
	if strings.HasSuffix(lead, " **") {
		return true
	}
	lead = strings.TrimSuffix(strings.TrimSuffix(lead, "date of "), "date of the ")
	return !strings.ContainsFunc(lead[strings.LastIndexAny(lead, "|·•;—")+1:], unicode.IsLetter)
}

func closesLabel(after string) (rest string, ok bool) {
	for _, word := range []string{"date", "ended", "was", "on", "at"} {
		after = cutWord(after, word)
	}
	rest = strings.TrimLeft(after, markup)
	for _, separator := range []string{":", "：", "=", "|", "—", "–", "-", "("} {
		if value, ok := strings.CutPrefix(rest, separator); ok {
			return strings.TrimPrefix(strings.TrimLeft(value, markup+":"), "|"), true
		}
	}
	return rest, rest == "" || digitAt(rest, 0)
}

func cutWord(text, word string) string {
	rest, ok := strings.CutPrefix(strings.TrimLeft(text, " _-"), word)
	if ok && (rest == "" || !unicode.IsLetter(rune(rest[0]))) {
		return rest
	}
	return text
}

// said is the value as it is written, without markup.
func (c claim) said() string {
	return markdown.Clip(redact.String(strings.Trim(c.value, markup)), maxText)
}

// fault says why a claim that is meant as a date cannot be read. A placeholder has none.
func (c claim) fault() error {
	if !errors.Is(c.err, errNoDate) {
		return c.err
	}
	if strings.ContainsAny(c.value, "0123456789") {
		return fmt.Errorf("%q holds no whole date; write it as YYYY-MM-DD", c.said())
	}
	return nil
}

// governing picks the claim that the verdict rests on: one that cannot be
// read with certainty, else the oldest.
func governing(claims []claim) claim {
	if i := slices.IndexFunc(claims, func(c claim) bool { return c.err != nil && !errors.Is(c.err, errNoDate) }); i >= 0 {
		return claims[i]
	}
	best := claims[0]
	for _, c := range claims[1:] {
		if c.err == nil && (best.err != nil || c.date.at.Before(best.date.at)) {
			best = c
		}
	}
	return best
}

// Correct moves each "Last session" that lies before the day of session to
// that moment, in the spelling that it has. No other byte changes.
func Correct(text string, session time.Time) string {
	local := session.Location()
	for _, c := range slices.Backward(readClaims(text, local)) {
		if c.err == nil && day(c.date.at.In(local)) < day(session) {
			text = text[:c.offset+c.date.start] + c.date.respell(session) + text[c.offset+c.date.end:]
		}
	}
	return text
}

func day(t time.Time) string { return t.Format(time.DateOnly) }
