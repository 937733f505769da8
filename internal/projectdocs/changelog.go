package projectdocs

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/snapshot"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const (
	maxEntries = 20
	header     = "# Changelog\n\n> Last 20 changes. Full history in git.\n\n"
	headerKey  = "header"
)

var changelogForms = sync.OnceValues(func() (banner, entry *regexp.Regexp) {
	return regexp.MustCompile(`(?i)^> *last 20 changes\b`), regexp.MustCompile(`^[-*] \d{4}-\d\d-\d\d\b`)
})

// entry is one dated item of a changelog, with its wrapped lines.
type entry struct {
	date, text string
	span       writer.Span
	key        string // the id of its change, if it is ours
}

// readChangelog reports whether a text with LF line ends is in the sync style:
// the banner, no sections, and no list but the dated one.
func readChangelog(text string) (entries []entry, syncStyle bool) {
	banner, dated := changelogForms()
	for line := range markdown.Lines(text) {
		switch last := len(entries) - 1; {
		case line.Kind != markdown.Prose:
		case dated.MatchString(line.Text):
			entries = append(entries, entry{date: line.Text[2:12], text: line.Text, span: writer.Span{Start: line.Start, End: line.End}})
		case last >= 0 && entries[last].span.End == line.Start && !line.Blank() && strings.IndexByte(" \t", line.Text[0]) >= 0:
			entries[last].text, entries[last].span.End = entries[last].text+"\n"+line.Text, line.End
		case strings.HasPrefix(line.Text, "- ") || strings.HasPrefix(line.Text, "* "):
			return nil, false
		default:
			syncStyle = syncStyle || last < 0 && banner.MatchString(line.Text)
		}
	}
	sections := markdown.Sections(text)
	return entries, syncStyle && (len(sections) == 0 || len(sections) == 1 && sections[0].Level == 1)
}

// KeepsChangelog reports whether the root's changelog is one that a sync keeps.
func KeepsChangelog(root string) bool {
	text, _ := markdown.ReadFile(filepath.Join(root, ChangelogFile)) // one that cannot be read is not
	_, syncStyle := readChangelog(text)
	return syncStyle
}

// Changelog plans CHANGELOG.md. It keeps only a file in the sync style, and
// starts one only where the project has no changelog of any kind.
func Changelog(in Input) (Plan, error) {
	text, exists, err := in.read(ChangelogFile)
	if err != nil {
		return Plan{}, err
	}
	log := changelog{Input: in, target: in.target(ChangelogFile)}
	if !exists {
		return log.start()
	}
	text = markdown.LF(text)
	if _, syncStyle := readChangelog(text); !syncStyle {
		return Plan{}, nil
	}
	if err := snapshot.Check(text); err != nil {
		return Plan{}, fmt.Errorf("%s: %w", log.target.Abs(), err)
	}
	owned, err := in.Ledger.Owned(log.target)
	if err != nil {
		return Plan{}, err
	}
	// The writer sees the bytes as they are, so a Latin-1 letter must not be decoded.
	data, err := markdown.ReadBytes(log.target.Abs())
	if err != nil {
		return Plan{}, err
	}
	entries, _ := readChangelog(markdown.LF(strings.TrimPrefix(string(data), markdown.BOM)))
	for _, item := range owned {
		if i := slices.IndexFunc(entries, func(e entry) bool { return e.span.Start == item.Span.Start }); i >= 0 && item.Key != headerKey {
			entries[i].key = item.Key
		}
	}
	return log.update(entries)
}

type changelog struct {
	Input
	target writer.Target
}

func (c changelog) edit(part writer.Part) writer.Edit {
	return writer.Edit{Target: c.target, Change: part}
}

func (c changelog) start() (Plan, error) {
	other := find(c.Project.Root, "changelog", "changelog.md", "changelog.rst", "changelog.txt", "changelog.d", "changelogs", ".changeset",
		"changes", "changes.md", "changes.rst", "changes.txt", "history.md", "history.rst", "news", "news.md", "news.rst",
		"releases.md", "release-notes.md", "release_notes.md")
	if c.OnlyExisting || other != "" || len(c.wanted(nil)) == 0 {
		return Plan{}, nil
	}
	top := c.edit(writer.Part{Key: headerKey, Text: header, Create: true})
	if state, err := c.Ledger.State(top); err != nil || state == writer.Deleted {
		return Plan{Edits: []writer.Edit{top}}, err // which the writer holds back, and lists
	}
	plan, err := c.update(nil)
	plan.Edits = slices.Insert(plan.Edits, 0, top)
	return plan, err
}

