package projectdocs

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/snapshot"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const (
	statusCap = 80
	maxRecent = 3
	maxNoted  = 10 // lines of each kind of note
	maxLine   = 240

	// recentSpan counts back from the last activity, not from today, so that a
	// project left alone still says what happened last.
	recentSpan = 14 * 24 * time.Hour
)

// The sections of STATUS.md.
const (
	whereSection  = "Where we are"
	recentSection = "Recent"
	nextSection   = "Next"
)

// Status plans STATUS.md.
func Status(in Input) (Plan, error) {
	current, exists, err := in.read(StatusFile)
	if err != nil || !exists && in.OnlyExisting {
		return Plan{}, err
	}
	if other := find(in.Project.Root, StatusFile); !exists && other != "" {
		return Plan{}, fmt.Errorf("%s is not written, as its name would clash with %s on macOS; rename that, or set status = false", StatusFile, other)
	}
	page := in.statusPage()
	edit, err := page.Edit(in.target(StatusFile), current, in.Ledger.State)
	plan := Plan{Edits: []writer.Edit{edit}}
	if merged, _ := page.Merge(current); len(page.Sections[0].Lines) > 0 && merged != "" && !snapshot.Written(merged) {
		return plan, fmt.Errorf("%s is not updated, as its own text leaves no room within %d lines; shorten it, or set status = false", StatusFile, statusCap)
	}
	return plan, err
}

func (in Input) statusPage() snapshot.Page {
	return snapshot.Page{Title: "Status", Date: date(in.Now), Cap: statusCap, Sections: []snapshot.Section{
		{Title: whereSection, Lines: in.lines("", 1, in.where())},
		{Title: recentSection, Lines: in.lines("- ", 2, in.recent()), Log: true},
		{Title: nextSection, Lines: in.lines("- ", 2, in.next())},
	}}
}

// lines ranks each line below the one before it, so that sections shrink evenly.
func (in Input) lines(marker string, rank int, texts []string) []snapshot.Line {
	var lines []snapshot.Line
	for _, text := range texts {
		if text != "" {
			lines = append(lines, snapshot.Line{Text: marker + in.text(text), Rank: rank + len(lines)})
		}
	}
	return lines
}

func (in Input) where() []string {
	d := in.Digest
	var sentences []string
	if d.Tree != nil {
		sentences = append(sentences, d.Tree.String())
	}
	if last := d.LastShipped(); last != nil {
		shipped := "Last shipped " + date(last.Time) + markdown.Aside(last.Ref)
		if r := d.Release; r != nil {
			shipped += "; latest tag " + markdown.Code(r.Name) + markdown.Aside(date(r.Time))
		}
		sentences = append(sentences, shipped)
	}
	if len(d.Backlog) > 0 && d.Backlog[0].Done > 0 {
		b := d.Backlog[0]
		name := b.File
		if strings.EqualFold(path.Base(name), "ROADMAP.md") {
			name = "Roadmap"
		}
		sentences = append(sentences, fmt.Sprintf("%s: %d of %d done", name, b.Done, b.Done+b.Open))
	}
	var lines []string
	if len(sentences) > 0 {
		lines = append(lines, strings.Join(sentences, ". ")+".")
	}
	if w := d.Active; w != nil && w.Basis != digest.Asked {
		lines = append(lines, "Working on: "+clip(w.Text)+markdown.Aside(clip(w.Why)))
	}
	return lines
}

type dated struct {
	time time.Time
	text string
}

