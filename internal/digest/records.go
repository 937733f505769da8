package digest

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// Record is a file that holds an architecture decision record.
type Record struct {
	File  string    `json:"file"`
	Added time.Time `json:"added,omitzero"` // by git; it dates a record that gives no date
}

// maxRecords is how many records are read, from the last by name.
const maxRecords = 100

// IsRecord reports whether a path is where and what decision records are called.
func IsRecord(file string) bool {
	if !strings.HasSuffix(file, ".md") {
		return false
	}
	dir, name := path.Split(strings.ToLower(file))
	numbered := name[0] >= '0' && name[0] <= '9'
	folder := strings.TrimLeft(path.Base(dir), "._")
	home := slices.Contains([]string{"adr", "adrs", "decisions", "decision-records", "architecture-decisions", "architecture-decision-records"}, folder)
	named := strings.HasPrefix(name, "adr") && strings.IndexAny(name, "0123456789") <= 4 && strings.ContainsAny(name, "0123456789")
	sample := slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool {
		return slices.Contains([]string{"template", "templates", "example", "examples"}, part)
	})
	return (home && numbered || named) && !strings.HasSuffix(name, "template.md") && !sample && !isIncidental(dir+"x")
}

type recordPatterns struct{ number, date, status *regexp.Regexp }

var recordForms = sync.OnceValue(func() recordPatterns {
	return recordPatterns{
		number: regexp.MustCompile(`^(?i)(\[?ADR[ -]?#?\d+\]?\s*[.:\-–—]?|(ADR|(architecture )?decision( record)?):|\d+\s*[.:\-–—]|\d{3,4})\s+`),
		date:   regexp.MustCompile(`(?im)^[-*|#> ]*(?:date|decided|created)\b[*:|"'\s]*([^\n|"'*]+)`),
		status: regexp.MustCompile(`(?im)^[-*|#> ]*status\b[^\pL]*(on hold|\pL+)`),
	}
})

func (b *builder) addRecords(files folder) {
	for _, r := range slices.Backward(b.in.Records[max(0, len(b.in.Records)-maxRecords):]) {
		d, ok := readRecord(r, files.text(r.File), b.in.Now.Location())
		if ok && !d.Time.After(b.in.Now) && (!b.past || !r.Added.IsZero() && !r.Added.After(b.in.Now)) {
			b.Decisions = append(b.Decisions, d)
		}
	}
	slices.SortStableFunc(b.Decisions, func(a, b Decision) int { return b.Time.Compare(a.Time) })
}

// readRecord reports false for a record that decides nothing, or no longer does.
func readRecord(r Record, text string, zone *time.Location) (Decision, bool) {
	var front struct{ Title string }
	_ = markdown.DecodeFrontMatter(text, &front) // the heading serves as well
	sections := markdown.Sections(text)
	if len(sections) > 0 && (front.Title == "" || sections[0].Level == 1) && !sections[0].Is("Status", "Context", "Decision", "Summary", "Date") {
		front.Title = sections[0].Title
	}
	if front.Title == "" && text != "" {
		front.Title = capitalised(strings.ReplaceAll(strings.TrimLeft(strings.TrimSuffix(path.Base(r.File), ".md"), "0123456789-_"), "-", " "))
	}
	title := recordForms().number.ReplaceAllString(redact.String(front.Title), "")
	d := Decision{ID: r.File, File: r.File, Text: markdown.Clip(plain(unlinked(title)), maxTitle)}
	head := text[:min(len(text), 2000)]
	if match := recordForms().status.FindStringSubmatch(head); match != nil {
		d.Status = strings.ToLower(match[1])
	}
	written := ""
	if match := recordForms().date.FindStringSubmatch(head); match != nil {
		written = match[1]
	}
	day, dated := markdown.ParseDay(written)
	if !dated {
		day, dated = markdown.ParseDay(path.Base(r.File))
	}
	if dated {
		d.Time = time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	} else if !r.Added.IsZero() {
		d.Time = r.Added.In(zone)
	}
	open := []string{"proposed", "draft", "rejected", "superseded", "superceded", "deprecated", "withdrawn", "on hold", "obsolete"}
	return d, d.Text != "" && !slices.Contains(open, d.Status)
}
