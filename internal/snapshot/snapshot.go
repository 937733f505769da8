// Package snapshot keeps our lines current in a page that others write in too,
// such as STATUS.md or brain.md.
//
// The page's last line is a comment that lists a checksum of each line of ours.
// A listed line is replaced as things change; any other stays as it is. A listed
// line that is gone was deleted or reworded by someone, and is not written again.
// As the list travels with the file, this also holds on another machine.
package snapshot

import (
	"errors"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// Page is what we would write if the file were ours alone.
type Page struct {
	Title    string
	Date     string // for the "Updated" line, which moves only when another line does
	Cap      int    // lines in the file, others' included
	Sections []Section
}

// Section is the lines under one second-level heading. An empty one is left out.
type Section struct {
	Title string
	Lines []Line
	Log   bool // newest first, so our lines go above a list that is there
}

// Line is one line of Markdown.
type Line struct {
	Text string
	// Rank orders the pruning at the cap: the highest goes first, and 0 never.
	Rank int
}

// Edit plans the page's file. While nobody else has written in it, the writer
// knows it as wholly ours; after that it is merged.
func (p Page) Edit(target writer.Target, current string, states writer.States) (writer.Edit, error) {
	if merged, err := p.Merge(current); err == nil && untouched(current) {
		whole := writer.Edit{Target: target, Change: writer.File{Content: normal(merged), Main: true, Adopt: untouched}}
		if state, err := states(whole); err != nil || state == writer.Absent || state == writer.Ours || state == writer.Deleted {
			return whole, err
		}
	}
	return writer.Edit{Target: target, Change: writer.Rewrite{Func: func(current string, exists bool) (string, error) {
		merged, err := p.Merge(current)
		if err == nil && merged == "" && current != "" {
			return "", writer.ErrDelete
		}
		return merged, err
	}}}, nil
}

// Withdraw plans the removal of our lines from a page that others have written
// in too. One that is wholly ours is left to the writer's own purge.
func Withdraw(target writer.Target) []writer.Edit {
	text, _ := markdown.ReadFile(target.Abs()) // what cannot be read holds nothing to take back
	if !Written(text) || untouched(text) {
		return nil
	}
	return []writer.Edit{{Target: target, Change: writer.Rewrite{Func: func(current string, _ bool) (string, error) {
		d := parse(current)
		if !d.hasOthers() {
			return "", writer.ErrDelete
		}
		d.withdraw()
		return d.String(), nil
	}}}}
}

func normal(text string) string {
	return markdown.LF(strings.TrimPrefix(text, markdown.BOM))
}

// untouched reports whether a text holds nothing but our lines, and all of them.
func untouched(text string) bool {
	d := parse(text)
	return len(d.gone) == 0 && !d.hasOthers() && (d.listed || text == "")
}

// Written reports whether a text holds lines of ours.
func Written(text string) bool { return parse(text).listed }

// Merge returns current with our lines brought up to date, or "" if there is
// nothing to say and nothing of anyone else's.
func (p Page) Merge(current string) (string, error) {
	if err := Check(current); err != nil {
		return "", err
	}
	room := p
	room.Sections = slices.Clone(p.Sections)
	for {
		d := parse(current)
		d.forget(p)
		d.fill(room)
		if excess := d.length() - p.Cap; excess > 0 && room.prune((excess+3)/4) { // a line may take its heading and two blanks along
			continue
		}
		if d.String() == current {
			return current, nil
		}
		d.stamp(p.Date)
		return d.String(), nil
	}
}

// prune drops the n least needed lines, and reports whether there were any.
func (p *Page) prune(n int) (pruned bool) {
	for range n {
		section, index, rank := 0, 0, 0
		for s := range p.Sections {
			for i, line := range p.Sections[s].Lines {
				if line.Rank > 0 && line.Rank >= rank {
					section, index, rank = s, i, line.Rank
				}
			}
		}
		if rank == 0 {
			break
		}
		p.Sections[section].Lines = slices.Delete(slices.Clone(p.Sections[section].Lines), index, index+1)
		pruned = true
	}
	return pruned
}

// Give adds the page's lines to current as the user's own, which no Merge will replace.
func (p Page) Give(current string) (string, error) {
	if err := Check(current); err != nil {
		return "", err
	}
	d := parse(current)
	d.open(p)
	for i, s := range p.Sections {
		if len(s.Lines) == 0 {
			continue
		}
		heading := d.heading(s.Title)
		if heading < 0 {
			heading = d.addHeading(p, i)
		}
		var given []line
		at := d.contentEnd(heading)
		if d.needsGap(at, s.Lines[0].Text) {
			given = append(given, line{end: d.newline})
		}
		for _, l := range s.Lines {
			given = append(given, line{text: l.Text, end: d.newline})
		}
		d.insert(at, given...)
	}
	return d.String(), nil
}

// Check says why lines cannot safely be added to a text, if they cannot.
func Check(text string) error {
	conflict := false
	for line := range markdown.Lines(text) {
		conflict = conflict || line.Kind != markdown.Fenced && strings.HasPrefix(line.Text, "<<<<<<< ")
	}
	switch {
	case conflict:
		return errors.New("left untouched, as it holds an unresolved merge conflict")
	case markdown.Unclosed(text) != "":
		return errors.New("left untouched, as a code fence or a comment in it is never closed")
	default:
		return nil
	}
}