// wanted lists the entries that the digest calls for, newest first. What is
// older than someone else's entries, or named in one, is theirs to tell.
func (c changelog) wanted(present []entry) []entry {
	since := ""
	for _, e := range slices.Backward(present) {
		if e.key != "" {
			break
		}
		since = max(since, e.date)
	}
	anyMajor := slices.ContainsFunc(c.Digest.Shipped, func(change digest.Change) bool { return !change.Routine && !change.Minor })
	var wanted []entry
	for _, change := range c.Digest.Shipped {
		if change.Routine || change.Minor && anyMajor {
			continue
		}
		e := entry{date: date(change.Time), key: change.ID}
		e.text = "- " + c.text(e.date+": "+change.Brief())
		told := func(other entry) bool {
			return other.key == "" && (other.text == e.text || change.Ref != "" && strings.Contains(other.text, "("+change.Ref+")") ||
				strings.Contains(other.text, change.ID[:min(7, len(change.ID))]))
		}
		if e.date >= since && !slices.ContainsFunc(present, told) && !slices.ContainsFunc(wanted, func(w entry) bool { return w.text == e.text }) {
			wanted = append(wanted, e)
		}
	}
	return wanted
}

func (c changelog) update(present []entry) (Plan, error) {
	var plan Plan
	wanted := c.wanted(present)
	all := slices.Clone(wanted)
	for _, e := range present {
		switch {
		case slices.ContainsFunc(wanted, func(w entry) bool { return w.key == e.key }):
		case e.key != "" && c.undone(e):
			plan.Edits = append(plan.Edits, c.edit(writer.Part{Key: e.key}))
		default:
			all = append(all, e)
		}
	}
	slices.SortStableFunc(all, func(a, b entry) int { return strings.Compare(b.date, a.date) })

	added, newer := 0, ""
	for _, e := range all[:min(len(all), maxEntries)] {
		if !slices.Contains(wanted, e) {
			continue
		}
		edit := c.edit(writer.Part{Key: e.key, Text: e.text, Insert: spotFor(e, newer)})
		if !slices.ContainsFunc(present, func(p entry) bool { return p.key == e.key }) {
			state, err := c.Ledger.State(edit)
			if err != nil {
				return Plan{}, err
			}
			if state != writer.Absent {
				continue
			}
			added++
		}
		plan.Edits, newer = append(plan.Edits, edit), e.text
	}
	if added == 0 {
		return plan, nil
	}
	dropped := 0
	for _, e := range all[min(len(all), maxEntries):] {
		if slices.ContainsFunc(present, func(p entry) bool { return p == e || e.key != "" && p.key == e.key }) {
			plan.Edits = append(plan.Edits, c.edit(drop(e)))
			dropped++
		}
	}
	if plan.Remark = "+" + markdown.Count(added, "entry"); dropped > 0 {
		plan.Remark += fmt.Sprintf(" (oldest %d dropped)", dropped)
	}
	return plan, nil
}

// undone reports whether an entry's change was reverted, amended or withdrawn,
// as opposed to having merely grown too old for the digest.
func (c changelog) undone(e entry) bool {
	shipped := c.Digest.Shipped
	inReach := len(shipped) < maxEntries || e.date >= date(shipped[len(shipped)-1].Time)
	return inReach && !slices.ContainsFunc(shipped, func(change digest.Change) bool { return change.ID == e.key })
}

func drop(e entry) writer.Part {
	if e.key != "" {
		return writer.Part{Key: e.key}
	}
	return writer.Part{Key: "past the cap", Claim: writer.Any, Find: func(text string) (writer.Span, bool) {
		entries, _ := readChangelog(text)
		for _, found := range slices.Backward(entries) {
			if found.text == e.text {
				return found.span, true
			}
		}
		return writer.Span{}, false
	}}
}

// spotFor places an entry by its date, below the next newer one of ours.
func spotFor(e entry, newer string) func(string) writer.Spot {
	return func(text string) writer.Spot {
		entries, _ := readChangelog(text)
		for _, other := range entries[slices.IndexFunc(entries, func(other entry) bool { return other.text == newer })+1:] {
			if other.date <= e.date {
				return writer.Spot{At: other.span.Start}
			}
		}
		if len(entries) == 0 {
			return writer.AtEnd(text)
		}
		return writer.Spot{At: entries[len(entries)-1].span.End}
	}
}
