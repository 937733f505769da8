package brief

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

const (
	// afterglow is how long after a session's last call its effects may still show.
	afterglow = time.Minute
	// maxEvents bounds the reading of a long absence.
	maxEvents = 2000
)

// sinceLastSession tells when an agent last worked here, and what others did after that.
func (b *builder) sinceLastSession() error {
	d := b.Digest
	if len(d.Sessions) == 0 {
		b.list(Line{Heading: "Last shipped", Rank: useful}, each(d.Shipped, shipped))
		return nil
	}
	last := d.Sessions[0]
	text := fmt.Sprintf("Last session: %s, until %s", last.Agent.Title(), last.End.Format(markdown.Minute))
	if last.Request != "" && (d.Active == nil || d.Active.Session != last.ID) {
		text += fmt.Sprintf(`, on "%s"`, clip(last.Request, itemTokens))
	}
	if len(last.Commits) > 0 {
		text += "; it made " + markdown.Count(len(last.Commits), "commit")
	}
	b.add(Line{Text: text + ".", Session: last.ID})

	since := last.End.Add(afterglow)
	commits, files, err := b.workSince(since)
	landed := slices.DeleteFunc(slices.Clone(d.Shipped), func(c digest.Change) bool { return !c.Time.After(since) || c.Routine })
	changes := each(landed, shipped)
	if len(landed) == 0 {
		changes = each(commits, func(c event.Event) string {
			return "Committed " + c.Time.In(b.Now.Location()).Format(time.DateOnly) + ": " + clip(c.Summary, itemTokens)
		})
	}
	if len(files) > 0 {
		names := strings.Join(each(files, func(file string) string { return code(file, nameTokens) }), ", ")
		if len(files) > maxItems {
			names += fmt.Sprintf(" and %d more", len(files)-maxItems)
		}
		changes = slices.Insert(changes, min(1, len(changes)), "Edited, not committed: "+names)
	}
	heading := "Changed since the last session"
	switch n := len(commits); {
	case n == maxEvents:
		heading += " (" + markdown.Count(n, "commit") + " or more)"
	case n > 1:
		heading += " (" + markdown.Count(n, "commit") + ")"
	}
	b.list(Line{Heading: heading, Rank: essential + 1}, changes)
	return err
}

// workSince lists people's commits, newest first, and the changed files that are still uncommitted.
func (b *builder) workSince(since time.Time) (commits []event.Event, files []string, err error) {
	q := event.Query{Kinds: []event.Kind{event.Commit}, Since: since, Until: b.Now, NewestFirst: true}
	err = b.Trace.Scan(q, func(e *event.Event) bool {
		if !e.Machine && len(e.Items) < 2 {
			commits = append(commits, event.Event{Time: e.Time, Summary: e.Summary})
		}
		return len(commits) < maxEvents
	})
	if err != nil || b.Digest.Tree == nil {
		return commits, nil, err
	}
	q.Kinds = []event.Kind{event.Change}
	bursts, err := event.Collect(b.Trace, q, maxEvents)
	changed := map[string]bool{}
	for _, burst := range bursts {
		for _, file := range burst.Paths {
			changed[file] = true
		}
	}
	for _, c := range b.Digest.Tree.Uncommitted {
		if changed[c.Path] {
			files = append(files, c.Path)
		}
	}
	return commits, files, err
}

func shipped(c digest.Change) string {
	if c.Routine {
		return ""
	}
	return c.Time.Format(time.DateOnly) + ": " + clip(c.Brief(), itemTokens)
}
