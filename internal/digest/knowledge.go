package digest

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/notes"
)

// assetLife is how long an asset stays in play while work goes on without it.
const assetLife = 14 * 24 * time.Hour

// knowledge fills in what comes from notes alone.
func (b *builder) knowledge() {
	b.Facts, b.Gotchas = b.notes[notes.Fact], b.notes[notes.Gotcha]
	b.Memories = slices.Concat(b.notes[notes.Feedback], b.notes[notes.Project], b.notes[notes.Reference], b.notes[notes.User])
	slices.SortStableFunc(b.Memories, func(a, b notes.Note) int { return b.Time.Compare(a.Time) })
	for _, n := range b.notes[notes.Decision] {
		b.Decisions = append(b.Decisions, Decision{ID: n.ID, Time: n.Time, Text: n.Text, Why: n.Why})
	}
	for _, n := range b.notes[notes.Asset] {
		if b.LastActivity.Sub(b.lastMention(n)) <= assetLife {
			b.Assets = append(b.Assets, n)
		}
	}
	for _, n := range b.notes[notes.Bug] {
		b.Bugs = append(b.Bugs, b.resolve(n))
	}
}

// lastMention is when a path that an asset names was last edited or spoken of.
func (b *builder) lastMention(n notes.Note) time.Time {
	last := n.Changed()
	for word := range strings.FieldsSeq(n.Text) {
		if word = strings.Trim(word, "`'\"(),.;:"); len(word) < 5 || !strings.ContainsAny(word, "./") {
			continue
		}
		for _, s := range b.sessions {
			for _, events := range [][]event.Event{s.prompts, s.edits, s.runs} {
				for i := range events {
					if strings.Contains(events[i].Summary, word) {
						last = latest(last, events[i].Time)
					}
				}
			}
		}
	}
	return last
}

// resolve looks for what fixed a bug: a later commit that gives the note's id or
// announces a fix in its words, or a shipped note in its words.
func (b *builder) resolve(n notes.Note) Bug {
	about := topicOf(n.Text)
	for _, l := range b.landed {
		if l.Time.Before(n.Time.Truncate(time.Second)) {
			continue
		}
		for _, c := range append(slices.Clip(l.members), l.commit) {
			title := readMessage(c).title
			_, s := readTitle(title)
			if strings.Contains(c.Summary+c.Detail, n.ID) || closes(c, s, b.in.BugLabels[n.ID]) || s == fix && (about.coveredBy(topicOf(title)) || topicOf(title).coveredBy(about)) {
				return Bug{Note: n, Fixed: l.Time, FixedBy: c.ID}
			}
		}
	}
	for _, shipped := range slices.Backward(b.notes[notes.Shipped]) {
		if shipped.Time.After(n.Time) && about.coveredBy(topicOf(shipped.Text)) {
			return Bug{Note: n, Fixed: shipped.Time}
		}
	}
	return Bug{Note: n}
}

// closes reports whether a commit names a bug's label in a fix's subject, or in a line that says it is fixed.
func closes(c *event.Event, s sort, label string) bool {
	if label == "" || !strings.Contains(strings.ToUpper(c.Summary+c.Detail), label) {
		return false
	}
	return s == fix && regexp.MustCompile(`(?i)\b`+label+`\b`).MatchString(c.Summary) ||
		regexp.MustCompile(`(?i)\b(fix(e[sd])?|close[sd]?|resolve[sd]?):? (BUG-\d+(, | and ))*`+label+`\b`).MatchString(c.Summary+"\n"+c.Detail)
}
