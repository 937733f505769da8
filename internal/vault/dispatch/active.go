package dispatch

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const (
	activeTitle = "Active Projects"
	dormantDays = 30
)

var lineShape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^- \*\*(.+?)\*\*: .+ \((\d{4}-\d\d-\d\d)\)[ \t]*$`)
})

// Entry is a line of the shape "- **name**: state (date)" under Active Projects.
type Entry struct {
	Name string `json:"name"`
	Date string `json:"date"`

	line   markdown.Line
	filed  bool // it stands under a subheading, where this shape may mean anything
	parent bool // someone has written indented lines under it
}

// Entries lists the project lines in the text of a MEMORY.md.
func Entries(text string) []Entry {
	section, _ := markdown.FindSection(text, activeTitle)
	var entries []Entry
	filed := false
	for line := range markdown.Lines(text) {
		if line.Start < section.Body || line.Start >= section.End || line.Kind != markdown.Prose {
			continue
		}
		level, _ := markdown.Heading(line.Text)
		filed = filed || level > 0
		if m := lineShape().FindStringSubmatch(line.Text); m != nil {
			if _, err := time.Parse(time.DateOnly, m[2]); err == nil {
				entries = append(entries, Entry{Name: m[1], Date: m[2], line: line, filed: filed})
			}
		} else if n := len(entries); n > 0 && entries[n-1].line.End == line.Start && !line.Blank() {
			entries[n-1].parent = line.Text[0] == ' ' || line.Text[0] == '\t'
		}
	}
	return entries
}

// Concerned reports whether a change to MEMORY.md may leave a project something
// to dispatch: it does unless it is known to lie in other projects' lines alone.
func Concerned(before, after string) func(project string) bool {
	split := func(text string) (lines map[string]string, rest string) {
		lines = map[string]string{}
		for _, entry := range slices.Backward(Entries(text)) {
			lines[entry.Name] += entry.line.Text
			text = text[:entry.line.Start] + text[entry.line.End:]
		}
		return lines, text
	}
	was, restWas := split(before)
	is, restIs := split(after)
	return func(project string) bool {
		name := markdown.Escape(project)
		return before == after || restWas != restIs || was[name] != is[name]
	}
}

// newestEntry is the project's line; a merge of two copies may have left several.
func newestEntry(text, name string) (newest Entry, found bool) {
	for _, entry := range Entries(text) {
		if entry.Name == name && entry.Date > newest.Date {
			newest, found = entry, true
		}
	}
	return newest, found
}

func (e Entry) span() writer.Span { return writer.Span{Start: e.line.Start, End: e.line.End} }

func cutoff(now time.Time) string { return vault.Date(now.AddDate(0, 0, -dormantDays)) }

// Expire plans the removal of the lines that are more than 30 days old.
func Expire(root string, now time.Time) ([]writer.Edit, error) {
	if !vault.Exists(root) {
		return nil, nil
	}
	text, err := vault.Read(root, vault.Memory)
	return expire(root, text, now), err
}

func expire(root, text string, now time.Time) []writer.Edit {
	var edits []writer.Edit
	for _, old := range Entries(text) {
		if old.Date >= cutoff(now) || old.filed || old.parent {
			continue
		}
		find := func(text string) (writer.Span, bool) {
			for _, entry := range Entries(text) {
				if entry.line.Text == old.line.Text && !entry.filed && !entry.parent {
					return entry.span(), true
				}
			}
			return writer.Span{}, false
		}
		edits = append(edits, writer.Edit{
			Target: writer.InVault(root, vault.Memory),
			Change: writer.Part{Key: old.Name, Find: find, Claim: writer.Any},
		})
	}
	return edits
}

// planLine plans the project's line and the removal of dormant ones. A line
// holds no time, so between two of one date the day's block decides: newest.
func planLine(in Input, name string, newest bool) ([]writer.Edit, error) {
	text, err := vault.Read(in.Vault, vault.Memory)
	if err != nil {
		return nil, err
	}
	expired := expire(in.Vault, text, in.Now)
	state, at := in.Digest.Line()
	date := vault.Date(at.In(in.Now.Location()))
	found, exists := newestEntry(text, name)
	target := writer.InVault(in.Vault, vault.Memory).For(in.Project.ID)
	// A line that is gone after a dormant month was dropped, perhaps by another machine, and not dismissed.
	var edits []writer.Edit
	if !exists && (date < cutoff(in.Now) || newest && wokeUp(in)) {
		edits = append(edits, writer.Edit{Target: target, Change: writer.Part{Key: name, Find: nowhere, Claim: writer.Any}})
	}
	older, newer := found.Date < date, found.Date > date
	if theirs, foreign := foreignEvidence(in, titlePrefix+name, found.Date); foreign && found.Date != date {
		older = theirs.Before(at.Truncate(time.Minute))
		newer = !older
	}
	// A line that arrived during a pass was held as an edit of ours. This ends that hold.
	yield := writer.Edit{Target: target, Change: writer.Part{Key: name, Find: nowhere}}
	if newer {
		return append(expired, yield), nil
	}
	if state == "" || date < cutoff(in.Now) {
		return append(edits, expired...), nil
	}

	part := writer.Part{
		Key: name, Text: "- **" + name + "**: " + markdown.Escape(markdown.Clip(state, maxText)) + " (" + date + ")\n",
		Insert: insertLine, Create: true, Seed: vault.MemorySeed,
		Find: func(text string) (writer.Span, bool) {
			entry, found := newestEntry(text, name)
			return entry.span(), found
		},
	}
	if older || newest {
		part.Claim = func(line string) bool {
			m := lineShape().FindStringSubmatch(strings.TrimSuffix(line, "\n"))
			return m != nil && m[2] <= max(date, found.Date)
		}
	}
	edit := writer.Edit{Target: target, Change: part}
	if exists && part.Claim == nil {
		if state, err := in.States(edit); err != nil || state != writer.Ours {
			return append(expired, yield), err
		}
	}
	// Expiry first would move a project that has woken up to the end of the list.
	edits = append(edits, edit)
	for _, old := range expired {
		if old.Change.(writer.Part).Key != name {
			edits = append(edits, old)
		}
	}
	return edits, nil
}

func nowhere(string) (writer.Span, bool) { return writer.Span{}, false }

// wokeUp reports whether today's work is the first for more than 30 days.
func wokeUp(in Input) bool {
	var days []string
	for _, change := range in.Digest.Shipped {
		if !change.Routine {
			days = append(days, vault.Date(change.Time))
		}
	}
	for _, session := range in.Digest.Sessions {
		days = append(days, vault.Date(session.End))
	}
	days = slices.DeleteFunc(days, func(day string) bool { return day >= vault.Date(in.Now) })
	return len(days) > 0 && slices.Max(days) < cutoff(in.Now)
}

// insertLine keeps the project lines together. The first goes below the
// section's own text, above its subheadings and a closing rule.
func insertLine(text string) writer.Spot {
	entries := Entries(text)
	for _, last := range slices.Backward(entries) {
		if !last.filed && !last.parent {
			return writer.Spot{At: last.line.End}
		}
	}
	under := writer.Under("## " + activeTitle)
	spot := under(text)
	if _, found := markdown.FindSection(text, activeTitle); found {
		if above, ruled := strings.CutSuffix(text[:spot.At], "\n\n---\n"); ruled {
			return under(above + "\n\n")
		}
	}
	return spot
}