func (in Input) recent() []string {
	d := in.Digest
	newest := d.LastActivity
	if len(d.Shipped) > 0 && d.Shipped[0].Time.After(newest) {
		newest = d.Shipped[0].Time
	}
	since := newest.Add(-recentSpan)
	items := updates(d.Shipped, since)
	for _, c := range majorMoves(d.Shipped, since) {
		items = append(items, dated{c.Time, c.Detailed()})
	}
	if len(items) > maxRecent {
		items = items[1:] // people's work before the bots'
	}
	for _, decision := range d.Decisions[:min(len(d.Decisions), maxRecent)] {
		// A record has its file and its line in brain.md, so it only fills spare room.
		if !decision.Time.Before(since) && !decision.Time.IsZero() && (decision.File == "" || len(items) < maxRecent) {
			items = append(items, dated{decision.Time, "Decided: " + clip(decision.Text) + markdown.Aside(cmp.Or(clip(decision.Why), decision.File))})
		}
	}
	slices.SortStableFunc(items, func(a, b dated) int { return b.time.Compare(a.time) })
	var lines []string
	for _, item := range items {
		lines = append(lines, date(item.time)+": "+item.text)
	}
	return lines
}

// majorMoves picks the span's latest change that is more than upkeep, and its
// largest. If it holds none, it picks its upkeep, and the last such change before it.
func majorMoves(shipped []digest.Change, since time.Time) []digest.Change {
	var major, minor, earlier []digest.Change
	for _, c := range shipped {
		switch {
		case c.Routine:
		case c.Minor:
			if !c.Time.Before(since) || len(minor)+len(major)+len(earlier) == 0 {
				minor = append(minor, c)
			}
		case c.Time.Before(since):
			earlier = append(earlier, c)
		default:
			major = append(major, c)
		}
	}
	if len(major) > 0 {
		slices.SortStableFunc(major[1:], func(a, b digest.Change) int { return weight(b) - weight(a) })
		return major[:min(len(major), maxRecent)]
	}
	return slices.Concat(minor[:min(len(minor), maxRecent-1)], earlier[:min(len(earlier), 1)])
}

// weight is coarse, so that changes of about one size stay newest first.
func weight(c digest.Change) int {
	w := min(c.Files/4, 3) + min(c.Commits/3, 2) + 2*min(c.Features, 1)
	if c.Noted {
		w += 4
	}
	return w
}

// updates folds the span's dependency updates into one item.
func updates(shipped []digest.Change, since time.Time) []dated {
	days := slices.DeleteFunc(slices.Clone(shipped), func(c digest.Change) bool { return c.Updates == 0 || c.Time.Before(since) })
	if len(days) == 0 {
		return nil
	}
	total := 0
	for _, day := range days {
		total += day.Updates
	}
	text := markdown.Count(total, "dependency update")
	if len(days) > 1 {
		text += " since " + date(days[len(days)-1].Time)
	}
	return []dated{{days[0].Time, text}}
}

func (in Input) next() []string {
	d := in.Digest
	var lines []string
	noted := 0
	for _, task := range d.Next {
		if task.Note != "" {
			noted++
		}
		if task.Note == "" || noted <= maxNoted {
			lines = append(lines, clip(task.Text)+markdown.Aside(task.File))
		}
	}
	bugs := d.OpenBugs()
	for _, bug := range bugs[:min(len(bugs), maxNoted)] {
		lines = append(lines, "Bug: "+clip(bug.Text)+markdown.Aside("noted "+date(bug.Time)))
	}
	if hidden := max(0, noted-maxNoted) + max(0, len(bugs)-maxNoted); hidden > 0 {
		lines = append(lines, fmt.Sprintf("%d more in `brainsyncd note list`", hidden))
	}
	rest := slices.DeleteFunc(slices.Clone(d.Backlog), func(b digest.Backlog) bool { return b.More == 0 })
	for _, b := range rest[:min(len(rest), maxRecent)] {
		switch {
		case b.More == b.Open:
			lines = append(lines, fmt.Sprintf("%d open in %s", b.More, b.File))
		case b.Section != "":
			lines = append(lines, fmt.Sprintf(`%d more under "%s" in %s`, b.More, b.Section, b.File))
		default:
			lines = append(lines, fmt.Sprintf("%d more in %s", b.More, b.File))
		}
	}
	return lines
}

func clip(text string) string { return markdown.Clip(text, maxLine) }
